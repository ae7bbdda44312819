#include "io/report/reel.h"

#include <errno.h>
#include <inttypes.h>
#include <isa-l/crc64.h>
#include <math.h>
#include <unistd.h>

#include "core/array.h"
#include "io/clip/concat.h"
#include "io/dates.h"
#include "io/ffmpeg/demuxer.h"
#include "io/name.h"
#include "io/store/intact.h"
#include "io/store/temporary.h"

#define TITLE "Motion events, joined by vflow"

const char *const vf_reel_names[] = { "reel.mp4", "reel.mkv", "reel.mov", NULL };

typedef struct {
    char text[64];
} title;

bool vf_is_reel_name(const char *name)
{
    for (const char *const *reel = vf_reel_names; *reel; reel++)
        if (strcmp(name, *reel) == 0)
            return true;
    return false;
}

/* Empty if the file has none, or is no video. */
static title title_of(const char *path)
{
    title found = { "" };
    const vf_stop stop = { 0 };
    vf_demuxer demuxer = { 0 };
    if (vf_demuxer_open(&demuxer, path, &stop, &(vf_error){ 0 }) == VF_OK) {
        const AVDictionaryEntry *tag = av_dict_get(demuxer.format->metadata, "title", NULL, 0);
        av_strlcpy(found.text, tag ? tag->value : "", sizeof found.text);
    }
    vf_demuxer_close(&demuxer);
    return found;
}

static bool is_reel(int fd)
{
    char path[32];
    snprintf(path, sizeof path, "/proc/self/fd/%d", fd);
    const title found = title_of(path);
    return av_strstart(found.text, TITLE, NULL);
}

vf_occupant vf_reel_occupant(const char *path)
{
    return vf_occupant_of(path, is_reel);
}

typedef struct {
    char *path;
    const vf_stored_job *job;
    char start_at[32];             /* empty without a clock */
    long long first, last, number; /* its frames, and the event's */
    double end;
    vf_date end_at;
    uint64_t digest; /* of its name, its size and its frames */
} event_clip;

typedef struct {
    const vf_directory *top;
    const vf_stored_job *job; /* whose table is being read */
    event_clip *clips;
    int count;
} clip_list;

enum { CLIP, START_AT, FIRST_FRAME, LAST_FRAME, END, END_AT };
static const char *const COLUMNS[] = { "clip", "start_at", "first_frame", "last_frame",
                                       "end",  "end_at",   NULL };

static uint64_t add_to_digest(uint64_t digest, const char *text)
{
    return crc64_ecma_refl(digest, (const unsigned char *)text, strlen(text) + 1);
}

/* A clip that the user has deleted is left out. */
static vf_status add_clip(void *context, const char *const *cells, vf_error *err)
{
    clip_list *list = context;
    const vf_path name = vf_path_in(list->job->folder, vf_path_last(cells[CLIP]));
    const off_t size = *cells[CLIP] ? vf_intact_size(list->top, name.text) : -1;
    if (size < 0)
        return VF_OK;
    event_clip clip = { .path = vf_path_join(list->top->path, name.text),
                        .job = list->job,
                        .first = strtoll(cells[FIRST_FRAME], NULL, 10),
                        .last = strtoll(cells[LAST_FRAME], NULL, 10),
                        .number = list->count,
                        .end = strtod(cells[END], NULL) };
    vf_scan_date(&(const char *){ cells[END_AT] }, &clip.end_at);
    av_strlcpy(clip.start_at, cells[START_AT], sizeof clip.start_at);
    char numbers[80];
    snprintf(numbers, sizeof numbers, "%lld %lld %lld", (long long)size, clip.first, clip.last);
    clip.digest = add_to_digest(add_to_digest(0, name.text), numbers);
    if (clip.path && VF_APPEND(list->clips, list->count, clip))
        return VF_OK;
    free(clip.path);
    return vf_fail_memory(err);
}

#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

/* By the cameras' clocks. Those without one follow, input by input. */
static int by_time(const void *first, const void *second)
{
    const event_clip *a = first, *b = second;
    const int orders[] = { COMPARE(!*a->start_at, !*b->start_at), strcmp(a->start_at, b->start_at),
                           COMPARE(a->job, b->job), COMPARE(a->first, b->first),
                           COMPARE(a->number, b->number) };
    for (size_t i = 0; i < sizeof orders / sizeof *orders; i++)
        if (orders[i])
            return orders[i];
    return 0;
}

/* Regions have events of their own, so one may lie within another, whose clip shows it already. */
static bool lies_within(const event_clip *inner, const event_clip *outer)
{
    return outer && outer->first <= inner->first && inner->first <= inner->last &&
           inner->last <= outer->last;
}

static double number_in(const vf_stored_job *job, const char *key)
{
    return json_number_value(json_object_get(job->record, key));
}

/* The seconds from the end of one event to that of a later one of the same recording, or 0. */
static double time_between(const event_clip *a, const event_clip *b)
{
    if (a->job == b->job)
        return b->end - a->end;
    if (!json_object_get(b->job->record, "join") || strcmp(a->job->camera, b->job->camera) != 0)
        return 0;
    if (a->end_at.is_known && b->end_at.is_known)
        return vf_date_difference(b->end_at, a->end_at);
    return b->job == a->job + 1 ? number_in(a->job, "seconds") + b->end - a->end : 0;
}

