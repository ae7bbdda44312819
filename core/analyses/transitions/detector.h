/* Finds cuts, flashes, fades and dissolves in the thumbnails of consecutive frames, which it counts
 * from 0. docs/algorithms.md has the method. */
#ifndef VF_CORE_ANALYSES_TRANSITIONS_DETECTOR_H
#define VF_CORE_ANALYSES_TRANSITIONS_DETECTOR_H

#include "core/planes.h"

/* In frames. */
enum { VF_LONGEST_BLEND = 96 };

typedef enum {
    VF_CONTINUES,
    VF_FLASH, /* begins or ends */
    VF_DIP,   /* one picture has all but faded out, and another begins to fade in */
    VF_CUT,
} vf_shot_change;

/* Part of a fade or dissolve, as frames. All zero, there is none. */
typedef struct {
    int64_t first, last;
    int64_t boundary; /* where a new picture takes over; 0 if it fades to a blank */
} vf_blend_span;

typedef struct vf_shot_detector vf_shot_detector;

/* It can be asked about any of the last `backlog` frames. NULL without memory. */
vf_shot_detector *vf_shot_detector_open(vf_size thumbnail, int backlog, int longest_flash);
void vf_shot_detector_close(vf_shot_detector *detector);

void vf_shot_detector_add(vf_shot_detector *detector, vf_planes thumbnails, int plane);

/* Frames after this one are out of sight, so that no answer depends on how many have been added. */
void vf_shot_detector_see(vf_shot_detector *detector, int64_t last);

/* What happens between a frame and the one before, which is settled at the first asking. To tell a
 * flash, as many more frames as it lasts must be in sight. Out of sight, the shot continues. */
vf_shot_change vf_change_at(vf_shot_detector *detector, int64_t frame);

/* Whether a frame shows next to nothing. */
bool vf_is_blank_frame(const vf_shot_detector *detector, int64_t frame);

/* A blend that shows with this frame. It begins at most VF_LONGEST_BLEND frames before it and after
 * the last cut, and may last beyond it. Call it for each frame in turn. */
vf_blend_span vf_blend_at(vf_shot_detector *detector, int64_t frame);

#endif
