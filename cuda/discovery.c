/* Which GPUs there are. */
#include <cuda_runtime_api.h>
#include <stdio.h>

#include "cuda/cuda.h"

static vf_status status_of(cudaError_t result, vf_error *err)
{
    return result == cudaSuccess ? VF_OK
                                 : vf_fail(err, VF_ERR_DEVICE, "%s", cudaGetErrorString(result));
}

vf_cuda_versions vf_cuda_get_versions(void)
{
    int driver = 0;
    if (cudaDriverGetVersion(&driver) != cudaSuccess)
        driver = 0;
    return (vf_cuda_versions){ .runtime = CUDART_VERSION, .driver = driver };
}

vf_status vf_cuda_count(int *count, vf_error *err)
{
    *count = 0;
    const int driver = vf_cuda_get_versions().driver;
    if (!driver)
        return vf_fail(err, VF_ERR_DEVICE, "no NVIDIA driver is installed");
    const cudaError_t result = cudaGetDeviceCount(count);
    if (result == cudaErrorInsufficientDriver)
        return vf_fail(
            err, VF_ERR_DEVICE,
            "the NVIDIA driver is too old: it supports CUDA %d.%d, and this build has %d.%d",
            VF_CUDA_VERSION_PARTS(driver), VF_CUDA_VERSION_PARTS(CUDART_VERSION));
    return status_of(result, err);
}

vf_status vf_cuda_describe(int index, vf_cuda_info *info, vf_error *err)
{
    int count;
    VF_TRY(vf_cuda_count(&count, err));
    if (index >= count)
        return vf_fail(err, VF_ERR_DEVICE, "there is no GPU %d; this machine has %d", index, count);
    struct cudaDeviceProp found;
    VF_TRY(status_of(cudaGetDeviceProperties(&found, index), err));
    *info = (vf_cuda_info){ .bytes = found.totalGlobalMem,
                            .multiprocessors = found.multiProcessorCount,
                            .major = found.major,
                            .minor = found.minor };
    snprintf(info->name, sizeof info->name, "%s", found.name);
    return VF_OK;
}
