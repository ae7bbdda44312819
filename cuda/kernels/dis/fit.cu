/* A thread walks a row or a column of a grid, there and back. */
#include "core/analyses/flow/dis/fit.h"
#include "cuda/kernels/dis/parts.cuh"

/* Each row of a warp is in a cache line of its own, so full warps would only queue for the cache.
 */
enum { ROWS_IN_WARP = 4 };

static __global__ void fit_rows(const vf_dis_fit s)
{
    const int field = (int)blockIdx.z, j = (int)(blockIdx.y * ROWS_IN_WARP + threadIdx.x);
    if (j >= s.brightness.height)
        return;
    vf_dis_moments rightward = {}, leftward = {};
    for (int i = 0; i < s.brightness.width; i++)
        vf_dis_step_right(&s, field, i, j, &rightward);
    for (int i = s.brightness.width - 1; i >= 0; i--)
        vf_dis_step_left(&s, field, i, j, &leftward);
}

static __global__ void fit_columns(const vf_dis_fit s)
{
    const int field = (int)blockIdx.z, i = (int)(blockIdx.x * WARP + threadIdx.x);
    if (i >= s.brightness.width)
        return;
    const vf_dis_statistics pair = s.statistics[field];
    vf_dis_moments downward = {}, upward = {};
    for (int j = 0; j < s.brightness.height; j++)
        vf_dis_step_down(&s, field, i, j, &downward);
    for (int j = s.brightness.height - 1; j >= 0; j--)
        vf_dis_step_up(&s, field, i, j, &pair, &upward);
}

void vf_cuda_dis_fit(vf_backend *be, const vf_dis_fit *s)
{
    const vf_size size = vf_size_of(s->brightness);
    launch(be, fit_rows, grid_of(size, { size.width, ROWS_IN_WARP }, s->count), dim3(ROWS_IN_WARP),
           *s);
    launch(be, fit_columns, grid_of(size, { WARP, size.height }, s->count), dim3(WARP), *s);
}
