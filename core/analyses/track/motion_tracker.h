/* Follows the blobs of the motion mask, together with a detector's tracks if there are any, so that
 * each thing has one track whichever of the two sees it. */
#ifndef VF_CORE_ANALYSES_TRACK_MOTION_TRACKER_H
#define VF_CORE_ANALYSES_TRACK_MOTION_TRACKER_H

#include "core/analyses/motion/mask.h"
#include "core/analyses/track/tracks.h"

typedef struct vf_motion_tracker vf_motion_tracker;

typedef struct {
    double time;
    vf_size size; /* of the analysed frame */
    const vf_motion_mask *mask;
    const uint8_t *bits; /* of its cells */
    vf_tracks detected;
} vf_observations;

/* Tracks are numbered on from last_number. NULL without memory. */
vf_motion_tracker *vf_motion_tracker_open(int last_number);
/* Takes NULL. */
void vf_motion_tracker_close(vf_motion_tracker *tracker);

/* Takes every frame in order. The tracks last until the next call. Fails only without memory. */
vf_status vf_motion_tracker_update(vf_motion_tracker *tracker, const vf_observations *seen,
                                   vf_tracks *tracks, vf_error *err);

#endif
