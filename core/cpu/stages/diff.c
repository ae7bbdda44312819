#include "core/analyses/diff/stages.h"
#include "core/cpu/stage.h"
#include "core/cpu/stages/lookup.h"

_Static_assert(VF_MAX_SIDE <= UINT16_MAX, "a row's changes are counted in 16 bits");

static void subtract_row(uint8_t *restrict out, const uint8_t *a, const uint8_t *b, int width)
{
#pragma omp simd
    for (int x = 0; x < width; x++)
        out[x] = vf_difference(a[x], b[x]);
}

static void subtract_band(const void *stage, vf_band band)
{
    const vf_subtract *s = stage;
    const int width = s->in.width;
    for (int y = band.top; y < band.bottom; y++) {
        uint8_t unmapped[VF_MAX_SIDE];
        uint8_t *out = s->out + (ptrdiff_t)(band.plane * s->in.height + y) * width;
        subtract_row(s->lookup.tables ? unmapped : out,
                     vf_byte_row(s->in, s->pairs.first[band.plane], y),
                     vf_byte_row(s->in, s->pairs.second[band.plane], y), width);
        if (s->lookup.tables)
            vf_look_up_row((char *)out, unmapped, width, &s->lookup, 0, y * width, 1);
    }
}

static void subtract(vf_backend *be, const vf_subtract *s)
{
    vf_cpu_bands(be, s->pairs.count, (vf_size){ s->in.width, s->in.height }, subtract_band, s);
}

/* Inlined, so that the test for a mask leaves the loop. */
VF_PIXEL vf_diff_sums sum_row(const uint8_t *a, const uint8_t *b, const uint8_t *mask,
                              uint8_t threshold, int width)
{
    uint32_t total = 0;
    uint16_t changed = 0;
#pragma omp simd reduction(+ : total, changed)
    for (int x = 0; x < width; x++) {
        const uint8_t difference = vf_difference(a[x], b[x]) & (uint8_t)(mask ? -mask[x] : -1);
        total += difference;
        changed = (uint16_t)(changed + (difference > threshold));
    }
    return (vf_diff_sums){ total, changed };
}

static void sum_band(const void *stage, vf_band band)
{
    const vf_sum_diffs *s = stage;
    const int width = s->in.width, height = s->in.height;
    for (int y = band.top; y < band.bottom; y++) {
        const uint8_t *a = vf_byte_row(s->in, s->pairs.first[band.plane], y);
        const uint8_t *b = vf_byte_row(s->in, s->pairs.second[band.plane], y);
        for (int area = 0; area < s->areas; area++) {
            const uint8_t *mask =
                s->masks ? s->masks + (ptrdiff_t)(area * height + y) * width : NULL;
            s->out[(band.plane * s->areas + area) * height + y] =
                mask ? sum_row(a, b, mask, s->threshold, width)
                     : sum_row(a, b, NULL, s->threshold, width);
        }
    }
}

static void sum_diffs(vf_backend *be, const vf_sum_diffs *s)
{
    vf_cpu_bands(be, s->pairs.count, (vf_size){ s->in.width, s->in.height }, sum_band, s);
}

const vf_diff_stages VF_FOR_ISA(vf_cpu_diff) = { subtract, sum_diffs };
