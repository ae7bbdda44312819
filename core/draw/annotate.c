#include "core/draw/annotate.h"

#include <string.h>

#include "core/draw/layers.h"

unsigned vf_layers_running(const vf_settings *settings)
{
    return (settings->flow.enabled ? VF_LAYER_FLOW : 0U) |
           (settings->detect.enabled ? VF_LAYER_DETECTIONS : 0U);
}

unsigned vf_layers_products(unsigned layers)
{
    return VF_PRODUCT_PICTURE | (layers & VF_LAYER_FLOW ? VF_PRODUCT_FLOW : 0U);
}

vf_status vf_annotate(const vf_result *result, const vf_settings *settings, unsigned layers,
                      uint8_t *rgb, vf_error *err)
{
    const vf_canvas canvas = { rgb, result->geometry.size };
    memcpy(rgb, result->picture, 3 * vf_area(canvas.size));
    if (layers & VF_LAYER_FLOW)
        vf_draw_flow(canvas, result, settings);
    if (layers & VF_LAYER_DETECTIONS)
        VF_TRY(vf_draw_detections(canvas, result, settings, err));
    return VF_OK;
}
