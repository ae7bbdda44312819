#include "core/analyses/flow/net/frame_pixel.h"
#include "cuda/kernels/net/parts.cuh"

/* Four columns of one colour. Rows are padded to whole fours. */
static __device__ void filter_columns(const vf_net_resize *s, int plane, int four, int y)
{
    const int source = s->frames[plane / 3] * VF_COLOUR_PLANES + VF_RED + plane % 3;
    const uint8_t *bytes = vf_byte_row(s->in, source, s->y.first[y]) + 4 * four;
    four_floats sums = {};
#pragma unroll 4
    for (int t = 0; t < s->y.taps; t++, bytes += s->in.pitch) {
        const unsigned samples = *(const unsigned *)bytes;
        const float weight = s->y.weights[t * s->out.height + y];
#pragma unroll
        for (int i = 0; i < 4; i++)
            sums.at[i] = vf_multiply_add(weight, (float)(samples >> 8 * i & 255), sums.at[i]);
    }
    ((four_floats *)vf_row(s->scratch, plane, y))[four] = sums;
}

static __device__ void filter_rows(const vf_net_resize *s, int frame, int x, int y)
{
    const float *row = vf_net_row(s->scratch, frame, 0, y) + s->x.first[x];
    float sums[3] = {};
#pragma unroll 2
    for (int t = 0; t < s->x.taps; t++) {
        const float weight = s->x.weights[t * s->out.width + x];
#pragma unroll
        for (size_t i = 0; i < 3; i++)
            sums[i] = vf_multiply_add(weight, (row + i * s->scratch.stride)[t], sums[i]);
    }
    vf_net_store_colour(s->out, frame, x, y, sums[0], sums[1], sums[2]);
}

void vf_cuda_net_resize(vf_backend *be, const vf_net_resize *s)
{
    launch_pixels<vf_net_resize, filter_columns>(be, s, 3 * s->count,
                                                 { vf_divide_up(s->in.width, 4), s->out.height });
    launch_pixels<vf_net_resize, filter_rows>(be, s, s->count, vf_size_of(s->out));
}

template <bool OF_DETAIL>
static __device__ void sum_row(const vf_net_prepare *s, int frame, int x, int y)
{
    const float *row = OF_DETAIL ? vf_net_row(s->scratch, frame, VF_NET_DETAIL, y)
                                 : vf_net_row(s->in, frame, VF_NET_Y, y);
    vf_net_row(s->scratch, frame, VF_NET_ROW_SUMS, y)[x] =
        vf_net_row_sum(row, x, s->in.width, true);
}

static __device__ void subtract_mean(const vf_net_prepare *s, int frame, int x, int y)
{
    vf_net_subtract_mean(s, frame, x, y);
}

static __device__ void divide_by_contrast(const vf_net_prepare *s, int frame, int x, int y)
{
    vf_net_divide_by_contrast(s, frame, x, y);
}

static __device__ void write_cell(const vf_net_prepare *s, int frame, int x, int y)
{
    unpacked packets[2];
    float smoothed[4];
#pragma unroll
    for (int i = 0; i < 2; i++)
        vf_net_input_packet(s, frame, x, y, i, packets[i].at);
#pragma unroll
    for (int i = 0; i < 4; i++)
        smoothed[i] = vf_net_smoothed(s->scratch, frame, 2 * x + i % 2, 2 * y + i / 2, true);
#pragma unroll
    for (int i = 0; i < 2; i++) {
        packets_of(s->input, frame, x, y)[i] = pack(packets[i]);
        ((float2 *)vf_row(s->smoothed, s->frames[frame], 2 * y + i))[x] =
            float2{ smoothed[2 * i], smoothed[2 * i + 1] };
    }
}

void vf_cuda_net_prepare(vf_backend *be, const vf_net_prepare *s)
{
    const vf_size size = vf_size_of(s->in);
    launch_pixels<vf_net_prepare, sum_row<false>>(be, s, s->count, size);
    launch_pixels<vf_net_prepare, subtract_mean>(be, s, s->count, size);
    launch_pixels<vf_net_prepare, sum_row<true>>(be, s, s->count, size);
    launch_pixels<vf_net_prepare, divide_by_contrast>(be, s, s->count, size);
    launch_pixels<vf_net_prepare, write_cell>(be, s, s->count, vf_nn_size(&s->input));
}
