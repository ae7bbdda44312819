#include "io/report/stored.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <unistd.h>

#include "core/array.h"
#include "io/cameras.h"
#include "io/dates.h"
#include "io/name.h"
#include "io/store/json.h"
#include "io/store/manifest.h"
#include "io/store/rows.h"
#include "io/text.h"

const char *const vf_stored_table_stems[VF_STORED_TABLES] = { "events", "rejected", "crossings" };

bool vf_fills_tree(const vf_listing *listing)
{
    return listing->is_batch || listing->count == 0 || *listing->jobs->folder;
}

static bool is_live(const vf_stored_job *job)
{
    return json_is_true(json_object_get(job->record, "live"));
}

/* For a file this is its path, until all are known. */
static char *camera_of(const vf_stored_job *job, const vf_manifest *manifest)
{
    if (is_live(job))
        return strdup(*job->folder ? job->folder
                                   : vf_input_label(vf_json_string(job->record, "input")));
    char *path = vf_json_get_name(json_array_get(manifest->inputs, 0), "path");
    return path ? path : strdup("");
}

/* A job that shares its folder with a batch's table hides its own. */
static void name_table(vf_stored_job *job, vf_stored_table table, const vf_manifest *manifest)
{
    for (int hidden = 0; hidden <= 1; hidden++) {
        char name[sizeof job->tables[table]];
        snprintf(name, sizeof name, "%s%s.csv", hidden ? "." : "", vf_stored_table_stems[table]);
        if (vf_manifest_owner(manifest, name))
            memcpy(job->tables[table], name, sizeof name);
    }
}

static vf_status add_job(vf_stored_jobs *stored, const char *folder, const vf_manifest *manifest,
                         vf_error *err)
{
    const json_t *record = json_object_get(manifest->outputs, "motion");
    if (!record)
        return VF_OK;
    if (!VF_APPEND(stored->jobs, stored->count,
                   (vf_stored_job){ .folder = strdup(folder), .record = json_object() }))
        return vf_fail_memory(err);
    vf_stored_job *job = &stored->jobs[stored->count - 1];
    if (!job->folder ||
        vf_json_copy(job->record, record, "input live state error start_at seconds connections") ||
        vf_json_copy(job->record, json_object_get(record, "settings"), "require start join after"))
        return vf_fail_memory(err);
    for (vf_stored_table table = 0; table < VF_STORED_TABLES; table++)
        name_table(job, table, manifest);
    job->camera = camera_of(job, manifest);
    return job->camera ? VF_OK : vf_fail_memory(err);
}

static vf_status read_folder(vf_stored_jobs *stored, const char *top, const char *folder,
                             vf_error *err)
{
    const vf_path path = vf_path_in(top, folder);
    vf_directory directory;
    if (!vf_directory_peek(&directory, path.text))
        return VF_OK;
    vf_manifest manifest;
    vf_status status = vf_manifest_load(&manifest, &directory, VF_MANIFEST_NAME, err);
    if (status == VF_OK)
        status = add_job(stored, folder, &manifest, err);
    vf_manifest_free(&manifest);
    vf_directory_close(&directory);
    return status == VF_ERR_MEMORY ? status : VF_OK;
}

/* Crossings go with the detections, which may have a directory of their own. */
static vf_status find_crossings(vf_stored_job *job, const char *detections, vf_error *err)
{
    const vf_path path = vf_path_in(detections, job->folder);
    vf_directory directory;
    if (*job->tables[VF_CROSSINGS_TABLE] || !vf_directory_peek(&directory, path.text))
        return VF_OK;
    vf_manifest manifest;
    const vf_status status = vf_manifest_load(&manifest, &directory, VF_MANIFEST_NAME, err);
    if (status == VF_OK && vf_json_has(json_object_get(manifest.outputs, "detect"), "input",
                                       vf_json_string(job->record, "input"))) {
        name_table(job, VF_CROSSINGS_TABLE, &manifest);
        job->crossings_directory = detections;
    }
    vf_manifest_free(&manifest);
    vf_directory_close(&directory);
    return status == VF_ERR_MEMORY ? status : VF_OK;
}

