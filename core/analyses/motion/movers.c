#include "core/analyses/motion/movers.h"

#include <stdlib.h>

#include "core/analyses/motion/stages.h"

enum {
    MOST_BLOBS = 256,
    MOST_TRACKS = 2 * MOST_BLOBS,
    MARGIN = 2,       /* boxes so many cells apart still overlap */
    LEAST_TRAVEL = 4, /* in cells */
    LEAST_STEPS = 3,
    FIXTURE_CHANGES = 3, /* so many changes in one place mark it as a fixture, such as a clock */
    REMNANT = 8, /* what is so many times smaller than a mover just was, it has left behind */
};
/* As shares of the frame's height: the tallest text, and the tallest that keeps changing. */
static const double tallest_text = 0.2, tallest_busy_text = 0.125;
static const double busy = 4; /* frames with a change in about a second */
/* As shares of the frame, the least that is a large change: in a blob that is taller than text, in
 * any other, and in any blob while the light swings widely. */
static const double large_if_tall = 0.005, large_if_flat = 0.01, large_in_swing = 0.02;
/* The least share of the frame that a large object changes, and the share of its width from which
 * changes are a band. */
static const double large_object = 0.05, band = 0.75;
/* What is no taller than text must travel so many times its longest step. */
static const double least_strides = 2.5;
static const float wide_swing = 20; /* in grey levels */

/* A stretch of video: so many seconds, or so many frames if those last longer. */
typedef struct {
    double seconds;
    int frames;
} period;

static const period step_gap = { 4, 2 };    /* the longest between the steps of a track */
static const period change_gap = { 1, 1 };  /* and between its changes, once it has set out */
static const period stay = { 10, 2 };       /* for which a small mover may only fidget */
static const period occlusion = { 0.5, 1 }; /* for which a mover may have no blob */
static const period memory = { 12, 12 };    /* the same for a static track */
static const period settling = { 0.5, 0 };  /* of the mask, after a wide swing */

typedef struct {
    double time;
    int64_t index; /* among the frames */
} moment;
static const moment never = { -INFINITY, INT32_MIN };

typedef struct {
    vf_blob_state state;
    vf_rect box;
    int cells, proven_cells;
    moment seen, changed, stepped, proven;
    double activity;  /* counts the frames in which it changed, and fades in a second */
    bool is_new_here; /* its box has little in common with the one before */
    int blob;         /* that it overlaps most in this frame, or -1 */

    /* Since the last restart: */
    vf_rect swept;
    vf_size first, largest;
    int steps, longest_step, changes;
    vf_stamp since;
    vf_rect origin;
} track;

struct vf_movers {
    vf_size grid;
    bool needs_proof;
    vf_stamp stamp;
    moment now, swung, renewed; /* the last wide swing, and the last new scene */
    int count;
    track tracks[MOST_TRACKS]; /* the oldest first */
};

vf_movers *vf_movers_open(vf_size grid, bool needs_proof)
{
    vf_movers *m = calloc(1, sizeof *m);
    if (!m)
        return NULL;
    m->grid = grid;
    m->needs_proof = needs_proof;
    m->swung = m->renewed = never;
    return m;
}

void vf_movers_close(vf_movers *m)
{
    free(m);
}

static bool is_within(const vf_movers *m, moment then, period length)
{
    return m->now.time - then.time <= length.seconds || m->now.index - then.index <= length.frames;
}

static bool is_light_steady(const vf_movers *m)
{
    return !is_within(m, m->swung, settling);
}

static bool is_tall(const vf_movers *m, const track *t, int height)
{
    return height >= (t->activity > busy ? tallest_busy_text : tallest_text) * m->grid.height;
}

static vf_rect united(vf_rect a, vf_rect b)
{
    const int x = vf_min(a.x, b.x), y = vf_min(a.y, b.y);
    return (vf_rect){ x, y, vf_max(a.x + a.width, b.x + b.width) - x,
                      vf_max(a.y + a.height, b.y + b.height) - y };
}

/* The cells of b that lie in a or its margin. */
static int overlap(vf_rect a, vf_rect b)
{
    const int width = vf_min(a.x + a.width + MARGIN, b.x + b.width) - vf_max(a.x - MARGIN, b.x);
    const int height = vf_min(a.y + a.height + MARGIN, b.y + b.height) - vf_max(a.y - MARGIN, b.y);
    return vf_max(width, 0) * vf_max(height, 0);
}

