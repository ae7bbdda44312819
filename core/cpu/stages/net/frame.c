#include "core/analyses/flow/net/frame_pixel.h"
#include "core/cpu/stages/net/parts.h"

enum { RUN = 256 };

static void filter_columns(const vf_net_resize *s, int frame, int colour, int y)
{
    const int plane = s->frames[frame] * VF_COLOUR_PLANES + VF_RED + colour, width = s->in.width;
    float *sums = vf_net_row(s->scratch, frame, colour, y);
    memset(sums, 0, (size_t)width * sizeof *sums);
    for (int t = 0; t < s->y.taps; t++) {
        const uint8_t *row = vf_byte_row(s->in, plane, s->y.first[y] + t);
        const float weight = s->y.weights[t * s->out.height + y];
#pragma omp simd
        for (int x = 0; x < width; x++)
            sums[x] += weight * (float)row[x];
    }
}

static void filter_run(const vf_net_resize *s, int frame, int left, int y)
{
    const vf_planes out = s->out;
    const int count = vf_min(RUN, out.width - left), *first = s->x.first + left;
    float sums[3][RUN] = { 0 };
    for (int t = 0; t < s->x.taps; t++) {
        const float *weights = s->x.weights + t * out.width + left;
        const float *red = vf_net_row(s->scratch, frame, 0, y) + t;
        const float *green = red + s->scratch.stride, *blue = green + s->scratch.stride;
#pragma omp simd
        for (int i = 0; i < count; i++) {
            sums[0][i] += weights[i] * red[first[i]];
            sums[1][i] += weights[i] * green[first[i]];
            sums[2][i] += weights[i] * blue[first[i]];
        }
    }
#pragma omp simd
    for (int i = 0; i < count; i++)
        vf_net_store_colour(out, frame, left + i, y, sums[0][i], sums[1][i], sums[2][i]);
}

static void resize_band(const void *stage, vf_band band)
{
    const vf_net_resize *s = stage;
    for (int y = band.top; y < band.bottom; y++) {
        for (int colour = 0; colour < 3; colour++)
            filter_columns(s, band.plane, colour, y);
        for (int left = 0; left < s->out.width; left += RUN)
            filter_run(s, band.plane, left, y);
    }
}

void VF_FOR_ISA(vf_cpu_net_resize)(vf_backend *be, const vf_net_resize *s)
{
    vf_cpu_bands(be, s->count, vf_size_of(s->out), resize_band, s);
}

static void sum_row(const vf_net_prepare *s, int frame, const float *row, int y)
{
    const int width = s->in.width;
    float *sums = vf_net_row(s->scratch, frame, VF_NET_ROW_SUMS, y);
#pragma omp simd
    for (int x = VF_NET_BOX_RADIUS; x < width - VF_NET_BOX_RADIUS; x++)
        sums[x] = vf_net_row_sum(row, x, width, false);
    for (int x = 0; x < vf_min(VF_NET_BOX_RADIUS, width); x++) {
        sums[x] = vf_net_row_sum(row, x, width, true);
        sums[width - 1 - x] = vf_net_row_sum(row, width - 1 - x, width, true);
    }
}

static void sum_luma(const void *stage, vf_band band)
{
    const vf_net_prepare *s = stage;
    for (int y = band.top; y < band.bottom; y++)
        sum_row(s, band.plane, vf_net_row(s->in, band.plane, VF_NET_Y, y), y);
}

static void subtract_mean(const void *stage, vf_band band)
{
    const vf_net_prepare s = *(const vf_net_prepare *)stage;
    for (int y = band.top; y < band.bottom; y++) {
#pragma omp simd
        for (int x = 0; x < s.in.width; x++)
            vf_net_subtract_mean(&s, band.plane, x, y);
    }
}

static void sum_detail(const void *stage, vf_band band)
{
    const vf_net_prepare *s = stage;
    for (int y = band.top; y < band.bottom; y++)
        sum_row(s, band.plane, vf_net_row(s->scratch, band.plane, VF_NET_DETAIL, y), y);
}

static void divide_by_contrast(const void *stage, vf_band band)
{
    const vf_net_prepare s = *(const vf_net_prepare *)stage;
    for (int y = band.top; y < band.bottom; y++) {
#pragma omp simd
        for (int x = 0; x < s.in.width; x++)
            vf_net_divide_by_contrast(&s, band.plane, x, y);
    }
}

static void write_outputs(const void *stage, vf_band band)
{
    const vf_net_prepare s = *(const vf_net_prepare *)stage;
    const int frame = band.plane, last = s.in.width - 1;
    for (int y = band.top; y < band.bottom; y++) {
        float *smoothed = vf_row(s.smoothed, s.frames[frame], y);
#pragma omp simd
        for (int x = 1; x < last; x++)
            smoothed[x] = vf_net_smoothed(s.scratch, frame, x, y, false);
        smoothed[0] = vf_net_smoothed(s.scratch, frame, 0, y, true);
        smoothed[last] = vf_net_smoothed(s.scratch, frame, last, y, true);
        for (int x = 0; y % 2 == 0 && x < s.input.width; x++) {
            float *cell = cell_of(&s.input, frame, x, y / 2);
            vf_net_input_packet(&s, frame, x, y / 2, 0, cell);
            vf_net_input_packet(&s, frame, x, y / 2, 1, cell + VF_NN_PACKET);
        }
    }
}

void VF_FOR_ISA(vf_cpu_net_prepare)(vf_backend *be, const vf_net_prepare *s)
{
    const vf_size size = vf_size_of(s->in);
    vf_cpu_bands(be, s->count, size, sum_luma, s);
    vf_cpu_bands(be, s->count, size, subtract_mean, s);
    vf_cpu_bands(be, s->count, size, sum_detail, s);
    vf_cpu_bands(be, s->count, size, divide_by_contrast, s);
    vf_cpu_bands(be, s->count, size, write_outputs, s);
}
