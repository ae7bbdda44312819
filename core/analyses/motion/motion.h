/* The motion analysis. The device keeps the background and marks cells; the host finds the blobs.
 */
#ifndef VF_CORE_ANALYSES_MOTION_MOTION_H
#define VF_CORE_ANALYSES_MOTION_MOTION_H

#include "core/analyses/motion/mask.h"
#include "core/analyses/motion/numbers.h"
#include "core/graph/analysis.h"

typedef struct {
    double sensitivity;      /* from 0 to 1 */
    double min_event;        /* in seconds */
    bool min_event_is_given; /* and so holds for large objects too */
} vf_motion_settings;

extern const vf_analysis vf_motion_analysis;
extern const vf_output vf_motion_numbers_output;
extern const vf_output vf_motion_mask_output; /* its value is a vf_motion_mask */
/* A vf_rect around each of the mask's connected parts, from the top down. */
extern const vf_output vf_motion_boxes_output;
/* For each of the mask's cells, a byte with the bits of stages.h. */
extern const vf_output vf_motion_cells_output;
/* A frame has it if something changes in a region, or without regions, anywhere. */
extern const vf_output vf_motion_gate_output;

/* Bit i is set if something changes in region i. */
uint32_t vf_active_regions(const vf_result *result);

/* In overlay.c: the mask as a tint with an outline, and thin boxes. It leaves out the boxes of what
 * a detection shows. */
vf_status vf_draw_motion(vf_canvas canvas, const vf_result *result, const vf_settings *settings,
                         vf_error *err);
/* Only the outer boxes, at a distance, so that what moves keeps its own colours. */
void vf_draw_motion_boxes(vf_canvas canvas, const vf_result *result, bool beside_detections);

#endif
