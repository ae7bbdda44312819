/* The stages that prepare a frame. Their results are the same bits on every back end. */
#ifndef VF_CORE_FRAME_STAGES_H
#define VF_CORE_FRAME_STAGES_H

#include "core/backend.h"
#include "core/frame/tone.h"
#include "core/planes.h"

enum { VF_WEIGHT_BITS = 22, VF_FILTER_BITS = 14, VF_BILINEAR_BITS = 11 };

/* A channel's value is clamp(sample, low, high) - zero. */
typedef struct {
    int low, high, zero;
} vf_channel_scale;

/* Turns and crops a picture into the first planes of out, which has the crop's size. A pixel of
 * plane p is the sum over channels c of weights[p][c] * value / 2^VF_WEIGHT_BITS, rounded half up
 * and limited to 0-255; chroma is not interpolated. Each term must lie between -512 and 512, and
 * each sum of the first terms between -384 and 639.
 * With a tone map, that sum is an HDR signal and keeps VF_SIGNAL_BITS of fraction. Grey's goes
 * through the table for grey, and those of the colours through the steps of core/frame/tone.h.
 * Unlike other stages this reads host memory or a surface, which is free again on return. */
typedef struct {
    vf_picture picture;
    int channels; /* the first so many count: 1 or 3 */
    int planes;   /* 1 or VF_COLOUR_PLANES */
    vf_channel_scale scales[3];
    int weights[VF_COLOUR_PLANES][3];
    vf_rect crop;
    vf_byte_planes out;
    vf_tone_map tone;
} vf_convert;

/* Output i along one axis is the sum over t < taps of weights[i * taps + t] * input first[i] + t.
 * Its weights are not negative and add up to 2^VF_FILTER_BITS, and its inputs all exist. */
typedef struct {
    const int *first;
    const uint16_t *weights;
    int taps;
} vf_filter;

/* Filters the first planes of in into those of out: down the columns, keeping 8 bits of fraction,
 * and then along the rows. Both round half up. */
typedef struct {
    vf_byte_planes in, out;
    int planes;
    vf_filter x, y;
} vf_resize;

/* OpenCV's INTER_LINEAR, to the bit. Each filter has two taps, whose weights add up to
 * 2^VF_BILINEAR_BITS, and past an edge the edge repeats. It filters along the rows, keeping 7 bits
 * of fraction; weighs both rows, keeping 2 bits of each; and rounds only their sum. */
typedef vf_resize vf_bilinear;

/* From the VF_COLOUR_PLANES of one frame, makes r, g, b for each pixel, without padding. */
typedef struct {
    vf_byte_planes in;
    uint8_t *out;
} vf_interleave;

/* For each listed plane, out is the mean of each block of 2^level x 2^level pixels of in. Sides of
 * out are those of in divided by 2^level, rounded down but at least 1; level is at most 7. Where a
 * block reaches past the edge, the edge repeats. */
typedef struct {
    vf_frames frames;
    vf_byte_planes in;
    int level;
    vf_planes out;
} vf_shrink;

/* The same from floats, with level 1. */
typedef struct {
    vf_frames frames;
    vf_planes in, out;
} vf_halve;

typedef struct vf_frame_stages {
    void (*convert)(vf_backend *be, const vf_convert *stage);
    void (*resize)(vf_backend *be, const vf_resize *stage);
    void (*bilinear)(vf_backend *be, const vf_bilinear *stage);
    void (*interleave)(vf_backend *be, const vf_interleave *stage);
    void (*shrink)(vf_backend *be, const vf_shrink *stage);
    void (*halve)(vf_backend *be, const vf_halve *stage);
} vf_frame_stages;

#endif
