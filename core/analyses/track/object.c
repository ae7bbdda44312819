#include "core/analyses/track/object.h"

#include <string.h>

enum { LEAST_SIGHTINGS = 3, LEAST_LABEL_FRAMES = 3 };

/* In seconds: how fast the estimates follow what is seen. */
static const double velocity_time = 0.3, shared_size_time = 0.7, whole_size_time = 2;
/* For how long it may be unseen: while tentative or leaving the frame, in plain view, and parked.
 */
static const double brief_patience = 0.3, patience = 2, parked_patience = 300;
/* After standing for so long it keeps its box while its mask fades, and later even at the frame's
 * border. */
static const double time_to_stand = 0.5, time_to_settle = 3;
/* In its own sizes: how far it may stray while it stands, and the least speed with a heading. */
static const float resting_radius = 0.2F, least_speed = 0.2F;

/* At an age below this, it takes twice the sightings to be sure of it. */
static const double brief_life = 0.28;
static const float quiet = 0.2F; /* the most activity in the box of something that only fidgets */

vf_object vf_object_at(vf_bounds box)
{
    return (vf_object){ .track.is_seen = true,
                        .box = box,
                        .last_seen = box,
                        .first_seen = box,
                        .resting_place = box,
                        .sightings = 1 };
}

void vf_object_predict(vf_object *o, double step)
{
    float heading[VF_AXES];
    vf_object_heading(o, heading);
    for (int a = 0; a < VF_AXES; a++) {
        const float shift =
            vf_object_is_parked(o) || vf_object_is_scenery(o) ? 0 : o->velocity[a] * (float)step;
        /* What has gone behind something did so front first. */
        const float hidden =
            o->track.is_seen ? 0 : vf_maxf(o->whole[a] - vf_bounds_side(o->box, a), 0);
        o->box.low[a] += shift - hidden * (1 - heading[a]) / 2;
        o->box.high[a] += shift + hidden * (1 + heading[a]) / 2;
    }
    o->age += step;
    o->unseen += step;
    o->track.is_seen = false;
    o->track.detection = NULL;
}

/* The frame's border allows for a thin black edge. */
static bool is_cut_low(vf_bounds box, int axis, vf_size grid)
{
    return box.low[axis] <= 0.03F * (float)(axis ? grid.height : grid.width);
}

static bool is_cut_high(vf_bounds box, int axis, vf_size grid)
{
    return box.high[axis] >= 0.97F * (float)(axis ? grid.height : grid.width);
}

/* What two edges agree on. If only one moves, the shape has changed. */
static float common_shift(vf_bounds from, vf_bounds to, int axis)
{
    const float low = to.low[axis] - from.low[axis], high = to.high[axis] - from.high[axis];
    return low * high <= 0 ? 0 : fabsf(low) < fabsf(high) ? low : high;
}

/* By how much the prediction has missed. An edge that the frame cuts off says nothing. */
static float miss_of(const vf_object *o, vf_bounds seen, int a, bool is_shared, vf_size grid)
{
    const bool low = is_cut_low(seen, a, grid) || is_cut_low(o->last_seen, a, grid);
    const bool high = is_cut_high(seen, a, grid) || is_cut_high(o->last_seen, a, grid);
    if (low != high)
        return low ? seen.high[a] - o->box.high[a] : seen.low[a] - o->box.low[a];
    const float mean = vf_bounds_middle(seen, a) - vf_bounds_middle(o->box, a);
    return is_shared ? mean : (mean + 7 * common_shift(o->box, seen, a)) / 8;
}

static bool has_travelled(const vf_object *o, vf_size grid)
{
    const float side = (float)vf_min(grid.width, grid.height);
    const float own = vf_minf(vf_bounds_side(o->box, 0), vf_bounds_side(o->box, 1));
    const float travel =
        hypotf(common_shift(o->first_seen, o->box, 0), common_shift(o->first_seen, o->box, 1));
    return o->sightings >= (o->age < brief_life ? 2 : 1) * LEAST_SIGHTINGS &&
           travel >= vf_clampf(0.75F * own, 0.04F * side, 0.12F * side);
}

static bool is_cut(vf_bounds box, vf_size grid)
{
    return is_cut_low(box, 0, grid) || is_cut_low(box, 1, grid) || is_cut_high(box, 0, grid) ||
           is_cut_high(box, 1, grid);
}

/* Moves the box no further than it must to hold what is seen. */
static vf_bounds slid_over(vf_bounds box, vf_bounds seen)
{
    for (int a = 0; a < VF_AXES; a++) {
        const float shift =
            vf_minf(seen.low[a] - box.low[a], 0) + vf_maxf(seen.high[a] - box.high[a], 0);
        box.low[a] = vf_minf(box.low[a] + shift, seen.low[a]);
        box.high[a] = vf_maxf(box.high[a] + shift, seen.high[a]);
    }
    return box;
}

