/* A block estimates the statistics of a grid, with a thread for each part of the sums. */
#include "core/analyses/flow/dis/estimate.h"
#include "cuda/kernels/dis/parts.cuh"

static __global__ void __launch_bounds__(VF_DIS_PARTS) estimate_grid(const vf_dis_estimate s)
{
    __shared__ vf_dis_sums parts[VF_DIS_PARTS];
    const int field = (int)blockIdx.x, part = (int)threadIdx.x;
    const vf_dis_samples samples = vf_dis_samples_of(s.in.cost);
    vf_dis_sums sums = {};
    for (int k = part; k < samples.count; k += VF_DIS_PARTS)
        vf_dis_add_sample(&s, field, k % samples.across * samples.spacing,
                          k / samples.across * samples.spacing, &sums);
    parts[part] = sums;
    for (int half = VF_DIS_PARTS / 2; half; half /= 2) {
        __syncthreads();
        if (part < half)
            vf_dis_add_sums(&parts[part], &parts[part + half]);
    }
    if (part == 0)
        vf_dis_set_statistics(&s, field, &parts[0], (float)samples.count);
}

void vf_cuda_dis_estimate(vf_backend *be, const vf_dis_estimate *s)
{
    launch(be, estimate_grid, dim3((unsigned)s->count), dim3(VF_DIS_PARTS), *s);
}
