/* The maths of an update, cell by cell. Valid as C11 and as CUDA C++. */
#ifndef VF_CORE_FLOW_NET_PIXEL_H
#define VF_CORE_FLOW_NET_PIXEL_H

#include "core/analyses/flow/net/stages.h"
#include "core/nn/maths.h"

/* What correlations are multiplied by, for the network. */
#define VF_NET_GAIN 3.0F

/* A position along one axis: `weight` of cell low + 1, and the rest of cell low. */
typedef struct {
    int low;
    float weight;
} vf_net_position;

VF_PIXEL vf_net_position vf_net_position_of(float at)
{
    const int low = vf_floor(at);
    const vf_net_position position = { low, at - (float)low };
    return position;
}

/* The first position of a window along one axis. */
VF_PIXEL vf_net_position vf_net_window_start(float target, int octave, int radius)
{
    const float scale = octave == 0 ? 1 : octave == 1 ? 0.5F : 0.25F;
    vf_net_position start = vf_net_position_of(target * scale + (scale - 1) / 2);
    start.low -= radius;
    return start;
}

VF_PIXEL bool vf_net_is_inside(int x, int y, int width, int height)
{
    return (unsigned)x < (unsigned)width && (unsigned)y < (unsigned)height;
}

VF_PIXEL float vf_net_value_at(vf_planes planes, int plane, int x, int y)
{
    return vf_net_is_inside(x, y, planes.width, planes.height) ? vf_row(planes, plane, y)[x] : 0;
}

VF_PIXEL float vf_net_sample(vf_planes planes, int plane, float at_x, float at_y)
{
    const vf_net_position x = vf_net_position_of(at_x), y = vf_net_position_of(at_y);
    float rows[2];
    VF_UNROLL
    for (int i = 0; i < 2; i++)
        rows[i] = vf_lerp(vf_net_value_at(planes, plane, x.low, y.low + i),
                          vf_net_value_at(planes, plane, x.low + 1, y.low + i), x.weight);
    return vf_lerp(rows[0], rows[1], y.weight);
}

/* The edge is repeated. */
VF_PIXEL vf_vector vf_net_vector_at(vf_flow flow, int image, int x, int y)
{
    const int at =
        vf_clamp(y, 0, flow.u.height - 1) * flow.u.pitch + vf_clamp(x, 0, flow.u.width - 1);
    const vf_vector vector = { vf_row(flow.u, image, 0)[at], vf_row(flow.v, image, 0)[at] };
    return vector;
}

VF_PIXEL vf_vector *vf_net_candidates_of(vf_net_candidates all, int image, int x, int y)
{
    return all.data + (((ptrdiff_t)image * all.height + y) * all.width + x) * all.each;
}

/* Where candidate k's a and b are, from its cell. Both are 0 for those outside the rings. */
typedef struct {
    int near_x, near_y, far_x, far_y;
} vf_net_offsets;

VF_PIXEL int vf_net_first_in_rings(const vf_net_propose *s)
{
    return s->matched.u.data ? 2 : 1;
}

VF_PIXEL vf_net_offsets vf_net_offsets_of(const vf_net_propose *s, int k)
{
    /* Digits beyond the last ring are 0, and the candidates before the first wrap round to them. */
    const unsigned index = (unsigned)(k - vf_net_first_in_rings(s)) % 64;
    const unsigned shift = index / VF_NET_RING * 4, direction = index % VF_NET_RING;
    const unsigned in_square = direction + direction / 4; /* which skips the centre */
    const int x = (int)(in_square % 3) - 1, y = (int)(in_square / 3) - 1;
    const int near = (int)(s->near >> shift & 15), far = (int)(s->far >> shift & 15);
    const vf_net_offsets offsets = { near * x, near * y, far * x, far * y };
    return offsets;
}

/* The limit keeps every position within an int, whatever the weights. */
VF_PIXEL float vf_net_extrapolated(float near, float far)
{
    return vf_clampf(2 * near - far, -1e6F, 1e6F);
}

VF_PIXEL float vf_net_compressed(float difference)
{
    return vf_nn_asinh(2 * difference) / 2;
}

VF_PIXEL int vf_net_match_cue_count(const vf_net_match_cues *s)
{
    return s->flow.u.width == s->best.width ? 3 : 1;
}

VF_PIXEL float vf_net_match_cue(const vf_net_match_cues *s, int image, int x, int y, int cue)
{
    const bool is_finer = vf_net_match_cue_count(s) == 1;
    if (!is_finer && cue == 0)
        return VF_NET_GAIN * vf_row(s->best, image, y)[x];
    const vf_vector w = cue == 2 ? vf_net_vector_at(s->matched, image, x, y)
                                 : vf_net_vector_at(s->flow, image, x, y);
    const float scale = is_finer ? 0.5F : 1, shift = (scale - 1) / 2;
    return VF_NET_GAIN * vf_net_sample(s->best_reverse, image, ((float)x + w.u) * scale + shift,
                                       ((float)y + w.v) * scale + shift);
}

