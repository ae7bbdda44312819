/* In each frame the objects first bid for the detections, and then for the blobs, the surest
 * objects first. One that gets no blob may share another's, whose cells are then divided between
 * them. Blobs that are left over are fragments of an object nearby, or else new objects. Finally an
 * object that looks like two is split, and one that cannot be told from another is merged. */
#include "core/analyses/track/motion_tracker.h"

#include <limits.h>
#include <stdlib.h>

#include "core/analyses/track/auction.h"
#include "core/analyses/track/object.h"
#include "core/analyses/track/pair.h"

enum { MAX_BLOBS = VF_MAX_SILHOUETTES, MAX_SHARERS = 16 };

/* A notch this deep splits an object, and a shallower one keeps two apart. */
static const float splitting_notch = 0.5F, keeping_notch = 0.75F;
/* In the object's sizes: the widest gap to a fragment, and to one inside the predicted box. */
static const float fragment_gap = 0.25F, expected_fragment_gap = 0.7F;
/* In seconds: for how long it must look like two, or like part of another. The latter depends on
 * whether it is tentative, numbered, or has travelled its own size as a thing apart. */
static const double time_to_split = 0.15, time_to_merge[] = { 0.2, 0.7, 3 };
static const double usual_step = 0.02; /* between frames whose times do not advance */
static const double least_hole = 2;    /* in the recording, which no track outlasts */

typedef struct {
    const vf_silhouette *source;
    vf_bounds box;
    bool is_taken;
    bool is_pair; /* of its two sharers, who each have a part */
    int sharer_count;
    size_t sharers[MAX_SHARERS];
} blob;

/* What one frame shows of an object. */
typedef struct {
    const vf_track *detected; /* or NULL */
    vf_bounds expected;       /* the detection's box, or else the predicted one */
    blob *blob;               /* or NULL */
    vf_bounds cells;          /* around its share of that, and its fragments */
} match;

struct vf_motion_tracker {
    double time, step;
    int64_t last_serial;
    int last_number;
    size_t count;
    vf_object *objects;
    vf_track *tracks;
    vf_silhouettes silhouettes;

    /* The work on one frame. */
    const vf_observations *seen;
    vf_size grid;
    match *matches;     /* one for each object */
    vf_bidder *bidders; /* likewise */
    vf_lot *lots;
    blob blobs[MAX_BLOBS]; /* largest first */
    size_t blob_count;
};

vf_motion_tracker *vf_motion_tracker_open(int last_number)
{
    vf_motion_tracker *t = calloc(1, sizeof *t);
    if (t)
        t->last_number = last_number;
    return t;
}

void vf_motion_tracker_close(vf_motion_tracker *t)
{
    if (t) {
        free(t->objects);
        free(t->tracks);
        vf_silhouettes_free(&t->silhouettes);
    }
    free(t);
}

static size_t add_object(vf_motion_tracker *t, vf_bounds box, const vf_object *parent)
{
    vf_object *o = &t->objects[t->count];
    *o = vf_object_at(box);
    o->track.serial = ++t->last_serial;
    o->track.parent = parent ? parent->track.serial : 0;
    for (int a = 0; parent && a < VF_AXES; a++)
        o->velocity[a] = parent->velocity[a];
    t->matches[t->count] = (match){ .expected = box };
    return t->count++;
}

/* The object, if any, that was expected to cover most of the box. */
static const vf_object *parent_of(const vf_motion_tracker *t, vf_bounds box)
{
    for (size_t i = 0; i < t->count; i++)
        if (t->objects[i].age > 0 && vf_bounds_inside(box, t->objects[i].box) > 0.5F)
            return &t->objects[i];
    return NULL;
}

/* Detections. */

static vf_bounds bounds_of(const vf_motion_tracker *t, const vf_track *detected)
{
    return vf_bounds_of(detected->box, 1 / (float)t->seen->mask->span);
}

static float detection_gain(const vf_motion_tracker *t, const vf_object *o, const vf_track *d)
{
    if (!d->is_seen || !d->number)
        return 0;
    const vf_bounds box = bounds_of(t, d);
    const float iou = vf_bounds_iou(o->box, box);
    if (o->detector_serial == d->serial && (iou > 0 || o->unseen > t->step))
        return 0.5F + iou;
    const bool is_free = !o->detector_serial && o->unseen <= t->step;
    return iou >= (is_free ? 0.15F : 0.3F) || (iou >= 0.1F && vf_bounds_inside(box, o->box) >= 0.7F)
               ? iou
               : 0;
}

