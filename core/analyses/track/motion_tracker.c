/* In each frame the objects are predicted, matched with detections and blobs, and corrected. Then
 * one that looks like two is split, and one that cannot be told from another is dropped. */
#include "core/analyses/track/motion_tracker.h"

#include <limits.h>
#include <stdlib.h>

#include "core/analyses/track/matching.h"

/* In seconds: for how long it must look like two, or like part of another. The latter depends on
 * whether it is tentative, numbered, or has travelled its own size as a thing apart. */
static const double time_to_split = 0.2, time_to_merge[] = { 0.4, 1.5, 6 };
static const double usual_step = 0.02; /* between frames whose times do not advance */
static const double least_hole = 2;    /* in the recording, which no track outlasts */

struct vf_motion_tracker {
    double time;
    int last_number;
    vf_matching matching;
    vf_track *tracks; /* one for each object */
};

vf_motion_tracker *vf_motion_tracker_open(int last_number)
{
    vf_motion_tracker *t = calloc(1, sizeof *t);
    if (t)
        t->last_number = last_number;
    return t;
}

void vf_motion_tracker_close(vf_motion_tracker *tracker)
{
    if (tracker) {
        free(tracker->tracks);
        free(tracker->matching.objects);
        vf_silhouettes_free(&tracker->matching.silhouettes);
    }
    free(tracker);
}

static void correct(vf_matching *t, size_t i)
{
    vf_object *o = &t->objects[i];
    const vf_match *m = &t->matches[i];
    /* A detector that does not know a thing may still box a part of it. */
    const bool is_part = o->has_travelled && !vf_is_shared(m) &&
                         vf_bounds_area(m->expected) < 0.3F * vf_bounds_area(m->cells);
    const vf_bounds seen = m->detected && !is_part ? m->expected : m->cells;
    if (vf_bounds_area(seen) == 0)
        return;
    if (o->age == 0)
        o->box = o->last_seen = o->first_seen = o->resting_place = seen;
    else
        vf_object_correct(o, seen, vf_is_shared(m) && !m->detected, &t->silhouettes);
}

static void split(vf_matching *t, size_t i)
{
    vf_object *o = &t->objects[i];
    const vf_match *m = &t->matches[i];
    const vf_pair pair = m->blob && m->blob->sharer_count == 1 && !vf_object_stands(o)
                             ? vf_pair_of(t, i, NULL)
                             : (vf_pair){ .notch = 1 };
    const bool was_pair = o->paired > 0;
    o->paired =
        pair.notch < VF_SPLITTING_NOTCH ? o->paired + t->step : fmax(o->paired - t->step, 0);
    if (pair.notch >= VF_SPLITTING_NOTCH || !was_pair || o->paired < time_to_split)
        return;
    const int kept =
        vf_bounds_iou(pair.parts[1], m->expected) > vf_bounds_iou(pair.parts[0], m->expected);
    if (m->detected && vf_bounds_inside(pair.parts[!kept], m->expected) > 0.3F)
        return;
    o->paired = 0;
    if (!m->detected)
        o->box = o->last_seen = pair.parts[kept];
    vf_add_object(t, pair.parts[!kept], o);
}

/* 0 while it is tentative, 1 once it has a number, and 2 once it has travelled its size alone. */
static int certainty_of(const vf_object *o)
{
    return !o->track.number ? 0 : o->distinct_travel < 1 ? 1 : 2;
}

/* Of two objects in one blob, whether the first would outlast the second. */
static bool prevails(const vf_matching *t, size_t a, size_t b)
{
    const int order = certainty_of(&t->objects[a]) - certainty_of(&t->objects[b]);
    return t->matches[a].detected || (order ? order > 0 : a < b);
}

/* Whether the object may be only a part of the other. */
static bool is_part_of(const vf_matching *t, size_t i, size_t other)
{
    const vf_match *m = &t->matches[i];
    const vf_object *o = &t->objects[i];
    const vf_bounds box = t->objects[other].box;
    const bool shares = vf_is_shared(m) && t->matches[other].blob == m->blob;
    const bool is_covered = vf_bounds_inside(o->box, box) >= 0.7F;
    if (m->detected || other == i || !t->objects[other].track.is_seen)
        return false;
    if (certainty_of(o) == 2)
        return shares && is_covered &&
               (prevails(t, other, i) || vf_bounds_inside(box, o->box) < 0.7F);
    if (5 * vf_bounds_area(o->box) < vf_bounds_area(box))
        return (shares || !vf_object_is_scenery(&t->objects[other])) &&
               vf_bounds_gap(o->box, box) < VF_FRAGMENT_GAP * vf_bounds_size(box);
    if (!m->blob || !t->matches[other].blob || !prevails(t, other, i) ||
        5 * vf_bounds_area(box) < vf_bounds_area(o->box))
        return false;
    if (m->blob != t->matches[other].blob)
        return vf_bounds_gap(o->box, box) < VF_FRAGMENT_GAP * vf_bounds_size(box) / 2 &&
               vf_pair_of(t, other, m->blob).notch > VF_KEEPING_NOTCH;
    return shares && (is_covered || vf_pair_of(t, other, NULL).notch > VF_KEEPING_NOTCH);
}

