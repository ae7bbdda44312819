/* Which kinds of object move in a frame. A label is the first class that has it. */
#ifndef VF_CORE_ANALYSES_EVENTS_LABELS_H
#define VF_CORE_ANALYSES_EVENTS_LABELS_H

#include "core/analyses/detect/classes.h"
#include "core/graph/result.h"

/* The labels of the detections that have a fifth of their box in the motion mask, and a twentieth
 * in the region's part of it, as with feet on a doorstep. Without regions, any part will do. */
vf_class_set vf_labels_moving(const vf_result *result, const vf_settings *settings, int region);

#endif
