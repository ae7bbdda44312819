/* Which kinds of object move in a frame. Labels are bits, as in vf_event. */
#ifndef VF_CORE_ANALYSES_EVENTS_LABELS_H
#define VF_CORE_ANALYSES_EVENTS_LABELS_H

#include "core/graph/result.h"

/* The bit of the first model with this label; 0 if there is none. */
uint32_t vf_label_bit(const vf_settings *settings, const char *label);

/* The labels of the detections that have a fifth of their box in the motion mask, and a twentieth
 * in the region's part of it, as with feet on a doorstep. Without regions, any part will do. */
uint32_t vf_labels_moving(const vf_result *result, const vf_settings *settings, int region);

#endif
