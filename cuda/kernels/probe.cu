/* Only the driver knows which code a GPU runs: a Jetson Orin, of compute capability 8.7, refuses
 * the machine code of 8.0, and PTX takes a driver that is as new as the compiler. */
#include "cuda/kernels/launch.cuh"

static __global__ void empty_kernel()
{
}

cudaError_t vf_gpu_probe_kernels(void)
{
    cudaFuncAttributes attributes;
    return cudaFuncGetAttributes(&attributes, empty_kernel);
}