static bool contains(vf_rect a, vf_rect b)
{
    return overlap(a, b) == b.width * b.height;
}

/* Measures travel from the track's box on. */
static void restart(const vf_movers *m, track *t)
{
    t->swept = t->origin = t->box;
    t->first = t->largest = (vf_size){ t->box.width, t->box.height };
    t->steps = t->longest_step = t->changes = 0;
    t->stepped = t->changed = m->now;
    t->since = m->stamp;
}

/* Lets what the track has done earlier lapse. */
static void expire(const vf_movers *m, track *t)
{
    if (!is_within(m, t->stepped, stay) && !is_tall(m, t, t->box.height))
        t->state = VF_BLOB_STATIC;
    if (t->state == VF_BLOB_MOVER && is_within(m, t->proven, step_gap) &&
        REMNANT * t->cells < t->proven_cells)
        t->state = VF_BLOB_FRAGMENT;
    const bool has_stopped = !is_within(m, t->stepped, step_gap);
    if (has_stopped)
        t->steps = 0;
    if (has_stopped || !is_within(m, t->changed, change_gap) ||
        m->now.time - t->since.time > VF_MOTION_LOOKBACK) {
        t->since = m->stamp;
        t->origin = t->box;
    }
    /* A small thing could travel unnoticed inside what a large one has swept. */
    if (is_tall(m, t, t->largest.height) && 2 * t->box.height < t->largest.height)
        restart(m, t);
}

static int travel(const vf_movers *m, const track *t)
{
    const bool counts_growth = is_tall(m, t, t->largest.height) && is_light_steady(m);
    const vf_size own = counts_growth ? t->first : t->largest;
    return vf_max(t->swept.width - own.width, t->swept.height - own.height);
}

/* Adds the track's box to its travel. Returns whether that is now far enough. A blob that passes
 * from one digit of a clock to the next makes one long step, and its ragged edges make short ones.
 */
static bool step(const vf_movers *m, track *t)
{
    const int before = travel(m, t);
    t->swept = united(t->swept, t->box);
    t->largest = (vf_size){ vf_max(t->largest.width, t->box.width),
                            vf_max(t->largest.height, t->box.height) };
    if (travel(m, t) <= before)
        return false;
    t->stepped = m->now;
    t->longest_step = vf_max(t->longest_step, travel(m, t) - before);
    return ++t->steps >= LEAST_STEPS && travel(m, t) >= LEAST_TRAVEL &&
           (is_tall(m, t, t->largest.height) || travel(m, t) >= least_strides * t->longest_step);
}

/* Whether two stretches of rows or columns are much the same, and no wider than text. */
static bool is_one_line(const vf_movers *m, const track *t, int a, int a_length, int b,
                        int b_length)
{
    const int shared = vf_min(a + a_length, b + b_length) - vf_max(a, b);
    return !is_tall(m, t, a_length) && 3 * shared >= 2 * vf_max(a_length, b_length);
}

/* Whether the box lines up with a static track, as the digits of a clock do, upright or turned. */
static bool is_in_line(const vf_movers *m, const track *t, vf_rect box)
{
    return t->state == VF_BLOB_STATIC &&
           (is_one_line(m, t, t->swept.y, t->swept.height, box.y, box.height) ||
            is_one_line(m, t, t->swept.x, t->swept.width, box.x, box.width));
}

/* At midnight, all the digits beside the seconds change at once. */
static bool is_in_line_with_fixture(const vf_movers *m, vf_rect box)
{
    for (const track *t = m->tracks; t < m->tracks + m->count; t++)
        if (t->changes == FIXTURE_CHANGES && is_in_line(m, t, box))
            return true;
    return false;
}

/* One digit may change just as another leaves the mask. */
static bool is_in_line_with_blob(const vf_movers *m, vf_rect box)
{
    for (const track *t = m->tracks; t < m->tracks + m->count; t++)
        if (t->blob >= 0 && is_in_line(m, t, box))
            return true;
    return false;
}

