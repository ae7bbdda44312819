#include "core/analyses/track/pair.h"

enum { BINS = 32, DIRECTIONS = 8 };

/* A part has at least so many cells, and this share of the other's mass. */
static const float least_cells = 30, least_balance = 0.5F;
/* A hump's breadth over its width. What stands upright is often cut across, but seldom lengthwise.
 */
static const float slender_in_file = 2.2F, slender_abreast = 1.2F, slender_upright = 0.7F;

static const float directions[DIRECTIONS][VF_AXES] = {
    { 1, 0 }, { 0.924F, 0.383F },  { 0.707F, 0.707F },  { 0.383F, 0.924F },
    { 0, 1 }, { -0.383F, 0.924F }, { -0.707F, 0.707F }, { -0.924F, 0.383F },
};

/* The silhouette's extent across an axis, in bins along it. Holes count as filled. */
typedef struct {
    const float *axis;
    float start, bin_width;
    float low[BINS], high[BINS];
} profile;

static int bin_of(const profile *p, vf_body_cell c)
{
    const float along = ((float)c.x + 0.5F) * p->axis[0] + ((float)c.y + 0.5F) * p->axis[1];
    return vf_clamp((int)((along - p->start) / p->bin_width), 0, BINS - 1);
}

static profile profile_of(const vf_silhouette *const s[2], const float *axis)
{
    const vf_bounds all = s[1] ? vf_bounds_union(s[0]->box, s[1]->box) : s[0]->box;
    const float length =
        fabsf(axis[0]) * vf_bounds_side(all, 0) + fabsf(axis[1]) * vf_bounds_side(all, 1);
    profile p = { axis,
                  vf_bounds_middle(all, 0) * axis[0] + vf_bounds_middle(all, 1) * axis[1] -
                      length / 2,
                  .bin_width = vf_maxf(length / BINS, 1) };
    for (int i = 0; i < BINS; i++)
        p.low[i] = INFINITY, p.high[i] = -INFINITY;
    for (int i = 0; i < 2 && s[i]; i++)
        for (const vf_body_cell *c = s[i]->cells; c < s[i]->cells + s[i]->count; c++) {
            if (!c->differs)
                continue;
            const int bin = bin_of(&p, *c);
            const float across = (float)c->y * axis[0] - (float)c->x * axis[1];
            p.low[bin] = vf_minf(p.low[bin], across);
            p.high[bin] = vf_maxf(p.high[bin], across + 1);
        }
    return p;
}

static float breadth_at(const profile *p, int bin)
{
    return vf_maxf(p->high[bin] - p->low[bin], 0);
}

typedef struct {
    float peak, mass;
} hump;

static hump hump_in(const profile *p, int first, int end)
{
    hump h = { 0 };
    for (int i = first; i < end; i++) {
        h.peak = vf_maxf(h.peak, breadth_at(p, i));
        h.mass += breadth_at(p, i) * p->bin_width;
    }
    return h;
}

static float notch_at(const profile *p, int bin, float slender)
{
    const hump a = hump_in(p, 0, bin), b = hump_in(p, bin + 1, BINS);
    const bool are_things =
        vf_minf(a.mass, b.mass) >= vf_maxf(least_cells, least_balance * vf_maxf(a.mass, b.mass)) &&
        a.peak * a.peak >= slender * a.mass && b.peak * b.peak >= slender * b.mass;
    return are_things ? breadth_at(p, bin) / vf_minf(a.peak, b.peak) : 1;
}

static float least_slenderness(const float *axis, const float *heading)
{
    const bool is_abreast = fabsf(axis[0] * heading[1] - axis[1] * heading[0]) > 0.8F;
    return !is_abreast             ? slender_in_file
           : fabsf(axis[0]) > 0.9F ? slender_upright
                                   : slender_abreast;
}

vf_pair vf_pair_in(const vf_silhouette *first, const vf_silhouette *second,
                   const float heading[VF_AXES])
{
    const vf_silhouette *const s[] = { first, second };
    vf_pair pair = { .notch = 1 };
    profile best = { 0 };
    int cut = 0;
    for (int d = 0; d < DIRECTIONS; d++) {
        const profile p = profile_of(s, directions[d]);
        for (int bin = 1; bin < BINS - 1; bin++) {
            const float notch = notch_at(&p, bin, least_slenderness(p.axis, heading));
            if (notch < pair.notch)
                pair.notch = notch, best = p, cut = bin;
        }
    }
    for (int i = 0; cut && i < 2 && s[i]; i++)
        for (const vf_body_cell *c = s[i]->cells; c < s[i]->cells + s[i]->count; c++) {
            vf_bounds *part = &pair.parts[bin_of(&best, *c) > cut];
            *part = vf_bounds_union(*part, vf_cell_bounds(*c));
        }
    return pair;
}