/* Sums over a cell's pixels: of the gradient's products, and twice of those with a residual. */
typedef struct {
    float xx, xy, yy;
    float x[2], y[2], square[2];
} vf_net_moments;

VF_PIXEL void vf_net_add_pixel(vf_net_moments *m, float dx, float dy, float moved, float unmoved)
{
    m->xx += dx * dx;
    m->xy += dx * dy;
    m->yy += dy * dy;
    VF_UNROLL
    for (int i = 0; i < 2; i++) {
        const float residual = i ? unmoved : moved;
        m->x[i] += dx * residual;
        m->y[i] += dy * residual;
        m->square[i] += residual * residual;
    }
}

VF_PIXEL vf_net_moments vf_net_moments_of(const vf_net_alignment_cues *s, int image, int x, int y)
{
    const vf_planes images = s->images;
    const int first = s->first[image], second = s->second[image];
    const vf_vector w = vf_net_vector_at(s->flow, image, x, y);
    const vf_net_position to_x = vf_net_position_of(((float)x + w.u) * VF_NET_CELL);
    const vf_net_position to_y = vf_net_position_of(((float)y + w.v) * VF_NET_CELL);
    x *= VF_NET_CELL;
    y *= VF_NET_CELL;
    vf_net_moments m = { 0, 0, 0, { 0, 0 }, { 0, 0 }, { 0, 0 } };
    float above[VF_NET_CELL] = { 0 };
    VF_UNROLL
    for (int j = -1; j < VF_NET_CELL; j++) {
        float left = vf_net_value_at(images, second, to_x.low, to_y.low + j + 1);
        VF_UNROLL
        for (int i = 0; i < VF_NET_CELL; i++) {
            const float right = vf_net_value_at(images, second, to_x.low + i + 1, to_y.low + j + 1);
            const float below = vf_lerp(left, right, to_x.weight);
            const float moved = vf_lerp(above[i], below, to_y.weight);
            left = right;
            above[i] = below;
            if (j < 0)
                continue;
            /* Only a cell's outer pixels can lie on the edge. */
            const float *at = vf_row(images, first, y + j) + x + i;
            const int back = i > 0 || x > 0, on = i < 3 || x + 4 < images.width;
            const int up = j > 0 || y > 0, down = j < 3 || y + 4 < images.height;
            vf_net_add_pixel(&m, (at[on] - at[-back]) / 2,
                             (at[down * images.pitch] - at[-up * images.pitch]) / 2, *at - moved,
                             *at - vf_row(images, second, y + j)[x + i]);
        }
    }
    return m;
}

VF_PIXEL void vf_net_cues_of(vf_net_moments m, float cues[VF_NET_ALIGNMENT_CUES])
{
    const float share = 1.0F / VF_NET_CELL_PIXELS;
    const float xx = m.xx * share + 0.01F, xy = m.xy * share, yy = m.yy * share + 0.01F;
    const float gain = vf_nn_quotient(3 * share, xx * yy - xy * xy);
    cues[0] = vf_nn_log(xx) / 2 + 1.5F;
    cues[1] = vf_nn_log(yy) / 2 + 1.5F;
    cues[2] = vf_nn_quotient(2 * xy, xx + yy);
    VF_UNROLL
    for (int i = 0; i < 2; i++) {
        cues[3 + 3 * i] = vf_nn_asinh(gain * (yy * m.x[i] - xy * m.y[i]));
        cues[4 + 3 * i] = vf_nn_asinh(gain * (xx * m.y[i] - xy * m.x[i]));
        cues[5 + 3 * i] = vf_nn_log(m.square[i] * share + 1e-4F) * (1.0F / 3) + 1;
    }
}

/* u or v after vf_net_choose. The weights are the softmax's before its division by `total`. */
VF_PIXEL float vf_net_chosen(float own, float weighted_differences, float still_weight, float total,
                             float short_step, float long_step)
{
    const float step = (short_step + vf_nn_sinh(vf_clampf(long_step, -6, 6) / 2)) / 4;
    return own + vf_nn_quotient(weighted_differences + step * (total - still_weight), total);
}

enum { VF_NET_AROUND = 9 };

VF_PIXEL vf_vector vf_net_upsampled(const float logits[VF_NET_AROUND],
                                    const vf_vector around[VF_NET_AROUND])
{
    float highest = logits[0], total = 0, u = 0, v = 0;
    VF_UNROLL
    for (int k = 1; k < VF_NET_AROUND; k++)
        highest = vf_maxf(highest, logits[k]);
    VF_UNROLL
    for (int k = 0; k < VF_NET_AROUND; k++) {
        const float weight = vf_nn_exp(logits[k] - highest);
        total += weight;
        u += weight * around[k].u;
        v += weight * around[k].v;
    }
    const float scale = vf_nn_quotient(VF_NET_CELL, total);
    const vf_vector vector = { scale * u, scale * v };
    return vector;
}

#endif
