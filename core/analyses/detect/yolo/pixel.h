/* The work on one element of core/analyses/detect/yolo/stages.h. Valid as C11 and as CUDA C++. */
#ifndef VF_CORE_ANALYSES_DETECT_YOLO_PIXEL_H
#define VF_CORE_ANALYSES_DETECT_YOLO_PIXEL_H

#include "core/analyses/detect/yolo/stages.h"
#include "core/nn/maths.h"

/* Where pixel `at` of the network's picture lies in the frame. In the padding, low is -1. */
VF_PIXEL vf_taps vf_yolo_taps(int at, int to, int to_length, int from, int from_length)
{
    const float ratio = (float)from_length / (float)to_length;
    vf_taps taps = vf_taps_at(((float)(at - to) + 0.5F) * ratio - 0.5F, from_length);
    taps.low = at >= to && at < to + to_length ? taps.low + from : -1;
    taps.high += from;
    return taps;
}

VF_PIXEL float vf_yolo_sample(const vf_yolo_letterbox *s, vf_taps x, vf_taps y, int colour)
{
    if (x.low < 0 || y.low < 0)
        return VF_YOLO_PADDING * s->scale;
    const int plane = s->is_bgr ? VF_BLUE - colour : VF_RED + colour;
    const uint8_t *above = vf_byte_row(s->frame, plane, y.low);
    const uint8_t *below = vf_byte_row(s->frame, plane, y.high);
    const float level = vf_lerp(vf_lerp(above[x.low], above[x.high], x.weight),
                                vf_lerp(below[x.low], below[x.high], x.weight), y.weight);
    return (float)vf_floor(level + 0.5F) * s->scale;
}

VF_PIXEL float vf_yolo_apply(vf_yolo_function function, float a, float b)
{
    switch (function) {
    case VF_YOLO_SIGMOID:
        return vf_nn_sigmoid(a);
    case VF_YOLO_EXP:
        return vf_nn_exp(a);
    case VF_YOLO_ADD:
        return a + b;
    case VF_YOLO_SUBTRACT:
        return a - b;
    case VF_YOLO_MULTIPLY:
        return a * b;
    case VF_YOLO_DIVIDE:
        return a / b;
    default:
        return a;
    }
}

/* The first element of a run along the last axis, in a stage's a, b and out. */
typedef struct {
    size_t a, b, out;
} vf_yolo_run;

VF_PIXEL int vf_yolo_runs(const vf_yolo_arrays *s)
{
    return s->sizes[0] * s->sizes[1] * s->sizes[2] * s->sizes[3];
}

VF_PIXEL vf_yolo_run vf_yolo_run_at(const vf_yolo_arrays *s, int image, unsigned number)
{
    vf_yolo_run run = { (size_t)image * s->a.image_stride, (size_t)image * s->b.image_stride,
                        (size_t)image * s->out.image_stride };
    for (int axis = VF_YOLO_AXES - 2; axis >= 0; axis--) {
        if (s->sizes[axis] == 1)
            continue;
        const unsigned at = number % (unsigned)s->sizes[axis];
        number /= (unsigned)s->sizes[axis];
        run.a += (size_t)at * (size_t)s->a.strides[axis];
        run.b += (size_t)at * (size_t)s->b.strides[axis];
        run.out += (size_t)at * (size_t)s->out.strides[axis];
    }
    return run;
}

#endif