vf_status vf_stored_jobs_find_crossings(vf_stored_jobs *stored, const char *detections,
                                        vf_error *err)
{
    for (size_t i = 0; i < stored->count; i++)
        VF_TRY(find_crossings(&stored->jobs[i], detections, err));
    return VF_OK;
}

static bool is_subfolder(DIR *parent, const struct dirent *entry)
{
    struct stat about;
    if (entry->d_type == DT_UNKNOWN &&
        fstatat(dirfd(parent), entry->d_name, &about, AT_SYMLINK_NOFOLLOW) != 0)
        return false;
    return (entry->d_type == DT_UNKNOWN ? S_ISDIR(about.st_mode) : entry->d_type == DT_DIR) &&
           strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0;
}

/* The folders that are still to be searched. */
typedef struct {
    char **folders;
    size_t count;
} folder_stack;

/* Takes over the name, which may be NULL for lack of memory. */
static vf_status push(folder_stack *stack, char *folder, vf_error *err)
{
    if (folder && VF_APPEND(stack->folders, stack->count, folder))
        return VF_OK;
    free(folder);
    return vf_fail_memory(err);
}

static vf_status push_subfolders(folder_stack *stack, const char *top, const char *folder,
                                 vf_error *err)
{
    const vf_path path = vf_path_in(top, folder);
    DIR *entries = opendir(path.text);
    if (!entries)
        return errno == ENOMEM ? vf_fail_memory(err) : VF_OK;
    vf_status status = VF_OK;
    for (const struct dirent *entry; status == VF_OK && (entry = readdir(entries));)
        if (is_subfolder(entries, entry))
            status = push(stack, vf_path_join(folder, entry->d_name), err);
    closedir(entries);
    return status;
}

static vf_status search_tree(vf_stored_jobs *stored, const char *top, vf_error *err)
{
    folder_stack stack = { 0 };
    vf_status status = push(&stack, strdup(""), err);
    while (stack.count > 0) {
        char *folder = stack.folders[--stack.count];
        if (status == VF_OK)
            status = read_folder(stored, top, folder, err);
        if (status == VF_OK)
            status = push_subfolders(&stack, top, folder, err);
        free(folder);
    }
    free(stack.folders);
    return status;
}

static int by_folder(const void *a, const void *b)
{
    return vf_natural_order(((const vf_stored_job *)a)->folder, ((const vf_stored_job *)b)->folder);
}

static void sort(vf_stored_jobs *stored)
{
    if (stored->count > 0)
        qsort(stored->jobs, stored->count, sizeof *stored->jobs, by_folder);
}

const vf_stored_job *vf_stored_job_in(const vf_stored_jobs *stored, const char *folder)
{
    const vf_stored_job key = { .folder = (char *)folder };
    return stored->count ? bsearch(&key, stored->jobs, stored->count, sizeof key, by_folder) : NULL;
}

static vf_date date_of(const vf_stored_job *job)
{
    const char *text = vf_json_string(job->record, "start_at");
    vf_date date = vf_date_in_name(job->camera).date;
    return date.is_known || vf_scan_date(&text, &date) ? date : (vf_date){ 0 };
}

static vf_status find_cameras(vf_stored_jobs *stored, vf_error *err)
{
    vf_camera_file *files = calloc(stored->count + 1, sizeof *files), *file = files;
    if (!files)
        return vf_fail_memory(err);
    for (const vf_stored_job *job = stored->jobs; job < stored->jobs + stored->count; job++)
        if (!is_live(job))
            *file++ = (vf_camera_file){ job->camera, .date = date_of(job) };
    const vf_status status = vf_find_cameras(files, (size_t)(file - files), err);
    file = files;
    for (vf_stored_job *job = stored->jobs; job < stored->jobs + stored->count; job++)
        if (!is_live(job)) {
            free(job->camera);
            job->camera = file++->camera;
        }
    free(files);
    return status;
}