/* Whether the detection is another name for an object that has one, or a part of it as it moves. */
static bool is_duplicate(const vf_motion_tracker *t, const vf_track *d)
{
    const vf_bounds box = bounds_of(t, d);
    for (size_t i = 0; i < t->count; i++) {
        const match *m = &t->matches[i];
        if (m->detected && m->detected->detection->model != d->detection->model &&
            (vf_bounds_iou(box, m->expected) >= 0.5F ||
             (t->objects[i].has_travelled && vf_bounds_inside(box, t->objects[i].box) >= 0.7F)))
            return true;
    }
    return false;
}

static void take_detection(vf_motion_tracker *t, size_t i, const vf_track *d)
{
    t->matches[i] = (match){ d, .expected = bounds_of(t, d) };
    t->objects[i].detector_serial = d->serial;
    t->objects[i].track.detection = d->detection;
    vf_object_vote(&t->objects[i], d->detection);
}

/* A detection that is not an object's own still says what the object is. */
static void vote(vf_motion_tracker *t, const vf_track *d)
{
    for (vf_object *o = t->objects; o < t->objects + t->count; o++)
        if (vf_bounds_iou(o->box, bounds_of(t, d)) >= 0.5F)
            vf_object_vote(o, d->detection);
}

static void match_detections(vf_motion_tracker *t)
{
    const vf_tracks detected = t->seen->detected;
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
        if (d->number && !is_duplicate(t, d))
            take_detection(t, add_object(t, bounds_of(t, d), parent_of(t, bounds_of(t, d))), d);
        else
            vote(t, d);
    }
}

/* Blobs. */

typedef enum { ROUND_NUMBERED, ROUND_TENTATIVE, ROUND_PARKED, ROUNDS } round_type;

static round_type round_of(const vf_motion_tracker *t, size_t i)
{
    const vf_object *o = &t->objects[i];
    const bool is_sure = o->track.number || t->matches[i].detected;
    return !is_sure ? ROUND_TENTATIVE : vf_object_is_parked(o) ? ROUND_PARKED : ROUND_NUMBERED;
}

/* A ghost does not change, so of two blobs that fit, the changing one is the object. */
static float blob_gain(const vf_motion_tracker *t, size_t i, const blob *b)
{
    const vf_object *o = &t->objects[i];
    const vf_bounds box = t->matches[i].expected;
    const float iou = vf_bounds_iou(box, b->box);
    if (t->matches[i].detected || vf_object_is_parked(o))
        return vf_maxf(vf_bounds_inside(box, b->box), vf_bounds_inside(b->box, box)) >= 0.5F
                   ? 1 + iou
                   : 0;
    float distance = 0; /* in sides */
    for (int a = 0; a < VF_AXES; a++)
        distance = hypotf(distance, 2 * (vf_bounds_middle(box, a) - vf_bounds_middle(b->box, a)) /
                                        (vf_bounds_side(box, a) + vf_bounds_side(b->box, a)));
    const bool may_leap = o->sightings == 1 && b->source->changing >= 0.5F;
    const float reach = may_leap ? 3 : vf_minf(0.8F + 1.5F * (float)o->unseen, 2);
    const float growth = fabsf(logf(vf_bounds_area(b->box) / vf_bounds_area(box)));
    const float most_growth = logf(iou > 0 ? 8 : 4);
    if (distance >= reach || growth >= most_growth)
        return 0;
    return iou + (1 - distance / reach) * (1 - growth / most_growth) + b->source->changing / 2;
}

static void join(vf_motion_tracker *t, size_t i, blob *b)
{
    if (b->sharer_count == MAX_SHARERS)
        return;
    b->is_taken = true;
    b->sharers[b->sharer_count++] = i;
    t->matches[i].blob = b;
}

/* The blob that covers most of the object's box, if that is enough to hide it. */
static blob *covering(vf_motion_tracker *t, size_t i)
{
    blob *best = NULL;
    float most = 0.4F;
    for (blob *b = t->blobs; b < t->blobs + t->blob_count; b++) {
        const float share = vf_bounds_inside(t->matches[i].expected, b->box);
        if (share > most)
            most = share, best = b;
    }
    return best;
}

static vf_pair pair_in(const vf_motion_tracker *t, size_t i, const blob *other)
{
    float heading[VF_AXES];
    vf_object_heading(&t->objects[i], heading);
    return vf_pair_in(t->matches[i].blob->source, other ? other->source : NULL, heading);
}

