/* The picture of an event. */
#ifndef VF_CORE_ANALYSES_EVENTS_STILL_H
#define VF_CORE_ANALYSES_EVENTS_STILL_H

#include "core/analyses/events/segmenter.h"

/* Fills rgb with the result's picture, boxes around what moves, the regions, with --require the
 * detections, and a caption: its time, the event's start and region. Fails only without memory. */
vf_status vf_draw_still(const vf_result *result, const vf_settings *settings, const vf_event *event,
                        uint8_t *rgb, vf_error *err);

#endif
