/* Each frame's detections are auctioned to the tracks in rounds, the surest pairings first. What is
 * left over starts a tentative track, which gets its number once it has gathered enough evidence.
 */
#include "core/analyses/track/tracker.h"

#include <limits.h>
#include <stdlib.h>

#include "core/analyses/detect/detect.h"
#include "core/analyses/track/auction.h"
#include "core/analyses/track/kalman.h"
#include "core/maths.h"

/* A track looks at so many detections to either side, which bounds the time for a flood. */
enum { MAX_NEIGHBOURS = 512 };

/* A score that confirms a track at once. A tentative track needs as much evidence, from two frames
 * or more: each adds its score's excess over the threshold, and some credit just for being there.
 */
static const float certain = 1, credit = 0.1F;
/* In seconds. */
static const double patience = 2;      /* with a track that is not seen */
static const double usual_step = 0.02; /* between frames whose times do not advance */

typedef struct {
    vf_kalman filter;
    int model;
    int number; /* 0 while tentative */
    vf_track shown;
    float evidence;
    double unseen;             /* seconds */
    bool matched, was_matched; /* in this frame, and in the last */
} track;

typedef struct {
    vf_place place;
    vf_detection *detection;
    size_t track; /* or VF_NOBODY */
} measurement;

struct vf_tracker {
    float threshold;
    double time;
    int last_number;
    int64_t last_serial;
    track *tracks;
    vf_track *shown; /* one for each track */
    size_t count;
};

/* The work on one frame. */
typedef struct {
    measurement *measurements; /* from left to right */
    size_t count;
    vf_lot *lots;       /* one for each measurement */
    vf_bidder *bidders; /* one for each track */
} frame;

typedef enum { ROUND_NUMBERED, ROUND_WEAK, ROUND_TENTATIVE, ROUNDS } round_type;

vf_tracker *vf_tracker_open(float threshold, int last_number)
{
    vf_tracker *tracker = calloc(1, sizeof *tracker);
    if (tracker)
        *tracker = (vf_tracker){ .threshold = threshold, .last_number = last_number };
    return tracker;
}

void vf_tracker_close(vf_tracker *tracker)
{
    if (tracker) {
        free(tracker->tracks);
        free(tracker->shown);
    }
    free(tracker);
}

/* As it compares with the tracker's threshold. */
static float score_of(const vf_detection *detection)
{
    return detection->score - detection->offset;
}

static int best_first(const void *first, const void *second)
{
    const measurement *a = first, *b = second;
    return (a->detection > b->detection) - (a->detection < b->detection);
}

static int left_first(const void *first, const void *second)
{
    const double a = ((const measurement *)first)->place.centre.x;
    const double b = ((const measurement *)second)->place.centre.x;
    return a == b ? best_first(first, second) : a < b ? -1 : 1;
}

