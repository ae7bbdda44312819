#include "core/analyses/heatmap/counts.h"

#include <stdlib.h>
#include <string.h>

#include "core/analyses/picture/picture.h"

static bool start(vf_heat *heat, const vf_result *result)
{
    const vf_motion_mask *mask = vf_data_of(result, &vf_motion_mask_output);
    const size_t pixels = vf_area(result->geometry.size);
    *heat = (vf_heat){ .geometry = result->geometry,
                       .cells = mask->size,
                       .span = mask->span,
                       .counts = calloc(vf_area(mask->size), sizeof *heat->counts),
                       .picture = malloc(3 * pixels),
                       .included = mask->included ? malloc(pixels) : NULL };
    if (mask->included && heat->included)
        memcpy(heat->included, mask->included, pixels);
    return heat->counts && heat->picture && (heat->included || !mask->included);
}

vf_status vf_heat_add(vf_heat *heat, const vf_result *result, vf_error *err)
{
    if (heat->frames == 0 && !start(heat, result))
        return vf_fail_memory(err);
    heat->frames++;
    if ((heat->frames & (heat->frames - 1)) == 0) /* at each power of two */
        vf_picture_canvas(result, heat->picture);

    const vf_motion_mask *mask = vf_data_of(result, &vf_motion_mask_output);
    const uint8_t *cells = mask->cells;
    uint32_t *counts = heat->counts;
    const size_t count = vf_area(heat->cells);
#pragma omp simd
    for (size_t i = 0; i < count; i++)
        counts[i] += cells[i] != 0;
    return VF_OK;
}

void vf_heat_free(vf_heat *heat)
{
    free(heat->counts);
    free(heat->picture);
    free(heat->included);
    *heat = (vf_heat){ 0 };
}
