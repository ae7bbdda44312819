/* Correlations where they are looked up. A warp has one cell of the first frame, which is every
 * column of the right operand. The left one is 8 by 2 cells of the second frame: two rows of a
 * window, or the corners of four candidates. So the tensor cores do the sums over the channels, and
 * no half is widened. */
#include "core/analyses/flow/net/pixel.h"
#include "cuda/kernels/net/parts.cuh"
#include "cuda/kernels/nn/matrix.cuh"

enum { WARPS = 8 };

/* A thread's packets of the warp's cell, and of one image of the second frame. */
template <int STEPS> struct correlator {
    uint4 own[STEPS];
    const uint4 *map;
    int width, height, pitch;

    __device__ __forceinline__ void look_at(const vf_nn_tensor &second)
    {
        map = packets_of(second, (int)blockIdx.z, 0, 0) + threadIdx.x % 4;
        width = second.width;
        height = second.height;
        pitch = second.pitch / VF_NN_PACKET;
    }

    /* The dot products with the cell at (x, y), and with the one below it. */
    __device__ __forceinline__ float2 dots(int x, int y, bool is_wanted) const
    {
        const bool has_upper = is_wanted && vf_net_is_inside(x, y, width, height);
        const bool has_lower = is_wanted && vf_net_is_inside(x, y + 1, width, height);
        const int upper = has_upper || has_lower ? (y * width + x) * pitch : 0;
        const int lower = upper + width * pitch;
        float sums[4] = {};
#pragma unroll
        for (int i = 0; i < STEPS; i++)
            multiply_packets(sums, has_upper ? __ldg(map + upper + 4 * i) : uint4{},
                             has_lower ? __ldg(map + lower + 4 * i) : uint4{}, own[i]);
        return float2{ sums[0], sums[2] };
    }
};

/* From the values of neighbouring columns, each of which has four lanes. */
static __device__ __forceinline__ float between_columns(float value, float weight)
{
    return vf_lerp(value, __shfl_down_sync(ALL_LANES, value, 4), weight);
}

template <int STEPS>
static __device__ __forceinline__ __half *sample_window(const correlator<STEPS> &c, float at_x,
                                                        float at_y, int octave, int radius,
                                                        __half *out)
{
    const vf_net_position x = vf_net_window_start(at_x, octave, radius);
    const vf_net_position y = vf_net_window_start(at_y, octave, radius);
    const int side = 2 * radius + 1, g = (int)(threadIdx.x % WARP / 4), t = (int)(threadIdx.x % 4);
    float above = 0;
    for (int row = 0; row < side; row += 2) {
        const float2 dots = c.dots(x.low + g, y.low + row, g <= side);
        /* Of a column's lanes, the first finishes the row before, and the second this one. */
        const float value = between_columns(
            t ? vf_lerp(dots.x, dots.y, y.weight) : vf_lerp(above, dots.x, y.weight), x.weight);
        above = dots.y;
        if (g < side && t < 2 && row + t > 0)
            out[(row + t - 1) * side + g] = __float2half_rn(VF_NET_GAIN * value);
    }
    return out + side * side;
}

template <int STEPS>
static __device__ __forceinline__ __half *sample_candidates(const correlator<STEPS> &c, int cell_x,
                                                            int cell_y, const vf_vector *candidates,
                                                            int count, __half *out)
{
    const int lane = (int)(threadIdx.x % WARP);
    for (int first = 0; first < count; first += 4) {
        const int k = first + lane / 8;
        const float2 w = ((const float2 *)candidates)[vf_min(k, count - 1)];
        const vf_net_position x = vf_net_position_of((float)cell_x + w.x);
        const vf_net_position y = vf_net_position_of((float)cell_y + w.y);
        const float2 dots = c.dots(x.low + lane / 4 % 2, y.low, k < count);
        const float value = between_columns(vf_lerp(dots.x, dots.y, y.weight), x.weight);
        if (k < count && lane % 8 == 0)
            out[k] = __float2half_rn(VF_NET_GAIN * value);
    }
    return out + count;
}

template <int STEPS>
static __global__ void __launch_bounds__(WARPS *WARP) correlate_cells(const vf_net_correlate s)
{
    /* A thread block's cells are 4 by 2, so that they look at much the same ones. */
    const int x = (int)(blockIdx.x * 4 + threadIdx.x / WARP % 4), image = (int)blockIdx.z;
    const int y = (int)(blockIdx.y * 2 + threadIdx.x / WARP / 4);
    if (x >= s.out.width || y >= s.out.height)
        return;
    correlator<STEPS> c;
#pragma unroll
    for (unsigned i = 0; i < STEPS; i++)
        c.own[i] = packets_of(s.first, image, x, y)[4 * i + threadIdx.x % 4];
    const vf_vector *candidates = vf_net_candidates_of(s.candidates, image, x, y);
    const vf_vector w = candidates[s.candidates.each - 1];
    __half *out = halves_of(s.out, image, x, y);
#pragma unroll
    for (int octave = 0; octave < VF_NET_MAX_OCTAVES; octave++) {
        if (octave == s.octaves)
            return;
        c.look_at(s.second[octave]);
        out = sample_window(c, (float)x + w.u, (float)y + w.v, octave, s.radii[octave], out);
        if (octave == 0)
            out = sample_candidates(c, x, y, candidates, s.tested, out);
    }
}

void vf_cuda_net_correlate(vf_backend *be, const vf_net_correlate *s)
{
    const int channels = s->first.channels;
    launch(be,
           channels == 32   ? correlate_cells<1>
           : channels == 64 ? correlate_cells<2>
                            : correlate_cells<4>,
           grid_of(vf_nn_size(&s->out), { 4, 2 }, s->count), dim3(WARPS * WARP), *s);
}
