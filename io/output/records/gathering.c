#include "io/output/records/gathering.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "io/output/folder/manifest.h"
#include "io/output/records/lines.h"
#include "io/output/records/readback.h"

#define TABLE "events.csv"

static bool begins_with_header(const vf_directory *directory, const char *name)
{
    char start[256] = "";
    const int fd = openat(directory->fd, name, O_RDONLY | O_NONBLOCK | O_NOFOLLOW | O_CLOEXEC);
    if (fd < 0)
        return false;
    const ssize_t bytes = read(fd, start, strlen(vf_events_header));
    close(fd);
    return bytes > 0 && strcmp(start, vf_events_header) == 0;
}

/* What has the name of a table. One that a vflow.json lists is a single job's. */
typedef enum { NOTHING, STRANGER, JOB_TABLE, BATCH_TABLE } occupant;

static occupant occupant_of(const vf_directory *directory, const char *name)
{
    struct stat entry;
    if (fstatat(directory->fd, name, &entry, AT_SYMLINK_NOFOLLOW) != 0)
        return NOTHING;
    if (!begins_with_header(directory, name))
        return STRANGER;
    vf_manifest manifest;
    vf_manifest_load(&manifest, directory, VF_MANIFEST_NAME, &(vf_error){ 0 });
    const bool listed = vf_manifest_owns(&manifest, name);
    vf_manifest_free(&manifest);
    return listed ? JOB_TABLE : BATCH_TABLE;
}

static vf_status refuse_table(const vf_directory *directory, const char *name, const char *whose,
                              vf_error *err)
{
    const vf_path path = vf_directory_path(directory, name);
    return vf_fail(
        err, VF_ERR_OUTPUT,
        "%s: holds the events of %s; choose another folder, or replace them with --overwrite",
        path.text, whose);
}

static vf_status remove_table(const vf_directory *directory, const char *name, vf_error *err)
{
    return vf_directory_status(directory, name, unlinkat(directory->fd, name, 0) ? errno : 0, err);
}

static vf_status check_for_batch(const vf_directory *directory, const char *name, bool overwrite,
                                 vf_error *err)
{
    const occupant there = occupant_of(directory, name);
    if (there == STRANGER)
        return vf_directory_fail(directory, name, VF_IN_THE_WAY, err);
    return there == JOB_TABLE && !overwrite ? refuse_table(directory, name, "a single job", err)
                                            : VF_OK;
}

/* The job's folder would take a batch's table for a stranger's file. */
static vf_status clear_for_job(const vf_directory *directory, bool overwrite, vf_error *err)
{
    if (occupant_of(directory, TABLE) != BATCH_TABLE)
        return VF_OK;
    return overwrite ? remove_table(directory, TABLE, err)
                     : refuse_table(directory, TABLE, "a batch", err);
}

static vf_status check_place(const vf_gathering *gathering, const vf_output_settings *settings,
                             const vf_listing *listing, vf_error *err)
{
    vf_directory directory;
    if (!vf_directory_peek(&directory, settings->to[VF_TO_MOTION]))
        return VF_OK;
    vf_status status = VF_OK;
    if (listing->is_batch)
        status = check_for_batch(&directory, gathering->name.text, settings->overwrite, err);
    else if (listing->count > 0 && !*listing->jobs[0].folder)
        status = clear_for_job(&directory, settings->overwrite, err);
    vf_directory_close(&directory);
    return status;
}

vf_status vf_gathering_open(vf_gathering *gathering, const vf_output_settings *settings,
                            const vf_listing *listing, vf_error *err)
{
    *gathering = (vf_gathering){ .listing = listing, .name = { TABLE } };
    if (vf_route_of(settings, VF_TO_MOTION) != VF_ROUTE_FOLDERS)
        return VF_OK;
    gathering->is_wanted = settings->formats[VF_TO_MOTION] & VF_MOTION_EVENTS;
    if (listing->shard.count > 1)
        snprintf(gathering->name.text, sizeof gathering->name.text, "events-%d-of-%d.csv",
                 listing->shard.index, listing->shard.count);
    if (listing->is_batch) {
        gathering->directory = settings->to[VF_TO_MOTION];
        gathering->is_current = calloc(listing->count + 1, sizeof(bool));
        if (!gathering->is_current)
            return vf_fail_memory(err);
    }
    return gathering->is_wanted ? check_place(gathering, settings, listing, err) : VF_OK;
}

void vf_gathering_free(vf_gathering *gathering)
{
    free(gathering->is_current);
}

vf_name vf_gathering_job_table(const vf_gathering *gathering, const vf_listed_job *job)
{
    return gathering->directory && !*job->folder ? (vf_name){ "." TABLE } : (vf_name){ TABLE };
}

void vf_gathering_add(vf_gathering *gathering, const vf_listed_job *job)
{
    if (gathering->directory)
        gathering->is_current[job - gathering->listing->jobs] = true;
}

typedef struct {
    FILE *out;
    const char *folder;
} copying;

/* Takes the last cell off a row. It is empty, or a quoted name that has no comma or quote. Gives
 * that file's path below the batch's directory, or NULL. */