/* Much of the blob must be new, unlike one that the light has left behind. */
static bool is_large_change(const vf_movers *m, const track *t, const vf_blob *blob)
{
    const double share = blob->changing / (double)vf_area(m->grid);
    const bool is_large =
        is_light_steady(m)
            ? 4 * blob->changing >= blob->cells &&
                  share >= (is_tall(m, t, blob->box.height) ? large_if_tall : large_if_flat)
            : 2 * blob->changing >= blob->cells && share >= large_in_swing &&
                  !is_within(m, m->renewed, settling);
    return is_large && !is_in_line_with_fixture(m, blob->box);
}

static void follow(const vf_movers *m, track *t, vf_blob *blob, bool has_jumped)
{
    const bool is_new = !t->cells;
    const int kept = overlap(t->box, blob->box);
    t->is_new_here = is_new || 2 * kept < vf_min(t->box.width * t->box.height,
                                                 blob->box.width * blob->box.height);
    /* What has run into a clock did not set out when that began to tick. */
    if (t->changes == FIXTURE_CHANGES && blob->cells > 2 * t->cells) {
        t->since = m->stamp;
        t->origin = blob->box;
    }
    t->box = blob->box;
    t->cells = blob->cells;
    t->activity =
        (is_new ? 0 : t->activity * exp(fmin(t->seen.time - m->now.time, 0))) + blob->is_changing;
    t->seen = m->now;
    if (is_new)
        restart(m, t);
    expire(m, t);
    if (blob->is_changing) {
        t->changed = m->now;
        t->changes = vf_min(t->changes + 1, FIXTURE_CHANGES);
    }
    if (step(m, t) || has_jumped || is_large_change(m, t, blob)) {
        if (t->state != VF_BLOB_MOVER) {
            blob->since = t->since;
            blob->origin = t->origin;
        }
        t->state = VF_BLOB_MOVER;
        t->proven = m->now;
        t->proven_cells = t->cells;
        restart(m, t);
    }
    blob->state = t->state;
}

/* Whether the box lies where the track keeps changing in place. */
static bool is_fixture_at(const vf_movers *m, const track *t, vf_rect box)
{
    return t->state == VF_BLOB_STATIC && t->changes == FIXTURE_CHANGES &&
           !is_tall(m, t, t->swept.height) && !is_within(m, t->stepped, occlusion) &&
           contains(t->swept, box);
}

/* Of two tracks that overlap a blob, whether the younger gets it. A mover does, unless all that is
 * left is a fixture that it has moved across. */
static bool prevails(const vf_movers *m, const track *younger, const track *older, vf_rect box)
{
    if (younger->state == VF_BLOB_MOVER)
        return older->state == VF_BLOB_MOVER ? younger->cells > older->cells
                                             : !is_fixture_at(m, older, box);
    if (older->state == VF_BLOB_MOVER)
        return is_fixture_at(m, younger, box);
    return !contains(older->swept, box) && overlap(younger->box, box) > overlap(older->box, box);
}

/* What the tracks make of a blob. */
typedef struct {
    track *owner;            /* NULL if none continues in it */
    vf_blob_state inherited; /* by a new track */
} match;

/* A mover that stands may fall apart as the background learns it. One that is under way leaves its
 * ghost and its shadow behind. */
static void match_track(const vf_movers *m, track *t, const vf_blob *blobs, match *matches,
                        int count)
{
    const bool stands = !is_within(m, t->proven, change_gap);
    t->blob = -1;
    for (int i = 0, most = 0; i < count; i++) {
        const int cells = overlap(t->box, blobs[i].box);
        if (cells && t->state == VF_BLOB_MOVER)
            matches[i].inherited =
                stands && is_tall(m, t, t->box.height) && is_tall(m, t, blobs[i].box.height)
                    ? VF_BLOB_MOVER
                    : VF_BLOB_FRAGMENT;
        if (cells > most) {
            most = cells;
            t->blob = i;
        }
    }
    if (t->blob < 0)
        return;
    track **owner = &matches[t->blob].owner;
    if (!*owner || prevails(m, t, *owner, blobs[t->blob].box))
        *owner = t;
}

