#include <inttypes.h>
#include <stdio.h>

#include "core/analyses/crossings/crossings.h"
#include "core/draw/style.h"
#include "core/draw/text.h"

static const vf_colour colour = { 90, 235, 255, 255 };

typedef struct {
    vf_canvas canvas;
    vf_style style;
    vf_font *font;
} painter;

static vf_point moved(vf_point from, vf_point direction, double by)
{
    return (vf_point){ from.x + by * direction.x, from.y + by * direction.y };
}

static vf_rect plate_at(const painter *s, vf_point centre, vf_size size)
{
    const vf_size frame = s->canvas.size;
    return (vf_rect){ (int)fmax(fmin(centre.x - size.width / 2.0, frame.width - size.width), 0),
                      (int)fmax(fmin(centre.y - size.height / 2.0, frame.height - size.height), 0),
                      size.width, size.height };
}

/* From the middle of a tag to its edge. */
static double radius_towards(vf_size size, vf_point direction)
{
    return (fabs(direction.x) * size.width + fabs(direction.y) * size.height) / 2;
}

/* The tag's edge touches the point, from which it lies in this direction. */
static void draw_tag(const painter *s, vf_point at, vf_point direction, const char *text)
{
    const vf_size size = vf_tag_size(s->font, s->canvas, text);
    const vf_point centre = moved(at, direction, radius_towards(size, direction));
    vf_tag_draw(s->font, s->canvas, plate_at(s, centre, size), text, colour);
}

static void draw_strokes(const painter *s, const vf_point (*strokes)[2], int count)
{
    const double width = s->style.stroke + 0.5;
    for (int i = 0; i < count; i++)
        vf_canvas_line(s->canvas, strokes[i][0], strokes[i][1], width + 2 * s->style.shadow,
                       VF_SHADOW);
    for (int i = 0; i < count; i++)
        vf_canvas_line(s->canvas, strokes[i][0], strokes[i][1], width, colour);
}

static void draw_count(const painter *s, vf_point from, vf_point direction, const char *side,
                       int64_t count)
{
    const double length = 1.4 * s->style.text, barb = length / 4;
    const vf_point tip = moved(from, direction, length), neck = moved(tip, direction, -barb);
    const vf_point across = { -direction.y, direction.x };
    draw_strokes(s,
                 (const vf_point[][2]){ { from, tip },
                                        { tip, moved(neck, across, barb) },
                                        { tip, moved(neck, across, -barb) } },
                 3);
    char text[48];
    snprintf(text, sizeof text, "%s %" PRId64, side, count);
    draw_tag(s, moved(tip, direction, barb), direction, text);
}

/* The counts keep near the first point, out of the way of what crosses in the middle. */
static void draw_line(const painter *s, const vf_polygon *line, const vf_geometry *geometry,
                      vf_line_totals totals)
{
    vf_point ends[2];
    vf_line_within(line, geometry->crop, ends);
    const vf_point a = vf_from_source(geometry, ends[0]), b = vf_from_source(geometry, ends[1]);
    const double length = hypot(b.x - a.x, b.y - a.y);
    if (!(length > 0))
        return;
    const vf_point along = { (b.x - a.x) / length, (b.y - a.y) / length };
    const double name = 2 * radius_towards(vf_tag_size(s->font, s->canvas, line->name), along);
    const vf_point counts = moved(a, along, fmin(name + 2.5 * s->style.text, length));
    draw_strokes(s, (const vf_point[][2]){ { a, b } }, 1);
    draw_count(s, counts, (vf_point){ along.y, -along.x }, "left", totals.to[VF_LEFT]);
    draw_count(s, counts, (vf_point){ -along.y, along.x }, "right", totals.to[VF_RIGHT]);
    draw_tag(s, a, along, line->name);
}

vf_status vf_draw_lines(vf_canvas canvas, const vf_result *result, const vf_settings *settings,
                        vf_error *err)
{
    const vf_line_totals *totals = vf_data_of(result, &vf_line_totals_output);
    painter s = { canvas, .style = vf_style_for(canvas.size) };
    s.font = vf_font_open(s.style.text);
    if (!s.font)
        return vf_fail_memory(err);
    for (int i = 0; i < settings->lines.count; i++)
        draw_line(&s, &settings->lines.items[i], &result->geometry, totals[i]);
    return vf_font_close(s.font) ? VF_OK : vf_fail_memory(err);
}
