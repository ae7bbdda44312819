#include "core/analyses/annotate/annotate.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>

#include "core/draw/layers.h"
#include "core/draw/style.h"
#include "core/draw/text.h"

unsigned vf_layers_running(const vf_settings *settings)
{
    return (settings->flow.enabled ? VF_LAYER_FLOW : 0U) |
           (settings->detect.enabled ? VF_LAYER_DETECTIONS : 0U) |
           (settings->motion.enabled ? VF_LAYER_MOTION : 0U) |
           (settings->regions.count || settings->ignored.count ? VF_LAYER_REGIONS : 0U);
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
    if (layers & VF_LAYER_MOTION)
        vf_draw_motion(canvas, result, layers & VF_LAYER_DETECTIONS);
    if (layers & VF_LAYER_MOTION_BOXES)
        vf_draw_motion_boxes(canvas, result, layers & VF_LAYER_DETECTIONS);
    if (layers & VF_LAYER_REGIONS)
        VF_TRY(vf_draw_regions(canvas, result, settings, err));
    if (layers & VF_LAYER_FLOW)
        vf_draw_flow(canvas, result, settings);
    if (layers & VF_LAYER_DETECTIONS)
        VF_TRY(vf_draw_detections(canvas, result, settings, err));
    return VF_OK;
}

/* At the bottom, since cameras mostly burn their clocks in at the top. */
static vf_status draw_caption(vf_canvas canvas, const char *text, vf_error *err)
{
    vf_font *font = vf_font_open(vf_style_for(canvas.size).text);
    if (!font)
        return vf_fail_memory(err);
    const vf_size size = vf_tag_size(font, canvas, text);
    const vf_rect corner = { 0, canvas.size.height - size.height, size.width, size.height };
    vf_tag_draw(font, canvas, corner, text, VF_WHITE);
    return vf_font_close(font) ? VF_OK : vf_fail_memory(err);
}

vf_status vf_annotate_still(const vf_result *result, const vf_settings *settings,
                            const vf_event *event, uint8_t *rgb, vf_error *err)
{
    const unsigned layers =
        (vf_layers_running(settings) & (VF_LAYER_DETECTIONS | VF_LAYER_REGIONS)) |
        VF_LAYER_MOTION_BOXES;
    VF_TRY(vf_annotate(result, settings, layers, rgb, err));
    const char *region = vf_event_region(event, settings);
    /* A region without a name has only its number. */
    const char *joint = !region ? "" : isdigit((unsigned char)*region) ? " in region " : " in ";
    char caption[3 * sizeof(vf_phrase)];
    snprintf(caption, sizeof caption, "%s · event from %s%s%s",
             vf_clock_phrase(result->stamp.time, 1).text, vf_clock_phrase(event->start, 1).text,
             joint, region ? region : "");
    return draw_caption((vf_canvas){ rgb, result->geometry.size }, caption, err);
}
