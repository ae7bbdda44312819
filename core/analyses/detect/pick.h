/* From the scores of windows to detections. */
#ifndef VF_CORE_ANALYSES_DETECT_PICK_H
#define VF_CORE_ANALYSES_DETECT_PICK_H

#include "core/analyses/detect/detection.h"
#include "core/analyses/detect/search.h"

/* Replaces the list by a frame's merged detections that reach the threshold, best first and cut to
 * the frame. The searches' scores are on the host, end to end, and a search's index is its class. A
 * higher threshold gives the first so many of the same. Fails only without memory. */
vf_status vf_pick(const vf_search *searches, int count, const float *scores, float threshold,
                  float iou, vf_detections *found, vf_error *err);

#endif
