/* Draws results on the frame that they came from. */
#ifndef VF_CORE_ANALYSES_ANNOTATE_ANNOTATE_H
#define VF_CORE_ANALYSES_ANNOTATE_ANNOTATE_H

#include "core/analyses/events/segmenter.h"

enum {
    VF_LAYER_FLOW = 1 << 0,
    VF_LAYER_DETECTIONS = 1 << 1,
    VF_LAYER_MOTION = 1 << 2,
    VF_LAYER_REGIONS = 1 << 3, /* and the ignored polygons */
    VF_LAYER_MOTION_BOXES = 1 << 4,
};

/* The layers of the analyses that are running, and of the regions if there are any. */
unsigned vf_layers_running(const vf_settings *settings);
/* The VF_PRODUCT_ bits that drawing these layers reads. */
unsigned vf_layers_products(unsigned layers);

/* Fills rgb, which has three bytes for each pixel of the result's size, with the frame and the
 * layers on it. Any threads may call at once. Fails only without memory. */
vf_status vf_annotate(const vf_result *result, const vf_settings *settings, unsigned layers,
                      uint8_t *rgb, vf_error *err);

/* The same for an event's still, with a caption: its time, the event's start and region. It has
 * the running layers but flow, and of motion only the boxes, so it reads only VF_PRODUCT_PICTURE.
 */
vf_status vf_annotate_still(const vf_result *result, const vf_settings *settings,
                            const vf_event *event, uint8_t *rgb, vf_error *err);

#endif
