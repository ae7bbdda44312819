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

/* In the next two a warp sums a row, in a fixed order. */

static __global__ void measure_rows(const vf_measure s)
{
    const int area = (int)blockIdx.x, field = (int)blockIdx.z;
    const int y = (int)(blockIdx.y * BLOCK_ROWS + threadIdx.y);
    if (y >= s.size.height)
        return;
    vf_flow_sums sums = {};
    for (int x = (int)threadIdx.x; x < s.size.width; x += WARP) {
        if (s.masks && !s.masks[vf_packed_index(s.size, area, x, y)])
            continue;
        const vf_vector w = vf_enlarged(s.in, field, x, y);
        const float length = sqrtf(vf_squared_length(w));
        sums = { sums.u + w.u, sums.v + w.v, sums.length + length, vf_maxf(length, sums.longest) };
    }
    for (int distance = WARP / 2; distance; distance /= 2)
        sums.longest = vf_maxf(sums.longest, __shfl_xor_sync(ALL_LANES, sums.longest, distance));
    sums = { lane_sum<WARP>(sums.u), lane_sum<WARP>(sums.v), lane_sum<WARP>(sums.length),
             sums.longest };
    if (threadIdx.x == 0)
        s.out[(field * s.areas + area) * s.size.height + y] = sums;
}

static void measure(vf_backend *be, const vf_measure *s)
{
    launch(be, measure_rows, grid_of({ s->areas, s->size.height }, { 1, BLOCK_ROWS }, s->count),
           dim3(WARP, BLOCK_ROWS), *s);
}

static __global__ void match_rows(const vf_match_frames s)
{
    const int field = (int)blockIdx.z, y = (int)(blockIdx.y * BLOCK_ROWS + threadIdx.y);
    if (y >= s.images.height)
        return;
    vf_match_sums sums = {};
    for (int x = (int)threadIdx.x; x < s.images.width; x += WARP)
        vf_match_pixel(&s, field, x, y, vf_enlarged(s.in, field, x, y), &sums);
    sums = { lane_sum<WARP>(sums.brightness), lane_sum<WARP>(sums.detail),
             lane_sum<WARP>(sums.first),      lane_sum<WARP>(sums.second),
             lane_sum<WARP>(sums.lit),        lane_sum<WARP>(sums.shared),
             lane_sum<WARP>(sums.stark) };
    if (threadIdx.x == 0)
        s.out[field * s.images.height + y] = sums;
}

static void match(vf_backend *be, const vf_match_frames *s)
{
    launch(be, match_rows, grid_of({ 1, s->images.height }, { 1, BLOCK_ROWS }, s->pairs.count),
           dim3(WARP, BLOCK_ROWS), *s);
}

const vf_field_stages vf_cuda_field = { enlarge, expand, paint, occlude, measure, match };