/* Clips end as far apart as their events, unless the input's end cuts the padding short. A clip may
 * also run on for some frames. */
static double new_seconds_of(const event_clip *clip, const event_clip *before)
{
    const double slack = 1, between = before ? time_between(before, clip) : 0;
    return between > 0 ? between - number_in(clip->job, "after") - slack : INFINITY;
}

typedef struct {
    const char **paths;
    double *new_seconds; /* as vf_concat_overlapping() takes them */
    int count;
    const char *name;
    title title;
} reel_plan;

static const char *name_for(const char *const *paths, int count)
{
    for (const char *const *name = vf_reel_names; *name; name++) {
        int alike = 0;
        while (alike < count && !strcmp(vf_path_extension(paths[alike]), vf_path_extension(*name)))
            alike++;
        if (alike == count)
            return *name;
    }
    return *vf_reel_names;
}

static vf_status plan_reel(reel_plan *plan, clip_list *list, const vf_stored_jobs *stored,
                           vf_error *err)
{
    qsort(list->clips, (size_t)list->count, sizeof *list->clips, by_time);
    plan->paths = calloc((size_t)list->count, sizeof *plan->paths);
    plan->new_seconds = calloc((size_t)list->count, sizeof *plan->new_seconds);
    const event_clip **latest = calloc(stored->count, sizeof(event_clip *)); /* of each job */
    if (!plan->paths || !plan->new_seconds || !latest) {
        free(latest);
        return vf_fail_memory(err);
    }
    uint64_t digest = 0;
    const event_clip *before = NULL;
    for (const event_clip *clip = list->clips; clip < list->clips + list->count; clip++) {
        if (lies_within(clip, latest[clip->job - stored->jobs]))
            continue;
        plan->new_seconds[plan->count] = new_seconds_of(clip, before);
        latest[clip->job - stored->jobs] = before = clip;
        plan->paths[plan->count++] = clip->path;
        digest = crc64_ecma_refl(digest, (const unsigned char *)&clip->digest, sizeof digest);
    }
    free(latest);
    plan->name = name_for(plan->paths, plan->count);
    snprintf(plan->title.text, sizeof plan->title.text, TITLE " (%016" PRIx64 ")", digest);
    return VF_OK;
}

/* It is synced, since a part of one could not be told from a foreign file. */
static vf_status write_reel(const vf_directory *top, const reel_plan *plan, bool resume,
                            const atomic_int *interrupt, vf_error *err)
{
    const vf_path path = vf_directory_path(top, plan->name);
    if (resume && vf_reel_occupant(path.text) == VF_OWN_OCCUPANT) {
        const title found = title_of(path.text);
        if (strcmp(found.text, plan->title.text) == 0)
            return VF_OK;
    }
    vf_temporary reel = vf_temporary_open(top, plan->name);
    vf_status status = vf_file_status(path.text, reel.file.error, err);
    if (status == VF_OK)
        status = vf_concat_overlapping(plan->paths, plan->new_seconds, plan->count,
                                       vf_path_extension(plan->name) + 1, plan->title.text,
                                       &reel.file, path.text, interrupt, err);
    if (status == VF_OK)
        status = vf_temporary_publish(&reel, true, err);
    vf_temporary_discard(&reel);
    return status;
}

vf_status vf_reel_remove(const vf_directory *top, const char *except, vf_error *err)
{
    for (const char *const *name = vf_reel_names; *name; name++) {
        const vf_path path = vf_directory_path(top, *name);
        if (!(except && !strcmp(*name, except)) && vf_reel_occupant(path.text) == VF_OWN_OCCUPANT)
            VF_TRY(vf_file_status(path.text, unlink(path.text) ? errno : 0, err));
    }
    return VF_OK;
}

vf_status vf_reel_write(const vf_directory *top, const vf_stored_jobs *stored, bool resume,
                        const atomic_int *interrupt, vf_error *err)
{
    for (const char *const *name = vf_reel_names; *name; name++) {
        const vf_name stale = vf_temporary_name(*name);
        unlinkat(top->fd, stale.text, 0);
    }
    clip_list list = { .top = top };
    reel_plan plan = { 0 };
    vf_status status = VF_OK;
    for (size_t i = 0; status == VF_OK && i < stored->count; i++) {
        list.job = &stored->jobs[i];
        status =
            vf_stored_table_read(top, list.job, VF_EVENTS_TABLE, COLUMNS, add_clip, &list, err);
    }
    if (status == VF_OK && list.count > 0)
        status = plan_reel(&plan, &list, stored, err);
    if (status == VF_OK && plan.name)
        status = write_reel(top, &plan, resume, interrupt, err);
    if (status == VF_OK)
        status = vf_reel_remove(top, plan.name, err);
    free(plan.paths);
    free(plan.new_seconds);
    while (list.count > 0)
        free(list.clips[--list.count].path);
    free(list.clips);
    return status;
}
