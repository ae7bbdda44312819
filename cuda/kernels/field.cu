#include <string.h>

#include "core/analyses/flow/field/pixel.h"
#include "core/analyses/flow/field/wheel.h"
#include "cuda/kernels/launch.cuh"

static __device__ void enlarge_pixel(const vf_enlarge *s, int field, int x, int y)
{
    const vf_vector w = vf_enlarged(s->in, field, x, y);
    vf_row(s->out.u, field, y)[x] = w.u;
    vf_row(s->out.v, field, y)[x] = w.v;
}

static void enlarge(vf_backend *be, const vf_enlarge *s)
{
    launch_pixels<vf_enlarge, enlarge_pixel>(be, s, s->count, vf_size_of(s->out.u));
}

static __device__ void expand_pixel(const vf_expand *s, int field, int x, int y)
{
    const vf_vector w = vf_enlarged(s->in, field, x, y);
    ((float2 *)s->out)[vf_packed_index(s->size, field, x, y)] = { w.u, w.v };
}

static void expand(vf_backend *be, const vf_expand *s)
{
    launch_pixels<vf_expand, expand_pixel>(be, s, s->count, s->size);
}

static __device__ void paint_pixel(const vf_paint *s, int field, int x, int y)
{
    const size_t at = vf_packed_index(s->size, field, x, y);
    const float2 w = ((const float2 *)s->in)[at];
    const uint32_t colour = vf_wheel_colour({ w.x, w.y }, s->scale);
    for (int channel = 0; channel < 3; channel++)
        s->out[3 * at + (size_t)channel] = (uint8_t)(colour >> 8 * channel);
}

static void paint(vf_backend *be, const vf_paint *s)
{
    launch_pixels<vf_paint, paint_pixel>(be, s, s->count, s->size);
}

static __device__ void occlude_pixel(const vf_occlude *s, int field, int x, int y)
{
    s->out[vf_packed_index(s->size, field, x, y)] = vf_occlusion_pixel(s, field, x, y);
}

static void occlude(vf_backend *be, const vf_occlude *s)
{
    launch_pixels<vf_occlude, occlude_pixel>(be, s, s->count, s->size);
}

static __device__ void round_trip_pixel(const vf_round_trip *s, int field, int x, int y)
{
    s->out[vf_packed_index(s->size, field, x, y)] = vf_round_trip_pixel(s, field, x, y);
}

static void round_trip(vf_backend *be, const vf_round_trip *s)
{
    launch_pixels<vf_round_trip, round_trip_pixel>(be, s, s->count, s->size);
}

static __device__ void expand_confidence_pixel(const vf_expand_confidence *s, int field, int x,
                                               int y)
{
    s->out[vf_packed_index(s->size, field, x, y)] = vf_confidence_pixel(s, field, x, y);
}

static void expand_confidence(vf_backend *be, const vf_expand_confidence *s)
{
    launch_pixels<vf_expand_confidence, expand_confidence_pixel>(be, s, s->count, s->size);
}

/* A warp sums a row, in a fixed order. */
static __global__ void measure_rows(const vf_measure s)
{
    const int area = (int)blockIdx.x, field = (int)blockIdx.z;
    const int y = (int)(blockIdx.y * BLOCK_ROWS + threadIdx.y);
    if (y >= s.size.height)
        return;
    const vf_quantiles quantiles = s.quantiles[field * s.areas + area];
    vf_flow_sums sums = {};
    for (int x = (int)threadIdx.x; x < s.size.width; x += WARP) {
        if (s.masks && !s.masks[vf_packed_index(s.size, area, x, y)])
            continue;
        const vf_vector w = vf_enlarged(s.in, field, x, y);
        const float length = sqrtf(vf_squared_length(w));
        sums.u += w.u;
        sums.v += w.v;
        sums.length += length;
        sums.longest = vf_maxf(length, sums.longest);
#pragma unroll
        for (int i = 0; i < VF_QUANTILES; i++)
            sums.excess[i] += vf_maxf(length - quantiles.at[i], 0);
    }
    for (int distance = WARP / 2; distance; distance /= 2)
        sums.longest = vf_maxf(sums.longest, __shfl_xor_sync(ALL_LANES, sums.longest, distance));
    sums.u = lane_sum<WARP>(sums.u);
    sums.v = lane_sum<WARP>(sums.v);
    sums.length = lane_sum<WARP>(sums.length);
#pragma unroll
    for (int i = 0; i < VF_QUANTILES; i++)
        sums.excess[i] = lane_sum<WARP>(sums.excess[i]);
    if (threadIdx.x == 0)
        s.out[(field * s.areas + area) * s.size.height + y] = sums;
}

static void measure(vf_backend *be, const vf_measure *s)
{
    launch(be, measure_rows, grid_of({ s->areas, s->size.height }, { 1, BLOCK_ROWS }, s->count),
           dim3(WARP, BLOCK_ROWS), *s);
}

/* A warp counts the values that are at least `least`. */
static __device__ int count_from(const int *values, int count, int least)
{
    int reached = 0;
#pragma unroll 16
    for (int i = (int)threadIdx.x; i < count; i += WARP)
        reached += values[i] >= least;
    return lane_sum<WARP>(reached);
}

/* A block samples one area of one field. A warp for each quantile then finds it bit by bit, since
 * the bits of lengths are in the same order as they are. A point outside the area is -1. */
static __global__ void rank_lattice(const vf_rank s)
{
    __shared__ int lengths[VF_LATTICE_SIDE * VF_LATTICE_SIDE];
    const int area = (int)blockIdx.x, field = (int)blockIdx.z, lane = (int)threadIdx.x;
    const vf_rect box = s.bounds[area];
    const int columns = vf_lattice_points(box.width);
    const int points = columns * vf_lattice_points(box.height);
    for (int i = (int)threadIdx.y * WARP + lane; i < points; i += WARP * BLOCK_ROWS) {
        const int x = vf_lattice_position(box.x, box.width, i % columns);
        const int y = vf_lattice_position(box.y, box.height, i / columns);
        const uint8_t *masks = s.measure.masks;
        const float length = sqrtf(vf_squared_length(vf_enlarged(s.measure.in, field, x, y)));
        lengths[i] = -1;
        if (!masks || masks[vf_packed_index(s.measure.size, area, x, y)])
            memcpy(&lengths[i], &length, sizeof length);
    }
    __syncthreads();
    const int quantile = (int)threadIdx.y;
    if (quantile >= VF_QUANTILES)
        return;
    const int rank = vf_quantile_rank(count_from(lengths, points, 0), quantile);
    int found = 0;
    for (int bit = 30; bit >= 0; bit--)
        if (count_from(lengths, points, found | 1 << bit) > rank)
            found |= 1 << bit;
    float length;
    memcpy(&length, &found, sizeof length);
    if (lane == 0)
        s.measure.quantiles[field * s.measure.areas + area].at[quantile] = length;
}

static void rank(vf_backend *be, const vf_rank *s)
{
    launch(be, rank_lattice, grid_of({ s->measure.areas, 1 }, { 1, 1 }, s->measure.count),
           dim3(WARP, BLOCK_ROWS), *s);
}

const vf_field_stages vf_cuda_field = { enlarge, expand, paint,      occlude,
                                        measure, rank,   round_trip, expand_confidence };
