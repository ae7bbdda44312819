/* The Middlebury colour wheel (Baker et al., 2011), without tables or branches so that it
 * vectorises, and without the maths library so that every back end paints the same pixels. */
#ifndef VF_CORE_ANALYSES_FLOW_FIELD_WHEEL_H
#define VF_CORE_ANALYSES_FLOW_FIELD_WHEEL_H

#include "core/planes.h"

/* The vector's direction as a share of a turn, from the right through down; within 3e-6. */
VF_PIXEL float vf_turn_of(vf_vector w)
{
    const float across = fabsf(w.u), down = fabsf(w.v);
    const float t = vf_minf(across, down) / vf_maxf(vf_maxf(across, down), 1e-30f), tt = t * t;
    /* Abramowitz and Stegun 4.4.47, for the arc tangent of 0 to 1. */
    const float angle =
        t * (0.9998660f +
             tt * (-0.3302995f + tt * (0.1801410f + tt * (-0.0851330f + tt * 0.0208351f))));
    const float eighth = angle * 0.15915494f;
    const float quarter = down > across ? 0.25f - eighth : eighth;
    const float half = w.u < 0 ? 0.5f - quarter : quarter;
    return w.v < 0 ? 1 - half : half;
}

/* Middlebury paints all beyond the rim at 3/4 of its brightness. Here that is only the start, so
 * that speeds stay distinguishable. Black is left for unknown flow. */
VF_PIXEL uint32_t vf_wheel_channel(float rim, float radius)
{
    const float brightness = 0.15f + 1.8f / (2 + radius);
    return (uint32_t)(int)(radius <= 1 ? 255 - radius * (255 - rim) : brightness * rim);
}

/* Red in the lowest byte, then green and blue. */
VF_PIXEL uint32_t vf_wheel_colour(vf_vector w, float scale)
{
    const float t = 54 * vf_turn_of(w), radius = sqrtf(w.u * w.u + w.v * w.v) / scale;
    const int entry = (int)t;

    /* The wheel's 55 entries run from red through five more hues. Each of these is 1 once its hue
     * has been passed, and so they give the start and the length of the segment that t is in. */
    const int yellow = entry >= 15, green = entry >= 21, cyan = entry >= 25, blue = entry >= 36,
              magenta = entry >= 49;
    const int start = 15 * yellow + 6 * green + 4 * cyan + 11 * blue + 13 * magenta;
    const int end = 15 + 6 * yellow + 4 * green + 11 * cyan + 13 * blue + 6 * magenta;

    /* One channel moves in each segment, by whole steps. The 0.01 keeps whole quotients whole; the
     * others end in 14/15 or less. */
    const float step = 255 / (float)(end - start), exact = (float)(entry - start) * step + 0.01f;
    const float moved = vf_lerp((float)(int)exact, (float)(int)(exact + step), t - (float)entry);

    /* A channel is full between two hues, rises in the segment before and falls in the last one. */
    const float r =
        255 * (float)(1 - green + magenta) + moved * (float)((blue - magenta) - (yellow - green));
    const float g = 255 * (float)(yellow - blue) + moved * (float)((1 - yellow) - (cyan - blue));
    const float b = 255 * (float)cyan + moved * (float)((green - cyan) - magenta);
    return vf_wheel_channel(r, radius) | vf_wheel_channel(g, radius) << 8 |
           vf_wheel_channel(b, radius) << 16;
}

#endif
