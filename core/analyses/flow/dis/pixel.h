/* Per-pixel maths of core/analyses/flow/dis/stages.h: what the stages share, and the short ones.
 * The rest is in search.h, fit.h and refine.h. */
#ifndef VF_CORE_ANALYSES_FLOW_DIS_PIXEL_H
#define VF_CORE_ANALYSES_FLOW_DIS_PIXEL_H

#include "core/analyses/flow/dis/stages.h"

VF_PIXEL float vf_dis_saturate(float value)
{
    return vf_clampf(value, 0, 1);
}

VF_PIXEL vf_vector vf_dis_vector_at(vf_flow flow, int field, int x, int y)
{
    const vf_vector w = { vf_row(flow.u, field, y)[x], vf_row(flow.v, field, y)[x] };
    return w;
}

/* Takes any cell: beyond the grid, its edge repeats. */
VF_PIXEL vf_vector vf_dis_vector_near(vf_flow grid, int field, int i, int j)
{
    return vf_dis_vector_at(grid, field, vf_clamp(i, 0, grid.u.width - 1),
                            vf_clamp(j, 0, grid.u.height - 1));
}

VF_PIXEL vf_vector vf_dis_vector_between(vf_flow grid, int field, float i, float j)
{
    const vf_taps x = vf_taps_at(i, grid.u.width), y = vf_taps_at(j, grid.u.height);
    const vf_vector w = { vf_sample(grid.u, field, x, y), vf_sample(grid.v, field, x, y) };
    return w;
}

VF_PIXEL void vf_dis_set_vector(vf_flow flow, int field, int x, int y, vf_vector w)
{
    vf_row(flow.u, field, y)[x] = w.u;
    vf_row(flow.v, field, y)[x] = w.v;
}

/* The first pixel of a cell's patch, along either axis. */
VF_PIXEL int vf_dis_origin(int cell)
{
    return VF_DIS_STRIDE * cell - (VF_DIS_PATCH - VF_DIS_STRIDE) / 2;
}

VF_PIXEL float vf_dis_depth(vf_size size, int i, int j, vf_vector w)
{
    const float centre = 0.5f * (VF_DIS_PATCH - 1);
    const float x = ((float)vf_dis_origin(i) + centre) + w.u;
    const float y = ((float)vf_dis_origin(j) + centre) + w.v;
    return vf_minf(vf_minf(x, (float)(size.width - 1) - x),
                   vf_minf(y, (float)(size.height - 1) - y));
}

VF_PIXEL vf_vector vf_dis_prior(vf_flow coarse, int field, int i, int j)
{
    const vf_vector w =
        vf_dis_vector_between(coarse, field, 0.5f * (float)i - 0.25f, 0.5f * (float)j - 0.25f);
    const vf_vector doubled = { 2 * w.u, 2 * w.v };
    return doubled;
}

VF_PIXEL float vf_dis_stillness(vf_vector w)
{
    return vf_dis_saturate(1 - 10 * (w.u * w.u + w.v * w.v));
}

/* A place in an image, as the pixel before it and the way on to the next ones. All pixels of a
 * moved patch share that way. */
typedef struct {
    const float *pixel;
    float right, down;
} vf_dis_place;

/* Where w takes pixel (x, y). A patch from there on stays within the margins, since one that is
 * wholly outside the image reads the same however far out it is. */
VF_PIXEL vf_dis_place vf_dis_place_of(vf_planes images, int plane, int x, int y, vf_vector w)
{
    const float u = vf_clampf(w.u, -1e6f, 1e6f), v = vf_clampf(w.v, -1e6f, 1e6f);
    const int whole_u = vf_floor(u), whole_v = vf_floor(v);
    const int column = vf_clamp(x + whole_u, -VF_DIS_PATCH, images.width);
    const int row = vf_clamp(y + whole_v, -VF_DIS_PATCH, images.height);
    const vf_dis_place place = { vf_row(images, plane, row) + column, u - (float)whole_u,
                                 v - (float)whole_v };
    return place;
}

