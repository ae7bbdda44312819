/* A grid is small and each frame depends on the one before, so these kernels are short, and their
 * number counts for more than their bandwidth. */
#include <limits.h>

#include "core/analyses/motion/pixel.h"
#include "cuda/kernels/launch.cuh"

static __device__ void downsample_cell(const vf_downsample *s, int, int x, int y)
{
    const int left = x * s->span, right = vf_min(left + s->span, s->frame.width);
    const int top = y * s->span, bottom = vf_min(top + s->span, s->frame.height);
    int sums[3] = { 0 };
    for (int row = top; row < bottom; row++)
        for (int column = left; column < right; column++)
#pragma unroll
            for (int c = 0; c < 3; c++)
                sums[c] += vf_byte_row(s->frame, VF_RED + c, row)[column];
    vf_put_ycbcr(s->seen, 0, x, y,
                 vf_ycbcr_of(sums[0], sums[1], sums[2], (right - left) * (bottom - top)));
}

static void downsample(vf_backend *be, const vf_downsample *s)
{
    launch_pixels<vf_downsample, downsample_cell>(be, s, 1, vf_size_of(s->seen));
}

static __device__ void detail_cell(const vf_stabilise *s, int, int x, int y)
{
    vf_byte_row(s->detail, 0, y)[x] = vf_detail_at(s->seen, VF_Y, x, y);
}

enum { SHIFTS = 2 * VF_SHAKE, THREADS = WARP * BLOCK_ROWS };
static_assert(int{ SHIFTS } == WARP && int{ VF_ZONE_POINTS } <= THREADS,
              "a lane for each shift, and a thread for each point");

/* A block for each zone and row of shifts. */
static __global__ void __launch_bounds__(THREADS) cost_shifts(const vf_stabilise s)
{
    __shared__ vf_cell points[VF_ZONE_POINTS];
    __shared__ int usual[VF_ZONE_POINTS], costs[BLOCK_ROWS][SHIFTS];
    const int zone = (int)blockIdx.x, x = (int)threadIdx.x, y = (int)blockIdx.y;
    const int part = (int)threadIdx.y, thread = part * WARP + x;
    if (thread < VF_ZONE_POINTS) {
        const vf_cell at = vf_sample_point(zone * VF_ZONE_POINTS + thread, vf_size_of(s.seen));
        points[thread] = at;
        usual[thread] = vf_detail_at(s.model, VF_USUAL + VF_Y, at.x, at.y);
    }
    __syncthreads();
    int cost = 0;
#pragma unroll 6
    for (int i = part; i < VF_ZONE_POINTS; i += BLOCK_ROWS)
        cost +=
            abs(vf_byte_row(s.detail, 0, points[i].y + y - VF_SHAKE)[points[i].x + x - VF_SHAKE] -
                usual[i]);
    costs[part][x] = cost;
    __syncthreads();
    if (part)
        return;
    for (int other = 1; other < BLOCK_ROWS; other++)
        cost += costs[other][x];
    (*s.costs)[y][x][zone] = cost;
}

static __device__ vf_cell find_shift(const vf_stabilise *s, int *least, int thread)
{
    if (!vf_shake_margin(vf_size_of(s->seen)))
        return { 0, 0 };
    int own = INT_MAX;
    for (int shift = thread; shift < SHIFTS * SHIFTS; shift += THREADS)
        own = vf_min(own, vf_shift_rank(s, shift));
    atomicMin(least, own);
    __syncthreads();
    return vf_chosen_shift(s, *least);
}

/* One block. */
static __global__ void __launch_bounds__(THREADS) update_camera(const vf_stabilise s)
{
    enum { BINS_EACH = VF_RATIO_BINS / THREADS, GROUPS = THREADS / WARP };
    __shared__ int counts[VF_RATIO_BINS], of_thread[THREADS], of_group[GROUPS], least, levels,
        median, sums[VF_POINT_SUMS];
    const int thread = (int)threadIdx.x, first_bin = thread * BINS_EACH;
    for (int i = 0; i < BINS_EACH; i++)
        counts[first_bin + i] = 0;
    of_thread[thread] = 0;
    if (thread < GROUPS)
        of_group[thread] = 0;
    if (thread < VF_POINT_SUMS)
        sums[thread] = 0;
    if (thread == 0) {
        least = INT_MAX;
        levels = 0;
    }
    __syncthreads();
    const vf_cell shift = find_shift(&s, &least, thread);
    int own_levels = 0;
    for (int i = thread; i < VF_POINTS; i += THREADS) {
        const vf_ratio ratio = vf_ratio_at(&s, i, shift);
        atomicAdd(&counts[ratio.bin], 1);
        atomicAdd(&of_thread[ratio.bin / BINS_EACH], 1);
        atomicAdd(&of_group[ratio.bin / BINS_EACH / WARP], 1);
        own_levels += ratio.level;
    }
    atomicAdd(&levels, own_levels);
    __syncthreads();

    int below = 0;
    for (int group = 0; group < thread / WARP; group++)
        below += of_group[group];
    for (int other = thread / WARP * WARP; other < thread; other++)
        below += of_thread[other];
    for (int bin = first_bin; bin < first_bin + BINS_EACH; below += counts[bin++])
        if (2 * below < VF_POINTS && 2 * (below + counts[bin]) >= VF_POINTS)
            median = bin;
    __syncthreads();
    const float gain = vf_gain_of(median);
    int own_sums[VF_POINT_SUMS] = { 0 };
    for (int i = thread; i < VF_POINTS; i += THREADS)
        vf_add_point(&s, i, shift, gain, own_sums);
#pragma unroll
    for (int i = 0; i < VF_POINT_SUMS; i++)
        atomicAdd(&sums[i], own_sums[i]);
    __syncthreads();
    if (thread == 0)
        vf_update_camera(&s, shift, gain, levels, sums);
}

