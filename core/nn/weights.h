/* Packs a convolution's weights in the order in which a back end reads them:
 *
 *     CPU, floats:  [block][phase][group][tap's row][tap's column][input][output]
 *     GPU, halves:  [block][phase][group][tap's column][tap's row][fragments]
 *
 * The fragments are the right-hand operands of four matrix instructions: see
 * cuda/kernels/nn/convolve.cu.
 *
 * The CPU halves the work of 3x3 kernels by Winograd's F(4, 3) down the columns (Lavin and Gray,
 * "Fast Algorithms for Convolutional Neural Networks"). Four rows of outputs then come from six
 * *components* of the input, each with one row of taps:
 *
 *                   [block][component][group][tap's column][input][output] */
#ifndef VF_CORE_NN_WEIGHTS_H
#define VF_CORE_NN_WEIGHTS_H

#include <stdbool.h>

#include "core/nn/layer.h"

/* On the host, as PyTorch and ONNX have them. Each is finite as a half. */
typedef struct {
    const float *weights; /* [output][input][row][column] */
    const float *bias;
} vf_nn_weights;

enum { VF_NN_WINOGRAD_ROWS = 4, VF_NN_WINOGRAD_COMPONENTS = 6 };

/* The components take more room than the input, hence the limit. */
static inline bool vf_nn_is_winograd(vf_nn_shape shape)
{
    return shape.kernel == 3 && shape.stride == 1 && shape.inputs <= VF_NN_MAX_CHANNELS / 2;
}

static inline int vf_nn_cpu_depth(vf_nn_shape shape)
{
    return vf_nn_depth(shape) * (vf_nn_is_winograd(shape) ? VF_NN_WINOGRAD_COMPONENTS / 3 : 1);
}

/* A multiple of 64. */
size_t vf_nn_packed_bytes(vf_nn_shape shape, bool for_cpu);
void vf_nn_pack(vf_nn_shape shape, vf_nn_weights weights, bool for_cpu, void *packed);
/* The layer whose packed weights are at this address of a back end. */
vf_nn_layer vf_nn_layer_at(vf_nn_shape shape, const void *packed);

#endif
