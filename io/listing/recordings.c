#include "io/listing/recordings.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "io/dates.h"
#include "io/ffmpeg/demuxer.h"
#include "io/name.h"
#include "io/path.h"

typedef struct {
    vf_pending_job pending;
    int position;       /* as listed */
    struct stat folder; /* all zero for what is no video file */
    vf_name camera;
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

/* The name without its date, its extension and its long numbers, which count files or tell the
 * time of the end. What is left, as in ch01_ or _front, may tell cameras apart. */
static vf_name camera_of(const char *name, vf_named_date named)
{
    vf_name camera = { "" };
    size_t length = 0;
    for (const char *c = name, *end = vf_path_extension(name); c < end && length < NAME_MAX - 2;) {
        const size_t digits = strspn(c, "0123456789"), run = digits ? digits : 1;
        if (digits < 3 && (c < named.first || c >= named.end))
            for (size_t i = 0; i < run; i++)
                camera.text[length++] = c[i];
        c += run;
    }
    return camera;
}

static void describe(entry *e)
{
    vf_listed_job *job = &e->pending.job;
    const vf_path parent = vf_path_parent(job->name);
    struct stat file;
    if (job->inputs || job->error || stat(job->name, &file) != 0 || !S_ISREG(file.st_mode) ||
        stat(parent.text, &e->folder) != 0)
        return;
    const vf_named_date named = vf_date_in_name(job->name);
    e->is_named_by_date = named.date.is_known;
    e->camera = camera_of(vf_path_last(job->name), named);
    job->date = e->is_named_by_date ? named.date : date_in_container(job->name);
}

#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

static int by_folder(const entry *a, const entry *b)
{
    const int device = COMPARE(a->folder.st_dev, b->folder.st_dev);
    return device ? device : COMPARE(a->folder.st_ino, b->folder.st_ino);
}

static int by_camera(const void *left, const void *right)
{
    const entry *a = left, *b = right;
    const int folder = by_folder(a, b), camera = strcmp(a->camera.text, b->camera.text);
    return folder   ? folder
           : camera ? camera
                    : vf_natural_order(a->pending.job.name, b->pending.job.name);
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

static int count_of_camera(const entry *files, int most)
{
    int count = 1;
    while (count < most && strcmp(files[count].camera.text, files->camera.text) == 0)
        count++;
    return count;
}

/* Names that mostly differ, as part1 and part2 do, are not those of cameras. */
static void group_folder(entry *files, int count)
{
    int cameras = 0;
    for (int i = 0; i < count; i += count_of_camera(files + i, count - i))
        cameras++;
    if (2 * cameras > count) {
        for (int i = 0; i < count; i++)
            *files[i].camera.text = '\0';
        qsort(files, (size_t)count, sizeof *files, by_camera);
    }
    for (int i = 0, own; i < count; i += own) {
        own = count_of_camera(files + i, count - i);
        make_recording(files + i, own);
    }
}

vf_status vf_group_recordings(vf_listing_builder *builder, vf_error *err)
{
    const int count = builder->count;
    entry *entries = calloc((size_t)count, sizeof *entries);
    if (!entries)
        return vf_fail_memory(err);
    for (int i = 0; i < count; i++) {
        entries[i] = (entry){ builder->jobs[i], .position = i };
        describe(&entries[i]);
    }
    qsort(entries, (size_t)count, sizeof *entries, by_camera);
    for (int first = 0, end = 1; first < count; first = end++) {
        while (end < count && by_folder(&entries[first], &entries[end]) == 0)
            end++;
        if (entries[first].folder.st_mode)
            group_folder(entries + first, end - first);
    }
    qsort(entries, (size_t)count, sizeof *entries, by_position);
    for (int i = 0; i < count; i++)
        builder->jobs[i] = entries[i].pending;
    free(entries);
    return VF_OK;
}
