#include "io/output/folder/lone.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "io/formats/video.h"
#include "io/name.h"

/* Of the file that a path leads to, so that a link to it stays a link. */
typedef struct {
    vf_path parent;
    vf_name file, draft, manifest;
} names;

struct vf_lone {
    const char *path;
    names names;
    vf_directory directory;
    vf_manifest manifest; /* started only with resume */
    vf_file draft;
    int lock; /* the draft again, held until it has its name */
    bool kept, published;
};

static void find_names(const char *path, names *n)
{
    char real[PATH_MAX];
    if (!realpath(path, real))
        snprintf(real, sizeof real, "%s", path);
    const char *last = vf_path_last(real);
    snprintf(n->file.text, sizeof n->file.text, "%.255s", last);
    snprintf(n->draft.text, sizeof n->draft.text, ".%.230s.vflow-new", last);
    snprintf(n->manifest.text, sizeof n->manifest.text, ".%.230s.vflow", last);
    n->parent = vf_path_parent(real);
}

bool vf_lone_recall(const char *path, vf_manifest *manifest)
{
    names n;
    find_names(path, &n);
    vf_directory directory;
    if (!vf_directory_peek(&directory, n.parent.text))
        return false;
    vf_manifest_load(manifest, &directory, n.manifest.text, &(vf_error){ 0 });
    vf_directory_close(&directory);
    json_t *version = vf_version_json(vf_version_of(path));
    const bool current = json_equal(json_object_get(manifest->document, "video"), version);
    json_decref(version);
    if (!current)
        vf_manifest_free(manifest);
    return current;
}

static bool was_finished(const vf_lone *lone)
{
    vf_manifest earlier;
    if (!vf_lone_recall(lone->path, &earlier))
        return false;
    const bool finished =
        vf_manifest_is_finished(&earlier) && vf_manifest_agrees(&earlier, &lone->manifest);
    vf_manifest_free(&earlier);
    return finished;
}

static bool holds_records(const char *path, const char *records)
{
    return records && vf_same_file(path, records);
}

/* "vflow --annotate *.mp4" must not cost the first of them. */
static vf_status check_earlier(const char *path, const vf_output_settings *settings,
                               vf_input_files *inputs, vf_error *err)
{
    struct stat file;
    if (stat(path, &file) != 0)
        return vf_file_status(path, errno == ENOENT ? 0 : errno, err);
    if (!S_ISREG(file.st_mode))
        return vf_fail(err, VF_ERR_OUTPUT, "%s: is in the way, and is not a plain file", path);
    if (vf_input_files_hold(inputs, path))
        return vf_fail(err, VF_ERR_OUTPUT, "%s: is an input, and would be overwritten", path);
    if (holds_records(path, settings->json) || holds_records(path, settings->csv))
        return vf_fail(err, VF_ERR_USAGE, "%s: cannot hold both a video and records", path);
    if (settings->overwrite || file.st_size == 0 || vf_video_is_ours(path))
        return VF_OK;
    return vf_fail(err, VF_ERR_OUTPUT,
                   "%s: is in the way, and vflow did not write it; choose another name, or "
                   "replace it with --overwrite",
                   path);
}

static vf_status open_draft(vf_lone *lone, vf_error *err)
{
    vf_file *draft = &lone->draft;
    *draft =
        vf_file_open_locked(lone->directory.fd, lone->names.draft.text, O_NOFOLLOW | O_NONBLOCK);
    draft->positioned = true;
    if (!draft->error)
        lone->lock = fcntl(draft->fd, F_DUPFD_CLOEXEC, 3);
    if (!draft->error && (lone->lock < 0 || ftruncate(draft->fd, 0) != 0))
        vf_file_fail(draft, errno);
    return vf_file_status(lone->path, draft->error, err);
}

static vf_status prepare(vf_lone *lone, const vf_output_job *job, vf_destination to,
                         vf_input_files *inputs, vf_error *err)
{
    VF_TRY(check_earlier(lone->path, job->output, inputs, err));
    VF_TRY(vf_directory_open(&lone->directory, lone->names.parent.text, err));
    VF_TRY(open_draft(lone, err));
    if (!job->output->resume)
        return VF_OK;
    VF_TRY(vf_manifest_start(&lone->manifest, job, err));
    lone->manifest.holds = 1U << to;
    lone->kept = was_finished(lone);
    return VF_OK;
}

vf_status vf_lone_open(const vf_output_job *job, vf_destination to, vf_input_files *inputs,
                       vf_lone **lone, vf_error *err)
{
    vf_lone *l = calloc(1, sizeof *l);
    if (!l)
        return vf_fail_memory(err);
    l->path = job->output->to[to];
    l->directory.fd = l->draft.fd = l->lock = -1;
    find_names(l->path, &l->names);
    const vf_status status = prepare(l, job, to, inputs, err);
    if (status == VF_OK)
        *lone = l;
    else
        vf_lone_close(l, NULL, &(vf_written){ 0 }, err);
    return status;
}

bool vf_lone_is_kept(const vf_lone *lone)
{
    return lone->kept;
}

vf_file *vf_lone_draft(vf_lone *lone)
{
    return &lone->draft;
}

vf_status vf_lone_publish(vf_lone *lone, vf_error *err)
{
    const int directory = lone->directory.fd;
    VF_TRY(vf_file_status(lone->path, vf_file_close(&lone->draft), err));
    lone->published =
        renameat(directory, lone->names.draft.text, directory, lone->names.file.text) == 0;
    return vf_file_status(lone->path, lone->published ? 0 : errno, err);
}

static vf_status record_outcome(vf_lone *lone, const vf_job_outcome *outcome, vf_written *written,
                                vf_error *err)
{
    struct stat file;
    *written = (vf_written){ 1, fstat(lone->lock, &file) == 0 ? file.st_size : 0 };
    if (!lone->manifest.document)
        return VF_OK;
    json_object_set_new(lone->manifest.document, "video",
                        vf_version_json(vf_version_of(lone->path)));
    return vf_manifest_save(&lone->manifest, &lone->directory, lone->names.manifest.text, outcome,
                            err);
}

vf_status vf_lone_close(vf_lone *lone, const vf_job_outcome *outcome, vf_written *written,
                        vf_error *err)
{
    const vf_status status = lone->published ? record_outcome(lone, outcome, written, err) : VF_OK;
    if (lone->lock >= 0 && !lone->published)
        unlinkat(lone->directory.fd, lone->names.draft.text, 0);
    if (lone->lock >= 0)
        close(lone->lock);
    vf_file_close(&lone->draft);
    vf_manifest_free(&lone->manifest);
    vf_directory_close(&lone->directory);
    free(lone);
    return status;
}
