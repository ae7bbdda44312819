/* What the CPU's stages of networks share. */
#ifndef VF_CORE_CPU_STAGES_NN_PARTS_H
#define VF_CORE_CPU_STAGES_NN_PARTS_H

#ifdef __AVX2__
#include <immintrin.h>
#endif

#include "core/cpu/stage.h"
#include "core/nn/maths.h"
#include "core/nn/stages.h"

/* A product of matrices keeps the sums of TILE_CELLS by TILE_VECTORS in registers. */
#if defined(__AVX512F__)
enum { LANES = 16, TILE_CELLS = 12, TILE_VECTORS = 2 };
#elif defined(__AVX2__)
enum { LANES = 8, TILE_CELLS = 6, TILE_VECTORS = 2 };
#else
enum { LANES = 4, TILE_CELLS = 2, TILE_VECTORS = 4 };
#endif
enum { TILE_OUTPUTS = TILE_VECTORS * LANES };

typedef float floats __attribute__((vector_size(LANES * sizeof(float)), aligned(4), may_alias));

VF_PIXEL floats multiply_add(floats a, float b, floats c)
{
#if defined(__AVX512F__)
    return _mm512_fmadd_ps(a, _mm512_set1_ps(b), c);
#elif defined(__AVX2__)
    return _mm256_fmadd_ps(a, _mm256_set1_ps(b), c);
#else
    return a * b + c;
#endif
}

VF_PIXEL float *cell_of(const vf_nn_tensor *tensor, int image, int x, int y)
{
    return (float *)tensor->data + vf_nn_index(tensor, image, x, y);
}

/* Shares out a tensor's rows, with each packet of channels counted as a pixel. */
static inline void for_rows_of(vf_backend *be, const vf_nn_tensor *tensor, int count,
                               void (*body)(const void *stage, vf_band band), const void *stage)
{
    const vf_size size = { tensor->width * (tensor->channels / VF_NN_PACKET), tensor->height };
    vf_cpu_bands(be, count, size, body, stage);
}

void VF_FOR_ISA(vf_cpu_nn_convolve)(vf_backend *be, const vf_nn_convolution *stage);

#endif
