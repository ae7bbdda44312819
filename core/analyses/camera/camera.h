/* The camera analysis: how the background moves in each pair, and how much moves besides. The
 * device samples the flow and the frames on a grid, and only that comes down. */
#ifndef VF_CORE_ANALYSES_CAMERA_CAMERA_H
#define VF_CORE_ANALYSES_CAMERA_CAMERA_H

#include "core/analyses/camera/estimate.h"
#include "core/graph/analysis.h"

extern const vf_analysis vf_camera_analysis;
extern const vf_output vf_camera_output;      /* one vf_camera_numbers, or none */
extern const vf_output vf_pair_motion_output; /* all zero at a cut */

/* In overlay.c: the outline of the frame's middle as the camera moves it, and its numbers. */
vf_status vf_draw_camera(vf_canvas canvas, const vf_result *result, const vf_settings *settings,
                         vf_error *err);

#endif
