/* One block's share of a pass of TV-L1. */
#ifndef VF_CUDA_KERNELS_TVL1_TILE_CUH
#define VF_CUDA_KERNELS_TVL1_TILE_CUH

#include "core/analyses/flow/tvl1/passes.h"
#include "cuda/kernels/launch.cuh"

/* A thread keeps a patch of the tile in registers, through all of a pass's iterations. */
enum { COLUMNS = 2, ROWS = 4, TILE_WIDTH = WARP * COLUMNS, TILE_HEIGHT = BLOCK_ROWS * ROWS };
enum { FUSED = 4 };

/* Each iteration spoils a pixel wherever a tile was cut from the image, so tiles overlap. */
struct tiling {
    int margin;
    vf_size step, count;
};

static __host__ __device__ inline tiling tiling_of(vf_planes images, int iterations)
{
    const int margin = vf_divide_up(iterations, COLUMNS) * COLUMNS;
    const vf_size step = { TILE_WIDTH - 2 * margin, TILE_HEIGHT - 2 * margin };
    return { margin,
             step,
             { vf_max(vf_divide_up(images.width - 2 * margin, step.width), 1),
               vf_max(vf_divide_up(images.height - 2 * margin, step.height), 1) } };
}

struct tile {
    int field;
    vf_tvl1_pass pass;
    int x, y;                     /* of its first pixel */
    int left, top, right, bottom; /* the pixels that it writes; the last two are exclusive */
};

static __device__ inline tile tile_at(vf_planes images, int field, vf_tvl1_pass pass, int index)
{
    const tiling all = tiling_of(images, pass.iterations);
    const int column = index % all.count.width, row = index / all.count.width;
    const int x = column * all.step.width, y = row * all.step.height;
    return { field,
             pass,
             x,
             y,
             column ? x + all.margin : 0,
             row ? y + all.margin : 0,
             column + 1 < all.count.width ? x + TILE_WIDTH - all.margin : images.width,
             row + 1 < all.count.height ? y + TILE_HEIGHT - all.margin : images.height };
}

/* Where a pixel lies in each plane of the unknowns and the terms. */
static __device__ inline size_t offset_of(const vf_tvl1_solve &s, int field, int x, int y)
{
    return (size_t)field * s.terms[0].stride + (size_t)(y * s.terms[0].pitch + x);
}

static __device__ __forceinline__ vf_texel mix_texels(vf_cubic_taps taps, vf_texel a, vf_texel b,
                                                      vf_texel c, vf_texel d)
{
    return { vf_cubic_mix(taps, a.value, b.value, c.value, d.value),
             vf_cubic_mix(taps, a.x, b.x, c.x, d.x), vf_cubic_mix(taps, a.y, b.y, c.y, d.y), 0 };
}

static __device__ __forceinline__ void linearise_pixel(const vf_tvl1_solve &s, const tile &t, int x,
                                                       int y)
{
    const size_t at = offset_of(s, t.field, x, y);
    const vf_planes *now = s.unknowns[t.pass.side];
    const vf_vector w = { now[VF_U].data[at], now[VF_V].data[at] };
    const float first = vf_row(s.images, s.pairs.first[t.field], y)[x];
    const vf_cubic_taps across = vf_cubic_taps_at((float)x + w.u, s.images.width);
    const vf_cubic_taps down = vf_cubic_taps_at((float)y + w.v, s.images.height);
    const vf_texel *corner = s.texels + vf_texel_row(s.images, t.field, down.first) + across.first;
    const int pitch = vf_texels_size(vf_size_of(s.images)).width;
    const auto column = [=](int i) {
        return mix_texels(down, corner[i], corner[pitch + i], corner[2 * pitch + i],
                          corner[3 * pitch + i]);
    };
    const vf_texel warped = mix_texels(across, column(0), column(1), column(2), column(3));
    s.terms[VF_G_X].data[at] = warped.x;
    s.terms[VF_G_Y].data[at] = warped.y;
    s.terms[VF_C].data[at] = vf_tvl1_constant(warped, w, first);
}

