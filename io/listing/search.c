#include "io/listing/search.h"

#include <dirent.h>
#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "core/array.h"
#include "io/listing/names.h"
#include "io/listing/skipped.h"
#include "io/listing/time_order.h"
#include "io/name.h"
#include "io/path.h"
#include "io/report/reel.h"
#include "io/store/manifest.h"

/* A file or directory that the search has reached. */
typedef struct {
    const char *path;
    vf_folder_spec spec;
} node;

typedef struct {
    vf_listing_builder *builder;
    char top[PATH_MAX]; /* the real path of the directory that was named */
    node *links;        /* to directories; followed last, so that a directory's own name wins */
    int link_count;
} search;

typedef struct {
    node at;
    const char *real_path;
    struct stat identity;
    bool holds_results;
    vf_manifest *manifest; /* NULL if it has none, and empty if that cannot be read */
    const char **images;
    int image_count;
} folder;

static vf_status search_directory(search *s, node at, const char *real_path, vf_error *err);

static vf_status add_failure(search *s, node at, const char *what, int error, vf_error *err)
{
    char *text;
    if (asprintf(&text, "%s: %s", what, strerror(error)) < 0 || !vf_builder_own(s->builder, text))
        return vf_fail_memory(err);
    return vf_builder_add(s->builder, (vf_listed_job){ .name = at.path, .error = text }, at.spec,
                          err);
}

static vf_status child_node(search *s, const folder *f, const char *name, node *child,
                            vf_error *err)
{
    const char *path = vf_builder_own(s->builder, vf_path_join(f->at.path, name));
    const char *normal = vf_builder_own(s->builder, vf_path_join(f->at.spec.path, name));
    *child = (node){ path, { normal, normal ? strchr(normal, '\0') : NULL, f->at.spec.parts + 1 } };
    return path && normal ? VF_OK : vf_fail_memory(err);
}

static bool is_result(const folder *f, const char *name)
{
    if (vf_is_reel_name(name)) {
        const vf_path path = vf_path_in(f->at.path, name);
        if (vf_reel_occupant(path.text) == VF_OWN_OCCUPANT)
            return true;
    }
    return f->holds_results && (vf_is_distinctive_output_name(name) ||
                                (f->manifest && vf_manifest_owner(f->manifest, name)));
}

/* error is why the file cannot be reached, or 0. */
static vf_status take_file(search *s, folder *f, const char *name, int error, vf_error *err)
{
    const bool is_media = vf_media_by_name(name) != VF_MEDIA_NONE;
    if ((!is_media && (error || vf_has_non_media_extension(name))) || is_result(f, name))
        return VF_OK;
    node file;
    VF_TRY(child_node(s, f, name, &file, err));
    if (!is_media) {
        vf_skipped_add(&s->builder->skipped, file.path);
        return VF_OK;
    }
    if (vf_media_of_file(file.path) == VF_MEDIA_IMAGE) {
        f->images[f->image_count++] = file.path;
        return VF_OK;
    }
    bool is_new;
    if (!vf_file_set_add_entry(&s->builder->seen, &f->identity, vf_path_last(file.path), &is_new))
        return vf_fail_memory(err);
    if (!is_new)
        return VF_OK;
    file.spec.extension = vf_path_extension(file.spec.path);
    if (error)
        return add_failure(s, file, "cannot open", error, err);
    return vf_builder_add(s->builder, (vf_listed_job){ .name = file.path }, file.spec, err);
}

static vf_status take_directory(search *s, const folder *f, const char *name, vf_error *err)
{
    node child;
    VF_TRY(child_node(s, f, name, &child, err));
    char *real_path = vf_path_join(f->real_path, name);
    const vf_status status =
        real_path ? search_directory(s, child, real_path, err) : vf_fail_memory(err);
    free(real_path);
    return status;
}

/* A link to a directory that holds it is a loop, and would also lead to all that lies beside. */
static vf_status take_directory_link(search *s, const folder *f, node link, vf_error *err)
{
    char target[PATH_MAX];
    if (realpath(link.path, target) &&
        (vf_path_below(target, f->real_path) || vf_path_below(target, s->top)))
        return VF_OK;
    return VF_APPEND(s->links, s->link_count, link) ? VF_OK : vf_fail_memory(err);
}

