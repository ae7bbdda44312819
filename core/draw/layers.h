/* What each analysis draws. The canvas has the result's size. */
#ifndef VF_CORE_DRAW_LAYERS_H
#define VF_CORE_DRAW_LAYERS_H

#include "core/draw/canvas.h"
#include "core/graph/result.h"

/* An arrow from each point of a grid at which something moves. Its length grows with the square
 * root of the speed, and fills the grid's step at the flow's colour scale. */
void vf_draw_flow(vf_canvas canvas, const vf_result *result, const vf_settings *settings);

/* A box for each detection, and labels that never cover each other: in a crowd, or with no room for
 * the class, score and track, only the track or the score is shown, or nothing. Fails only without
 * memory. */
vf_status vf_draw_detections(vf_canvas canvas, const vf_result *result, const vf_settings *settings,
                             vf_error *err);

/* The mask as a tint with an outline, and thin boxes. `beside_detections` leaves out the boxes of
 * what a detection's box already shows. */
void vf_draw_motion(vf_canvas canvas, const vf_result *result, bool beside_detections);
/* Only the boxes, with a margin, so that what moves keeps its own colours. */
void vf_draw_motion_boxes(vf_canvas canvas, const vf_result *result, bool beside_detections);

/* Hatches the ignored polygons, and outlines and names the regions, lit if they stir. It reads only
 * the result's geometry and motion numbers. Fails only without memory. */
vf_status vf_draw_regions(vf_canvas canvas, const vf_result *result, const vf_settings *settings,
                          vf_error *err);

#endif