static __device__ __forceinline__ void return_pixel(const vf_tvl1_solve &s, const tile &t, int x,
                                                    int y)
{
    const size_t at = offset_of(s, t.field, x, y);
    const vf_vector w = { s.unknowns[1][VF_U].data[at], s.unknowns[1][VF_V].data[at] };
    s.unknowns[0][VF_U].data[at] = w.u;
    s.unknowns[0][VF_V].data[at] = w.v;
}

template <void (*pixel)(const vf_tvl1_solve &, const tile &, int x, int y)>
static __device__ __forceinline__ void each_in_tile(const vf_tvl1_solve &s, const tile &t)
{
    for (int y = t.top + (int)threadIdx.y; y < t.bottom; y += BLOCK_ROWS)
        for (int x = t.left + (int)threadIdx.x; x < t.right; x += WARP)
            pixel(s, t, x, y);
}

struct alignas(COLUMNS * sizeof(float)) run {
    float at[COLUMNS];
};

struct patch_row {
    run unknowns[VF_TVL1_UNKNOWNS], terms[VF_TVL1_TERMS], gain;
};

/* One row of two unknowns for each thread, which the thread above or below it needs. */
struct seam {
    run u[BLOCK_ROWS][WARP], v[BLOCK_ROWS][WARP];
};

static __device__ __forceinline__ patch_row load_row(const vf_tvl1_solve &s, const tile &t, int x,
                                                     int y)
{
    /* What lies outside has no effect on the image, so any pixel will do for it. */
    const size_t at =
        offset_of(s, t.field, x < s.images.width ? x : 0, y < s.images.height ? y : 0);
    patch_row row = {};
#pragma unroll
    for (int i = 0; i < VF_TVL1_UNKNOWNS; i++)
        if (i < VF_PU_X || !t.pass.first)
            row.unknowns[i] = *(const run *)(s.unknowns[t.pass.side][i].data + at);
#pragma unroll
    for (int i = 0; i < VF_TVL1_TERMS; i++)
        row.terms[i] = *(const run *)(s.terms[i].data + at);
    return row;
}

/* Steps 1 and 2, given the row above's p_y. Gives each column's step. */
static __device__ __forceinline__ void move_flow(patch_row &row, run above_u, run above_v,
                                                 vf_vector steps[COLUMNS])
{
    run *const now = row.unknowns;
    const auto divergence = [now](int p_x, run above, int i) {
        const float before =
            i ? now[p_x].at[i - 1] : __shfl_up_sync(ALL_LANES, now[p_x].at[COLUMNS - 1], 1);
        return (now[p_x].at[i] - (i || threadIdx.x ? before : 0)) +
               (now[p_x + 1].at[i] - above.at[i]);
    };
#pragma unroll
    for (int i = 0; i < COLUMNS; i++) {
        steps[i] = vf_tvl1_step(
            { now[VF_U].at[i], now[VF_V].at[i] },
            { row.terms[VF_G_X].at[i], row.terms[VF_G_Y].at[i] }, row.terms[VF_C].at[i],
            row.gain.at[i], { divergence(VF_PU_X, above_u, i), divergence(VF_PV_X, above_v, i) });
        now[VF_U].at[i] += steps[i].u;
        now[VF_V].at[i] += steps[i].v;
    }
}

/* Step 3, given the row below's flow. So many columns and rows of the image follow the first here.
 */
static __device__ __forceinline__ void move_duals(patch_row &row, run below_u, run below_v,
                                                  vf_size beyond)
{
    run *const now = row.unknowns;
    const auto across = [=](run w, int i) {
        const float next = i + 1 < COLUMNS ? w.at[i + 1] : __shfl_down_sync(ALL_LANES, w.at[0], 1);
        return i < beyond.width ? next - w.at[i] : 0;
    };
    const auto down = [=](run w, run below, int i) {
        return beyond.height > 0 ? below.at[i] - w.at[i] : 0;
    };
#pragma unroll
    for (int i = 0; i < COLUMNS; i++) {
        const vf_jacobian p = vf_tvl1_dual(
            { now[VF_PU_X].at[i], now[VF_PU_Y].at[i], now[VF_PV_X].at[i], now[VF_PV_Y].at[i] },
            { across(now[VF_U], i), down(now[VF_U], below_u, i), across(now[VF_V], i),
              down(now[VF_V], below_v, i) });
        now[VF_PU_X].at[i] = p.u_x;
        now[VF_PU_Y].at[i] = p.u_y;
        now[VF_PV_X].at[i] = p.v_x;
        now[VF_PV_Y].at[i] = p.v_y;
    }
}

