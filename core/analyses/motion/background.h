/* A model of the background, and the schedule that compares each frame with it and learns from it.
 */
#ifndef VF_CORE_ANALYSES_MOTION_BACKGROUND_H
#define VF_CORE_ANALYSES_MOTION_BACKGROUND_H

#include "core/analyses/motion/stages.h"
#include "core/arena.h"

typedef struct {
    int span;
    vf_size grid;
    float deviations, bias;
    vf_planes seen, now, model, misfit;
    vf_byte_planes scores, scratch;
    vf_camera *camera;
    vf_shift_costs *costs;

    int64_t frames;
    double time, age; /* of the last frame, and seconds of learning */
} vf_background;

/* A higher sensitivity, from 0 to 1, gives smaller cells and takes less evidence. */
void vf_background_plan(vf_background *background, vf_size frame, double sensitivity,
                        vf_arena *arena);

/* Enqueues the work on the next frame, which has VF_COLOUR_PLANES planes. It gives a byte of
 * VF_CELL_ bits for each cell of the model, and where the camera has moved those to. Nothing is in
 * the first frame's mask. */
void vf_background_update(vf_background *background, vf_backend *be, vf_byte_planes frame,
                          double time, uint8_t *cells, vf_camera *camera);

#endif
