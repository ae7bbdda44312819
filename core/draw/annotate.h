/* Draws results on the frame that they came from. */
#ifndef VF_CORE_DRAW_ANNOTATE_H
#define VF_CORE_DRAW_ANNOTATE_H

#include "core/run/result.h"

enum { VF_LAYER_FLOW = 1 << 0, VF_LAYER_DETECTIONS = 1 << 1 };

/* The layers of the analyses that are running. */
unsigned vf_layers_running(const vf_settings *settings);
/* The VF_PRODUCT_ bits that drawing these layers reads. */
unsigned vf_layers_products(unsigned layers);

/* Fills rgb, which has three bytes for each pixel of the result's size, with the frame and the
 * layers on it. Any threads may call at once. Fails only without memory. */
vf_status vf_annotate(const vf_result *result, const vf_settings *settings, unsigned layers,
                      uint8_t *rgb, vf_error *err);

#endif
