#include "io/store/folder.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "io/name.h"
#include "io/store/intact.h"
#include "io/store/json.h"
#include "io/store/rows.h"

enum { MAX_OUTPUTS = 16 };
/* A live source reserves this many numbers at a time, so that the manifest is not saved for each.
 */
enum { FRAMES_AHEAD = 10000, TRACKS_AHEAD = 1000 };

/* What becomes of an output's earlier files. */
typedef enum {
    REPLACE,
    RESUME, /* those stay that are intact and would be written again */
    APPEND, /* all stay, and a live source adds to them */
    SKIP,   /* the output is complete */
} write_mode;

typedef struct {
    const char *name;
    write_mode mode;
    json_t *record;
} output;

struct vf_files {
    vf_folder *folder;
    const output *of;
    vf_pattern pattern;
    vf_numbers expected;
    bool keep_all;          /* of the earlier files */
    vf_bitmap kept, stored; /* the earlier files that stay; those and the new ones */
    int64_t bytes;
};

struct vf_folder {
    vf_location at;
    vf_directory directory;
    const vf_identity *input;
    bool overwrite, of_other_input;
    vf_manifest manifest; /* as it is on the disk */
    output outputs[MAX_OUTPUTS];
    vf_files files[VF_MAX_SERIES];
    int output_count, file_count;
    vf_counts counts, recorded;
    vf_written written;

    pthread_mutex_t lock; /* guards the members below */
    bool begun;
    vf_status begin_status;
    vf_error begin_error;
};

static bool stat_entry(const vf_directory *directory, const char *name, struct stat *entry)
{
    return fstatat(directory->fd, name, entry, AT_SYMLINK_NOFOLLOW) == 0;
}

static bool is_live(const vf_folder *folder)
{
    return folder->input->type == VF_INPUT_LIVE;
}

static vf_status refuse(const vf_folder *folder, const char *name, const char *reason,
                        vf_error *err)
{
    const vf_path path = vf_directory_path(&folder->directory, name);
    const bool is_here = folder->at.is_file && strcmp(folder->directory.path, ".") == 0;
    /* --overwrite alone would also start the command's tables and live sources afresh. */
    return vf_fail(err, VF_ERR_OUTPUT,
                   "%s: %s: choose another %s, or replace it with --resume --overwrite",
                   is_here ? name : path.text, reason, folder->at.is_file ? "name" : "folder");
}

static vf_status check_input(vf_folder *folder, vf_error *err)
{
    const vf_manifest *manifest = &folder->manifest;
    const char *name;
    json_t *record;
    folder->of_other_input = json_object_size(manifest->outputs) > 0;
    json_object_foreach (manifest->outputs, name, record)
        folder->of_other_input &= !vf_identity_matches(folder->input, record);
    if (folder->overwrite)
        return VF_OK;
    if (manifest->condition == VF_MANIFEST_FOREIGN)
        return refuse(folder, folder->at.manifest.text, "is damaged, or not vflow's", err);
    if (!folder->of_other_input)
        return VF_OK;
    char reason[512];
    snprintf(reason, sizeof reason, "holds the results of another input, %s",
             vf_input_label(vf_json_string(json_array_get(manifest->inputs, 0), "path")));
    return refuse(folder, folder->at.file.text, reason, err);
}

vf_status vf_folder_open(const vf_location *location, size_t shared, const vf_identity *input,
                         const vf_store_request *request, vf_folder **folder, vf_error *err)
{
    vf_folder *f = calloc(1, sizeof *f);
    if (!f)
        return vf_fail_memory(err);
    f->input = input;
    f->overwrite = request->overwrite;
    pthread_mutex_init(&f->lock, NULL);
    f->at = *location;
    vf_status status = vf_directory_lock(&f->directory, f->at.directory.text, f->at.lock.text,
                                         shared, f->at.given.text, err);
    if (status == VF_OK)
        status = vf_location_load(location, &f->directory, &f->manifest, err);
    if (status == VF_OK)
        status = check_input(f, err);
    if (status == VF_OK)
        *folder = f;
    else
        vf_folder_close(f, NULL, &(vf_written){ 0 }, err);
    return status;
}

const vf_directory *vf_folder_directory(const vf_folder *folder)
{
    return &folder->directory;
}

