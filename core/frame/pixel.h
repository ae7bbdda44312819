/* Per-pixel maths of core/frame/stages.h. */
#ifndef VF_CORE_FRAME_PIXEL_H
#define VF_CORE_FRAME_PIXEL_H

#include <string.h>

#include "core/frame/stages.h"

/* One channel along a row of the output: pixel x is the sample at
 * line + ((start + direction * x) >> shift) * step. */
typedef struct {
    const uint8_t *line;
    ptrdiff_t step;
    int start, direction, shift;
} vf_walk;

VF_PIXEL vf_walk vf_walk_row(const vf_convert *s, int channel, int y)
{
    const vf_picture *picture = &s->picture;
    const vf_orientation turn = picture->orientation;
    const vf_channel samples = picture->channels[channel];
    const int shift_x = channel ? picture->chroma_shift_x : 0;
    const int shift_y = channel ? picture->chroma_shift_y : 0;
    const int width = turn.transpose ? picture->size.height : picture->size.width;
    const int height = turn.transpose ? picture->size.width : picture->size.height;
    const int line = turn.flip_y ? height - 1 - (s->crop.y + y) : s->crop.y + y;

    vf_walk walk;
    walk.line = samples.data + (turn.transpose ? (ptrdiff_t)(line >> shift_x) * samples.step
                                               : (line >> shift_y) * samples.pitch);
    walk.step = turn.transpose ? samples.pitch : samples.step;
    walk.start = turn.flip_x ? width - 1 - s->crop.x : s->crop.x;
    walk.direction = turn.flip_x ? -1 : 1;
    walk.shift = turn.transpose ? shift_y : shift_x;
    return walk;
}

VF_PIXEL const uint8_t *vf_walk_to(vf_walk walk, int x)
{
    return walk.line + ((walk.start + walk.direction * x) >> walk.shift) * walk.step;
}

VF_PIXEL int vf_deep_sample(const uint8_t *at, int shift)
{
    return *(const uint16_t *)at >> shift;
}

VF_PIXEL int vf_channel_value(vf_channel_scale scale, int sample)
{
    return vf_clamp(sample, scale.low, scale.high) - scale.zero;
}

/* From 0 to 255, with so many bits of fraction. The sum is taken about mid-grey, since the bluest
 * white would not fit an int otherwise. */
VF_PIXEL int vf_weighted_sum(const int weights[3], int first, int second, int third, int bits)
{
    const int start = (1 << (VF_WEIGHT_BITS - bits - 1)) - (128 << VF_WEIGHT_BITS);
    const int sum = start + weights[0] * first + weights[1] * second + weights[2] * third;
    return vf_clamp((sum >> (VF_WEIGHT_BITS - bits)) + (128 << bits), 0, 255 << bits);
}

VF_PIXEL int vf_mix_channels(const int weights[3], int first, int second, int third)
{
    return vf_weighted_sum(weights, first, second, third, 0);
}

VF_PIXEL int vf_hdr_signal(const int weights[3], int first, int second, int third)
{
    return vf_weighted_sum(weights, first, second, third, VF_SIGNAL_BITS);
}

/* Where the table of SDR signals has the light that a row of the gamut matrix gives. A negative
 * float's bits are a negative int, so it gets the lowest level. */
VF_PIXEL int vf_light_level(const float row[3], float red, float green, float blue)
{
    const int mantissa_bits = 23, exponent_bias = 127;
    const float light = row[0] * red + row[1] * green + row[2] * blue;
    int32_t bits;
    memcpy(&bits, &light, sizeof bits);
    const int lowest = (exponent_bias + VF_LEAST_LIGHT_EXPONENT) << VF_LIGHT_BITS;
    return vf_clamp((bits >> (mantissa_bits - VF_LIGHT_BITS)) - lowest, 0, VF_LIGHT_LEVELS - 1);
}

VF_PIXEL int vf_resize_column_result(int sum)
{
    return (sum + (1 << (VF_FILTER_BITS - 9))) >> (VF_FILTER_BITS - 8);
}

VF_PIXEL uint8_t vf_resize_row_result(int sum)
{
    return (uint8_t)((sum + (1 << (VF_FILTER_BITS + 7))) >> (VF_FILTER_BITS + 8));
}

/* Input row t of the two that make output row y. */
VF_PIXEL const uint8_t *vf_bilinear_row(const vf_bilinear *s, int plane, int y, int t)
{
    return vf_byte_row(s->in, plane, vf_clamp(s->y.first[y] + t, 0, s->in.height - 1));
}

VF_PIXEL int vf_bilinear_along(const vf_bilinear *s, const uint8_t *row, int x)
{
    const int left = vf_max(s->x.first[x], 0), right = vf_min(s->x.first[x] + 1, s->in.width - 1);
    return (s->x.weights[2 * x] * row[left] + s->x.weights[2 * x + 1] * row[right]) >>
           (VF_BILINEAR_BITS - 7);
}

VF_PIXEL uint8_t vf_bilinear_down(const uint16_t weights[2], int upper, int lower)
{
    const int shift = VF_BILINEAR_BITS + 5;
    return (uint8_t)(((weights[0] * upper >> shift) + (weights[1] * lower >> shift) + 2) >> 2);
}

VF_PIXEL float vf_shrink_result(int sum, int level)
{
    return (float)sum * (1.0f / (float)(1 << 2 * level));
}

VF_PIXEL float vf_halve_pixel(const float *upper, const float *lower, int left, int right)
{
    return 0.25f * ((upper[left] + lower[left]) + (upper[right] + lower[right]));
}

#endif
