#include "core/analyses/track/matching.h"

/* In the object's sizes: the widest gap to a fragment that lies inside its predicted box. */
static const float expected_fragment_gap = 0.5F;

typedef enum { ROUND_NUMBERED, ROUND_TENTATIVE, ROUND_PARKED, ROUNDS } round_type;

static round_type round_of(const vf_matching *t, size_t i)
{
    const vf_object *o = &t->objects[i];
    const bool is_sure = o->track.number || t->matches[i].detected;
    return !is_sure ? ROUND_TENTATIVE : vf_object_is_parked(o) ? ROUND_PARKED : ROUND_NUMBERED;
}

/* A ghost does not change, so of two blobs that fit, the changing one is the object. */
static float blob_gain(const vf_matching *t, size_t i, const vf_matched_blob *b)
{
    const vf_object *o = &t->objects[i];
    const vf_bounds box = t->matches[i].expected;
    const float iou = vf_bounds_iou(box, b->box);
    if (vf_object_is_scenery(o))
        return t->matches[i].detected && iou >= 0.4F ? iou / 2 : 0;
    if (t->matches[i].detected || vf_object_is_parked(o))
        return vf_maxf(vf_bounds_inside(box, b->box), vf_bounds_inside(b->box, box)) >= 0.5F
                   ? 1 + iou
                   : 0;
    float distance = 0, growth = 0; /* in sides, and as logarithms */
    for (int a = 0; a < VF_AXES; a++) {
        const float own = vf_bounds_side(box, a), other = vf_bounds_side(b->box, a);
        distance = hypotf(distance, 2 * (vf_bounds_middle(box, a) - vf_bounds_middle(b->box, a)) /
                                        (own + other));
        growth += fabsf(logf(other / own));
    }
    const bool may_leap = o->sightings == 1 && b->source->changing >= 0.5F;
    const float speed = hypotf(o->velocity[0], o->velocity[1]) / vf_bounds_size(box);
    const float reach = may_leap ? 3 : vf_minf(0.8F + (1.5F + speed) * (float)o->unseen, 2);

    const float most_growth = logf(iou > 0 ? 8 : 4);
    if (distance >= reach || growth >= most_growth)
        return 0;
    return (iou + (1 - distance / reach) * (1 - growth / most_growth)) *
           vf_minf(0.2F + 8 * b->source->changing, 1);
}

static void join(vf_matching *t, size_t i, vf_matched_blob *b)
{
    if (b->sharer_count == VF_MAX_SHARERS)
        return;
    b->is_taken = true;
    b->sharers[b->sharer_count++] = i;
    t->matches[i].blob = b;
}

/* The blob that covers most of the object's box, if that is enough to hide it. */
static vf_matched_blob *covering(vf_matching *t, size_t i)
{
    vf_matched_blob *best = NULL;
    float most = 0.4F;
    for (vf_matched_blob *b = t->blobs; b < t->blobs + t->blob_count; b++) {
        const float share = vf_bounds_inside(t->matches[i].expected, b->box);
        if (share > most)
            most = share, best = b;
    }
    return best;
}

/* It lies in the box of what is detected or stands, or else close to the object's blob without
 * looking like a second thing. A ghost beside what moves is none. */
static bool is_fragment_of(const vf_matching *t, size_t i, const vf_matched_blob *b)
{
    const vf_match *m = &t->matches[i];
    const bool is_expected = vf_bounds_inside(b->box, m->expected) >= 0.7F;
    if (vf_object_is_scenery(&t->objects[i]) && !m->blob)
        return false;
    if (is_expected &&
        (m->detected || (t->objects[i].has_travelled && vf_object_stands(&t->objects[i]))))
        return true;
    if (!m->blob || (b->source->changing == 0 && m->blob->source->changing > 0.2F))
        return false;
    const float size = sqrtf((float)vf_max(m->blob->source->count, b->source->count));
    return (is_expected || m->blob->sharer_count == 1) &&
           vf_bounds_gap(b->box, m->blob->box) <
               size * (is_expected ? expected_fragment_gap : VF_FRAGMENT_GAP) &&
           (3 * b->source->count < m->blob->source->count ||
            vf_pair_of(t, i, b).notch > VF_SPLITTING_NOTCH);
}

