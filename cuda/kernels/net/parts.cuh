/* The GPU's stages of the learned flow, for their table. */
#ifndef VF_CUDA_KERNELS_NET_PARTS_CUH
#define VF_CUDA_KERNELS_NET_PARTS_CUH

#include "core/analyses/flow/net/stages.h"
#include "cuda/kernels/nn/parts.cuh"

struct alignas(16) four_floats {
    float at[4];
};

void vf_cuda_net_resize(vf_backend *be, const vf_net_resize *stage);
void vf_cuda_net_prepare(vf_backend *be, const vf_net_prepare *stage);
void vf_cuda_net_match(vf_backend *be, const vf_net_match *stage);
void vf_cuda_net_correlate(vf_backend *be, const vf_net_correlate *stage);

#endif
