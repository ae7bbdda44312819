/* Fits a shift, a zoom and a roll to flow vectors of which up to half may follow something else. */
#ifndef VF_CORE_ANALYSES_CAMERA_FIT_H
#define VF_CORE_ANALYSES_CAMERA_FIT_H

#include "core/planes.h"

enum { VF_MAX_FIT_SAMPLES = 2048 };

/* In square pixels, from the frame's centre. */
typedef struct {
    float x, y;
    vf_vector flow;
    float weight; /* above 0 */
} vf_flow_sample;

/* The flow at (x, y) is (dx + a x - b y, dy + b x + a y). */
typedef struct {
    float dx, dy, a, b;
} vf_similarity;

static inline vf_vector vf_similarity_at(vf_similarity s, float x, float y)
{
    return (vf_vector){ s.dx + s.a * x - s.b * y, s.dy + s.b * x + s.a * y };
}

/* There are from 2 to VF_MAX_FIT_SAMPLES samples, all at different places. */
vf_similarity vf_fit_similarity(const vf_flow_sample *samples, int count);

/* Reorders the values so that none before that rank is greater and none after it less, and gives
 * the one that it has. */
float vf_select(float *values, int count, int rank);

#endif
