/* What is known of the motion in one area of a frame. */
#ifndef VF_CORE_ANALYSES_MOTION_NUMBERS_H
#define VF_CORE_ANALYSES_MOTION_NUMBERS_H

#include "core/graph/source.h"

/* In seconds: how long it may take to be sure that something small moves. */
enum { VF_MOTION_LOOKBACK = 10 };

/* An object that stops stays in the mask for a few seconds, in case it has only paused, but no
 * longer counts for has_motion. */
typedef struct {
    double share;          /* of the area's pixels, less the ignored ones, that are in the mask */
    bool has_motion;       /* something in the mask here is changing */
    bool has_large_object; /* what changes here is plainly an object, even in a single frame */
    /* With motion, since when: this frame, or an earlier one for what has only now proved to move.
     */
    vf_stamp since;
    double view; /* how well the frame shows it: the share, less for what is cut off or blurred */
} vf_motion_numbers;

#endif
