/* Host memory that the GPU can reach. cudaMallocHost() clears and pins small pages on one thread,
 * which takes half a second for each GB; these are huge pages, cleared on all CPUs. */
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/param.h>

#include "cuda/device.h"

enum { PAGE = 4096, HUGE_PAGE = 2 << 20 };

/* Where the system grants no huge page, each small one needs its touch. */
static void touch_huge_page(void *block, int index)
{
    volatile char *page = (char *)block + (size_t)index * HUGE_PAGE;
    for (int at = 0; at < HUGE_PAGE; at += PAGE)
        page[at] = 0;
}

cudaError_t vf_pinned_allocate(vf_pool *pool, size_t bytes, void **block)
{
    const size_t pages = MAX(howmany(bytes, HUGE_PAGE), 1);
    void *memory = aligned_alloc(HUGE_PAGE, pages * HUGE_PAGE);
    if (!memory)
        return cudaErrorMemoryAllocation;
    madvise(memory, pages * HUGE_PAGE, MADV_HUGEPAGE);
    if (pool)
        vf_pool_for(pool, (int)pages, touch_huge_page, memory);
    const cudaError_t result = cudaHostRegister(memory, pages * HUGE_PAGE, cudaHostRegisterMapped);
    if (result == cudaSuccess)
        *block = memory;
    else
        free(memory);
    return result;
}

void vf_pinned_free(void *block)
{
    if (block)
        cudaHostUnregister(block);
    free(block);
}

void *vf_pinned_for_kernels(vf_gpu *gpu, void *host)
{
    void *mapped = NULL;
    vf_gpu_check(gpu, cudaHostGetDevicePointer(&mapped, host, 0));
    return mapped;
}
