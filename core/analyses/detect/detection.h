#ifndef VF_CORE_ANALYSES_DETECT_DETECTION_H
#define VF_CORE_ANALYSES_DETECT_DETECTION_H

#include "core/shapes.h"
#include "core/status.h"

typedef struct {
    vf_box box; /* around the object, and within the analysed frame */
    float score;
    int model; /* its class */
    int track; /* from 1; 0 for none */
} vf_detection;

/* A list that grows. It starts all zero, and its owner frees the items. */
typedef struct {
    vf_detection *items;
    size_t count;
} vf_detections;

/* Fails only without memory. */
vf_status vf_detections_add(vf_detections *list, vf_detection detection, vf_error *err);

/* Best first. */
void vf_detections_sort(vf_detections *list);

/* Keeps, best first, the detections that reach the threshold and that no better one of their class
 * overlaps: by an IoU above `iou`, or on more than (1 + iou) / 2 of the smaller box. Windows stand
 * on a coarse grid, so each box that stays is a weighted mean of itself and its near misses. An
 * `iou` of 1 drops and moves nothing. Fails only without memory. */
vf_status vf_detections_merge(vf_detections *list, float threshold, float iou, vf_error *err);
/* What a near miss must exceed to have a say in the box of a detection with this score. */
float vf_least_with_a_say(float score);

#endif
