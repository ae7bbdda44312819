/* The search of frames of one size with one model: its scales, their memory, and the schedule. */
#ifndef VF_CORE_ANALYSES_DETECT_SEARCH_H
#define VF_CORE_ANALYSES_DETECT_SEARCH_H

#include "core/analyses/detect/stages.h"
#include "core/arena.h"

/* The heights that are searched are the model's object's times whole powers of the step, so the
 * frame's own size is among them if the range allows. If none is in range, min_height stands in. */
typedef struct {
    double min_height, max_height; /* in the frame's pixels; 0 for the default, and for no limit */
    double step;
    int window_stride; /* 0 for the block stride */
    /* Scales share a pass, and the next pass their memory, up to so many pixels. */
    size_t pass_pixels;
    double pixel_aspect; /* width over height of the frame's pixels; 0 means 1 */
} vf_search_range;

typedef struct {
    const vf_model *model;
    vf_size frame;
    /* Scale i shrinks the frame by first_zoom * step^(first_power + i), after its width is
     * multiplied by pixel_aspect. */
    double first_zoom, step, pixel_aspect;
    int first_power;
    int scale_count;
    size_t window_count, pass_pixels;
    vf_size stride, padding; /* of windows, and on each side of a scale */

    int octave_count;
    vf_byte_planes octaves[VF_MAX_OCTAVES];
    void *scratch;
    unsigned *candidates;
    vf_mirror tables; /* begins with the scales */
    size_t table_bytes;
    const float *across, *down, *weights;
    vf_forest forest;
} vf_search;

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