static bool is_fragment_of(const vf_motion_tracker *t, size_t i, const blob *b)
{
    const match *m = &t->matches[i];
    const bool is_expected = vf_bounds_inside(b->box, m->expected) >= 0.7F;
    if (is_expected &&
        (m->detected || (t->objects[i].has_travelled && vf_object_stands(&t->objects[i]))))
        return true;
    if (!m->blob || (b->source->changing == 0 && m->blob->source->changing > 0.2F))
        return false;
    const float size = sqrtf((float)vf_max(m->blob->source->count, b->source->count));
    return (is_expected || m->blob->sharer_count == 1) &&
           vf_bounds_gap(b->box, m->blob->box) <
               size * (is_expected ? expected_fragment_gap : fragment_gap) &&
           (3 * b->source->count < m->blob->source->count ||
            pair_in(t, i, b).notch > splitting_notch);
}

/* Gives the blob to the nearest object of which it may be a fragment. */
static void attach(vf_motion_tracker *t, blob *b, round_type round)
{
    match *nearest = NULL;
    for (size_t i = 0; i < t->count; i++) {
        match *m = &t->matches[i];
        if ((m->blob || round_of(t, i) <= round) && is_fragment_of(t, i, b) &&
            (!nearest ||
             vf_bounds_gap(b->box, m->expected) < vf_bounds_gap(b->box, nearest->expected)))
            nearest = m;
    }
    if (nearest)
        nearest->cells = vf_bounds_union(nearest->cells, b->box);
    b->is_taken = nearest;
}

static void hold_round(vf_motion_tracker *t, round_type round)
{
    for (size_t i = 0; i < t->count; i++) {
        t->bidders[i] = (vf_bidder){ 0 };
        for (size_t b = 0; round_of(t, i) == round && b < t->blob_count; b++)
            if (!t->blobs[b].is_taken)
                vf_bidder_add(&t->bidders[i], (vf_preference){ b, blob_gain(t, i, &t->blobs[b]) });
    }
    vf_auction(t->bidders, t->count, t->lots, t->blob_count);
    for (size_t b = 0; b < t->blob_count; b++)
        if (t->lots[b].owner != VF_NOBODY)
            join(t, t->lots[b].owner, &t->blobs[b]);
    for (blob *b = t->blobs; b < t->blobs + t->blob_count; b++)
        if (!b->is_taken)
            attach(t, b, round);
}

static void match_blobs(vf_motion_tracker *t)
{
    vf_silhouettes_find(&t->silhouettes, t->seen->mask, t->seen->bits, t->step);
    t->blob_count = t->silhouettes.count;
    for (size_t b = 0; b < t->blob_count; b++)
        t->blobs[b] = (blob){ &t->silhouettes.items[b], .box = t->silhouettes.items[b].box };
    for (round_type round = 0; round < ROUNDS; round++)
        hold_round(t, round);
    const size_t known = t->count;
    for (blob *b = t->blobs; b < t->blobs + t->blob_count; b++) {
        if (!b->is_taken)
            attach(t, b, ROUNDS);
        if (!b->is_taken)
            join(t, add_object(t, b->box, parent_of(t, b->box)), b);
    }
    for (size_t i = 0; i < known; i++) {
        const bool was_seen = t->objects[i].unseen <= t->step || t->matches[i].detected;
        blob *b = !t->matches[i].blob && was_seen && !vf_object_is_parked(&t->objects[i])
                      ? covering(t, i)
                      : NULL;
        if (b && b->sharer_count &&
            (t->objects[i].track.number || t->matches[i].detected ||
             8 * vf_bounds_area(t->objects[i].box) > vf_bounds_area(b->box)))
            join(t, i, b);
    }
}

/* A cell belongs to each object in whose box it lies, or else to the nearest, within reason. */
static void share_cell(vf_motion_tracker *t, const blob *b, vf_bounds cell)
{
    match *nearest = NULL;
    float least = 0.5F;
    for (int s = 0; s < b->sharer_count; s++) {
        match *m = &t->matches[b->sharers[s]];
        const float gap = (vf_bounds_gap(cell, m->expected) + 0.5F) / vf_bounds_size(m->expected);
        if (gap < 0)
            m->cells = vf_bounds_union(m->cells, cell);
        if (gap < least)
            least = gap, nearest = m;
    }
    if (nearest)
        nearest->cells = vf_bounds_union(nearest->cells, cell);
}

