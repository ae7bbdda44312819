#include "io/output/folder/folder.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "io/output/folder/manifest.h"
#include "io/output/folder/roll.h"

/* vflow.json claims names before they are used, so that it is true whenever the process dies. It
 * claims this many frames or events at a time. */
enum { CLAIM_STEPS = 1000 };

struct vf_folder {
    const vf_output_job *job;
    vf_directory directory;
    vf_manifest earlier, manifest;
    vf_input_files *inputs;
    char *path;

    pthread_mutex_t lock; /* over the next three */
    bool taken;
    vf_status take_status;
    vf_error take_error;

    bool continues; /* the earlier results are this very job's, and are to be kept */
    vf_numbers foreseen[VF_MAX_SERIES], claimed[VF_NUMBERINGS];
    vf_roll held[VF_MAX_SERIES]; /* the files that have been kept or published */
    vf_written written;
    int64_t freed;
};

static const vf_numbers only_zero = { 0, 0, 1 };

static void free_folder(vf_folder *folder)
{
    for (int i = 0; i < folder->manifest.count; i++)
        vf_roll_free(&folder->held[i]);
    vf_manifest_free(&folder->earlier);
    vf_manifest_free(&folder->manifest);
    vf_directory_close(&folder->directory);
    pthread_mutex_destroy(&folder->lock);
    free(folder->path);
    free(folder);
}

vf_status vf_folder_open(const vf_output_job *job, vf_destination to, vf_input_files *inputs,
                         vf_folder **folder, vf_error *err)
{
    vf_folder *f = calloc(1, sizeof *f);
    char *path = vf_path_join(job->output->to[to], job->listed->folder);
    if (!f || !path) {
        free(f);
        free(path);
        return vf_fail_memory(err);
    }
    *f = (vf_folder){ .job = job, .inputs = inputs, .path = path };
    f->claimed[VF_UNNUMBERED] = only_zero;
    f->claimed[VF_BY_FRAME] = f->claimed[VF_BY_EVENT] = VF_NO_NUMBERS;
    pthread_mutex_init(&f->lock, NULL);
    const size_t shared = inputs->listing->is_batch ? strlen(job->output->to[to]) : 0;
    vf_status status = vf_directory_lock(&f->directory, path, shared, err);
    if (status == VF_OK)
        status = vf_manifest_load(&f->earlier, &f->directory, VF_MANIFEST_NAME, err);
    if (status == VF_OK)
        status = vf_manifest_start(&f->manifest, job, err);
    f->continues = job->output->resume && vf_manifest_agrees(&f->earlier, &f->manifest);
    if (status == VF_OK)
        *folder = f;
    else
        free_folder(f);
    return status;
}

const vf_directory *vf_folder_directory(const vf_folder *folder)
{
    return &folder->directory;
}

void vf_folder_serve(vf_folder *folder, vf_destination to)
{
    folder->manifest.holds |= 1U << to;
}

int vf_folder_add(vf_folder *folder, const vf_name *pattern, vf_numbers foreseen)
{
    const int index = folder->manifest.count++;
    const vf_numbers claimed = folder->claimed[vf_pattern_numbering(pattern)];
    folder->manifest.files[index] = (vf_series){ *pattern, claimed, NULL };
    folder->foreseen[index] = foreseen;
    return index;
}

static bool look_at(const vf_folder *folder, const char *name, struct stat *entry)
{
    return fstatat(folder->directory.fd, name, entry, AT_SYMLINK_NOFOLLOW) == 0;
}

/* vflow writes only plain files, so a link or a directory is a stranger's whatever its name. */
static bool is_left_over(const vf_folder *folder, const char *name, struct stat *entry)
{
    return (vf_is_draft(name) || vf_manifest_owns(&folder->earlier, name)) &&
           look_at(folder, name, entry) && S_ISREG(entry->st_mode);
}

static vf_status refuse_stranger(const vf_folder *folder, const char *name, vf_error *err)
{
    return vf_directory_fail(&folder->directory, name, VF_IN_THE_WAY, err);
}