/* True also if neither has the member. */
static bool same_member(const json_t *a, const json_t *b, const char *key)
{
    const json_t *x = json_object_get(a, key), *y = json_object_get(b, key);
    return x == y || json_equal(x, y);
}

static write_mode mode_for(const vf_folder *folder, const output *out,
                           const vf_store_request *request)
{
    const json_t *earlier = json_object_get(folder->manifest.outputs, out->name);
    if (!earlier || folder->of_other_input)
        return REPLACE;
    if (is_live(folder))
        return folder->at.is_file || (request->overwrite && !request->resume) ? REPLACE : APPEND;
    const vf_record_match match =
        vf_completion_match(earlier, folder->input, request, &(vf_change){ 0 });
    if (!request->resume || !match.current)
        return REPLACE;
    if (vf_manifest_is_complete(&folder->manifest, &folder->directory, out->name))
        return SKIP;
    return match.settings == VF_SAME_SETTINGS && same_member(earlier, out->record, "device") &&
                   same_member(earlier, out->record, "sample_range") &&
                   same_member(earlier, out->record, "damage_check")
               ? RESUME
               : REPLACE;
}

vf_status vf_folder_add_output(vf_folder *folder, const char *name, json_t *record,
                               const vf_store_request *request, vf_error *err)
{
    if (!record)
        return vf_fail_memory(err);
    output *out = &folder->outputs[folder->output_count++];
    *out = (output){ name, REPLACE, record };
    out->mode = mode_for(folder, out, request);
    if (out->mode != APPEND)
        return VF_OK;
    const vf_manifest *manifest = &folder->manifest;
    const json_t *earlier = json_object_get(manifest->outputs, name);
    folder->counts = folder->recorded =
        vf_counts_max(folder->counts, vf_completion_counts(earlier));
    if (vf_completion_add_connections(record, earlier) != 0)
        return vf_fail_memory(err);
    for (const vf_series *s = manifest->files; s < manifest->files + manifest->count; s++)
        if (strcmp(s->output, name) == 0)
            VF_TRY(vf_folder_add_series(folder, name, &s->pattern, VF_NO_NUMBERS,
                                        &(vf_files *){ 0 }, err));
    return VF_OK;
}

vf_counts vf_folder_counts(const vf_folder *folder)
{
    return folder->counts;
}

static const output *find_output(const vf_folder *folder, const char *name)
{
    for (int i = 0; i < folder->output_count; i++)
        if (strcmp(folder->outputs[i].name, name) == 0)
            return &folder->outputs[i];
    return NULL;
}

/* Whether a finished job wrote the series, and it is intact. A job that did not finish has a stack,
 * table or video that lacks frames, and its last events were cut short. */
static bool is_finished_series(const vf_folder *folder, const char *name, const vf_pattern *pattern)
{
    const vf_manifest *manifest = &folder->manifest;
    for (const vf_series *s = manifest->files; s < manifest->files + manifest->count; s++)
        if (strcmp(s->pattern.text.text, pattern->text.text) == 0)
            return vf_completion_is_finished(json_object_get(manifest->outputs, name)) &&
                   vf_series_is_intact(&folder->directory, s);
    return false;
}

vf_status vf_folder_add_series(vf_folder *folder, const char *name, const vf_pattern *pattern,
                               vf_numbers expected, vf_files **files, vf_error *err)
{
    const output *out = find_output(folder, name);
    const vf_pattern single = { folder->at.file, false };
    pattern = folder->at.is_file ? &single : pattern;
    vf_files *f = folder->files;
    while (f < folder->files + folder->file_count &&
           strcmp(f->pattern.text.text, pattern->text.text) != 0)
        f++;
    if (f == folder->files + VF_MAX_SERIES)
        return refuse(folder, folder->at.manifest.text, "lists too many files", err);
    folder->file_count += f == folder->files + folder->file_count;
    *f = (vf_files){ .folder = folder,
                     .of = out,
                     .keep_all = out->mode == APPEND ||
                                 (out->mode == RESUME && is_finished_series(folder, name, pattern)),
                     .pattern = *pattern,
                     .expected = pattern->is_numbered ? expected : VF_ALL_NUMBERS };
    *files = f;
    return VF_OK;
}

/* NULL if the job would write no file of this name. */
static vf_files *find_series(vf_folder *folder, const char *name)
{
    for (vf_files *f = folder->files; f < folder->files + folder->file_count; f++)
        if (vf_pattern_number(&f->pattern, name) >= 0)
            return f;
    return NULL;
}

