#include "io/listing/recordings.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "io/cameras.h"
#include "io/dates.h"
#include "io/ffmpeg/demuxer.h"
#include "io/name.h"
#include "io/path.h"

typedef struct {
    vf_pending_job pending;
    int position;       /* as listed */
    const char *camera; /* NULL for what is no video file */
    bool is_named_by_date;
    double order; /* a file without a date stays after the one that it follows by name */
} entry;

static vf_date date_in_container(const char *path)
{
    vf_demuxer demuxer = { 0 };
    const vf_stop never = { 0 };
    const bool opened = vf_demuxer_open(&demuxer, path, &never, &(vf_error){ 0 }) == VF_OK;
    const vf_date date = opened ? vf_date_in_tags(demuxer.format->metadata) : (vf_date){ 0 };
    vf_demuxer_close(&demuxer);
    return date;
}

/* A file's path, with its folder's links resolved. False for what is no video file. */
static bool find_file(const vf_listed_job *job, vf_path *path)
{
    struct stat file;
    char folder[PATH_MAX];
    if (job->inputs || job->error || stat(job->name, &file) != 0 || !S_ISREG(file.st_mode) ||
        !realpath(vf_path_parent(job->name).text, folder))
        return false;
    *path = vf_path_in(folder, vf_path_last(job->name));
    return true;
}

static void read_date(entry *e)
{
    vf_listed_job *job = &e->pending.job;
    job->date = vf_date_in_name(job->name).date;
    e->is_named_by_date = job->date.is_known;
    if (!e->is_named_by_date)
        job->date = date_in_container(job->name);
}

#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

static int by_camera(const void *left, const void *right)
{
    const entry *a = left, *b = right;
    const int camera = strcmp(a->camera, b->camera);
    return camera ? camera : vf_natural_order(a->pending.job.name, b->pending.job.name);
}

static int by_time(const void *left, const void *right)
{
    const entry *a = left, *b = right;
    return a->order != b->order ? COMPARE(a->order, b->order) : by_camera(a, b);
}

/* A recording takes the place of the first of its files that was listed. */
static int by_position(const void *left, const void *right)
{
    const entry *a = left, *b = right;
    return a->position != b->position ? COMPARE(a->position, b->position) : by_time(a, b);
}

/* The files come in the order of their names. */
static void make_recording(entry *files, int count)
{
    int position = files->position;
    for (int i = 0; i < count; i++) {
        const vf_date date = files[i].pending.job.date;
        files[i].order = date.is_known ? date.seconds - date.zone : i ? files[i - 1].order : 0;
        position = files[i].position < position ? files[i].position : position;
    }
    qsort(files, (size_t)count, sizeof *files, by_time);
    for (int i = 0; i < count; i++) {
        vf_listed_job *job = &files[i].pending.job;
        files[i].position = position;
        job->is_joined = true;
        job->follows = i > 0;
        job->repeats_date = i > 0 && job->date.is_known && !files[i].is_named_by_date &&
                            files[i].order == files[i - 1].order;
    }
}

/* The video files come first among the entries, and have those of `files` in turn. */
static void make_recordings(entry *entries, const vf_camera_file *files, int count)
{
    for (int i = 0; i < count; i++)
        entries[i].camera = files[i].camera;
    qsort(entries, (size_t)count, sizeof *entries, by_camera);
    for (int first = 0, end = 1; first < count; first = end++) {
        while (end < count && strcmp(entries[first].camera, entries[end].camera) == 0)
            end++;
        make_recording(entries + first, end - first);
    }
}

static vf_status group(vf_listing_builder *builder, entry *entries, vf_camera_file *files,
                       vf_error *err)
{
    int videos = 0, others = 0;
    for (int i = 0; i < builder->count; i++) {
        vf_path path;
        const bool is_video = find_file(&builder->jobs[i].job, &path);
        entry *e = &entries[is_video ? videos : builder->count - ++others];
        *e = (entry){ builder->jobs[i], .position = i };
        if (!is_video)
            continue;
        read_date(e);
        files[videos] = (vf_camera_file){ strdup(path.text), .date = e->pending.job.date };
        if (!files[videos++].path)
            return vf_fail_memory(err);
    }
    VF_TRY(vf_find_cameras(files, (size_t)videos, err));
    make_recordings(entries, files, videos);
    qsort(entries, (size_t)builder->count, sizeof *entries, by_position);
    for (int i = 0; i < builder->count; i++)
        builder->jobs[i] = entries[i].pending;
    return VF_OK;
}

vf_status vf_group_recordings(vf_listing_builder *builder, vf_error *err)
{
    entry *entries = calloc((size_t)builder->count, sizeof *entries);
    vf_camera_file *files = calloc((size_t)builder->count, sizeof *files);
    const vf_status status =
        entries && files ? group(builder, entries, files, err) : vf_fail_memory(err);
    for (int i = 0; files && i < builder->count; i++) {
        free((char *)files[i].path);
        free(files[i].camera);
    }
    free(files);
    free(entries);
    return status;
}