static __device__ void stabilise_cell(const vf_stabilise *s, int component, int x, int y)
{
    vf_row(s->now, component, y)[x] = vf_stabilised(s, *s->camera, component, x, y);
}

static void stabilise(vf_backend *be, const vf_stabilise *s)
{
    const vf_size grid = vf_size_of(s->seen);
    if (vf_shake_margin(grid)) {
        launch_pixels<vf_stabilise, detail_cell>(be, s, 1, grid);
        launch(be, cost_shifts, dim3(VF_ZONES, SHIFTS), dim3(WARP, BLOCK_ROWS), *s);
    }
    launch(be, update_camera, dim3(1), dim3(THREADS), *s);
    launch_pixels<vf_stabilise, stabilise_cell>(be, s, VF_COMPONENTS, grid);
}

static __device__ void classify_cell(const vf_classify *s, int, int x, int y)
{
    vf_classify_cell(s, *s->scene.camera,
                     { x, y, vf_max(x - 1, 0), vf_min(x + 1, s->misfit.width - 1), vf_max(y - 1, 0),
                       vf_min(y + 1, s->misfit.height - 1) });
}

static void classify(vf_backend *be, const vf_classify *s)
{
    launch_pixels<vf_classify, classify_cell>(be, s, 1, vf_size_of(s->misfit));
}

/* Down the columns of a tile and its margins, and then along its rows. */
static __global__ void __launch_bounds__(THREADS) box_filter_tile(const vf_box_filter s)
{
    __shared__ int columns[BLOCK_ROWS][WARP + 2 * VF_MAX_RADIUS];
    const int left = (int)blockIdx.x * WARP, x = left + (int)threadIdx.x;
    const int y = (int)(blockIdx.y * BLOCK_ROWS + threadIdx.y), last_row = s.in.height - 1;
    int *own = columns[threadIdx.y];
    for (int i = (int)threadIdx.x; i < WARP + 2 * s.radius; i += WARP) {
        const int column = vf_clamp(left + i - s.radius, 0, s.in.width - 1);
        int total = vf_byte_row(s.in, 0, vf_clamp(y - s.radius, 0, last_row))[column];
        for (int j = 1 - s.radius; j <= s.radius; j++)
            total = vf_box_filter_combine(
                s.op, total, vf_byte_row(s.in, 0, vf_clamp(y + j, 0, last_row))[column]);
        own[i] = total;
    }
    __syncthreads();
    int total = own[threadIdx.x];
    for (int i = 1; i <= 2 * s.radius; i++)
        total = vf_box_filter_combine(s.op, total, own[(int)threadIdx.x + i]);
    if (x < s.in.width && y <= last_row)
        vf_byte_row(s.out, 0, y)[x] = vf_box_filter_result(total, vf_box_filter_scale(&s));
}

static void box_filter(vf_backend *be, const vf_box_filter *s)
{
    launch(be, box_filter_tile, grid_of({ s->in.width, s->in.height }, { WARP, BLOCK_ROWS }, 1),
           dim3(WARP, BLOCK_ROWS), *s);
}

static __device__ void binarise_cell(const vf_binarise *s, int, int x, int y)
{
    vf_binarise_cell(s, x, y);
}

static void binarise(vf_backend *be, const vf_binarise *s)
{
    launch_pixels<vf_binarise, binarise_cell>(be, s, 1, vf_size_of(s->model));
}

static __device__ void learn_cell(const vf_learn *s, int, int x, int y)
{
    vf_learn_cell(s, *s->scene.camera, vf_learning_rates_of(s, *s->scene.camera), x, y);
}

static void learn(vf_backend *be, const vf_learn *s)
{
    launch_pixels<vf_learn, learn_cell>(be, s, 1, vf_size_of(s->misfit));
}

const vf_motion_stages vf_cuda_motion = { downsample, stabilise, classify,
                                          box_filter, binarise,  learn };
