#include "io/field/list.h"

#include <errno.h>
#include <fts.h>
#include <limits.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "core/array.h"
#include "io/document.h"
#include "io/file.h"
#include "io/formats/flow_file.h"
#include "io/name.h"
#include "io/path.h"

const char *vf_field_number(const char *name, const char *prefix)
{
    if (strncmp(name, prefix, strlen(prefix)) != 0)
        return NULL;
    const char *number = name + strlen(prefix);
    const size_t digits = strspn(number, "0123456789");
    return digits >= 6 && !number[digits] ? number : NULL;
}

/* The formats, from the most exact to the least. */
static const char *const extensions[] = { ".flo", ".npy", ".pfm", ".png" };
enum { EXTENSIONS = sizeof extensions / sizeof *extensions };

static int rank_of(const char *path)
{
    int rank = 0;
    while (rank < EXTENSIONS && strcasecmp(vf_path_extension(path), extensions[rank]) != 0)
        rank++;
    return rank;
}

static char *name_of(const char *stem)
{
    const char *forward = vf_field_number(stem, "kitti_");
    const char *number = forward ? forward : vf_field_number(stem, "backward_kitti_");
    char *name;
    if (!number)
        return strdup(stem);
    return asprintf(&name, "%s_%s", forward ? "flow" : "backward", number) < 0 ? NULL : name;
}

/* relative is the part of path below the listed folder. */
static vf_status add_field(vf_field_list *list, const char *path, const char *relative,
                           size_t index, bool stacked, vf_error *err)
{
    const char *last = vf_path_last(relative);
    char stem[2 * NAME_MAX];
    snprintf(stem, sizeof stem, stacked ? "%.*s_%06zu" : "%.*s",
             (int)(vf_path_extension(last) - last), last, index);
    if (!VF_APPEND(list->fields, list->count, (vf_listed_field){ 0 }))
        return vf_fail_memory(err);
    vf_listed_field *field = &list->fields[list->count - 1];
    *field = (vf_listed_field){
        .path = strdup(path),
        .index = index,
        .stacked = stacked,
        .folder = strndup(relative, last == relative ? 0 : (size_t)(last - relative) - 1),
        .stem = strdup(stem),
        .name = name_of(stem),
    };
    return field->path && field->folder && field->stem && field->name ? VF_OK : vf_fail_memory(err);
}

static void free_field(const vf_listed_field *field)
{
    free(field->path);
    free(field->folder);
    free(field->stem);
    free(field->name);
}

static vf_status add_file(vf_field_list *list, const char *path, const char *relative,
                          const struct stat *about, vf_error *err)
{
    if (!vf_file_set_add(&list->files, about))
        return vf_fail_memory(err);
    const size_t count = vf_flow_file_count(path);
    for (size_t i = 0; i < count; i++)
        VF_TRY(add_field(list, path, relative, i, count > 1, err));
    /* A file that the user named is listed even if it holds no flow, so that loading reports it. */
    return count || list->is_folder ? VF_OK : add_field(list, path, relative, 0, false, err);
}

static vf_status visit(vf_field_list *list, FTS *tree, FTSENT *entry, const char *output,
                       vf_error *err)
{
    const char *path = entry->fts_path;
    const bool unreadable =
        entry->fts_info == FTS_DNR || entry->fts_info == FTS_NS || entry->fts_info == FTS_ERR;
    if (entry->fts_level == FTS_ROOTLEVEL)
        return unreadable ? vf_refuse(err, path, 0, "%s", strerror(entry->fts_errno)) : VF_OK;
    if (*entry->fts_name == '.' ||
        (entry->fts_info == FTS_D && output && vf_same_file(path, output))) {
        fts_set(tree, entry, FTS_SKIP);
        return VF_OK;
    }
    const char *relative = vf_path_below(list->path, path);
    if (unreadable)
        return add_field(list, path, relative, 0, false, err);
    if (S_ISDIR(entry->fts_statp->st_mode) || rank_of(path) == EXTENSIONS)
        return VF_OK;
    return add_file(list, path, relative, entry->fts_statp, err);
}

