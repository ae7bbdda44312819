/* How often each cell of the motion mask is set, in fixed memory. core/analyses/heatmap/drawing.h
 * draws it. */
#ifndef VF_CORE_ANALYSES_HEATMAP_COUNTS_H
#define VF_CORE_ANALYSES_HEATMAP_COUNTS_H

#include "core/analyses/motion/motion.h"

/* It starts all zero, and takes its sizes from the first frame. */
typedef struct {
    int64_t frames;
    vf_geometry geometry;
    vf_size cells;
    int span;
    uint32_t *counts;  /* for each cell */
    uint8_t *picture;  /* of a frame in the second half of the video, well past any fade-in */
    uint8_t *included; /* as in the mask */
} vf_heat;

/* Takes every result in order, with its picture and motion mask. Fails only without memory. */
vf_status vf_heat_add(vf_heat *heat, const vf_result *result, vf_error *err);
void vf_heat_free(vf_heat *heat);

#endif
