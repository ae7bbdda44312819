/* Per-pixel maths of core/analyses/detect/stages.h. */
#ifndef VF_CORE_ANALYSES_DETECT_PIXEL_H
#define VF_CORE_ANALYSES_DETECT_PIXEL_H

#include <stdlib.h>

#include "core/analyses/detect/stages.h"

VF_PIXEL uint8_t vf_octave_pixel(const uint8_t *upper, const uint8_t *lower, int left, int right)
{
    return (uint8_t)((upper[left] + upper[right] + lower[left] + lower[right] + 2) >> 2);
}

VF_PIXEL int vf_tap_high(vf_tap tap)
{
    return tap.low + (tap.weight != 0);
}

VF_PIXEL int vf_tap_blend(vf_tap tap, int low, int high)
{
    return (VF_TAP_ONE - tap.weight) * low + tap.weight * high;
}

/* From a sum that was blended along both axes. */
VF_PIXEL uint8_t vf_view_pixel(int sum)
{
    return (uint8_t)((unsigned)(sum + VF_TAP_ONE * VF_TAP_ONE / 2) / (VF_TAP_ONE * VF_TAP_ONE));
}

/* atan(ratio) / pi from 0 to 1, by the odd polynomial of degree 7 with the least relative error.
 * OpenCV's angles err in just this way, so a better one would give scores further from its own. */
VF_PIXEL float vf_half_turns(float ratio)
{
    const float z = ratio * ratio;
    return ratio * (0.31824235F + z * (-0.10370802F + z * (0.04952217F + z * -0.01410953F)));
}

/* A gradient's parts for a bin and for the next, which may be one past the last. */
typedef struct {
    int bin;
    float own, next;
} vf_vote;

VF_PIXEL vf_vote vf_vote_of(float x, float y, int bins, bool is_signed)
{
    const float across = fabsf(x), down = fabsf(y), whole = is_signed ? 2.0F : 1.0F;
    float angle =
        vf_half_turns(vf_fast_divide(vf_minf(across, down), vf_maxf(vf_maxf(across, down), 1e-6F)));
    angle = down > across ? 0.5F - angle : angle;
    angle = x < 0 ? 1 - angle : angle;
    angle = y < 0 ? whole - angle : angle;

    const float position = angle * ((float)bins / whole) + 0.5F;
    const float length = vf_fast_sqrt(x * x + y * y);
    const int above = (int)position;
    const float next = length * (position - (float)above);
    const vf_vote vote = { (above ? above : bins) - 1, length - next, next };
    return vote;
}

/* What a block's features add up to for its norm. */
VF_PIXEL float vf_norm_term(vf_norm norm, float feature)
{
    return norm == VF_NORM_L1 ? feature : feature * feature;
}

VF_PIXEL float vf_norm_gain(float total, int features)
{
    return 1 / (sqrtf(total) + 0.1F * (float)features);
}

VF_PIXEL float vf_hysteresis_gain(float total)
{
    return 1 / (sqrtf(total) + 0.001F);
}

/* A square's sums fit 16 bits. CPUs take twice as many of those at a time as of ints, but a GPU
 * would have to mask each. */
#ifdef __CUDA_ARCH__
typedef int vf_projection;

VF_PIXEL vf_projection vf_add_length(vf_projection sum, int value)
{
    return (int)__sad(value, 0, (unsigned)sum);
}
#else
typedef uint16_t vf_projection;

VF_PIXEL vf_projection vf_add_length(vf_projection sum, int value)
{
    return (uint16_t)(sum + abs((int16_t)value));
}
#endif

typedef struct {
    vf_projection p[VF_DIRECTION_CHANNELS];
} vf_projections;

VF_PIXEL vf_projections vf_project(vf_projections sums, int x, int y)
{
    const vf_projections more = {
        { vf_add_length(sums.p[0], x), vf_add_length(sums.p[1], 2 * x + y),
          vf_add_length(sums.p[2], x + 2 * y), vf_add_length(sums.p[3], y),
          vf_add_length(sums.p[4], 2 * y - x), vf_add_length(sums.p[5], 2 * x - y) }
    };
    return more;
}

VF_PIXEL int vf_edge(const int *p, int direction)
{
    switch (direction) {
    case 0:
        return p[1] + p[5] - 4 * p[0];
    case 1:
        return 3 * p[0] + p[2] - 2 * p[1];
    case 2:
        return 3 * p[3] + p[1] - 2 * p[2];
    case 3:
        return p[2] + p[4] - 4 * p[3];
    case 4:
        return 3 * p[3] + p[5] - 2 * p[4];
    default:
        return 3 * p[0] + p[4] - 2 * p[5];
    }
}

VF_PIXEL float vf_edge_gain(int blurred_strength)
{
    return (float)VF_EDGE_GAIN / (float)(blurred_strength + VF_EDGE_FLOOR);
}

VF_PIXEL int vf_gained_edge(int edge, float gain)
{
    return (int)((float)edge * gain);
}

/* These take blurred values. */
VF_PIXEL uint8_t vf_direction_channel(int edge)
{
    return (uint8_t)vf_min(edge >> 5, 255);
}

VF_PIXEL uint8_t vf_strength_channel(int edges)
{
    return (uint8_t)vf_min(edges >> 6, 255);
}

/* The last three channels, from 0. */
VF_PIXEL uint8_t vf_colour_channel(int which, int r, int g, int b)
{
    const int value = which == 0   ? (r + 2 * g + b) >> 6
                      : which == 1 ? (r - g + 2048) >> 4
                                   : (r + g - 2 * b + 4096) >> 5;
    return (uint8_t)vf_clamp(value, 0, 255);
}

/* A window's squares: its first, and how far apart their rows of channels lie. */
typedef struct {
    const uint8_t *corner;
    int stride;
} vf_squares;

VF_PIXEL vf_squares vf_squares_at(vf_byte_planes channels, int x, int y)
{
    const vf_squares squares = { vf_byte_row(channels, 0, y) + x, (int)channels.stride };
    return squares;
}

VF_PIXEL int vf_probe_offset(vf_probe probe, int stride)
{
    return (probe.y * VF_CHANNELS + probe.channel) * stride + probe.x;
}

/* Left to itself, a GPU would load each member apart. */
VF_PIXEL vf_split vf_split_at(const vf_split *at)
{
#ifdef __CUDA_ARCH__
    const uint2 bits = __ldg((const uint2 *)at);
    vf_split split;
    static_assert(sizeof split == sizeof bits);
    memcpy(&split, &bits, sizeof split);
    return split;
#else
    return *at;
#endif
}

VF_PIXEL int vf_tree_leaf(const vf_tree *tree, vf_squares squares)
{
    int node = 0;
    for (int depth = 0; depth < VF_TREE_DEPTH; depth++) {
        const vf_split split = vf_split_at(&tree->splits[node]);
        const int a = vf_probe_offset(split.a, squares.stride);
        const int b = vf_probe_offset(split.b, squares.stride);
        node = 2 * node + 1 + (squares.corner[a] - (a != b) * squares.corner[b] > split.threshold);
    }
    return tree->leaves[node - (VF_LEAVES - 1)];
}

VF_PIXEL float vf_forest_score(const vf_forest *forest, float svm, int leaves)
{
    return (forest->svm_gain * svm + forest->leaf_gain * (float)leaves) + forest->offset;
}

#endif
