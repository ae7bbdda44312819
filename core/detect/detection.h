#ifndef VF_CORE_DETECT_DETECTION_H
#define VF_CORE_DETECT_DETECTION_H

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
    size_t count, room;
} vf_detections;

/* Fails only without memory. */
vf_status vf_detections_add(vf_detections *list, vf_detection detection, vf_error *err);

/* Sorts the list best first, and drops each detection that a better one of its class, which stays,
 * overlaps: by an IoU above `iou`, or on more than (1 + iou) / 2 of the smaller box. So 1 drops
 * nothing. */
void vf_detections_suppress(vf_detections *list, float iou);

/* Windows that score up to this much less than a detection have a say in its box. */
#define VF_MERGE_MARGIN 0.3F

/* Suppresses, and moves each box that stays towards the near misses that it hid, since windows
 * stand on a coarse grid. No overlap remains that suppression would drop. */
void vf_detections_merge(vf_detections *list, float iou);

#endif