/* Where a name has its place among the files that the job may write. */
typedef struct {
    int series; /* -1 if it has none */
    int64_t number;
    vf_numbering numbering;
} place;

static place place_of(const vf_folder *folder, const char *name)
{
    for (int i = 0; i < folder->manifest.count; i++) {
        const vf_name *pattern = &folder->manifest.files[i].pattern;
        const int64_t number = vf_pattern_number(pattern, name);
        if (number >= 0)
            return (place){ i, number, vf_pattern_numbering(pattern) };
    }
    return (place){ .series = -1 };
}

/* A stack, table or video of a job that did not finish lacks frames, and its last events were cut
 * short. An empty file is what a power cut leaves. */
bool vf_folder_keeps(const vf_folder *folder, const char *name)
{
    if (!folder->continues)
        return false;
    const place at = place_of(folder, name);
    struct stat entry;
    return at.series >= 0 &&
           (at.numbering == VF_BY_FRAME || vf_manifest_is_finished(&folder->earlier)) &&
           is_left_over(folder, name, &entry) && entry.st_size > 0;
}

static bool is_input(const vf_folder *folder, const char *name)
{
    const vf_path path = vf_directory_path(&folder->directory, name);
    return vf_input_files_hold(folder->inputs, path.text);
}

static vf_status check_stranger(vf_folder *folder, const char *name, vf_error *err)
{
    const place at = place_of(folder, name);
    if (at.series < 0)
        return VF_OK;
    if (at.numbering == VF_UNNUMBERED || vf_numbers_hold(folder->foreseen[at.series], at.number))
        return refuse_stranger(folder, name, err);
    return json_object_set_new(folder->manifest.strangers, name, json_true()) == 0
               ? VF_OK
               : vf_fail_memory(err);
}

static vf_status check_entry(void *context, const char *name, vf_error *err)
{
    vf_folder *folder = context;
    struct stat entry;
    if (!is_left_over(folder, name, &entry))
        return check_stranger(folder, name, err);
    /* A file that is kept needs no room either. */
    if (entry.st_nlink == 1)
        folder->freed += (int64_t)entry.st_blocks * 512;
    if (vf_folder_keeps(folder, name)) {
        const place at = place_of(folder, name);
        return vf_roll_add(&folder->held[at.series], at.number, err);
    }
    if (is_input(folder, name))
        return vf_directory_fail(&folder->directory, name,
                                 "is an input, and would be replaced; choose another folder", err);
    return VF_OK;
}

vf_status vf_folder_check(vf_folder *folder, int64_t *freed, vf_error *err)
{
    const json_t *inputs = vf_manifest_inputs(&folder->earlier);
    if (inputs && !folder->job->output->overwrite &&
        !vf_origin_matches(inputs, vf_manifest_inputs(&folder->manifest)))
        return vf_fail(err, VF_ERR_OUTPUT,
                       "%s: holds the results of another input (%s); choose another folder, or "
                       "replace them with --overwrite",
                       folder->directory.path, vf_origin_path(inputs));
    VF_TRY(vf_directory_visit(&folder->directory, check_entry, folder, err));
    *freed = folder->freed;
    return VF_OK;
}

static vf_status remove_left_over(void *context, const char *name, vf_error *err)
{
    const vf_folder *folder = context;
    struct stat entry;
    if (is_left_over(folder, name, &entry) && !vf_folder_keeps(folder, name) &&
        unlinkat(folder->directory.fd, name, 0) != 0)
        return vf_directory_status(&folder->directory, name, errno, err);
    return VF_OK;
}

static vf_numbering numbering_of(const vf_folder *folder, int series)
{
    return vf_pattern_numbering(&folder->manifest.files[series].pattern);
}

static void widen_claim(vf_folder *folder, vf_numbering by, vf_numbers more)
{
    folder->claimed[by] = vf_numbers_join(folder->claimed[by], more);
    for (int i = 0; i < folder->manifest.count; i++)
        if (numbering_of(folder, i) == by)
            folder->manifest.files[i].numbers = folder->claimed[by];
}

