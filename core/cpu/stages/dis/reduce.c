#include <string.h>

#include "core/analyses/flow/dis/pixel.h"
#include "core/cpu/stages/dis/parts.h"

/* Inlined, clang would see that the rows can overlap, reuse their loads and fail to vectorise. */
static __attribute__((noinline)) void soften(float *restrict out, const float *a, const float *b,
                                             const float *c, int width)
{
#pragma omp simd
    for (int x = 0; x < width; x++)
        out[x] = vf_dis_softened(a[x], b[x], c[x]);
}

static void soften_row(vf_planes in, int plane, int y, float *out)
{
    float line[1 + VF_MAX_SIDE + 1];
    soften(line + 1, vf_row(in, plane, vf_max(y - 1, 0)), vf_row(in, plane, y),
           vf_row(in, plane, vf_min(y + 1, in.height - 1)), in.width);
    line[0] = line[1];
    line[1 + in.width] = line[in.width];
    soften(out, line, line + 1, line + 2, in.width);
}

static void halve_row(vf_planes in, int plane, int y, float *restrict out)
{
    const float *a = vf_row(in, plane, vf_max(2 * y - 1, 0)), *b = vf_row(in, plane, 2 * y);
    const float *c = vf_row(in, plane, 2 * y + 1);
    const float *d = vf_row(in, plane, vf_min(2 * y + 2, in.height - 1));
    float line[1 + VF_MAX_SIDE + 1];
#pragma omp simd
    for (int x = 0; x < in.width; x++)
        line[1 + x] = vf_dis_halved(a[x], b[x], c[x], d[x]);
    line[0] = line[1];
    line[1 + in.width] = line[in.width];
#pragma omp simd
    for (int x = 0; x < in.width / 2; x++)
        out[x] = vf_dis_halved(line[2 * x], line[2 * x + 1], line[2 * x + 2], line[2 * x + 3]);
}

static void repeat_row(vf_planes images, int plane, int y, int way)
{
    for (int i = 1; i <= VF_DIS_MARGIN; i++)
        memcpy(vf_row(images, plane, y + way * i) - VF_DIS_MARGIN,
               vf_row(images, plane, y) - VF_DIS_MARGIN,
               (size_t)(images.width + 2 * VF_DIS_MARGIN) * sizeof(float));
}

static void reduce_band(const void *stage, vf_band band)
{
    const vf_dis_reduce s = *(const vf_dis_reduce *)stage;
    const int plane = s.frames.at[band.plane], width = s.images.width;
    for (int y = band.top; y < band.bottom; y++) {
        float *out = vf_row(s.images, plane, y);
        if (s.halve)
            halve_row(s.in, plane, y, out);
        else
            soften_row(s.in, plane, y, out);
        for (int i = 0; i < VF_DIS_MARGIN; i++) {
            out[-1 - i] = out[0];
            out[width + i] = out[width - 1];
        }
    }
    if (band.top == 0)
        repeat_row(s.images, plane, 0, -1);
    if (band.bottom == s.images.height)
        repeat_row(s.images, plane, band.bottom - 1, 1);
}

void VF_FOR_ISA(vf_cpu_dis_reduce)(vf_backend *be, const vf_dis_reduce *s)
{
    vf_cpu_bands(be, s->frames.count, vf_size_of(s->images), reduce_band, s);
}
