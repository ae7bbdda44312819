/* A device context's two blocks: one on the GPU, and one of pinned host memory. */
#include "cuda/device.h"

/* Left free for uploads, graphs, and kernels, which the driver loads at their first launch. */
static const size_t headroom = 192 << 20;

bool vf_gpu_free_memory(size_t *bytes)
{
    size_t free_bytes, total;
    const bool known = cudaMemGetInfo(&free_bytes, &total) == cudaSuccess;
    *bytes = known && free_bytes > headroom ? free_bytes - headroom : 0;
    return known;
}

size_t vf_gpu_available(vf_backend *be)
{
    const vf_gpu *gpu = vf_gpu_of(be);
    size_t room;
    return vf_gpu_free_memory(&room) ? gpu->device_bytes + room : SIZE_MAX;
}

/* cudaFree() waits for the GPU, which may still be using either block. */
void vf_gpu_free(vf_mirror *blocks)
{
    cudaFree(blocks->device);
    vf_pinned_free(blocks->host);
    *blocks = (vf_mirror){ 0 };
}

cudaError_t vf_gpu_reallocate(vf_gpu *gpu, vf_mirror *blocks, size_t device_bytes,
                              size_t host_bytes)
{
    vf_gpu_free(blocks);
    cudaError_t result = cudaMalloc(&blocks->device, device_bytes);
    if (result == cudaSuccess)
        result = vf_pinned_allocate(gpu->backend.pool, host_bytes, &blocks->host);
    if (result != cudaSuccess)
        vf_gpu_free(blocks);
    return result;
}

vf_status vf_gpu_reserve(vf_backend *be, size_t device_bytes, size_t host_bytes, vf_mirror *blocks,
                         vf_error *err)
{
    vf_gpu *gpu = vf_gpu_of(be);
    /* One job's failure is not the next one's. If the GPU is lost, every call fails again. */
    __atomic_store_n(&gpu->failure, cudaSuccess, __ATOMIC_SEQ_CST);
    vf_gpu_forget_graphs(gpu);
    if (device_bytes > gpu->device_bytes || host_bytes > gpu->host_bytes) {
        gpu->device_bytes = gpu->host_bytes = 0;
        const cudaError_t result = vf_gpu_reallocate(gpu, &gpu->blocks, device_bytes, host_bytes);
        if (result != cudaSuccess)
            return vf_fail(err, result == cudaErrorMemoryAllocation ? VF_ERR_MEMORY : VF_ERR_DEVICE,
                           "cannot get %zu MB on GPU %d and %zu MB of pinned memory: %s",
                           vf_megabytes_for(device_bytes), gpu->index, vf_megabytes_for(host_bytes),
                           cudaGetErrorString(result));
        gpu->device_bytes = device_bytes;
        gpu->host_bytes = host_bytes;
    }
    *blocks = gpu->blocks;
    return VF_OK;
}
