#ifndef VF_CORE_ANALYSES_DETECT_DETECTION_H
#define VF_CORE_ANALYSES_DETECT_DETECTION_H

#include "core/graph/output.h"

/* A list that grows. It starts all zero, and its owner frees the items. */
typedef struct {
    vf_detection *items;
    size_t count;
} vf_detections;

/* Fails only without memory. */
vf_status vf_detections_add(vf_detections *list, vf_detection detection, vf_error *err);

/* Best first. */
void vf_detections_sort(vf_detections *list);

#endif
