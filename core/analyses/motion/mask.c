#include "core/analyses/motion/mask.h"

#include <string.h>

#include "core/maths.h"

void vf_motion_mask_row(const vf_motion_mask *mask, int width, int y, uint8_t *row)
{
    const uint8_t *cells = mask->cells + (size_t)(y / mask->span) * (size_t)mask->size.width;
    memset(row, 0, (size_t)width);
    for (int cell = 0, x = 0; x < width; cell++, x += mask->span)
        if (cells[cell])
            memset(row + x, UINT8_MAX, (size_t)vf_min(mask->span, width - x));
    if (!mask->included)
        return;
    const uint8_t *included = mask->included + (size_t)y * (size_t)width;
#pragma omp simd
    for (int x = 0; x < width; x++)
        row[x] = included[x] ? row[x] : 0;
}