static bool divide_pair(vf_motion_tracker *t, blob *b)
{
    const vf_pair pair = pair_in(t, b->sharers[0], NULL);
    match *first = &t->matches[b->sharers[0]], *second = &t->matches[b->sharers[1]];
    float fits[2];
    for (int i = 0; i < 2; i++)
        fits[i] = vf_bounds_iou(first->expected, pair.parts[i]) +
                  vf_bounds_iou(second->expected, pair.parts[!i]);
    const int own = fits[1] > fits[0];
    b->is_pair = pair.notch < keeping_notch &&
                 vf_bounds_iou(first->expected, pair.parts[own]) > 0.2F &&
                 vf_bounds_iou(second->expected, pair.parts[!own]) > 0.2F;
    if (b->is_pair) {
        first->cells = vf_bounds_union(first->cells, pair.parts[own]);
        second->cells = vf_bounds_union(second->cells, pair.parts[!own]);
    }
    return b->is_pair;
}

static void divide(vf_motion_tracker *t, blob *b)
{
    if (b->sharer_count == 1) {
        match *m = &t->matches[*b->sharers];
        m->cells = vf_bounds_union(m->cells, b->box);
    } else if (b->sharer_count > 2 || (b->sharer_count == 2 && !divide_pair(t, b))) {
        for (int i = 0; i < b->source->count; i++)
            share_cell(t, b, vf_cell_bounds(b->source->cells[i]));
    }
}

/* Objects. */

static bool is_shared(const match *m)
{
    return m->blob && m->blob->sharer_count > 1 && !m->blob->is_pair;
}

static void correct(vf_motion_tracker *t, size_t i)
{
    vf_object *o = &t->objects[i];
    const match *m = &t->matches[i];
    /* A detector that does not know a thing may still box a part of it. */
    const bool is_part = o->has_travelled && !is_shared(m) &&
                         vf_bounds_area(m->expected) < 0.3F * vf_bounds_area(m->cells);
    const vf_bounds seen = m->detected && !is_part ? m->expected : m->cells;
    if (vf_bounds_area(seen) == 0)
        return;
    if (o->age == 0)
        o->box = o->last_seen = o->first_seen = o->resting_place = seen;
    else
        vf_object_correct(o, seen, is_shared(m) && !m->detected, &t->silhouettes);
}

static void split(vf_motion_tracker *t, size_t i)
{
    vf_object *o = &t->objects[i];
    const match *m = &t->matches[i];
    const vf_pair pair =
        m->blob && m->blob->sharer_count == 1 ? pair_in(t, i, NULL) : (vf_pair){ .notch = 1 };
    const bool was_pair = o->paired > 0;
    o->paired = pair.notch < splitting_notch ? o->paired + t->step : fmax(o->paired - t->step, 0);
    if (pair.notch >= splitting_notch || !was_pair || o->paired < time_to_split)
        return;
    const int kept =
        vf_bounds_iou(pair.parts[1], m->expected) > vf_bounds_iou(pair.parts[0], m->expected);
    if (m->detected && vf_bounds_inside(pair.parts[!kept], m->expected) > 0.3F)
        return;
    o->paired = 0;
    if (!m->detected)
        o->box = o->last_seen = pair.parts[kept];
    add_object(t, pair.parts[!kept], o);
}

static int certainty_of(const vf_object *o)
{
    return !o->track.number ? 0 : o->distinct_travel < 1 ? 1 : 2;
}

/* Of two objects in one blob, whether the first would outlast the second. */
static bool prevails(const vf_motion_tracker *t, size_t a, size_t b)
{
    const int order = certainty_of(&t->objects[a]) - certainty_of(&t->objects[b]);
    return t->matches[a].detected || (order ? order > 0 : a < b);
}

/* Whether the object may be only a part of the other. */
static bool is_part_of(const vf_motion_tracker *t, size_t i, size_t other)
{
    const match *m = &t->matches[i];
    const vf_object *o = &t->objects[i];
    const vf_bounds box = t->objects[other].box;
    const bool shares = is_shared(m) && t->matches[other].blob == m->blob;
    const bool is_covered = vf_bounds_inside(o->box, box) >= 0.7F;
    if (m->detected || other == i || !t->objects[other].track.is_seen)
        return false;
    if (certainty_of(o) == 2)
        return shares && is_covered &&
               (prevails(t, other, i) || vf_bounds_inside(box, o->box) < 0.7F);
    if (5 * vf_bounds_area(o->box) < vf_bounds_area(box))
        return !vf_object_is_parked(&t->objects[other]) &&
               vf_bounds_gap(o->box, box) < fragment_gap * vf_bounds_size(box);
    return shares && prevails(t, other, i) && 5 * vf_bounds_area(box) >= vf_bounds_area(o->box) &&
           (is_covered || pair_in(t, other, NULL).notch > keeping_notch);
}