static void review(vf_matching *t, size_t i)
{
    vf_object *o = &t->objects[i];
    if (!o->track.is_seen)
        return;
    bool is_part = false;
    for (size_t other = 0; other < t->count && !is_part; other++)
        is_part = is_part_of(t, i, other);
    const bool is_alone = !t->matches[i].blob || t->matches[i].blob->sharer_count == 1;
    o->indistinct =
        is_part ? o->indistinct + t->step : fmax(o->indistinct - (is_alone ? 4 : 1) * t->step, 0);
    o->track.is_doubtful = o->indistinct > t->step / 2;
    if (is_part && !o->track.number) {
        o->first_seen = o->box;
        o->has_travelled = false;
    }
    if (is_alone && !is_part)
        o->distinct_travel +=
            hypotf(o->velocity[0], o->velocity[1]) * (float)t->step / vf_bounds_size(o->box);
}

static void predict(vf_matching *t, double step)
{
    const bool is_hole = step > fmax(least_hole, 4 * t->step);
    t->step = step;
    size_t kept = 0;
    for (vf_object *o = t->objects; o < t->objects + t->count; o++) {
        /* In the second frame, the usual step is not yet known. */
        if ((is_hole && o->age > 0) || o->indistinct > time_to_merge[certainty_of(o)] ||
            vf_object_is_gone(o, t->silhouettes.grid))
            continue;
        vf_object_predict(o, step);
        t->matches[kept] = (vf_match){ .expected = o->box };
        t->objects[kept++] = *o;
    }
    t->count = kept;
}

static vf_box pixels_of(vf_bounds cells, int span, vf_size size)
{
    const vf_bounds frame = { .high = { (float)size.width, (float)size.height } };
    const vf_box box = { cells.low[0], cells.low[1], vf_bounds_side(cells, 0),
                         vf_bounds_side(cells, 1) };
    const vf_bounds b = vf_bounds_intersection(frame, vf_bounds_of(box, (float)span));
    return (vf_box){ b.low[0], b.low[1], vf_bounds_side(b, 0), vf_bounds_side(b, 1) };
}

static void follow(vf_motion_tracker *tracker, const vf_observations *seen)
{
    vf_matching *t = &tracker->matching;
    predict(t, seen->time > tracker->time ? seen->time - tracker->time : usual_step);
    tracker->time = seen->time;
    vf_silhouettes_find(&t->silhouettes, seen->mask, seen->bits, t->step);
    vf_match_detections(t, seen->detected);
    vf_match_blobs(t);
    const size_t matched = t->count;
    for (size_t i = 0; i < matched; i++)
        correct(t, i);
    for (size_t i = 0; i < matched; i++) {
        review(t, i);
        split(t, i);
    }
    for (size_t i = 0; i < t->count; i++) {
        vf_object *o = &t->objects[i];
        const vf_matched_blob *blob = t->matches[i].blob;
        const bool moves =
            o->has_travelled && blob && blob->source->changing > 0; /* unlike a ghost that fades */
        if (!o->track.number && (moves || o->track.detection) && tracker->last_number < INT_MAX)
            o->track.number = ++tracker->last_number;
        o->track.box = pixels_of(o->last_seen, t->span, seen->size);
        tracker->tracks[i] = o->track;
    }
}

vf_status vf_motion_tracker_update(vf_motion_tracker *tracker, const vf_observations *seen,
                                   vf_tracks *tracks, vf_error *err)
{
    vf_matching *t = &tracker->matching;
    if (!t->span && !vf_silhouettes_init(&t->silhouettes, seen->mask->size))
        return vf_fail_memory(err);
    t->span = seen->mask->span;
    /* Each detection and each blob may start an object, and each blob may be split. */
    const size_t lots = seen->detected.count + VF_MAX_SILHOUETTES,
                 most = t->count + lots + VF_MAX_SILHOUETTES;
    vf_object *objects = reallocarray(t->objects, most, sizeof *objects);
    t->objects = objects ? objects : t->objects;
    free(tracker->tracks);
    tracker->tracks = reallocarray(NULL, most, sizeof *tracker->tracks);
    t->matches = reallocarray(NULL, most, sizeof *t->matches);
    t->bidders = reallocarray(NULL, most, sizeof *t->bidders);
    t->lots = reallocarray(NULL, lots, sizeof *t->lots);
    const bool has_memory = objects && tracker->tracks && t->matches && t->bidders && t->lots;
    if (has_memory)
        follow(tracker, seen);
    free(t->matches);
    free(t->bidders);
    free(t->lots);
    *tracks = (vf_tracks){ tracker->tracks, t->count };
    return has_memory ? VF_OK : vf_fail_memory(err);
}
