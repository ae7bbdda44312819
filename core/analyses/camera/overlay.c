#include <stdio.h>

#include "core/analyses/camera/camera.h"
#include "core/analyses/transitions/transitions.h"
#include "core/draw/style.h"
#include "core/draw/text.h"

static const vf_colour green = { 140, 255, 140, 255 };

/* One pair's motion is too small to see, so the outline shows that of this many seconds. */
static const double shown_seconds = 0.25;

/* Where a point of the background would be after so many such pairs, to the first order. */
static vf_point moved(const vf_camera_numbers *camera, vf_point centre, vf_point offset,
                      double pairs)
{
    const double angle = camera->roll * M_PI / 180;
    const double a = camera->zoom * cos(angle) - 1, b = camera->zoom * sin(angle);
    return (vf_point){ centre.x + offset.x + pairs * (camera->dx + a * offset.x - b * offset.y),
                       centre.y + offset.y + pairs * (camera->dy + b * offset.x + a * offset.y) };
}

static void draw_outline(vf_canvas canvas, const vf_camera_numbers *camera, double pairs,
                         double width, vf_colour colour)
{
    const vf_point centre = { canvas.size.width / 2.0, canvas.size.height / 2.0 };
    const double x = centre.x / 2, y = centre.y / 2;
    const vf_point corners[] = { { -x, -y }, { x, -y }, { x, y }, { -x, y }, { -x, -y } };
    for (int i = 0; i < 4; i++) {
        const vf_point corner = moved(camera, centre, corners[i], pairs);
        vf_canvas_line(canvas, moved(camera, centre, corners[i], 0), corner, width, colour);
        vf_canvas_line(canvas, corner, moved(camera, centre, corners[i + 1], pairs), width, colour);
    }
}

/* Without a sign on what rounds to zero. */
static double shown(double value)
{
    return round(10 * value) / 10 + 0.0;
}

static vf_phrase phrase_of(const vf_pair_motion *motion, bool is_cut)
{
    const vf_camera_numbers *c = &motion->camera;
    vf_phrase phrase;
    if (motion->has_camera)
        snprintf(phrase.text, sizeof phrase.text, "camera %.1f, %.1f px · zoom %.3f · roll %.1f°",
                 shown(c->dx), shown(c->dy), c->zoom, shown(c->roll));
    else
        snprintf(phrase.text, sizeof phrase.text, is_cut ? "cut" : "camera unknown");
    return phrase;
}

vf_status vf_draw_camera(vf_canvas canvas, const vf_result *result, const vf_settings *settings,
                         vf_error *err)
{
    (void)settings;
    const vf_pair_motion *motion = vf_data_of(result, &vf_pair_motion_output);
    if (!motion)
        return VF_OK;
    const vf_style style = vf_style_for(canvas.size);
    const vf_motion_sums *sums = &motion->sums;
    if (motion->has_camera && sums->camera > VF_STILL_SPEED * sums->seconds) {
        const double pairs = fmax(shown_seconds / sums->seconds, 1);
        draw_outline(canvas, &motion->camera, pairs, style.stroke + 2 * style.shadow, VF_SHADOW);
        draw_outline(canvas, &motion->camera, pairs, style.stroke, green);
    }
    vf_font *font = vf_font_open(style.text);
    if (!font)
        return vf_fail_memory(err);
    const vf_phrase phrase = phrase_of(motion, *(const bool *)vf_data_of(result, &vf_cut_output));
    const vf_size size = vf_tag_size(font, canvas, phrase.text);
    /* The flow's key has the other corner. */
    if (4 * size.width < 3 * canvas.size.width && 2 * size.height < canvas.size.height)
        vf_tag_draw(font, canvas,
                    (vf_rect){ 0, canvas.size.height - size.height, size.width, size.height },
                    phrase.text, green);
    return vf_font_close(font) ? VF_OK : vf_fail_memory(err);
}
