/* Non-maximum suppression. */
#ifndef VF_CORE_ANALYSES_DETECT_SUPPRESSION_H
#define VF_CORE_ANALYSES_DETECT_SUPPRESSION_H

#include "core/analyses/detect/detection.h"

/* Keeps, best first, the detections that reach the threshold and that no better one of their class
 * overlaps: by an IoU above `iou`, or on more than (1 + iou) / 2 of the smaller box. Windows stand
 * on a coarse grid, so each box that stays is a weighted mean of itself and its near misses. An
 * `iou` of 1 drops and moves nothing. Fails only without memory. */
vf_status vf_detections_merge(vf_detections *list, float threshold, float iou, vf_error *err);
/* The score that an overlapping box must exceed to count towards the merged box of this one. */
float vf_least_merged_score(float score);

#endif
