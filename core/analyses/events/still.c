#include "core/analyses/events/still.h"

#include <ctype.h>
#include <stdio.h>

#include "core/analyses/picture/picture.h"
#include "core/draw/regions.h"
#include "core/draw/style.h"
#include "core/draw/text.h"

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

vf_status vf_draw_still(const vf_result *result, const vf_settings *settings, const vf_event *event,
                        uint8_t *rgb, vf_error *err)
{
    const bool shows_detections = VF_SETTINGS_OF(settings, events)->require;
    const vf_canvas canvas = vf_picture_canvas(result, rgb);
    vf_draw_motion_boxes(canvas, result, shows_detections);
    VF_TRY(vf_draw_regions(canvas, settings, &result->geometry, vf_active_regions(result), err));
    if (shows_detections)
        VF_TRY(vf_draw_detections(canvas, result, settings, err));
    const char *region = vf_event_region(event, settings);
    /* A region without a name has only its number. */
    const char *joint = !region ? "" : isdigit((unsigned char)*region) ? " in region " : " in ";
    char caption[3 * sizeof(vf_phrase)];
    const vf_date date = result->stamp.date;
    if (date.is_known && event->start_at.is_known)
        snprintf(caption, sizeof caption, "%s · event from %s%s%s",
                 vf_date_format(date, "%F %T").text, vf_date_format(event->start_at, "%T").text,
                 joint, region ? region : "");
    else
        snprintf(caption, sizeof caption, "%s · event from %s%s%s",
                 vf_clock_phrase(result->stamp.time - result->stamp.input_start, 1).text,
                 vf_clock_phrase(event->start - event->input_start, 1).text, joint,
                 region ? region : "");
    return draw_caption(canvas, caption, err);
}