static vf_status replace_earlier(vf_folder *folder, vf_error *err)
{
    /* The earlier job stops counting as done before its files go. A disk too full for that is no
     * reason to stop, since their going makes room. The new job's settings go in only when nothing
     * is left that was made with others. */
    if (folder->earlier.document)
        vf_manifest_save(&folder->earlier, &folder->directory, VF_MANIFEST_NAME, NULL, err);
    VF_TRY(vf_directory_visit(&folder->directory, remove_left_over, folder, err));
    for (int i = 0; i < folder->manifest.count; i++)
        if (folder->held[i].count > 0)
            widen_claim(folder, numbering_of(folder, i), folder->held[i].span);
    return vf_manifest_save(&folder->manifest, &folder->directory, VF_MANIFEST_NAME, NULL, err);
}

vf_status vf_folder_take(vf_folder *folder, vf_error *err)
{
    pthread_mutex_lock(&folder->lock);
    if (!folder->taken)
        folder->take_status = replace_earlier(folder, &folder->take_error);
    folder->taken = true;
    const vf_status status = folder->take_status;
    if (status != VF_OK)
        *err = folder->take_error;
    pthread_mutex_unlock(&folder->lock);
    return status;
}

/* Sees that vflow.json claims the files of this frame or event. */
static vf_status claim(vf_folder *folder, vf_numbering by, int64_t number, vf_error *err)
{
    if (vf_numbers_hold(folder->claimed[by], number))
        return VF_OK;
    const int64_t every = by == VF_BY_FRAME ? folder->job->settings->selection.every : 1;
    widen_claim(folder, by, (vf_numbers){ number, number + (CLAIM_STEPS - 1) * every, every });
    return vf_manifest_save(&folder->manifest, &folder->directory, VF_MANIFEST_NAME, NULL, err);
}

static vf_status publish(vf_folder *folder, int series, int64_t number, const char *name,
                         vf_error *err)
{
    struct stat entry;
    if (look_at(folder, name, &entry))
        return refuse_stranger(folder, name, err);
    VF_TRY(claim(folder, numbering_of(folder, series), number, err));
    VF_TRY(vf_draft_publish(&folder->directory, name, err));

    folder->written.files++;
    if (look_at(folder, name, &entry))
        folder->written.bytes += entry.st_size;
    return vf_roll_add(&folder->held[series], number, err);
}

vf_status vf_folder_publish(vf_folder *folder, int series, int64_t number, vf_error *err)
{
    const vf_name name = vf_pattern_name(&folder->manifest.files[series].pattern, number);
    const vf_status status = publish(folder, series, number, name.text, err);
    if (status != VF_OK)
        vf_draft_discard(&folder->directory, name.text);
    return status;
}

/* The claim gives way to the exact list of files. */
static vf_status record_outcome(vf_folder *folder, const vf_job_outcome *outcome, vf_error *err)
{
    for (int i = 0; i < folder->manifest.count; i++)
        VF_TRY(vf_roll_describe(&folder->held[i], &folder->manifest.files[i], err));
    json_object_clear(folder->manifest.strangers);
    if (vf_manifest_count_files(&folder->manifest) > 0 || vf_job_is_finished(outcome->status))
        return vf_manifest_save(&folder->manifest, &folder->directory, VF_MANIFEST_NAME, outcome,
                                err);
    unlinkat(folder->directory.fd, VF_MANIFEST_NAME, 0);
    return VF_OK;
}

vf_status vf_folder_close(vf_folder *folder, const vf_job_outcome *outcome, vf_written *written,
                          vf_error *err)
{
    /* A job can finish without writing anything, if its files were kept or it found nothing. */
    vf_status status = VF_OK;
    if (outcome && vf_job_is_finished(outcome->status))
        status = vf_folder_take(folder, err);
    if (outcome && folder->taken && folder->take_status == VF_OK)
        status = record_outcome(folder, outcome, err);
    *written = folder->written;
    free_folder(folder);
    return status;
}
