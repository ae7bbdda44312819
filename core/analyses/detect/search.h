/* The search of frames of one size with one model: its scales, their memory, and the schedule. */
#ifndef VF_CORE_ANALYSES_DETECT_SEARCH_H
#define VF_CORE_ANALYSES_DETECT_SEARCH_H

#include "core/analyses/detect/scales.h"

/* The model must outlast the search. A frame that is too small has no scales and no windows. */
void vf_search_plan(vf_search *search, const vf_model *model, vf_size frame, vf_search_range range,
                    vf_arena *arena);
/* Called once between planning and the first frame. */
void vf_search_start(vf_search *search, vf_backend *be);

/* Enqueues giving each window of a frame, which has VF_COLOUR_PLANES planes, its score. */
void vf_search_run(vf_search *search, vf_backend *be, vf_byte_planes frame, float *scores);

/* The same in steps, for those who want the features too: after the first, each call of the second
 * does a pass from scale `first` on, and returns those scales. */
void vf_search_begin(vf_search *search, vf_backend *be, vf_byte_planes frame);
vf_scales vf_search_pass(const vf_search *search, vf_backend *be, int first, float *scores);

/* Of the object in a window, which may reach past the frame's edge. */
vf_box vf_search_box(const vf_search *search, int scale, int x, int y);

#endif
