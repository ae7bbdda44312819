#ifndef VF_CORE_DETECT_DETECTION_H
#define VF_CORE_DETECT_DETECTION_H

#include "core/shapes.h"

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

#endif