static const char *take_path(const char *row, size_t *bytes, const char *folder, vf_path *path)
{
    const char *comma = memrchr(row, ',', *bytes);
    if (!comma)
        return NULL;
    const int length = (int)(row + *bytes - comma) - (int)strlen(",\"\"");
    *bytes = (size_t)(comma - row);
    if (length <= 0)
        return NULL;
    snprintf(path->text, sizeof path->text, "%s%s%.*s", folder, *folder ? "/" : "", length,
             comma + 2);
    return path->text;
}

static vf_status copy_row(void *context, const vf_record *row, vf_error *err)
{
    (void)err;
    const copying *self = context;
    size_t bytes = row->bytes - 1;
    vf_path paths[2];
    const char *clip = take_path(row->text, &bytes, self->folder, &paths[0]);
    const char *still = take_path(row->text, &bytes, self->folder, &paths[1]);
    fwrite(row->text, 1, bytes, self->out);
    return vf_csv_event_files(self->out, still, clip) ? VF_OK : vf_fail_memory(err);
}

static vf_status copy_table(const vf_gathering *gathering, const vf_listed_job *job, FILE *out,
                            vf_error *err)
{
    const vf_name name = vf_gathering_job_table(gathering, job);
    const vf_path folder = vf_path_in(gathering->directory, job->folder);
    const vf_path path = vf_path_in(folder.text, name.text);
    return vf_read_events(path.text, copy_row, &(copying){ out, job->folder }, err);
}

static vf_status fill(const vf_gathering *gathering, vf_file *draft, vf_error *err)
{
    FILE *out = vf_file_stream(draft);
    if (!out)
        return vf_fail_memory(err);
    fputs(vf_events_header, out);
    vf_status status = VF_OK;
    for (size_t i = 0; i < gathering->listing->count && status == VF_OK; i++)
        if (gathering->is_current[i])
            status = copy_table(gathering, &gathering->listing->jobs[i], out, err);
    fclose(out);
    return status;
}

/* Batches may fill one tree at once, so they take turns. */
static vf_file await_draft(const vf_directory *directory, const char *name)
{
    enum { PAUSE_MICROSECONDS = 10000, ATTEMPTS = 6000 };
    vf_file draft = vf_file_open_locked(directory->fd, name, O_NOFOLLOW | O_NONBLOCK);
    for (int i = 0; i < ATTEMPTS && draft.error == EWOULDBLOCK; i++) {
        usleep(PAUSE_MICROSECONDS);
        draft = vf_file_open_locked(directory->fd, name, O_NOFOLLOW | O_NONBLOCK);
    }
    return draft;
}

/* The draft is not named like a folder's drafts, which any job there removes. */
static vf_status replace_table(const vf_gathering *gathering, const vf_directory *directory,
                               vf_error *err)
{
    const char *name = gathering->name.text;
    vf_path hidden;
    snprintf(hidden.text, sizeof hidden.text, ".%s.vflow-new", name);
    vf_file draft = await_draft(directory, hidden.text);
    VF_TRY(vf_directory_status(directory, name, draft.error, err));
    vf_file_truncate(&draft, 0);
    const vf_status status = fill(gathering, &draft, err);
    if (status == VF_OK && !draft.error &&
        renameat(directory->fd, hidden.text, directory->fd, name) != 0)
        vf_file_fail(&draft, errno);
    if (status != VF_OK || draft.error)
        unlinkat(directory->fd, hidden.text, 0);
    const int error = vf_file_close(&draft);
    return status != VF_OK ? status : vf_directory_status(directory, name, error, err);
}

/* A single job whose table is replaced no longer owns that name, and is no longer finished. */
static vf_status dispossess(const vf_directory *directory, const char *name, vf_error *err)
{
    vf_manifest manifest;
    VF_TRY(vf_manifest_load(&manifest, directory, VF_MANIFEST_NAME, err));
    for (int i = 0; i < manifest.count; i++)
        if (strcmp(manifest.files[i].pattern.text, name) == 0)
            manifest.files[i].numbers = VF_NO_NUMBERS;
    const vf_status status =
        manifest.document ? vf_manifest_save(&manifest, directory, VF_MANIFEST_NAME, NULL, err)
                          : VF_OK;
    vf_manifest_free(&manifest);
    return status;
}

static vf_status renew(const vf_gathering *gathering, const vf_directory *directory, vf_error *err)
{
    const char *name = gathering->name.text;
    const occupant there = occupant_of(directory, name);
    if (!gathering->is_wanted)
        return there == BATCH_TABLE ? remove_table(directory, name, err) : VF_OK;
    VF_TRY(replace_table(gathering, directory, err));
    return there == JOB_TABLE ? dispossess(directory, name, err) : VF_OK;
}

vf_status vf_gathering_write(vf_gathering *gathering, const bool *skipped, vf_error *err)
{
    if (!gathering->directory)
        return VF_OK;
    bool is_due = gathering->listing->count == 0;
    for (size_t i = 0; i < gathering->listing->count; i++) {
        gathering->is_current[i] |= skipped[i];
        is_due |= gathering->is_current[i];
    }
    if (!is_due)
        return VF_OK;
    vf_directory directory;
    VF_TRY(vf_directory_open(&directory, gathering->directory, err));
    const vf_status status = renew(gathering, &directory, err);
    vf_directory_close(&directory);
    return status;
}
