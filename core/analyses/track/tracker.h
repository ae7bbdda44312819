/* Follows detections from frame to frame. */
#ifndef VF_CORE_ANALYSES_TRACK_TRACKER_H
#define VF_CORE_ANALYSES_TRACK_TRACKER_H

#include "core/analyses/detect/detection.h"
#include "core/analyses/track/tracks.h"

typedef struct vf_tracker vf_tracker;

/* Tracks are numbered on from last_number. NULL without memory. */
vf_tracker *vf_tracker_open(float threshold, int last_number);
/* Takes NULL. */
void vf_tracker_close(vf_tracker *tracker);

/* Sets the track of each of a frame's detections, which come best first. Only those that reach the
 * threshold get one, and no two the same. A track keeps to one class, and its number is never used
 * again. Frames come in order; their times are in seconds. Fails only without memory. */
vf_status vf_tracker_update(vf_tracker *tracker, double time, vf_detections found, vf_error *err);
/* The tracks after that, which last until the next frame. */
vf_tracks vf_tracker_tracks(const vf_tracker *tracker);

#endif
