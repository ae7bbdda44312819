/* What stages work on: stacks of equal planes, and tables that pick from them. Valid as C11 and as
 * CUDA C++. */
#ifndef VF_CORE_PLANES_H
#define VF_CORE_PLANES_H

#include "core/maths.h"
#include "core/shapes.h"

/* Every row starts at a multiple of this many elements. A stage may read the padding at a row's end
 * and overwrite it in its outputs, but no result may depend on what it holds. */
enum { VF_ROW_ALIGN = 16 };

/* Element (x, y) of plane i is data[i * stride + y * pitch + x]. */
typedef struct {
    float *data;
    int width, height, pitch;
    size_t stride;
} vf_planes;

typedef struct {
    uint8_t *data;
    int width, height, pitch;
    size_t stride;
} vf_byte_planes;

/* The planes of a frame in colour. */
enum { VF_GREY, VF_RED, VF_GREEN, VF_BLUE, VF_COLOUR_PLANES };

/* Flow fields, in pixels of their own planes. u and v are laid out alike. */
typedef struct {
    vf_planes u, v;
} vf_flow;

typedef struct {
    float u, v;
} vf_vector;

/* Frames, by their planes in a stack. */
typedef struct {
    const int *at;
    int count;
} vf_frames;

/* Field i runs from the frame in plane first[i] to the one in plane second[i]. */
typedef struct {
    const int *first, *second;
    int count;
} vf_pairs;

VF_PIXEL float *vf_row(vf_planes planes, int plane, int y)
{
    return planes.data + (size_t)plane * planes.stride + (ptrdiff_t)y * planes.pitch;
}

VF_PIXEL uint8_t *vf_byte_row(vf_byte_planes planes, int plane, int y)
{
    return planes.data + (size_t)plane * planes.stride + (ptrdiff_t)y * planes.pitch;
}

VF_PIXEL vf_size vf_size_of(vf_planes planes)
{
    const vf_size size = { planes.width, planes.height };
    return size;
}

/* Linear interpolation along one axis: `weight` of sample high and the rest of sample low. */
typedef struct {
    int low, high;
    float weight;
} vf_taps;

/* A position outside the `count` samples is clamped to the first or last. */
VF_PIXEL vf_taps vf_taps_at(float position, int count)
{
    const float inside = vf_clampf(position, 0, (float)(count - 1));
    const int low = (int)inside;
    const vf_taps taps = { low, vf_min(low + 1, count - 1), inside - (float)low };
    return taps;
}

VF_PIXEL float vf_sample_row(const float *row, vf_taps x)
{
    return vf_lerp(row[x.low], row[x.high], x.weight);
}

VF_PIXEL float vf_sample(vf_planes planes, int plane, vf_taps x, vf_taps y)
{
    return vf_lerp(vf_sample_row(vf_row(planes, plane, y.low), x),
                   vf_sample_row(vf_row(planes, plane, y.high), x), y.weight);
}

#endif