static vf_status add_folder(vf_field_list *list, const char *output, vf_error *err)
{
    FTS *tree = fts_open((char *[]){ (char *)list->path, NULL }, FTS_LOGICAL | FTS_NOCHDIR, NULL);
    if (!tree)
        return vf_fail_memory(err);
    vf_status status = VF_OK;
    for (FTSENT *entry; status == VF_OK && (entry = fts_read(tree));)
        status = visit(list, tree, entry, output, err);
    if (status == VF_OK && errno)
        status = vf_refuse(err, list->path, 0, "%s", strerror(errno));
    fts_close(tree);
    return status;
}

static int order_of(const vf_listed_field *field, const char *folder, const char *name)
{
    const int order = vf_natural_order(field->folder, folder);
    return order ? order : vf_natural_order(field->name, name);
}

static int by_name_and_rank(const void *first, const void *second)
{
    const vf_listed_field *a = first, *b = second;
    const int order = order_of(a, b->folder, b->name), rank = rank_of(a->path) - rank_of(b->path);
    return order ? order : rank ? rank : strcmp(a->path, b->path);
}

static void drop_duplicates(vf_field_list *list)
{
    size_t kept = 1;
    for (const vf_listed_field *field = list->fields + 1; field < list->fields + list->count;
         field++)
        if (order_of(&list->fields[kept - 1], field->folder, field->name) == 0)
            free_field(field);
        else
            list->fields[kept++] = *field;
    list->duplicates = list->count - kept;
    list->count = kept;
}

vf_status vf_field_list_make(vf_field_list *list, const char *path, const char *output,
                             vf_error *err)
{
    struct stat about;
    *list = (vf_field_list){ .path = path };
    if (stat(path, &about) != 0)
        return vf_refuse(err, path, 0, "%s", strerror(errno));
    list->is_folder = S_ISDIR(about.st_mode);
    VF_TRY(list->is_folder ? add_folder(list, output, err)
                           : add_file(list, path, vf_path_last(path), &about, err));
    if (!list->count)
        return vf_refuse(err, path, 0,
                         "there is no .flo, KITTI PNG, .npy or PFM flow in this folder");
    qsort(list->fields, list->count, sizeof *list->fields, by_name_and_rank);
    drop_duplicates(list);
    return VF_OK;
}

void vf_field_list_free(vf_field_list *list)
{
    for (size_t i = 0; i < list->count; i++)
        free_field(&list->fields[i]);
    free(list->fields);
    vf_file_set_free(&list->files);
    *list = (vf_field_list){ 0 };
}

bool vf_field_list_holds(const vf_field_list *list, const char *path)
{
    struct stat about;
    return stat(path, &about) == 0 && vf_file_set_holds(&list->files, &about);
}

size_t vf_field_list_seek(const vf_field_list *list, const char *folder, const char *name)
{
    size_t low = 0, high = list->count;
    while (low < high) {
        const size_t middle = low + (high - low) / 2;
        if (order_of(&list->fields[middle], folder, name) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static bool is_backward(const vf_listed_field *field)
{
    return vf_field_number(field->name, "backward_") ||
           strcmp(vf_path_last(field->path), "backward.npy") == 0;
}

void vf_field_list_drop_backward(vf_field_list *list)
{
    vf_listed_field *fields = list->fields;
    size_t kept = 0;
    for (size_t first = 0, end = 0; first < list->count; first = end) {
        bool has_others = false;
        for (; end < list->count && strcmp(fields[end].folder, fields[first].folder) == 0; end++)
            has_others |= !is_backward(&fields[end]);
        for (size_t i = first; i < end; i++)
            if (has_others && is_backward(&fields[i]))
                free_field(&fields[i]);
            else
                fields[kept++] = fields[i];
    }
    list->count = kept;
}
