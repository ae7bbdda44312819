#include "core/frame/pixel.h"
#include "cuda/kernels/launch.cuh"

/* A thread makes four pixels, to store them as one word. */
template <int PLANES> static __device__ void convert_quad(const vf_convert *s, int, int quad, int y)
{
    int values[4][3] = {};
#pragma unroll
    for (int channel = 0; channel < 3; channel++) {
        if (channel >= s->channels)
            break;
        const vf_walk walk = vf_walk_row(s, channel, y);
#pragma unroll
        for (int i = 0; i < 4; i++) {
            const uint8_t *at = vf_walk_to(walk, vf_min(4 * quad + i, s->out.width - 1));
            const int sample = s->picture.depth > 8 ? vf_deep_sample(at, s->picture.shift) : *at;
            values[i][channel] = vf_channel_value(s->scales[channel], sample);
        }
    }
#pragma unroll
    for (int plane = 0; plane < PLANES; plane++) {
        uint8_t made[4];
#pragma unroll
        for (int i = 0; i < 4; i++)
            made[i] = vf_mix_channels(s->weights[plane], values[i][0], values[i][1], values[i][2]);
        ((uchar4 *)vf_byte_row(s->out, plane, y))[quad] = { made[0], made[1], made[2], made[3] };
    }
}

static void convert(vf_backend *be, const vf_convert *s)
{
    vf_gpu *gpu = vf_gpu_of(be);
    vf_convert uploaded = *s;
    if (!vf_gpu_upload(gpu, &uploaded.picture, s->channels))
        return;
    const vf_size quads = { vf_divide_up(s->out.width, 4), s->out.height };
    if (s->planes == 1)
        launch_pixels<vf_convert, convert_quad<1>>(be, &uploaded, 1, quads);
    else
        launch_pixels<vf_convert, convert_quad<VF_COLOUR_PLANES>>(be, &uploaded, 1, quads);
    vf_gpu_upload_used(gpu);
}

static __device__ void resize_pixel(const vf_resize *s, int plane, int x, int y)
{
    const uint8_t *corner = vf_byte_row(s->in, plane, s->y.first[y]) + s->x.first[x];
    int sum = 0;
    for (int across = 0; across < s->x.taps; across++) {
        int column = 0;
        for (int down = 0; down < s->y.taps; down++)
            column += s->y.weights[y * s->y.taps + down] * corner[down * s->in.pitch + across];
        sum += s->x.weights[x * s->x.taps + across] * vf_resize_column_result(column);
    }
    vf_byte_row(s->out, plane, y)[x] = vf_resize_row_result(sum);
}

static void resize(vf_backend *be, const vf_resize *s)
{
    launch_pixels<vf_resize, resize_pixel>(be, s, s->planes, { s->out.width, s->out.height });
}

static __device__ void interleave_pixel(const vf_interleave *s, int, int x, int y)
{
    uint8_t *out = s->out + 3 * ((ptrdiff_t)y * s->in.width + x);
    for (int colour = 0; colour < 3; colour++)
        out[colour] = vf_byte_row(s->in, VF_RED + colour, y)[x];
}

static void interleave(vf_backend *be, const vf_interleave *s)
{
    launch_pixels<vf_interleave, interleave_pixel>(be, s, 1, { s->in.width, s->in.height });
}

static __device__ void shrink_pixel(const vf_shrink *s, int frame, int x, int y)
{
    const int plane = s->frames.at[frame], side = 1 << s->level;
    int sum = 0;
    for (int row = y * side; row < (y + 1) * side; row++) {
        const uint8_t *in = vf_byte_row(s->in, plane, vf_min(row, s->in.height - 1));
        for (int column = x * side; column < (x + 1) * side; column++)
            sum += in[vf_min(column, s->in.width - 1)];
    }
    vf_row(s->out, plane, y)[x] = vf_shrink_result(sum, s->level);
}

static void shrink(vf_backend *be, const vf_shrink *s)
{
    launch_pixels<vf_shrink, shrink_pixel>(be, s, s->frames.count, vf_size_of(s->out));
}

static __device__ void halve_pixel(const vf_halve *s, int frame, int x, int y)
{
    const int plane = s->frames.at[frame];
    const float *upper = vf_row(s->in, plane, 2 * y);
    const float *lower = vf_row(s->in, plane, vf_min(2 * y + 1, s->in.height - 1));
    vf_row(s->out, plane, y)[x] =
        vf_halve_pixel(upper, lower, 2 * x, vf_min(2 * x + 1, s->in.width - 1));
}

static void halve(vf_backend *be, const vf_halve *s)
{
    launch_pixels<vf_halve, halve_pixel>(be, s, s->frames.count, vf_size_of(s->out));
}

const vf_frame_stages vf_cuda_frame = { convert, resize, interleave, shrink, halve };