static bool is_blank(const vf_directory *directory, const char *name)
{
    const int fd = openat(directory->fd, name, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    const bool blank = fd >= 0 && vf_is_blank(fd);
    if (fd >= 0)
        close(fd);
    return blank;
}

/* Whether an entry is an earlier file of an output that the job writes. vflow writes only regular
 * files. A blank single file may always be replaced. If the manifest is lost, the names decide. */
static bool is_earlier(vf_folder *folder, const char *name, struct stat *entry)
{
    const vf_series *owner = vf_manifest_owner(&folder->manifest, name);
    const output *of = owner ? find_output(folder, owner->output) : NULL;
    bool is_ours = folder->of_other_input || (of && of->mode != SKIP);
    if (!owner && folder->at.is_file)
        is_ours = is_blank(&folder->directory, name);
    else if (!owner)
        is_ours = folder->manifest.condition == VF_MANIFEST_LOST && !is_live(folder) &&
                  find_series(folder, name);
    return is_ours && stat_entry(&folder->directory, name, entry) && S_ISREG(entry->st_mode);
}

typedef struct {
    vf_folder *folder;
    vf_input_test *is_input;
    void *context;
    int64_t freed;
} check_context;

static vf_status refuse_input(const check_context *c, const char *name, vf_error *err)
{
    const vf_path path = vf_directory_path(&c->folder->directory, name);
    return c->is_input(c->context, path.text)
               ? vf_fail(err, VF_ERR_OUTPUT, "%s: is an input, and would be replaced", path.text)
               : VF_OK;
}

static vf_status refuse_foreign(const vf_folder *folder, const char *name, vf_error *err)
{
    struct stat entry;
    if (!stat_entry(&folder->directory, name, &entry))
        return VF_OK;
    if (!S_ISREG(entry.st_mode))
        return vf_directory_fail(&folder->directory, name, "is in the way, and is not a plain file",
                                 err);
    return folder->overwrite ? VF_OK
                             : refuse(folder, name, "is in the way, and is not from this job", err);
}

static vf_status check_foreign(const check_context *c, const vf_files *files, const char *name,
                               vf_error *err)
{
    const bool expected =
        vf_numbers_hold(files->expected, vf_pattern_number(&files->pattern, name));
    if (expected || c->folder->overwrite)
        VF_TRY(refuse_input(c, name, err));
    if (expected)
        VF_TRY(refuse_foreign(c->folder, name, err));
    return json_object_set_new_nocheck(c->folder->manifest.foreign, name, json_true())
               ? vf_fail_memory(err)
               : VF_OK;
}

static bool is_per_frame(const vf_files *files)
{
    return files->pattern.is_numbered && strstr(files->pattern.text.text, VF_FRAME_NUMBER);
}

static bool is_kept(const vf_files *files, const char *name)
{
    return files->keep_all || (files->of->mode == RESUME && is_per_frame(files) &&
                               vf_intact_size(&files->folder->directory, name) >= 0);
}

static bool is_stale_temporary(vf_folder *folder, const char *entry)
{
    vf_name name;
    if (!vf_is_temporary(entry, &name))
        return false;
    for (int i = 0; i < folder->manifest.count; i++)
        if (vf_pattern_number(&folder->manifest.files[i].pattern, name.text) >= 0)
            return true;
    return find_series(folder, name.text) || strcmp(name.text, folder->at.manifest.text) == 0;
}

static vf_status check_entry(void *context, const char *name, vf_error *err)
{
    check_context *c = context;
    vf_folder *folder = c->folder;
    vf_files *files = find_series(folder, name);
    struct stat entry;
    if (is_stale_temporary(folder, name))
        unlinkat(folder->directory.fd, name, 0);
    if (!is_earlier(folder, name, &entry))
        return files && files->of->mode != SKIP ? check_foreign(c, files, name, err) : VF_OK;
    /* A file that --resume keeps needs no room either. */
    if (entry.st_nlink == 1 && !(files && files->of->mode == APPEND))
        c->freed += (int64_t)entry.st_blocks * 512;
    if (!files || !is_kept(files, name))
        return refuse_input(c, name, err);
    const int64_t number = vf_pattern_number(&files->pattern, name);
    files->bytes += entry.st_size;
    return number > VF_MAX_COUNT ||
                   (vf_bitmap_add(&files->kept, number) && vf_bitmap_add(&files->stored, number))
               ? VF_OK
               : vf_fail_memory(err);
}

vf_status vf_folder_check(vf_folder *folder, vf_input_test *is_input, void *context, int64_t *freed,
                          vf_error *err)
{
    check_context c = { folder, is_input, context, 0 };
    const vf_name temporary = vf_temporary_name(folder->at.file.text);
    if (folder->at.is_file) {
        unlinkat(folder->directory.fd, temporary.text, 0);
        return check_entry(&c, folder->at.file.text, err);
    }
    VF_TRY(vf_directory_visit(&folder->directory, check_entry, &c, err));
    *freed = c.freed;
    return VF_OK;
}

/* Writing. */

vf_name vf_files_name(const vf_files *files, int64_t number)
{
    return vf_pattern_name(&files->pattern, number);
}

vf_path vf_files_path(const vf_files *files, int64_t number)
{
    const vf_name name = vf_files_name(files, number);
    return vf_directory_path(&files->folder->directory, name.text);
}

bool vf_files_is_kept(const vf_files *files, int64_t number)
{
    return files->of->mode == SKIP ||
           (files->of->mode == RESUME && vf_bitmap_holds(&files->kept, number));
}

/* The manifest is synced if it records results that this job could not make again. */
static vf_status save(vf_folder *folder, vf_error *err)
{
    size_t written = 0;
    for (int i = 0; i < folder->output_count; i++)
        written += folder->outputs[i].mode != SKIP;
    const bool sync = is_live(folder) || json_object_size(folder->manifest.outputs) > written;
    return vf_manifest_save(&folder->manifest, &folder->directory, folder->at.manifest.text, sync,
                            err);
}

static int by_name(const void *a, const void *b)
{
    return strcmp(((const vf_series *)a)->pattern.text.text,
                  ((const vf_series *)b)->pattern.text.text);
}

/* Until the job has ended its series claim every number, so that the manifest covers its files
 * whenever the process dies, and need not be saved as they come. */
static vf_status list_files(vf_folder *folder, const output *out, bool exactly, vf_error *err)
{
    vf_manifest *manifest = &folder->manifest;
    vf_manifest_drop_files(manifest, out->name);
    for (const vf_files *f = folder->files; f < folder->files + folder->file_count; f++) {
        if (f->of != out || (exactly && f->stored.count == 0))
            continue;
        if (manifest->count == VF_MAX_SERIES)
            return refuse(folder, folder->at.manifest.text, "lists too many files", err);
        vf_series *series = &manifest->files[manifest->count++];
        *series = (vf_series){ .pattern = f->pattern,
                               .numbers = f->pattern.is_numbered ? VF_ALL_NUMBERS
                                                                 : (vf_numbers){ 0, 0, 1 },
                               .bytes = exactly ? f->bytes : -1 };
        snprintf(series->output, sizeof series->output, "%s", out->name);
        if (exactly && !vf_bitmap_describe(&f->stored, series))
            return vf_fail_memory(err);
    }
    qsort(manifest->files, (size_t)manifest->count, sizeof *manifest->files, by_name);
    return VF_OK;
}

static vf_status record_output(vf_folder *folder, const output *out, const vf_job_outcome *outcome,
                               vf_error *err)
{
    json_t *outputs = folder->manifest.outputs;
    bool has_files = false;
    for (const vf_files *f = folder->files; f < folder->files + folder->file_count; f++)
        has_files |= f->of == out && f->stored.count > 0;
    json_object_del(outputs, out->name);
    VF_TRY(list_files(folder, out, outcome, err));
    if (outcome && !has_files && !vf_job_is_finished(outcome->status))
        return VF_OK;
    int failed = json_object_set(outputs, out->name, out->record);
    if (is_live(folder))
        failed |=
            vf_completion_set_counts(out->record, outcome ? folder->counts : folder->recorded);
    if (outcome && outcome->details)
        failed |= json_object_update(out->record, outcome->details);
    json_object_del(out->record, "state");
    failed |= outcome ? vf_completion_end(out->record, "state", outcome)
                      : json_object_set_new(out->record, "state", json_string("running"));
    return failed ? vf_fail_memory(err) : VF_OK;
}

/* Without an outcome, the outputs that the job writes are running. */
static vf_status record(vf_folder *folder, const vf_job_outcome *outcome, vf_error *err)
{
    for (const output *out = folder->outputs; out < folder->outputs + folder->output_count; out++) {
        json_t *streamed = json_object_get(out->record, "streamed");
        if (out->mode != SKIP)
            VF_TRY(record_output(folder, out, outcome, err));
        else if (streamed && outcome && vf_job_is_finished(outcome->status))
            json_object_set(json_object_get(folder->manifest.outputs, out->name), "streamed",
                            streamed);
    }
    return save(folder, err);
}

static vf_status remove_earlier(void *context, const char *name, vf_error *err)
{
    vf_folder *folder = context;
    const vf_files *files = find_series(folder, name);
    if (!is_earlier(folder, name, &(struct stat){ 0 }) ||
        (files && vf_bitmap_holds(&files->kept, vf_pattern_number(&files->pattern, name))))
        return VF_OK;
    return vf_directory_status(&folder->directory, name,
                               unlinkat(folder->directory.fd, name, 0) ? errno : 0, err);
}

/* Marks the earlier outputs as unfinished, removes their files, and only then writes the new
 * records, so that no record covers a file made with other settings. The first save may fail on a
 * full disk, which is ignored because removing the files makes room. */
static vf_status replace_earlier(vf_folder *folder, vf_error *err)
{
    vf_manifest *manifest = &folder->manifest;
    const char *name;
    json_t *earlier;
    bool was_finished = false;
    json_object_foreach (manifest->outputs, name, earlier) {
        const output *out = find_output(folder, name);
        if (folder->of_other_input || (out && out->mode < APPEND)) {
            was_finished |= vf_completion_is_finished(earlier);
            json_object_set_new(earlier, "state", json_string("running"));
        }
    }
    if (was_finished)
        save(folder, err);
    if (folder->at.is_file)
        VF_TRY(remove_earlier(folder, folder->at.file.text, err));
    else if (manifest->count > 0 || manifest->condition == VF_MANIFEST_LOST)
        VF_TRY(vf_directory_visit(&folder->directory, remove_earlier, folder, err));
    if (folder->of_other_input)
        vf_manifest_clear(manifest);
    json_decref(manifest->inputs);
    manifest->inputs = vf_identity_files_json(folder->input);
    return record(folder, NULL, err);
}

static vf_status begin(vf_folder *folder, vf_error *err)
{
    pthread_mutex_lock(&folder->lock);
    if (!folder->begun)
        folder->begin_status = replace_earlier(folder, &folder->begin_error);
    folder->begun = true;
    const vf_status status = folder->begin_status;
    if (status != VF_OK)
        *err = folder->begin_error;
    pthread_mutex_unlock(&folder->lock);
    return status;
}

/* A single file stays until the new one is whole. */
vf_status vf_files_create(vf_files *files, int64_t number, vf_temporary *temporary, vf_error *err)
{
    vf_folder *folder = files->folder;
    if (!folder->at.is_file)
        VF_TRY(begin(folder, err));
    const vf_name name = vf_files_name(files, number);
    *temporary = vf_temporary_open(&folder->directory, name.text);
    return vf_directory_status(&folder->directory, name.text, temporary->file.error, err);
}

static vf_status publish(vf_files *files, int64_t number, vf_temporary *temporary, vf_error *err)
{
    vf_folder *folder = files->folder;
    const char *name = temporary->name.text;
    VF_TRY(vf_directory_status(&folder->directory, name, temporary->file.error, err));
    VF_TRY(begin(folder, err));
    VF_TRY(refuse_foreign(folder, name, err));
    if (json_object_del(folder->manifest.foreign, name) == 0)
        VF_TRY(save(folder, err));
    const bool sync = is_live(folder) && !is_per_frame(files);
    VF_TRY(vf_temporary_publish(temporary, sync, err));
    struct stat entry;
    const int64_t bytes = stat_entry(&folder->directory, name, &entry) ? entry.st_size : 0;
    files->bytes += bytes;
    folder->written = (vf_written){ folder->written.files + 1, folder->written.bytes + bytes };
    return vf_bitmap_add(&files->stored, number) ? VF_OK : vf_fail_memory(err);
}

vf_status vf_files_publish(vf_files *files, int64_t number, vf_temporary *temporary, vf_error *err)
{
    const vf_status status = publish(files, number, temporary, err);
    vf_temporary_discard(temporary);
    return status;
}

/* A killed process or a power cut can leave a part of a row at the end. */
static void drop_torn_row(vf_file *file)
{
    off_t size = lseek(file->fd, 0, SEEK_END);
    for (char last; size > 0 && pread(file->fd, &last, 1, size - 1) == 1 && last != '\n';)
        size--;
    vf_file_truncate(file, size);
    file->offset = size;
}

static vf_status copy_row(void *file, const vf_table_row *row, vf_error *err)
{
    (void)err;
    if (row->type == VF_ROW_FRAME)
        vf_file_write(file, row->text, row->bytes);
    return VF_OK;
}

static vf_status widen_table(vf_files *files, const char *head, int fd, vf_error *err)
{
    const vf_path path = vf_files_path(files, 0);
    vf_temporary table;
    VF_TRY(vf_files_create(files, 0, &table, err));
    vf_file_write(&table.file, head, strlen(head));
    vf_status status = vf_rows_read_widened(fd, path.text, head, copy_row, &table.file, err);
    if (status == VF_OK)
        status = vf_temporary_publish(&table, true, err);
    vf_temporary_discard(&table);
    return status;
}

/* Makes the table, or gives an earlier one the columns that it lacks. */
static vf_status prepare_table(vf_files *files, const char *head, vf_error *err)
{
    if (files->stored.count == 0) {
        vf_temporary empty;
        VF_TRY(vf_files_create(files, 0, &empty, err));
        vf_file_write(&empty.file, head, strlen(head));
        return vf_files_publish(files, 0, &empty, err);
    }
    const int fd =
        openat(files->folder->directory.fd, files->pattern.text.text, O_RDONLY | O_CLOEXEC);
    const vf_status status =
        vf_rows_missing_columns(fd, head) > 0 ? widen_table(files, head, fd, err) : VF_OK;
    if (fd >= 0)
        close(fd);
    return status;
}

vf_status vf_files_append(vf_files *files, const char *head, vf_file *file, vf_error *err)
{
    const vf_directory *directory = &files->folder->directory;
    const char *name = files->pattern.text.text;
    VF_TRY(begin(files->folder, err));
    VF_TRY(prepare_table(files, head, err));
    *file = (vf_file){ .fd = openat(directory->fd, name, O_RDWR | O_APPEND | O_CLOEXEC) };
    if (file->fd < 0)
        vf_file_fail(file, errno);
    drop_torn_row(file);
    if (file->offset == 0)
        vf_file_write(file, head, strlen(head));
    return vf_directory_status(directory, name, file->error ? vf_file_close(file) : 0, err);
}

vf_status vf_folder_reserve_numbers(vf_folder *folder, vf_counts counts, vf_error *err)
{
    counts = folder->counts = vf_counts_max(folder->counts, counts);
    const vf_counts *was = &folder->recorded;
    if (folder->at.is_file || (counts.frames <= was->frames && counts.events <= was->events &&
                               counts.tracks <= was->tracks && counts.runs <= was->runs &&
                               counts.rejected <= was->rejected && counts.shots <= was->shots))
        return VF_OK;
    VF_TRY(begin(folder, err));
    folder->recorded = (vf_counts){ counts.frames + FRAMES_AHEAD,
                                    counts.events,
                                    counts.tracks ? counts.tracks + TRACKS_AHEAD : 0,
                                    counts.runs,
                                    counts.rejected,
                                    counts.shots };
    return record(folder, NULL, err);
}

vf_status vf_folder_close(vf_folder *folder, const vf_job_outcome *outcome, vf_written *written,
                          vf_error *err)
{
    /* A job can finish without writing anything, if its files were kept or it found nothing. */
    vf_status status = VF_OK;
    if (outcome && vf_job_is_finished(outcome->status))
        status = begin(folder, err);
    if (outcome && folder->begun && folder->begin_status == VF_OK)
        status = record(folder, outcome, err);
    *written = folder->written;
    for (int i = 0; i < folder->file_count; i++) {
        free(folder->files[i].kept.bits);
        free(folder->files[i].stored.bits);
    }
    for (int i = 0; i < folder->output_count; i++)
        json_decref(folder->outputs[i].record);
    vf_manifest_free(&folder->manifest);
    vf_directory_close(&folder->directory);
    pthread_mutex_destroy(&folder->lock);
    free(folder);
    return status;
}