void vf_object_correct(vf_object *o, vf_bounds seen, bool is_shared, const vf_silhouettes *scene)
{
    const vf_size grid = scene->grid;
    o->is_quiet = vf_object_stands(o) && vf_activity_in(scene, o->last_seen) < quiet;
    /* The mask of what stands fades, but what slowly leaves the frame does get smaller. */
    if (vf_object_stands(o) && !o->track.detection &&
        (o->is_quiet || o->still > time_to_settle || !is_cut(seen, grid)))
        seen = slid_over(o->last_seen, seen);
    /* A leap in size is no travel, but another blob. */
    if (!o->has_travelled && !is_cut(seen, grid) && !is_cut(o->last_seen, grid) &&
        fabsf(logf(vf_bounds_area(seen) / vf_bounds_area(o->last_seen))) > logf(3))
        o->first_seen = seen;
    const double weight = fmax(1.0 / o->sightings, 1 - exp(-o->unseen / velocity_time));
    const float size_weight = (float)(1 - exp(-o->unseen / shared_size_time));
    vf_bounds box = seen;
    for (int a = 0; a < VF_AXES; a++) {
        o->whole[a] = vf_maxf(o->whole[a] * (float)exp(-o->unseen / whole_size_time),
                              vf_bounds_side(seen, a));
        o->velocity[a] += (float)(weight * miss_of(o, seen, a, is_shared, grid) / o->unseen);
        if (!is_shared || is_cut_low(seen, a, grid) || is_cut_high(seen, a, grid))
            continue;
        const float side = vf_lerp(vf_bounds_side(o->box, a), vf_bounds_side(seen, a), size_weight);
        box.low[a] = vf_bounds_middle(seen, a) - side / 2;
        box.high[a] = box.low[a] + side;
    }
    o->box = o->last_seen = box;
    o->still += o->unseen;
    if (vf_bounds_distance(box, o->resting_place) > resting_radius * vf_bounds_size(box)) {
        o->resting_place = box;
        o->still = 0;
    }
    o->sightings += o->sightings < INT32_MAX;
    o->unseen = 0;
    o->track.is_seen = true;
    o->has_travelled |= has_travelled(o, grid);
}

void vf_object_vote(vf_object *o, const vf_detection *detection)
{
    vf_label_votes *votes = NULL, *weakest = o->votes, *best = o->votes;
    for (vf_label_votes *v = o->votes; v < o->votes + VF_OBJECT_LABELS; v++) {
        votes = v->label && strcmp(v->label, detection->label) == 0 ? v : votes;
        weakest = v->score < weakest->score ? v : weakest;
    }
    if (!votes)
        *(votes = weakest) = (vf_label_votes){ .label = detection->label };
    votes->score += vf_maxf(detection->score, 0.1F); /* a HOG model's may be negative */
    votes->frames += votes->frames < LEAST_LABEL_FRAMES;
    for (vf_label_votes *v = o->votes; v < o->votes + VF_OBJECT_LABELS; v++)
        best = v->score > best->score ? v : best;
    if (o->detector_serial || best->frames == LEAST_LABEL_FRAMES)
        o->track.label = best->label;
}

void vf_object_heading(const vf_object *o, float heading[VF_AXES])
{
    const float speed = hypotf(o->velocity[0], o->velocity[1]);
    for (int a = 0; a < VF_AXES; a++)
        heading[a] = speed > least_speed * vf_bounds_size(o->box) ? o->velocity[a] / speed : 0;
}

bool vf_object_stands(const vf_object *o)
{
    return o->still > time_to_stand;
}

bool vf_object_is_scenery(const vf_object *o)
{
    return o->detector_serial && !o->has_travelled && (o->began_still || o->still > time_to_settle);
}

bool vf_object_is_parked(const vf_object *o)
{
    return o->has_travelled && o->is_quiet && o->unseen > brief_patience;
}

static bool is_leaving(const vf_object *o, vf_size grid)
{
    bool leaves = false;
    for (int a = 0; a < VF_AXES; a++)
        leaves |= fabsf(o->velocity[a]) > least_speed * vf_bounds_size(o->box) &&
                  (o->velocity[a] < 0 ? is_cut_low : is_cut_high)(o->box, a, grid);
    return leaves;
}

bool vf_object_is_gone(const vf_object *o, vf_size grid)
{
    if (o->track.is_seen)
        return false;
    if (!o->track.number || is_leaving(o, grid))
        return o->unseen > brief_patience;
    return o->unseen > (o->has_travelled && o->is_quiet ? parked_patience : patience);
}