/* The length of the parent folders, with their last slash, that two cameras have in common. */
static size_t common_parents(const char *a, const char *b)
{
    size_t length = 0;
    for (size_t i = 0; a[i] && a[i] == b[i]; i++)
        if (a[i] == '/')
            length = i + 1;
    return length;
}

/* Leaves out the parent folders that the cameras of all files share. */
static void shorten_cameras(vf_stored_jobs *stored)
{
    const char *first = NULL;
    size_t shared = SIZE_MAX;
    for (const vf_stored_job *job = stored->jobs; job < stored->jobs + stored->count; job++)
        if (!is_live(job)) {
            first = first ? first : job->camera;
            shared = MIN(shared, common_parents(first, job->camera));
        }
    for (vf_stored_job *job = stored->jobs; job < stored->jobs + stored->count; job++)
        if (!is_live(job))
            memmove(job->camera, job->camera + shared, strlen(job->camera + shared) + 1);
}

vf_status vf_stored_jobs_find(vf_stored_jobs *stored, const char *directory,
                              const vf_listing *listing, vf_error *err)
{
    if (vf_fills_tree(listing))
        VF_TRY(search_tree(stored, directory, err));
    sort(stored);
    const size_t found = stored->count;
    for (const vf_listed_job *job = listing->jobs; job < listing->jobs + listing->count; job++)
        if (!vf_stored_job_in(&(vf_stored_jobs){ stored->jobs, found }, job->folder))
            VF_TRY(read_folder(stored, directory, job->folder, err));
    sort(stored);
    VF_TRY(find_cameras(stored, err));
    shorten_cameras(stored);
    return VF_OK;
}

void vf_stored_jobs_free(vf_stored_jobs *stored)
{
    for (size_t i = 0; i < stored->count; i++) {
        free(stored->jobs[i].folder);
        free(stored->jobs[i].camera);
        json_decref(stored->jobs[i].record);
    }
    free(stored->jobs);
}

typedef struct {
    const char *const *columns;
    vf_cells_visitor *visit;
    void *context;
    bool has_header;
    int positions[VF_MAX_STORED_COLUMNS]; /* of each column in the table, from 1; 0 if it has none
                                           */
} table_reader;

static vf_status take_row(void *context, const vf_table_row *row, vf_error *err)
{
    table_reader *r = context;
    if (row->type != VF_ROW_FRAME || !row->cells[0])
        return VF_OK;
    if (!r->has_header) {
        for (int i = 0; r->columns[i]; i++)
            for (int k = 0; k < VF_ROW_CELLS && row->cells[k]; k++)
                r->positions[i] = strcmp(row->cells[k], r->columns[i]) ? r->positions[i] : k + 1;
        r->has_header = true;
        return VF_OK;
    }
    const char *cells[VF_MAX_STORED_COLUMNS];
    for (int i = 0; r->columns[i]; i++) {
        const char *cell = r->positions[i] ? row->cells[r->positions[i] - 1] : NULL;
        cells[i] = cell ? vf_text_of_cell(cell) : "";
    }
    return r->visit(r->context, cells, err);
}

vf_status vf_stored_table_read(const vf_directory *top, const vf_stored_job *job,
                               vf_stored_table table, const char *const *columns,
                               vf_cells_visitor *visit, void *context, vf_error *err)
{
    if (!*job->tables[table])
        return VF_OK;
    const char *elsewhere = table == VF_CROSSINGS_TABLE ? job->crossings_directory : NULL;
    const vf_path folder = vf_path_in(elsewhere ? elsewhere : "", job->folder);
    const vf_path name = vf_path_in(folder.text, job->tables[table]);
    const int fd =
        openat(elsewhere ? AT_FDCWD : top->fd, name.text, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    if (fd < 0)
        return vf_file_status(name.text, errno == ENOENT ? 0 : errno, err);
    table_reader reader = { columns, visit, context, false, { 0 } };
    /* No line is the empty header, so the table's own comes as the first row. */
    const vf_status status = vf_rows_read(fd, name.text, "", take_row, &reader, err);
    close(fd);
    return status;
}