static void review(vf_motion_tracker *t, size_t i)
{
    vf_object *o = &t->objects[i];
    if (!o->track.is_seen)
        return;
    o->track.is_doubtful = false;
    for (size_t other = 0; other < t->count && !o->track.is_doubtful; other++)
        o->track.is_doubtful = is_part_of(t, i, other);
    o->indistinct = o->track.is_doubtful ? o->indistinct + t->step : 0;
    if (o->track.is_doubtful && !o->track.number) {
        o->first_seen = o->box;
        o->has_travelled = false;
    }
    if (o->track.is_doubtful)
        return;
    if (!is_shared(&t->matches[i]))
        o->distinct_travel +=
            hypotf(o->velocity[0], o->velocity[1]) * (float)t->step / vf_bounds_size(o->box);
    if (!o->track.number && (o->has_travelled || o->track.detection) && t->last_number < INT_MAX)
        o->track.number = ++t->last_number;
}

static void predict(vf_motion_tracker *t)
{
    const double step = t->seen->time > t->time ? t->seen->time - t->time : usual_step;
    const bool is_hole = step > fmax(least_hole, 4 * t->step) && t->step > usual_step;
    t->time = t->seen->time;
    t->step = step;
    size_t kept = 0;
    for (vf_object *o = t->objects; !is_hole && o < t->objects + t->count; o++) {
        if (o->indistinct > time_to_merge[certainty_of(o)] || vf_object_is_gone(o, t->grid))
            continue;
        vf_object_predict(o, step);
        t->matches[kept] = (match){ .expected = o->box };
        t->objects[kept++] = *o;
    }
    t->count = kept;
}

static vf_track track_of(const vf_motion_tracker *t, const vf_object *o)
{
    const vf_bounds frame = { .high = { (float)t->seen->size.width, (float)t->seen->size.height } };
    const vf_bounds cells = o->last_seen;
    const vf_bounds b = vf_bounds_intersection(
        frame, vf_bounds_of((vf_box){ cells.low[0], cells.low[1], vf_bounds_side(cells, 0),
                                      vf_bounds_side(cells, 1) },
                            (float)t->seen->mask->span));
    vf_track track = o->track;
    track.box = (vf_box){ b.low[0], b.low[1], vf_bounds_side(b, 0), vf_bounds_side(b, 1) };
    return track;
}

static void follow(vf_motion_tracker *t)
{
    predict(t);
    match_detections(t);
    match_blobs(t);
    for (blob *b = t->blobs; b < t->blobs + t->blob_count; b++)
        divide(t, b);
    const size_t matched = t->count;
    for (size_t i = 0; i < matched; i++)
        correct(t, i);
    for (size_t i = 0; i < matched; i++) {
        review(t, i);
        split(t, i);
    }
    for (size_t i = 0; i < t->count; i++)
        t->tracks[i] = track_of(t, &t->objects[i]);
}

vf_status vf_motion_tracker_update(vf_motion_tracker *t, const vf_observations *seen,
                                   vf_tracks *tracks, vf_error *err)
{
    if (!t->silhouettes.ages && !vf_silhouettes_init(&t->silhouettes, seen->mask->size))
        return vf_fail_memory(err);
    /* Each detection and each blob may start an object, and each blob may be split. */
    const size_t lots = seen->detected.count + MAX_BLOBS, most = t->count + lots + MAX_BLOBS;
    vf_object *objects = reallocarray(t->objects, most, sizeof *objects);
    t->objects = objects ? objects : t->objects;
    free(t->tracks);
    t->tracks = reallocarray(NULL, most, sizeof *t->tracks);
    t->matches = reallocarray(NULL, most, sizeof *t->matches);
    t->bidders = reallocarray(NULL, most, sizeof *t->bidders);
    t->lots = reallocarray(NULL, lots, sizeof *t->lots);
    t->seen = seen;
    t->grid = seen->mask->size;
    const bool has_memory = objects && t->tracks && t->matches && t->bidders && t->lots;
    if (has_memory)
        follow(t);
    free(t->matches);
    free(t->bidders);
    free(t->lots);
    *tracks = (vf_tracks){ t->tracks, t->count };
    return has_memory ? VF_OK : vf_fail_memory(err);
}
