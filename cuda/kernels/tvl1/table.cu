#include "cuda/kernels/tvl1/scheduler.cuh"

enum { BLOCKS_PER_MULTIPROCESSOR = 2 };

/* The first thread deals with other blocks for them all. Its fences and the barriers order what
 * the rest read and write. */
static __global__ void __launch_bounds__(WARP *BLOCK_ROWS, BLOCKS_PER_MULTIPROCESSOR)
    solve_level(const __grid_constant__ vf_tvl1_solve s)
{
    __shared__ tile t;
    __shared__ unsigned long long changes[BLOCK_ROWS];
    const bool leads = threadIdx.x == 0 && threadIdx.y == 0;
    int seen = 0;
    bool joined = false;
    for (;;) {
        if (leads)
            t = next_tile(s, seen, joined);
        __syncthreads();
        unsigned long long change = 0;
        if (t.pass.type == VF_PASS_ITERATE)
            change = lane_sum<WARP>(iterate_tile(s, t));
        else if (t.pass.type == VF_PASS_LINEARISE)
            each_in_tile<linearise_pixel>(s, t);
        else if (t.pass.type == VF_PASS_RETURN)
            each_in_tile<return_pixel>(s, t);
        else
            return;
        if (threadIdx.x == 0)
            changes[threadIdx.y] = change;
        __syncthreads();
        if (leads) {
            for (int warp = 1; warp < BLOCK_ROWS; warp++)
                change += changes[warp];
            finish_tile(s, t, change);
        }
    }
}

static void solve(vf_backend *be, const vf_tvl1_solve *s)
{
    const int blocks = vf_min(vf_gpu_of(be)->multiprocessors * BLOCKS_PER_MULTIPROCESSOR,
                              tiles_in(*s, FUSED) * s->pairs.count);
    launch(be, solve_level, dim3((unsigned)blocks), dim3(WARP, BLOCK_ROWS), *s);
}

static __device__ __forceinline__ void rescale_pixel(const vf_tvl1_rescale *s, int frame, int x,
                                                     int y)
{
    const int plane = vf_tvl1_rescaled_plane(s, frame);
    vf_row(s->out, plane, y)[x] = vf_tvl1_rescaled(s, plane, x, y);
}

static void rescale(vf_backend *be, const vf_tvl1_rescale *s)
{
    launch_pixels<vf_tvl1_rescale, rescale_pixel>(be, s, s->frames.count, vf_size_of(s->out));
}

static void differentiate(vf_backend *be, const vf_tvl1_differentiate *s)
{
    launch_pixels<vf_tvl1_differentiate, vf_tvl1_differentiate_pixel>(
        be, s, s->pairs.count, vf_texels_size(vf_size_of(s->images)));
}

const vf_tvl1_stages vf_cuda_tvl1 = { rescale, differentiate, solve };