/* For a link, and on file systems whose directories do not tell an entry's type. */
static vf_status take_unknown(search *s, folder *f, const char *name, vf_error *err)
{
    node child;
    VF_TRY(child_node(s, f, name, &child, err));
    struct stat about;
    if (stat(child.path, &about) != 0)
        return take_file(s, f, name, errno, err);
    if (!S_ISDIR(about.st_mode))
        return S_ISREG(about.st_mode) ? take_file(s, f, name, 0, err) : VF_OK;
    if (lstat(child.path, &about) == 0 && S_ISLNK(about.st_mode))
        return take_directory_link(s, f, child, err);
    return take_directory(s, f, name, err);
}

static vf_status take_entry(search *s, folder *f, const struct dirent *entry, vf_error *err)
{
    switch (entry->d_type) {
    case DT_REG:
        return take_file(s, f, entry->d_name, 0, err);
    case DT_DIR:
        return take_directory(s, f, entry->d_name, err);
    default:
        return take_unknown(s, f, entry->d_name, err);
    }
}

static vf_status add_images(search *s, const folder *f, vf_error *err)
{
    if (!f->image_count)
        return VF_OK;
    VF_TRY(vf_sort_by_time(f->images, f->image_count, err));
    VF_TRY(vf_builder_add(s->builder, (vf_listed_job){ .name = f->at.path }, f->at.spec, err));
    return vf_builder_set_inputs(s->builder, s->builder->count - 1, f->images, f->image_count, err);
}

static vf_status read_manifest(folder *f, vf_error *err)
{
    f->holds_results = true;
    f->manifest = calloc(1, sizeof *f->manifest);
    if (!f->manifest)
        return vf_fail_memory(err);
    vf_directory directory;
    if (vf_directory_peek(&directory, f->at.path))
        (void)vf_manifest_load(f->manifest, &directory, VF_MANIFEST_NAME, &(vf_error){ 0 });
    vf_directory_close(&directory);
    return VF_OK;
}

/* Results may lie among inputs, so only vflow's own files are skipped.
 */
static vf_status take_entries(search *s, folder *f, struct dirent **entries, int count,
                              vf_error *err)
{
    for (int i = 0; i < s->builder->output_count; i++)
        f->holds_results |= vf_path_below(s->builder->outputs[i], f->real_path) != NULL;
    bool has_manifest = false;
    for (int i = 0; i < count; i++)
        has_manifest |= strcmp(entries[i]->d_name, VF_MANIFEST_NAME) == 0;
    if (has_manifest)
        VF_TRY(read_manifest(f, err));
    for (int i = 0; i < count; i++)
        VF_TRY(take_entry(s, f, entries[i], err));
    return add_images(s, f, err);
}

static int is_visible(const struct dirent *entry)
{
    return entry->d_name[0] != '.' && !vf_is_system_folder_name(entry->d_name);
}

static int compare_entries(const struct dirent **a, const struct dirent **b)
{
    return vf_natural_order((*a)->d_name, (*b)->d_name);
}

static vf_status read_folder(search *s, folder *f, vf_error *err)
{
    struct dirent **entries;
    const int count = scandir(f->at.path, &entries, is_visible, compare_entries);
    if (count < 0)
        return add_failure(s, f->at, "cannot read this directory", errno, err);
    f->images = calloc((size_t)count + 1, sizeof *f->images);
    const vf_status status =
        f->images ? take_entries(s, f, entries, count, err) : vf_fail_memory(err);
    free(f->images);
    if (f->manifest)
        vf_manifest_free(f->manifest);
    free(f->manifest);
    for (int i = 0; i < count; i++)
        free(entries[i]);
    free(entries);
    return status;
}

/* real_path is NULL, with errno set, if it could not be found. */
static vf_status search_directory(search *s, node at, const char *real_path, vf_error *err)
{
    folder f = { .at = at, .real_path = real_path };
    if (!real_path || stat(at.path, &f.identity) != 0)
        return add_failure(s, at, "cannot read this directory", errno, err);
    for (int i = 0; i < s->builder->output_count; i++)
        if (strcmp(real_path, s->builder->outputs[i]) == 0 && strcmp(real_path, s->top) != 0)
            return VF_OK;
    bool is_new;
    if (!vf_file_set_add_entry(&s->builder->seen, &f.identity, ".", &is_new))
        return vf_fail_memory(err);
    return is_new ? read_folder(s, &f, err) : VF_OK;
}

vf_status vf_search_directory(vf_listing_builder *builder, const char *path, vf_folder_spec spec,
                              vf_error *err)
{
    search s = { .builder = builder };
    vf_status status = search_directory(&s, (node){ path, spec }, realpath(path, s.top), err);
    char target[PATH_MAX];
    for (int i = 0; status == VF_OK && i < s.link_count; i++)
        status = search_directory(&s, s.links[i], realpath(s.links[i].path, target), err);
    free(s.links);
    return status;
}
