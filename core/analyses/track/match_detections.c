#include "core/analyses/track/matching.h"

static vf_bounds bounds_of(const vf_matching *t, const vf_track *detected)
{
    return vf_bounds_of(detected->box, 1 / (float)t->span);
}

static bool is_still(const vf_matching *t, vf_bounds box)
{
    return vf_foreground_in(&t->silhouettes, box) < 0.2F;
}

static float detection_gain(const vf_matching *t, const vf_object *o, const vf_track *d)
{
    if (!d->is_seen || !d->number)
        return 0;
    const vf_bounds box = bounds_of(t, d);
    const float iou = vf_bounds_iou(o->box, box);
    if (o->detector_serial == d->serial && (iou > 0 || o->unseen > t->step))
        return 0.5F + iou;
    /* What moves in front of a large and still thing is not that thing. */
    if (iou > 0 && vf_bounds_area(box) > 2.5F * vf_bounds_area(o->box) && is_still(t, box))
        return 0;
    const bool is_free = !o->detector_serial && o->unseen <= t->step;
    return iou >= (is_free ? 0.15F : 0.3F) || (iou >= 0.1F && vf_bounds_inside(box, o->box) >= 0.7F)
               ? iou
               : 0;
}

/* Whether the detection is another name for an object that has one, or a part of it as it moves. */
static bool is_duplicate(const vf_matching *t, const vf_track *d)
{
    const vf_bounds box = bounds_of(t, d);
    for (size_t i = 0; i < t->count; i++) {
        const vf_match *m = &t->matches[i];
        if (m->detected && m->detected->detection->model != d->detection->model &&
            (vf_bounds_iou(box, m->expected) >= 0.5F ||
             (t->objects[i].has_travelled && vf_bounds_inside(box, t->objects[i].box) >= 0.7F)))
            return true;
    }
    return false;
}

static void take_detection(vf_matching *t, size_t i, const vf_track *d)
{
    t->matches[i] = (vf_match){ d, .expected = bounds_of(t, d) };
    t->objects[i].detector_serial = d->serial;
    t->objects[i].indistinct = 0;
    t->objects[i].track.detection = d->detection;
    vf_object_vote(&t->objects[i], d->detection);
}

/* A detection that is not an object's own still says what the object is. */
static void vote(vf_matching *t, const vf_track *d)
{
    for (vf_object *o = t->objects; o < t->objects + t->count; o++)
        if (vf_bounds_iou(o->box, bounds_of(t, d)) >= 0.5F)
            vf_object_vote(o, d->detection);
}

void vf_match_detections(vf_matching *t, vf_tracks detected)
{
    for (size_t i = 0; i < t->count; i++) {
        t->bidders[i] = (vf_bidder){ 0 };
        for (size_t d = 0; d < detected.count; d++)
            vf_bidder_add(&t->bidders[i], (vf_preference){ d, detection_gain(t, &t->objects[i],
                                                                             &detected.items[d]) });
    }
    vf_auction(t->bidders, t->count, t->lots, detected.count);
    for (size_t d = 0; d < detected.count; d++)
        if (t->lots[d].owner != VF_NOBODY)
            take_detection(t, t->lots[d].owner, &detected.items[d]);
    for (size_t i = 0; i < detected.count; i++) {
        const vf_track *d = &detected.items[i];
        if (t->lots[i].owner != VF_NOBODY || !d->is_seen)
            continue;
        if (!d->number || is_duplicate(t, d)) {
            vote(t, d);
            continue;
        }
        const vf_bounds box = bounds_of(t, d);
        const bool began_still = is_still(t, box);
        const size_t added = vf_add_object(t, box, began_still ? NULL : vf_parent_of(t, box));
        t->objects[added].began_still = began_still;
        take_detection(t, added, d);
    }
}