static __device__ inline bool writes(const tile &t, int x, int y)
{
    return x >= t.left && x < t.right && y >= t.top && y < t.bottom;
}

/* Gives the thread's part of the change if it is `measured`, and otherwise 0. */
static __device__ __forceinline__ unsigned long long iterate_patch(patch_row (&patch)[ROWS],
                                                                   const vf_tvl1_solve &s,
                                                                   const tile &t, int x, int y,
                                                                   bool measured)
{
    __shared__ seam duals, flow;
    const unsigned lane = threadIdx.x, warp = threadIdx.y;
    unsigned long long change = 0;

    duals.u[warp][lane] = patch[ROWS - 1].unknowns[VF_PU_Y];
    duals.v[warp][lane] = patch[ROWS - 1].unknowns[VF_PV_Y];
    __syncthreads();
    run u = warp ? duals.u[warp - 1][lane] : run{}, v = warp ? duals.v[warp - 1][lane] : run{};
#pragma unroll
    for (int j = 0; j < ROWS; j++) {
        vf_vector steps[COLUMNS];
        move_flow(patch[j], u, v, steps);
        u = patch[j].unknowns[VF_PU_Y];
        v = patch[j].unknowns[VF_PV_Y];
#pragma unroll
        for (int i = 0; i < COLUMNS; i++)
            if (measured && writes(t, x + i, y + j))
                change += vf_tvl1_change(steps[i]);
    }

    flow.u[warp][lane] = patch[0].unknowns[VF_U];
    flow.v[warp][lane] = patch[0].unknowns[VF_V];
    __syncthreads();
    u = flow.u[(warp + 1) % BLOCK_ROWS][lane];
    v = flow.v[(warp + 1) % BLOCK_ROWS][lane];
#pragma unroll
    for (int j = ROWS - 1; j >= 0; j--) {
        move_duals(patch[j], u, v, { s.images.width - 1 - x, s.images.height - 1 - (y + j) });
        u = patch[j].unknowns[VF_U];
        v = patch[j].unknowns[VF_V];
    }
    return change;
}

/* Gives the thread's part of the change. */
static __device__ __forceinline__ unsigned long long iterate_tile(const vf_tvl1_solve &s,
                                                                  const tile &t)
{
    const int x = t.x + (int)threadIdx.x * COLUMNS, y = t.y + (int)threadIdx.y * ROWS;
    patch_row patch[ROWS];
#pragma unroll
    for (int j = 0; j < ROWS; j++)
        patch[j] = load_row(s, t, x, y + j);
#pragma unroll
    for (patch_row &row : patch)
#pragma unroll
        for (int i = 0; i < COLUMNS; i++)
            row.gain.at[i] = vf_tvl1_gain(row.terms[VF_G_X].at[i], row.terms[VF_G_Y].at[i]);

#pragma unroll 1
    for (int i = 1; i < t.pass.iterations; i++)
        iterate_patch(patch, s, t, x, y, false);
    const unsigned long long change = iterate_patch(patch, s, t, x, y, true);

#pragma unroll
    for (int j = 0; j < ROWS; j++) {
        const size_t at = offset_of(s, t.field, x, y + j);
#pragma unroll
        for (int i = 0; i < VF_TVL1_UNKNOWNS; i++)
            if (writes(t, x, y + j))
                *(run *)(s.unknowns[!t.pass.side][i].data + at) = patch[j].unknowns[i];
    }
    return change;
}

#endif
