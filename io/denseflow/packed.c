#include "io/denseflow/packed.h"

#include <math.h>

#include "io/formats/png.h"
#include "io/formats/samples.h"

typedef struct {
    const float *field;
    int bound[2], middle_row;
} packing;

VF_VECTORISED static float longest(const float *values, size_t count)
{
    float most = 0;
#pragma omp simd reduction(max : most)
    for (size_t i = 0; i < count; i++)
        most = fabsf(values[2 * i]) > most ? fabsf(values[2 * i]) : most;
    return most;
}

static int bound_for(double length, int side)
{
    const int bound = (int)fmin(1020, 4 * ceil(fmin(side, length) * 32 / 127));
    return bound % 8 ? bound : bound + 4;
}

VF_VECTORISED static void pack_row(uint8_t *row, const void *pixels, int width, int y)
{
    const packing p = *(const packing *)pixels;
    const float *values = p.field + 2 * (ptrdiff_t)y * width;
    const uint8_t red = (uint8_t)(p.bound[y > p.middle_row] / 4);
#pragma omp simd
    for (int x = 0; x < width; x++) {
        row[3 * x] = red;
        row[3 * x + 1] = vf_nearest_byte(128 + 128.0 * values[2 * x + 1] / p.bound[1]);
        row[3 * x + 2] = vf_nearest_byte(128 + 128.0 * values[2 * x] / p.bound[0]);
    }
}

void vf_packed_write(vf_file *file, const float *field, vf_size size)
{
    const packing p = { .field = field,
                        .bound = { bound_for(longest(field, vf_area(size)), size.width),
                                   bound_for(longest(field + 1, vf_area(size)), size.height) },
                        .middle_row = size.height / 2 };
    vf_png_write(
        file,
        &(vf_png){ .size = size, .channels = 3, .depth = 8, .pixels = &p, .convert = pack_row });
}