static bool could_be_jump(const track *t, const vf_blob *blob)
{
    return 2 * blob->changing >= blob->cells && blob->cells <= 3 * t->cells &&
           t->cells <= 3 * blob->cells;
}

/* Gives a track that has lost its blob the nearest free one that is new and of about its size. */
static void jump(const vf_movers *m, track *t, vf_blob *blobs, match *matches, int count)
{
    if (!t->is_new_here || t->state == VF_BLOB_FRAGMENT || t->seen.index + 1 != m->now.index ||
        !is_light_steady(m))
        return;
    int best = -1;
    double least = INFINITY;
    for (int i = 0; i < count; i++) {
        const double distance = hypot(blobs[i].box.x - t->box.x, blobs[i].box.y - t->box.y);
        if (!matches[i].owner && could_be_jump(t, &blobs[i]) && distance < least) {
            least = distance;
            best = i;
        }
    }
    if (best < 0 || (t->state != VF_BLOB_MOVER && is_in_line_with_blob(m, blobs[best].box)))
        return;
    matches[best].owner = t;
    follow(m, t, &blobs[best], true);
}

/* A track whose blob has gone to another ends, unless it is static: that waits to be uncovered. */
static void merge(const vf_movers *m, track *t, const track *owner)
{
    if (t->state != VF_BLOB_STATIC)
        t->seen = never;
    else if (owner->state == VF_BLOB_MOVER && is_fixture_at(m, t, t->box))
        t->seen = m->now;
}

/* Leaves room for a new track for each blob. */
static void forget(vf_movers *m)
{
    int kept = 0;
    for (int i = vf_max(m->count - (MOST_TRACKS - MOST_BLOBS), 0); i < m->count; i++) {
        const track *t = &m->tracks[i];
        if (is_within(m, t->seen, t->state == VF_BLOB_STATIC ? memory : occlusion))
            m->tracks[kept++] = *t;
    }
    m->count = kept;
}

/* Damage to a frame, and a flash under a rolling shutter, run across it, though maybe in pieces. */
static bool is_in_band(const vf_movers *m, vf_rect box, const vf_blob *blobs, int count)
{
    int width = 0;
    for (const vf_blob *b = blobs; b < blobs + count; b++)
        if (b->is_changing && b->box.y < box.y + box.height && box.y < b->box.y + b->box.height)
            width += b->box.width;
    return width >= band * m->grid.width;
}

static bool is_large_object(const vf_movers *m, const vf_blob *blob, const vf_blob *blobs,
                            int count)
{
    return blob->changing >= large_object * (double)vf_area(m->grid) &&
           3 * blob->changing >= blob->box.width * blob->box.height && !blob->has_soft_edge &&
           is_light_steady(m) && !is_in_band(m, blob->box, blobs, count);
}

void vf_movers_find(vf_movers *m, vf_stamp stamp, float swing, vf_blob *blobs, int count)
{
    m->stamp = stamp;
    m->now = (moment){ stamp.time, m->now.index + 1 };
    if (fabsf(swing) > wide_swing)
        m->swung = m->now;
    if (fabsf(swing) >= VF_NEW_SCENE)
        m->renewed = m->now;
    for (int i = 0; i < count; i++) {
        blobs[i].state = VF_BLOB_MOVER;
        blobs[i].since = stamp;
        blobs[i].origin = blobs[i].box;
        blobs[i].is_large_object = is_large_object(m, &blobs[i], blobs, count);
    }
    count = m->needs_proof ? vf_min(count, MOST_BLOBS) : 0;
    forget(m);

    match matches[MOST_BLOBS] = { 0 };
    const track *end = m->tracks + m->count;
    for (track *t = m->tracks; t < end; t++)
        match_track(m, t, blobs, matches, count);
    for (track *t = m->tracks; t < end; t++) {
        if (t->blob < 0)
            jump(m, t, blobs, matches, count);
        else if (matches[t->blob].owner == t)
            follow(m, t, &blobs[t->blob], false);
        else
            merge(m, t, matches[t->blob].owner);
    }
    for (int i = 0; i < count; i++) {
        if (matches[i].owner)
            continue;
        track *t = &m->tracks[m->count++];
        *t = (track){ .state = matches[i].inherited, .proven = never };
        follow(m, t, &blobs[i], false);
    }
}