/* Gives the blob to the nearest object of which it may be a fragment. */
static void attach(vf_matching *t, vf_matched_blob *b, round_type round)
{
    vf_match *nearest = NULL;
    for (size_t i = 0; i < t->count; i++) {
        vf_match *m = &t->matches[i];
        if ((m->blob || round_of(t, i) <= round) && is_fragment_of(t, i, b) &&
            (!nearest ||
             vf_bounds_gap(b->box, m->expected) < vf_bounds_gap(b->box, nearest->expected)))
            nearest = m;
    }
    if (nearest)
        nearest->cells = vf_bounds_union(nearest->cells, b->box);
    b->is_taken = nearest;
}

static void hold_round(vf_matching *t, round_type round)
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
    for (vf_matched_blob *b = t->blobs; b < t->blobs + t->blob_count; b++)
        if (!b->is_taken)
            attach(t, b, round);
}

/* A cell belongs to each object in whose box it lies, or else to the nearest, within reason. */
static void share_cell(vf_matching *t, const vf_matched_blob *b, vf_bounds cell)
{
    vf_match *nearest = NULL;
    float least = 0.5F;
    for (int s = 0; s < b->sharer_count; s++) {
        vf_match *m = &t->matches[b->sharers[s]];
        const float gap = (vf_bounds_gap(cell, m->expected) + 0.5F) / vf_bounds_size(m->expected);
        if (gap < 0)
            m->cells = vf_bounds_union(m->cells, cell);
        if (gap < least)
            least = gap, nearest = m;
    }
    if (nearest)
        nearest->cells = vf_bounds_union(nearest->cells, cell);
}

/* Gives each of two sharers its part, if the blob looks like those two. */
static bool divide_pair(vf_matching *t, vf_matched_blob *b)
{
    const vf_pair pair = vf_pair_of(t, b->sharers[0], NULL);
    vf_match *first = &t->matches[b->sharers[0]], *second = &t->matches[b->sharers[1]];
    float fits[2];
    for (int i = 0; i < 2; i++)
        fits[i] = vf_bounds_iou(first->expected, pair.parts[i]) +
                  vf_bounds_iou(second->expected, pair.parts[!i]);
    const int own = fits[1] > fits[0];
    b->is_pair = pair.notch < VF_KEEPING_NOTCH &&
                 vf_bounds_iou(first->expected, pair.parts[own]) > 0.2F &&
                 vf_bounds_iou(second->expected, pair.parts[!own]) > 0.2F;
    if (b->is_pair) {
        first->cells = vf_bounds_union(first->cells, pair.parts[own]);
        second->cells = vf_bounds_union(second->cells, pair.parts[!own]);
    }
    return b->is_pair;
}

static void divide(vf_matching *t, vf_matched_blob *b)
{
    if (b->sharer_count == 1) {
        vf_match *m = &t->matches[*b->sharers];
        m->cells = vf_bounds_union(m->cells, b->box);
    } else if (b->sharer_count > 2 || (b->sharer_count == 2 && !divide_pair(t, b))) {
        for (int i = 0; i < b->source->count; i++)
            share_cell(t, b, vf_cell_bounds(b->source->cells[i]));
    }
}

void vf_match_blobs(vf_matching *t)
{
    t->blob_count = t->silhouettes.count;
    for (size_t b = 0; b < t->blob_count; b++)
        t->blobs[b] =
            (vf_matched_blob){ &t->silhouettes.items[b], .box = t->silhouettes.items[b].box };
    for (round_type round = 0; round < ROUNDS; round++)
        hold_round(t, round);
    const size_t known = t->count;
    for (vf_matched_blob *b = t->blobs; b < t->blobs + t->blob_count; b++) {
        if (!b->is_taken)
            attach(t, b, ROUNDS);
        if (!b->is_taken)
            join(t, vf_add_object(t, b->box, vf_parent_of(t, b->box)), b);
    }
    /* A speck that has run into something is not worth following there. */
    for (size_t i = 0; i < known; i++) {
        const bool was_seen = t->objects[i].unseen <= t->step || t->matches[i].detected;
        vf_matched_blob *b =
            !t->matches[i].blob && was_seen && !vf_object_is_scenery(&t->objects[i])
                ? covering(t, i)
                : NULL;
        if (b && b->sharer_count &&
            (t->objects[i].track.number || t->matches[i].detected ||
             8 * vf_bounds_area(t->objects[i].box) > vf_bounds_area(b->box)))
            join(t, i, b);
    }
    for (vf_matched_blob *b = t->blobs; b < t->blobs + t->blob_count; b++)
        divide(t, b);
}
