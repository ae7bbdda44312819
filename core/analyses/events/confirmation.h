/* Spares the detector most frames of an event that already has a required label.
 *
 * An area's frames with motion form *stretches*, which end at any pause that could end an event. A
 * stretch is confirmed once VF_SURE_FRAMES of it have shown a required label. While all areas that
 * move are in confirmed stretches, only the first frame of each half second is searched, for the
 * event's other labels and its still. */
#ifndef VF_CORE_ANALYSES_EVENTS_CONFIRMATION_H
#define VF_CORE_ANALYSES_EVENTS_CONFIRMATION_H

#include "core/analyses/detect/detect.h"

extern const vf_search_filter vf_confirmation_filter;

#endif
