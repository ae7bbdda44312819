/* A convolution's shape, and how back ends hold its weights. Valid as C11 and as CUDA C++.
 *
 * Back ends take a stride of s as s * s *phases*: convolutions of stride 1, each over the input
 * cells that leave one pair of remainders. A phase has `taps` by `taps` of the kernel's weights.
 * Its inputs come in *groups*, and the outputs in *blocks*, all filled up with zero weights. */
#ifndef VF_CORE_NN_LAYER_H
#define VF_CORE_NN_LAYER_H

#include "core/nn/tensor.h"

enum { VF_NN_GROUP = 16, VF_NN_CPU_BLOCK = 16, VF_NN_GPU_BLOCK = 32 };
enum { VF_NN_MAX_TAPS = 3, VF_NN_MAX_STRIDE = 2, VF_NN_MAX_CHANNELS = 2048 };

typedef struct {
    int inputs, outputs; /* multiples of VF_NN_PACKET */
    int kernel;          /* its side: at most VF_NN_MAX_TAPS times the stride */
    int stride, padding;
} vf_nn_shape;

/* In a back end's memory, as vf_nn_pack() lays it out. */
typedef struct {
    vf_nn_shape shape;
    const float *bias;
    const void *weights;
} vf_nn_layer;

VF_PIXEL int vf_nn_taps(vf_nn_shape shape)
{
    return vf_divide_up(shape.kernel, shape.stride);
}

/* Of one phase. */
VF_PIXEL int vf_nn_groups(vf_nn_shape shape)
{
    return vf_divide_up(shape.inputs, VF_NN_GROUP);
}

VF_PIXEL int vf_nn_phases(vf_nn_shape shape)
{
    return shape.stride * shape.stride;
}

/* The weights that one output has, zeros included. */
VF_PIXEL int vf_nn_depth(vf_nn_shape shape)
{
    const int taps = vf_nn_taps(shape);
    return vf_nn_phases(shape) * vf_nn_groups(shape) * taps * taps * VF_NN_GROUP;
}

VF_PIXEL int vf_nn_output_side(vf_nn_shape shape, int input_side)
{
    return (input_side + 2 * shape.padding - shape.kernel) / shape.stride + 1;
}

#endif
