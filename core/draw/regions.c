#include "core/draw/regions.h"

#include "core/draw/style.h"
#include "core/draw/text.h"
#include "core/frame/areas.h"

static const vf_colour resting = { 200, 220, 240, 255 }, lit = { 255, 235, 90, 255 };

static vf_point corner(const vf_polygon *polygon, int i, const vf_geometry *geometry)
{
    return vf_from_source(geometry, polygon->points[i % polygon->count]);
}

static bool reaches_row(const vf_polygons *polygons, int y, const vf_geometry *geometry)
{
    const double level = vf_to_source(geometry, (vf_point){ 0, y + 0.5 }).y;
    for (const vf_polygon *p = polygons->items; p < polygons->items + polygons->count; p++)
        for (int i = 1; i < p->count; i++)
            if ((p->points[i].y <= level) != (p->points[0].y <= level))
                return true;
    return false;
}

static void hatch_ignored(vf_canvas canvas, const vf_settings *settings,
                          const vf_geometry *geometry)
{
    enum { DIMMING = 130, STRIPE = 255 };
    const vf_colour grey = { 88, 88, 88, 230 };
    const vf_style style = vf_style_for(canvas.size);
    const int width = canvas.size.width, period = style.grid / 2;
    uint8_t row[VF_MAX_SIDE];
    for (int y = 0; y < canvas.size.height; y++) {
        if (!reaches_row(&settings->ignored, y, geometry))
            continue;
        vf_area_row(row, y, 0, settings, geometry);
        int left = width, right = 0;
        for (int x = 0; x < width; x++) {
            row[x] = row[x] ? 0 : (x + y) % period < style.stroke ? STRIPE : DIMMING;
            left = row[x] ? vf_min(left, x) : left;
            right = row[x] ? x + 1 : right;
        }
        vf_canvas_stencil(canvas, (vf_rect){ left, y, right - left, 1 }, row + left, grey);
    }
}

static void draw_outline(vf_canvas canvas, const vf_polygon *polygon, const vf_geometry *geometry,
                         double width, vf_colour colour)
{
    for (int i = 0; i < polygon->count; i++)
        vf_canvas_line(canvas, corner(polygon, i, geometry), corner(polygon, i + 1, geometry),
                       width, colour);
}

/* Hangs from the corner nearest the top left, so regions that share an edge keep their names apart.
 */
static void draw_name(vf_font *font, vf_canvas canvas, const vf_polygon *polygon,
                      const vf_geometry *geometry, vf_colour colour)
{
    vf_point at = corner(polygon, 0, geometry);
    for (int i = 1; i < polygon->count; i++) {
        const vf_point other = corner(polygon, i, geometry);
        if (other.x + other.y < at.x + at.y)
            at = other;
    }
    const vf_size size = vf_tag_size(font, canvas, polygon->name);
    const vf_rect plate = { (int)fmax(fmin(at.x, canvas.size.width - size.width), 0),
                            (int)fmax(fmin(at.y, canvas.size.height - size.height), 0), size.width,
                            size.height };
    vf_tag_draw(font, canvas, plate, polygon->name, colour);
}

vf_status vf_draw_regions(vf_canvas canvas, const vf_settings *settings,
                          const vf_geometry *geometry, uint32_t active, vf_error *err)
{
    const vf_polygons *regions = &settings->regions;
    if (!regions->count && !settings->ignored.count)
        return VF_OK;
    const vf_style style = vf_style_for(canvas.size);
    hatch_ignored(canvas, settings, geometry);
    vf_font *font = vf_font_open(style.text);
    if (!font)
        return vf_fail_memory(err);
    for (unsigned is_lit = 0; is_lit <= 1; is_lit++) /* the lit ones on top */
        for (int i = 0; i < regions->count; i++) {
            if ((active >> i & 1) != is_lit)
                continue;
            const double width = 0.5 + (is_lit ? style.stroke : fmax(1, style.stroke / 2.0));
            draw_outline(canvas, &regions->items[i], geometry, width + 2 * style.shadow, VF_SHADOW);
            draw_outline(canvas, &regions->items[i], geometry, width, is_lit ? lit : resting);
        }
    for (int i = 0; i < regions->count; i++)
        draw_name(font, canvas, &regions->items[i], geometry, active >> i & 1 ? lit : resting);
    return vf_font_close(font) ? VF_OK : vf_fail_memory(err);
}
