#include "core/analyses/flow/vectors.h"

#include <float.h>

#include "core/analyses/flow/field/wheel.h"

/* Rounded as the wheel does, so that the longest lies on the rim and is not darkened. */
static float longest_of(vf_vectors field)
{
    float square = FLT_MIN;
    for (const vf_vector *w = field.at; w < field.at + vf_area(field.size); w++)
        if (vf_is_known(*w))
            square = vf_maxf(square, w->u * w->u + w->v * w->v);
    return sqrtf(square);
}

void vf_paint_vectors(vf_vectors field, float scale, uint8_t *rgb)
{
    const float rim = scale > 0 ? scale : longest_of(field);
    for (size_t i = 0; i < vf_area(field.size); i++) {
        const uint32_t colour = vf_is_known(field.at[i]) ? vf_wheel_colour(field.at[i], rim) : 0;
        for (int channel = 0; channel < 3; channel++)
            *rgb++ = (uint8_t)(colour >> 8 * channel);
    }
}