/* Reduce: from pixels in a line. Filter down the columns first. */
VF_PIXEL float vf_dis_softened(float a, float b, float c)
{
    return 0.25f * ((a + c) + 2 * b);
}

VF_PIXEL float vf_dis_halved(float a, float b, float c, float d)
{
    return 0.125f * ((a + d) + 3 * (b + c));
}

VF_PIXEL float vf_dis_grain(float noise, float contrast, float cost, vf_vector prior)
{
    const float faint = noise * (1 - contrast) / 16;
    return vf_minf(1.5f * cost + faint * vf_dis_stillness(prior),
                   faint / (1 + (prior.u * prior.u + prior.v * prior.v)));
}

VF_PIXEL void vf_dis_check_cell(const vf_dis_check *s, int field, int i, int j)
{
    const vf_vector w = vf_dis_vector_at(s->in.flow, field, i, j);
    const vf_vector back =
        vf_dis_vector_between(s->in.flow, field ^ 1, (float)i + w.u / (float)VF_DIS_STRIDE,
                              (float)j + w.v / (float)VF_DIS_STRIDE);
    const float miss = (w.u + back.u) * (w.u + back.u) + (w.v + back.v) * (w.v + back.v);
    const float returns = vf_dis_saturate(1 - miss / (0.25f + 0.002f * (w.u * w.u + w.v * w.v)));
    const float contrast = vf_maxf(vf_row(s->looks.contrast, field, j)[i], 0);
    const float cost = vf_row(s->in.cost, field, j)[i];
    const float alike = vf_dis_saturate(2 - cost / (0.15f * contrast + 1e-6f));
    const float rim = vf_minf((float)vf_min(s->size.width, s->size.height) / 16, VF_DIS_PATCH);
    const float inside = vf_dis_saturate((vf_dis_depth(s->size, i, j, w) + 0.5f) / rim);
    const vf_vector prior = vf_dis_prior(s->coarse, field, i, j);
    const float grain = vf_dis_grain(s->noise, contrast, cost, prior);
    const float texture = vf_maxf(vf_row(s->looks.texture, field, j)[i] - grain, 0);
    const float product =
        (returns * returns) * alike * (inside * inside) * (texture / (texture + 0.1f));

    const float trust = vf_maxf(product - 0.02f, 0);
    const float weight = trust + 1e-6f, share = trust / weight;
    const vf_vector out = { vf_lerp(prior.u, w.u, share), vf_lerp(prior.v, w.v, share) };
    vf_dis_set_vector(s->out, field, i, j, out);
    vf_row(s->weight, field, j)[i] = weight;
}

/* Densify: a pixel adds up the votes of its patches as (upper left + lower left) + (upper right +
 * lower right), and divides u and v by the weight. */
typedef struct {
    float u, v, weight;
} vf_dis_vote;

VF_PIXEL float vf_dis_tent(int index)
{
    return (float)(2 * vf_min(index, VF_DIS_PATCH - 1 - index) + 1);
}

/* The vote of a patch for its pixel (x, y), whose value is `own`. Its vector w takes its first
 * pixel to `to`. */
VF_PIXEL vf_dis_vote vf_dis_vote_of(vf_vector w, vf_dis_place to, int pitch, int x, int y,
                                    float own)
{
    const float *upper = to.pixel + y * pitch, *lower = upper + pitch;
    const float seen = vf_lerp(vf_lerp(upper[x], upper[x + 1], to.right),
                               vf_lerp(lower[x], lower[x + 1], to.right), to.down);
    const float error = 1 + fabsf(seen - own);
    const float weight = vf_dis_tent(x) * vf_dis_tent(y) / (error * error);
    const vf_dis_vote vote = { weight * w.u, weight * w.v, weight };
    return vote;
}

#endif
