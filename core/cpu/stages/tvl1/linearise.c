/* The taps of a run of pixels are found together. Then each row of a pixel's texels is one vector.
 */
#include <stdalign.h>

#include "core/cpu/stages/tvl1/parts.h"

enum { RUN = 128, TEXEL = sizeof(vf_texel) / sizeof(float) };

typedef struct {
    int first[RUN];
    float weights[4][RUN];
} taps_run;

VF_PIXEL void put_taps(taps_run *run, int i, vf_cubic_taps taps)
{
    run->first[i] = taps.first;
    run->weights[0][i] = taps.weights[0];
    run->weights[1][i] = taps.weights[1];
    run->weights[2][i] = taps.weights[2];
    run->weights[3][i] = taps.weights[3];
}

VF_PIXEL vf_cubic_taps taps_of(const taps_run *run, int i)
{
    return (vf_cubic_taps){ run->first[i],
                            { run->weights[0][i], run->weights[1][i], run->weights[2][i],
                              run->weights[3][i] } };
}

/* Mixes the four rows of four texels that start at `top`. */
VF_PIXEL void mix_rows(float *restrict mixed, const float *top, ptrdiff_t pitch, vf_cubic_taps taps)
{
#pragma omp simd
    for (int i = 0; i < 4 * TEXEL; i++)
        mixed[i] =
            vf_cubic_mix(taps, top[i], top[pitch + i], top[2 * pitch + i], top[3 * pitch + i]);
}

VF_PIXEL void mix_columns(float *restrict mixed, const float *row, vf_cubic_taps taps)
{
#pragma omp simd
    for (int i = 0; i < TEXEL; i++)
        mixed[i] =
            vf_cubic_mix(taps, row[i], row[TEXEL + i], row[2 * TEXEL + i], row[3 * TEXEL + i]);
}

static void linearise_run(const vf_tvl1_work *work, int left, int y)
{
    const vf_tvl1_solve *s = work->stage;
    const int field = work->field, count = vf_min(RUN, s->images.width - left);
    const vf_size size = vf_size_of(s->images);
    const float *u = vf_row(s->unknowns[work->pass.side][VF_U], field, y) + left;
    const float *v = vf_row(s->unknowns[work->pass.side][VF_V], field, y) + left;

    taps_run across, down;
#pragma omp simd
    for (int i = 0; i < count; i++) {
        put_taps(&across, i, vf_cubic_taps_at((float)(left + i) + u[i], size.width));
        put_taps(&down, i, vf_cubic_taps_at((float)y + v[i], size.height));
    }

    const float *texels = (const float *)(s->texels + vf_texel_row(s->images, field, 0));
    const ptrdiff_t pitch = (ptrdiff_t)vf_texels_size(size).width * TEXEL;
    alignas(64) float rows[RUN][4 * TEXEL];
    for (int i = 0; i < count; i++)
        mix_rows(rows[i], texels + down.first[i] * pitch + across.first[i] * TEXEL, pitch,
                 taps_of(&down, i));
    vf_texel warped[RUN];
    for (int i = 0; i < count; i++)
        mix_columns((float *)&warped[i], rows[i], taps_of(&across, i));

    const float *first = vf_row(s->images, s->pairs.first[field], y) + left;
    float *g_x = vf_row(s->terms[VF_G_X], field, y) + left;
    float *g_y = vf_row(s->terms[VF_G_Y], field, y) + left;
    float *c = vf_row(s->terms[VF_C], field, y) + left;
#pragma omp simd
    for (int i = 0; i < count; i++) {
        g_x[i] = warped[i].x;
        g_y[i] = warped[i].y;
        c[i] = vf_tvl1_constant(warped[i], (vf_vector){ u[i], v[i] }, first[i]);
    }
}

void VF_FOR_ISA(vf_tvl1_linearise_band)(const void *work, vf_band band)
{
    const int width = ((const vf_tvl1_work *)work)->stage->images.width;
    for (int y = band.top; y < band.bottom; y++)
        for (int left = 0; left < width; left += RUN)
            linearise_run(work, left, y);
}
