/* Per-pixel maths of core/analyses/flow/hs/stages.h. */
#ifndef VF_CORE_ANALYSES_FLOW_HS_PIXEL_H
#define VF_CORE_ANALYSES_FLOW_HS_PIXEL_H

#include "core/analyses/flow/hs/stages.h"

VF_PIXEL vf_taps vf_mirrored_taps(float position, int count)
{
    const float bounded = vf_clampf(position, -1e6f, 1e6f);
    const int low = vf_floor(bounded);
    const vf_taps taps = { vf_reflect(low, count), vf_reflect(low + 1, count),
                           bounded - (float)low };
    return taps;
}

VF_PIXEL void vf_hs_warp_pixel(const vf_hs_warp *s, int field, int x, int y)
{
    const float to_x = (float)x + vf_row(s->flow.u, field, y)[x];
    const float to_y = (float)y + vf_row(s->flow.v, field, y)[x];
    vf_row(s->out, field, y)[x] =
        vf_sample(s->images, s->pairs.second[field], vf_mirrored_taps(to_x, s->images.width),
                  vf_mirrored_taps(to_y, s->images.height));
}

/* Twelve times the derivative at sample `at` of a line of count samples, `step` apart. */
VF_PIXEL float vf_hs_stencil(const float *line, ptrdiff_t step, int at, int count)
{
    return 8 * (line[vf_reflect(at + 1, count) * step] - line[vf_reflect(at - 1, count) * step]) -
           (line[vf_reflect(at + 2, count) * step] - line[vf_reflect(at - 2, count) * step]);
}

VF_PIXEL vf_vector vf_hs_gradient(vf_planes images, int plane, int x, int y)
{
    const vf_vector g = {
        vf_hs_stencil(vf_row(images, plane, y), 1, x, images.width),
        vf_hs_stencil(vf_row(images, plane, 0) + x, images.pitch, y, images.height),
    };
    return g;
}

VF_PIXEL void vf_hs_linearise_pixel(const vf_hs_linearise *s, int field, int x, int y)
{
    const int first = s->pairs.first[field];
    const vf_vector of_first = vf_hs_gradient(s->images, first, x, y);
    const vf_vector of_warped = vf_hs_gradient(s->warped, field, x, y);
    const float gx = (of_first.u + of_warped.u) * (1.0f / 24);
    const float gy = (of_first.v + of_warped.v) * (1.0f / 24);
    const float gt = vf_row(s->warped, field, y)[x] - vf_row(s->images, first, y)[x];
    const float scale = 1 / sqrtf(gx * gx + gy * gy + s->alpha);
    vf_row(s->out.x, field, y)[x] = gx * scale;
    vf_row(s->out.y, field, y)[x] = gy * scale;
    vf_row(s->out.t, field, y)[x] = gt * scale;
}

/* One pixel of a sweep, from the sum of its neighbours. A mirror image of the problem has the
 * mirror image as its result, so a back end may repeat an edge by mirroring all that it reads. */
VF_PIXEL vf_vector vf_hs_sweep_pixel(vf_vector sum, float x, float y, float t)
{
    const float u = 0.25f * sum.u, v = 0.25f * sum.v;
    const float excess = vf_multiply_add(x, u, vf_multiply_add(y, v, t));
    const vf_vector d = { vf_multiply_add(-x, excess, u), vf_multiply_add(-y, excess, v) };
    return d;
}

/* A run of the sweeps of vf_hs_solve that a back end makes in one pass over memory. */
typedef struct {
    vf_hs_terms terms;
    int sweeps;
    bool first, last; /* the first starts from zero, not from `in`; the last adds to `out` */
    vf_flow in, out;
} vf_hs_pass;

/* The pass of so many sweeps that follows `passes` others, which made `done` between them. */
VF_PIXEL vf_hs_pass vf_hs_next_pass(const vf_hs_solve *s, int passes, int done, int sweeps)
{
    const bool last = done + sweeps == s->sweeps;
    const vf_hs_pass pass = { s->terms,
                              sweeps,
                              done == 0,
                              last,
                              s->scratch[passes % 2],
                              last ? s->flow : s->scratch[1 - passes % 2] };
    return pass;
}

#endif
