/* A row of blocks lies in many windows, each time under another row of weights. It meets several
 * of those at once, so that each load serves them all. */
#include <string.h>

#include "core/cpu/stages/detect/parts.h"

enum { ROWS = 5, REGISTERS = VF_LANES == 16 ? 1 : 2, WIDTH = REGISTERS * VF_LANES };

/* The blocks under WIDTH neighbouring places of a window. */
typedef struct {
    const float *data;
    size_t stride;
} row_part;

/* With `rows` constant, the sums stay in registers. */
VF_PIXEL void weigh_rows(const vf_score *s, row_part in, int j, int rows, float sums[ROWS][WIDTH])
{
    const int span = s->span.width, apart = s->step.height * s->features * span;
    const float *weights = s->weights + j * s->features * span;
    vf_floats totals[ROWS][REGISTERS] = { 0 };
    for (int f = 0; f < s->features; f++, in.data += in.stride) {
        for (int i = 0; i < span; i++, weights++) {
#pragma GCC unroll 5
            for (int row = 0; row < rows; row++)
#pragma GCC unroll 2
                for (int r = 0; r < REGISTERS; r++)
                    totals[row][r] += weights[row * apart] * ((const vf_floats *)(in.data + i))[r];
        }
    }
#pragma GCC unroll 5
    for (int row = 0; row < rows; row++)
#pragma GCC unroll 2
        for (int r = 0; r < REGISTERS; r++)
            ((vf_floats *)sums[row])[r] = totals[row][r];
}

/* Takes rows j, j + step and so on of the weights, at most so many, and returns how many. */
static int weigh(const vf_score *s, row_part in, int j, int most, float sums[ROWS][WIDTH])
{
    if (most >= ROWS)
        return weigh_rows(s, in, j, ROWS, sums), ROWS;
    if (most >= 3)
        return weigh_rows(s, in, j, 3, sums), 3;
    if (most == 2)
        return weigh_rows(s, in, j, 2, sums), 2;
    return weigh_rows(s, in, j, 1, sums), 1;
}

/* Adds block row y to the band's windows whose first block is from column x to x + WIDTH - 1. */
static void add_part(const vf_score *s, const vf_scale *scale, vf_band band, row_part in, int x,
                     int y)
{
    const int step = s->step.width, left = vf_divide_up(x, step);
    const int right = vf_min(vf_divide_up(x + WIDTH, step), scale->windows.width);
    const int top =
        vf_max(vf_divide_up(vf_max(y + 1 - s->span.height, 0), s->step.height), band.top);
    for (int row = vf_min(y / s->step.height, band.bottom - 1); row >= top && left < right;) {
        float sums[ROWS][WIDTH];
        const int taken = weigh(s, in, y - row * s->step.height, row - top + 1, sums);
        for (int n = 0; n < taken; n++, row--) {
            float *out =
                s->scores + scale->first_window + (size_t)row * (size_t)scale->windows.width;
            if (step == 1)
#pragma omp simd
                for (int i = left; i < right; i++)
                    out[i] += sums[n][i - x];
            else
                for (int i = left; i < right; i++)
                    out[i] += sums[n][i * step - x];
        }
    }
}

/* At the end of a row the registers would reach past it, so they read a copy. */
static void add_last_part(const vf_score *s, const vf_scale *scale, vf_band band, int x, int y)
{
    float copy[VF_MAX_WEIGHTS + VF_MAX_BLOCK_FEATURES * WIDTH];
    const size_t length = (size_t)(s->span.width + WIDTH - 1);
    memset(copy, 0, (size_t)s->features * length * sizeof *copy);
    for (int f = 0; f < s->features; f++)
        memcpy(copy + (size_t)f * length, vf_row(scale->blocks, f, y) + x,
               (size_t)(scale->blocks.width - x) * sizeof *copy);
    add_part(s, scale, band, (row_part){ copy, length }, x, y);
}

static void score_band(const void *context, vf_band band)
{
    const vf_score *s = ((const vf_scale_work *)context)->stage;
    const vf_scale *scale = ((const vf_scale_work *)context)->scale;
    const vf_planes blocks = scale->blocks;
    const size_t width = (size_t)scale->windows.width,
                 count = width * (size_t)(band.bottom - band.top);
    float *scores = s->scores + scale->first_window + width * (size_t)band.top;
    memset(scores, 0, count * sizeof *scores);

    const int end = (band.bottom - 1) * s->step.height + s->span.height;
    for (int y = band.top * s->step.height; y < end; y++) {
        for (int x = 0; x <= (scale->windows.width - 1) * s->step.width; x += WIDTH) {
            if (x + WIDTH - 1 + s->span.width > blocks.width)
                add_last_part(s, scale, band, x, y);
            else
                add_part(s, scale, band, (row_part){ vf_row(blocks, 0, y) + x, blocks.stride }, x,
                         y);
        }
    }
    const float bias = s->bias;
#pragma omp simd
    for (size_t i = 0; i < count; i++)
        scores[i] += bias;
}

void VF_FOR_ISA(vf_cpu_detect_score)(vf_backend *be, const vf_score *s)
{
    for (int i = 0; i < s->scales.count; i++) {
        const vf_scale *scale = &s->scales.on_host[i];
        vf_cpu_scale_bands(be, s, scale, scale->windows.height, score_band);
    }
}