static size_t count_left_of(const frame *now, double x)
{
    size_t low = 0, high = now->count;
    while (low < high) {
        const size_t middle = low + (high - low) / 2;
        if (now->measurements[middle].place.centre.x < x)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static void predict(vf_tracker *tracker, double time)
{
    const double step = time > tracker->time ? fmin(time - tracker->time, patience) : usual_step;
    tracker->time = time;
    for (track *t = tracker->tracks; t < tracker->tracks + tracker->count; t++) {
        vf_kalman_predict(&t->filter, step);
        t->unseen += step;
        t->was_matched = t->matched;
        t->matched = false;
    }
}

static bool bids_in(round_type round, const track *t)
{
    if (t->matched || (round == ROUND_TENTATIVE) != (t->number == 0))
        return false;
    return round != ROUND_WEAK || t->was_matched; /* a lost track would take any clutter */
}

static vf_bidder preferences_of(const track *t, const frame *now, float least_score)
{
    const vf_forecast forecast = vf_kalman_forecast(&t->filter);
    const double x = forecast.place.centre.x;
    const size_t middle = count_left_of(now, x);
    size_t first = count_left_of(now, x - forecast.reach);
    size_t end = count_left_of(now, x + forecast.reach);
    first = middle - first > MAX_NEIGHBOURS ? middle - MAX_NEIGHBOURS : first;
    end = end - middle > MAX_NEIGHBOURS ? middle + MAX_NEIGHBOURS : end;

    vf_bidder bidder = { 0 };
    for (size_t i = first; i < end; i++) {
        const measurement *s = &now->measurements[i];
        if (s->track == VF_NOBODY && s->detection->model == t->model &&
            score_of(s->detection) >= least_score)
            vf_bidder_add(&bidder,
                          (vf_preference){ i, (float)vf_forecast_fit(&forecast, s->place) });
    }
    return bidder;
}

static void show(track *t, vf_detection *detection)
{
    t->shown = (vf_track){ t->shown.serial, .box = detection->box, .label = detection->label,
                           .detection = detection };
}

static void hold_round(vf_tracker *tracker, frame *now, round_type round)
{
    const float least_score = tracker->threshold - (round == ROUND_WEAK ? VF_CANDIDATE_MARGIN : 0);
    for (size_t i = 0; i < tracker->count; i++) {
        const track *t = &tracker->tracks[i];
        now->bidders[i] =
            bids_in(round, t) ? preferences_of(t, now, least_score) : (vf_bidder){ 0 };
    }
    vf_auction(now->bidders, tracker->count, now->lots, now->count);
    for (size_t i = 0; i < now->count; i++) {
        if (now->lots[i].owner == VF_NOBODY)
            continue;
        now->measurements[i].track = now->lots[i].owner;
        track *t = &tracker->tracks[now->lots[i].owner];
        vf_kalman_correct(&t->filter, now->measurements[i].place);
        show(t, now->measurements[i].detection);
        t->unseen = 0;
        t->matched = true;
    }
}

/* Starts a track if the measurement has none, and returns the track's number. */
static int number_of(vf_tracker *tracker, const measurement *s)
{
    const bool is_new = s->track == VF_NOBODY;
    track *t = &tracker->tracks[is_new ? tracker->count++ : s->track];
    if (is_new) {
        *t = (track){ vf_kalman_start(s->place), s->detection->model,
                      .shown.serial = ++tracker->last_serial, .matched = true };
        show(t, s->detection);
    }
    t->evidence += score_of(s->detection) - tracker->threshold + credit;
    const bool proven = s->detection->score >= certain || (!is_new && t->evidence >= certain);
    if (!t->number && proven && tracker->last_number < INT_MAX)
        t->number = ++tracker->last_number;
    return t->number;
}

static void forget(vf_tracker *tracker)
{
    size_t kept = 0;
    for (const track *t = tracker->tracks; t < tracker->tracks + tracker->count; t++)
        if (t->matched || (t->number && t->unseen < patience))
            tracker->tracks[kept++] = *t;
    tracker->count = kept;
}

static void follow(vf_tracker *tracker, double time, vf_detection *found, frame *now)
{
    for (size_t i = 0; i < now->count; i++)
        now->measurements[i] = (measurement){ vf_place_of(found[i].box), &found[i], VF_NOBODY };
    qsort(now->measurements, now->count, sizeof *now->measurements, left_first);
    predict(tracker, time);
    for (round_type round = 0; round < ROUNDS; round++)
        hold_round(tracker, now, round);

    qsort(now->measurements, now->count, sizeof *now->measurements, best_first);
    for (size_t i = 0; i < now->count; i++)
        found[i].track = score_of(&found[i]) >= tracker->threshold
                             ? number_of(tracker, &now->measurements[i])
                             : 0;
    forget(tracker);
    for (size_t i = 0; i < tracker->count; i++) {
        const track *t = &tracker->tracks[i];
        vf_track *shown = &tracker->shown[i];
        *shown = t->shown;
        shown->number = t->number;
        shown->is_seen = t->matched;
        shown->detection = t->matched ? shown->detection : NULL;
    }
}

vf_status vf_tracker_update(vf_tracker *tracker, double time, vf_detections found, vf_error *err)
{
    /* One more of each, since an allocation of nothing may look like a failure. */
    track *tracks = reallocarray(tracker->tracks, tracker->count + found.count + 1, sizeof *tracks);
    if (!tracks)
        return vf_fail_memory(err);
    tracker->tracks = tracks;
    free(tracker->shown);
    tracker->shown = calloc(tracker->count + found.count + 1, sizeof *tracker->shown);
    frame now = { calloc(found.count + 1, sizeof *now.measurements), found.count,
                  calloc(found.count + 1, sizeof *now.lots),
                  calloc(tracker->count + 1, sizeof *now.bidders) };
    const bool has_memory = tracker->shown && now.measurements && now.lots && now.bidders;
    if (has_memory)
        follow(tracker, time, found.items, &now);
    free(now.measurements);
    free(now.lots);
    free(now.bidders);
    return has_memory ? VF_OK : vf_fail_memory(err);
}

vf_tracks vf_tracker_tracks(const vf_tracker *tracker)
{
    return (vf_tracks){ tracker->shown, tracker->count };
}
