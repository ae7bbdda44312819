/* Per-pixel maths of core/analyses/flow/tvl1/stages.h. */
#ifndef VF_CORE_ANALYSES_FLOW_TVL1_PIXEL_H
#define VF_CORE_ANALYSES_FLOW_TVL1_PIXEL_H

#include "core/analyses/flow/tvl1/stages.h"

VF_PIXEL float vf_tvl1_rescaled(const vf_tvl1_rescale *s, int plane, int x, int y)
{
    return s->gain * vf_sample(s->in, plane, vf_taps_at((float)x * s->x, s->in.width),
                               vf_taps_at((float)y * s->y, s->in.height));
}

VF_PIXEL int vf_tvl1_rescaled_plane(const vf_tvl1_rescale *s, int frame)
{
    return s->frames.at ? s->frames.at[frame] : frame;
}

/* Where a row of a pair's texels starts. It counts from the margin. */
VF_PIXEL size_t vf_texel_row(vf_planes images, int field, int y)
{
    const vf_size size = vf_texels_size(vf_size_of(images));
    return ((size_t)field * (size_t)size.height + (size_t)y) * (size_t)size.width;
}

VF_PIXEL void vf_tvl1_differentiate_pixel(const vf_tvl1_differentiate *s, int field, int i, int j)
{
    const vf_planes images = s->images;
    const int plane = s->pairs.second[field], right = images.width - 1, bottom = images.height - 1;
    const int x = vf_clamp(i - VF_TEXEL_MARGIN, 0, right);
    const int y = vf_clamp(j - VF_TEXEL_MARGIN, 0, bottom);
    const float *row = vf_row(images, plane, y), *above = vf_row(images, plane, vf_max(y - 1, 0));
    const float *below = vf_row(images, plane, vf_min(y + 1, bottom));
    const vf_texel texel = { row[x], 0.5F * (row[vf_min(x + 1, right)] - row[vf_max(x - 1, 0)]),
                             0.5F * (below[x] - above[x]), 0 };
    s->out[vf_texel_row(images, field, j) + (size_t)i] = texel;
}

/* Cubic interpolation along one axis, from texel `first` and the three after it. */
typedef struct {
    int first;
    float weights[4];
} vf_cubic_taps;

VF_PIXEL vf_cubic_taps vf_cubic_taps_at(float position, int count)
{
    const float near = vf_clampf(position, -1, (float)count); /* beyond, all taps are the edge */
    const int low = vf_floor(near);
    const float t = near - (float)low, r = 1 - t, outer = -0.5F * t * r;
    const vf_cubic_taps taps = { VF_TEXEL_MARGIN + low - 1,
                                 { outer * r, 1 + t * t * (1.5F * t - 2.5F),
                                   1 + r * r * (1.5F * r - 2.5F), outer * t } };
    return taps;
}

/* A back end mixes each of the four columns, and then those. */
VF_PIXEL float vf_cubic_mix(vf_cubic_taps taps, float a, float b, float c, float d)
{
    return (a * taps.weights[0] + b * taps.weights[1]) +
           (c * taps.weights[2] + d * taps.weights[3]);
}

/* The term c, from the texel at x + w and the first image at x. */
VF_PIXEL float vf_tvl1_constant(vf_texel warped, vf_vector w, float first)
{
    return warped.value - warped.x * w.u - warped.y * w.v - first;
}

/* What turns a residual into step 1's s. */
VF_PIXEL float vf_tvl1_gain(float g_x, float g_y)
{
    return -vf_fast_divide(1, vf_maxf(g_x * g_x + g_y * g_y, 0x1p-23F));
}

/* Steps 1 and 2: what is added to w. */
VF_PIXEL vf_vector vf_tvl1_step(vf_vector w, vf_vector g, float c, float gain, vf_vector divergence)
{
    const float theta = 0.3F, limit = 0.15F * theta;
    const float s = vf_clampf((c + g.u * w.u + g.v * w.v) * gain, -limit, limit);
    const vf_vector step = { s * g.u + theta * divergence.u, s * g.v + theta * divergence.v };
    return step;
}

/* One number for each axis and component of the flow. */
typedef struct {
    float u_x, u_y, v_x, v_y;
} vf_jacobian;

/* Step 3. One division serves both components. */
VF_PIXEL vf_jacobian vf_tvl1_dual(vf_jacobian p, vf_jacobian gradient)
{
    const float rate = 0.25F / 0.3F;
    const vf_jacobian d = { rate * gradient.u_x, rate * gradient.u_y, rate * gradient.v_x,
                            rate * gradient.v_y };
    const float of_u = 1 + vf_fast_sqrt(d.u_x * d.u_x + d.u_y * d.u_y);
    const float of_v = 1 + vf_fast_sqrt(d.v_x * d.v_x + d.v_y * d.v_y);
    const float both = vf_fast_divide(1, of_u * of_v), for_u = both * of_v, for_v = both * of_u;
    const vf_jacobian next = { (p.u_x + d.u_x) * for_u, (p.u_y + d.u_y) * for_u,
                               (p.v_x + d.v_x) * for_v, (p.v_y + d.v_y) * for_v };
    return next;
}

/* Changes are summed as whole numbers, whose order is no matter. A step's square is under 256. */
enum { VF_CHANGE_BITS = 23 };

VF_PIXEL unsigned vf_tvl1_change(vf_vector step)
{
    const float square = vf_minf(step.u * step.u + step.v * step.v, 255);
    return (unsigned)vf_round(square * (1 << VF_CHANGE_BITS));
}

#endif
