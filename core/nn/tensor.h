/* What a network's stages work on. Valid as C11 and as CUDA C++. */
#ifndef VF_CORE_NN_TENSOR_H
#define VF_CORE_NN_TENSOR_H

#include "core/planes.h"

/* Channels come in multiples of this, which a GPU moves as 16 bytes. */
enum { VF_NN_PACKET = 8 };

/* The largest half. Every back end saturates its tensors there, so that none holds an infinity. */
#define VF_NN_LARGEST 65504.0F

/* A stack of images, channels last. Elements are floats on the CPU, and halves on a GPU. A pitch
 * above `channels` makes it a slice of a wider tensor, which is how tensors are concatenated. */
typedef struct {
    void *data;
    int width, height;
    int channels;  /* a tensor that is all zero is absent */
    int pitch;     /* elements from one cell to the next */
    int buffer;    /* the planner's number for its memory, or 0: see core/nn/plan.h */
    const int *at; /* image i is stored as number at[i], or as i if this is NULL */
} vf_nn_tensor;

/* The element of a cell's first channel. */
VF_PIXEL size_t vf_nn_index(const vf_nn_tensor *tensor, int image, int x, int y)
{
    const size_t stored = (size_t)(tensor->at ? tensor->at[image] : image);
    return ((stored * (size_t)tensor->height + (size_t)y) * (size_t)tensor->width + (size_t)x) *
           (size_t)tensor->pitch;
}

VF_PIXEL vf_size vf_nn_size(const vf_nn_tensor *tensor)
{
    const vf_size size = { tensor->width, tensor->height };
    return size;
}

#endif
