/* Two threads walk a row or a column of a grid from its ends. They pass each other in the middle,
 * which halves the time spent waiting for memory. */
#include "core/analyses/flow/dis/fit.h"
#include "cuda/kernels/dis/parts.cuh"

/* Each row of a warp is in a cache line of its own, so full warps would only queue for the cache.
 */
enum { ROWS_IN_WARP = 4 };

/* Calls step(cell, way, last) for a thread's cells, or none if it has no line to walk. */
template <typename Step>
static __device__ __forceinline__ void walk(int cells, bool has_line, Step step)
{
    const int way = threadIdx.y ? -1 : 1, first = threadIdx.y ? cells - 1 : 0;
    const int middle = (cells + (int)threadIdx.y) / 2;
    for (int k = 0; has_line && k < middle; k++)
        step(first + way * k, way, false);
    __syncthreads();
    for (int k = middle; has_line && k < cells; k++)
        step(first + way * k, way, true);
}

static __global__ void fit_rows(const vf_dis_fit s)
{
    const int field = (int)blockIdx.z, j = (int)(blockIdx.y * ROWS_IN_WARP + threadIdx.x);
    vf_dis_moments sums = {};
    walk(s.brightness.width, j < s.brightness.height,
         [&](int i, int way, bool last) { vf_dis_step_across(&s, field, i, j, way, last, &sums); });
}

static __global__ void fit_columns(const vf_dis_fit s)
{
    const int field = (int)blockIdx.z, i = (int)(blockIdx.x * WARP + threadIdx.x);
    const vf_dis_statistics pair = s.statistics[field];
    vf_dis_moments sums = {};
    walk(s.brightness.height, i < s.brightness.width, [&](int j, int way, bool last) {
        vf_dis_step_along(&s, field, i, j, way, last, &pair, &sums);
    });
}

void vf_cuda_dis_fit(vf_backend *be, const vf_dis_fit *s)
{
    const vf_size size = vf_size_of(s->brightness);
    launch(be, fit_rows, grid_of(size, { size.width, ROWS_IN_WARP }, s->count),
           dim3(ROWS_IN_WARP, 2), *s);
    launch(be, fit_columns, grid_of(size, { WARP, size.height }, s->count), dim3(WARP, 2), *s);
}
