/* Per-pixel maths of core/analyses/flow/field/stages.h, but for the colours. */
#ifndef VF_CORE_ANALYSES_FLOW_FIELD_PIXEL_H
#define VF_CORE_ANALYSES_FLOW_FIELD_PIXEL_H

#include "core/analyses/flow/field/stages.h"

/* Where an output pixel lies among count samples that each span so many. */
VF_PIXEL vf_taps vf_zoomed_taps(int position, float span, int count)
{
    return vf_taps_at(((float)position + 0.5f) * (1 / span) - 0.5f, count);
}

/* The first half of enlarging: along one of the field's own rows. */
VF_PIXEL vf_vector vf_widen(vf_zoomed in, int field, int row, vf_taps x)
{
    const vf_vector w = { in.x * vf_sample_row(vf_row(in.flow.u, field, row), x),
                          in.y * vf_sample_row(vf_row(in.flow.v, field, row), x) };
    return w;
}

VF_PIXEL vf_vector vf_blend(vf_vector a, vf_vector b, float weight)
{
    const vf_vector w = { vf_lerp(a.u, b.u, weight), vf_lerp(a.v, b.v, weight) };
    return w;
}

VF_PIXEL vf_vector vf_enlarged(vf_zoomed in, int field, int x, int y)
{
    const vf_taps across = vf_zoomed_taps(x, in.x, in.flow.u.width);
    const vf_taps down = vf_zoomed_taps(y, in.y, in.flow.u.height);
    return vf_blend(vf_widen(in, field, down.low, across), vf_widen(in, field, down.high, across),
                    down.weight);
}

VF_PIXEL float vf_squared_length(vf_vector w)
{
    return w.u * w.u + w.v * w.v;
}

/* Where pixel (x, y) of a field lies in a stack with no padding. */
VF_PIXEL size_t vf_packed_index(vf_size size, int field, int x, int y)
{
    return ((size_t)field * (size_t)size.height + (size_t)y) * (size_t)size.width + (size_t)x;
}

VF_PIXEL vf_vector vf_backward_at(const vf_occlude *s, int field, float to_x, float to_y)
{
    const vf_size size = s->size;
    const vf_taps across = vf_taps_at(to_x, size.width), down = vf_taps_at(to_y, size.height);
    const vf_vector *upper = s->backward + vf_packed_index(size, field, 0, down.low);
    const vf_vector *lower = s->backward + vf_packed_index(size, field, 0, down.high);
    return vf_blend(vf_blend(upper[across.low], upper[across.high], across.weight),
                    vf_blend(lower[across.low], lower[across.high], across.weight), down.weight);
}

VF_PIXEL uint8_t vf_occlusion_pixel(const vf_occlude *s, int field, int x, int y)
{
    const vf_size size = s->size;
    const vf_vector f = s->forward[vf_packed_index(size, field, x, y)];
    const float to_x = (float)x + f.u, to_y = (float)y + f.v;
    if (to_x < -0.5f || to_x > (float)size.width - 0.5f || to_y < -0.5f ||
        to_y > (float)size.height - 0.5f)
        return 255;

    const vf_vector b = vf_backward_at(s, field, to_x, to_y);
    const vf_vector round_trip = { f.u + b.u, f.v + b.v };
    const float allowed = 0.01f * (vf_squared_length(f) + vf_squared_length(b)) + 0.5f;
    return vf_squared_length(round_trip) > allowed ? 255 : 0;
}

VF_PIXEL uint8_t vf_round_trip_pixel(const vf_round_trip *s, int field, int x, int y)
{
    const vf_vector f = s->forward[vf_packed_index(s->size, field, x, y)];
    const vf_vector b = vf_backward_at(s, field, (float)x + f.u, (float)y + f.v);
    const vf_vector round_trip = { f.u + b.u, f.v + b.v };
    const float length = sqrtf(vf_squared_length(round_trip));
    return (uint8_t)vf_round(255 / (1 + 1.8f * length * sqrtf(length)));
}

VF_PIXEL uint8_t vf_confidence_pixel(const vf_expand_confidence *s, int field, int x, int y)
{
    return (uint8_t)vf_round(255 * vf_sample(s->in, field, vf_zoomed_taps(x, s->x, s->in.width),
                                             vf_zoomed_taps(y, s->y, s->in.height)));
}

VF_PIXEL int vf_lattice_points(int side)
{
    return vf_min(side, VF_LATTICE_SIDE);
}

VF_PIXEL int vf_lattice_position(int start, int side, int point)
{
    return start + (2 * point + 1) * side / (2 * vf_lattice_points(side));
}

/* How many of so many lengths come before a quantile. */
VF_PIXEL int vf_quantile_rank(int count, int quantile)
{
    return count * (4 + quantile) / 100;
}

#endif
