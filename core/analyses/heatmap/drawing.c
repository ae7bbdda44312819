#include "core/analyses/heatmap/drawing.h"

#include <stdio.h>

#include "core/draw/font.h"
#include "core/draw/regions.h"
#include "core/draw/style.h"

/* Lightness rises evenly, so the order shows in grey print and to colour-blind eyes too. Rare
 * motion lets the frame show through. */
static const vf_colour scale[] = { { 60, 20, 140, 100 },
                                   { 145, 35, 150, 175 },
                                   { 220, 70, 95, 210 },
                                   { 250, 150, 45, 230 },
                                   { 255, 245, 150, 240 } };

static uint8_t between(uint8_t a, uint8_t b, float weight)
{
    return (uint8_t)lroundf(vf_lerp(a, b, weight));
}

/* The level is from 0 to 1. */
static vf_colour colour_at(float level)
{
    enum { STEPS = sizeof scale / sizeof *scale - 1 };
    const int step = vf_min((int)(level * STEPS), STEPS - 1);
    const float weight = level * STEPS - (float)step;
    const vf_colour a = scale[step], b = scale[step + 1];
    return (vf_colour){ between(a.r, b.r, weight), between(a.g, b.g, weight),
                        between(a.b, b.b, weight), between(a.opacity, b.opacity, weight) };
}

static bool is_included(const vf_heat *heat, int x, int y)
{
    return !heat->included || heat->included[y * heat->geometry.size.width + x];
}

/* Of a cell, or of the nearest. */
static float count_of(const vf_heat *heat, int column, int row)
{
    const vf_motion_mask grid = { .span = heat->span, .included = heat->included };
    const int x = vf_clamp(column, 0, heat->cells.width - 1);
    const int y = vf_clamp(row, 0, heat->cells.height - 1);
    const uint32_t count = heat->counts[y * heat->cells.width + x];
    return vf_motion_cell_included(&grid, heat->geometry.size, x, y) ? (float)count : 0;
}

static float count_at(const vf_heat *heat, int x, int y)
{
    const float across = ((float)x + 0.5F) / (float)heat->span - 0.5F;
    const float down = ((float)y + 0.5F) / (float)heat->span - 0.5F;
    const int column = vf_floor(across), row = vf_floor(down);
    const float weight = across - (float)column;
    return vf_lerp(
        vf_lerp(count_of(heat, column, row), count_of(heat, column + 1, row), weight),
        vf_lerp(count_of(heat, column, row + 1), count_of(heat, column + 1, row + 1), weight),
        down - (float)row);
}

static float highest_count(const vf_heat *heat)
{
    float most = 0;
    for (int row = 0; row < heat->cells.height; row++)
        for (int column = 0; column < heat->cells.width; column++)
            most = vf_maxf(most, count_of(heat, column, row));
    return most;
}

static void draw_dimmed(vf_canvas canvas, const uint8_t *picture)
{
    for (size_t i = 0; i < 3 * vf_area(canvas.size); i += 3)
        canvas.rgb[i] = canvas.rgb[i + 1] = canvas.rgb[i + 2] =
            (uint8_t)((picture[i] + 2 * picture[i + 1] + picture[i + 2]) / 8);
}

/* The level is the root of the count, or one busy spot would leave all else in the dark. */
static void draw_heat(vf_canvas canvas, const vf_heat *heat, float most)
{
    for (int y = 0; y < canvas.size.height; y++)
        for (int x = 0; x < canvas.size.width; x++) {
            const float count = is_included(heat, x, y) ? count_at(heat, x, y) : 0;
            if (count <= 0)
                continue;
            vf_colour colour = colour_at(sqrtf(count / most));
            colour.opacity = between(0, colour.opacity, vf_minf(count, 1));
            vf_canvas_fill(canvas, (vf_rect){ x, y, 1, 1 }, colour);
        }
}

/* The scale, and under its ends and its middle the per cent of frames that they stand for. */
static void draw_scale(vf_font *font, vf_canvas canvas, vf_rect bar, double per_cent)
{
    for (int x = 0; x < bar.width; x++)
        vf_canvas_fill(canvas, (vf_rect){ bar.x + x, bar.y, 1, bar.height },
                       colour_at((float)x / (float)(bar.width - 1)));
    for (int half = 0; half <= 2; half++) {
        char text[32];
        snprintf(text, sizeof text, "%.*g %%", per_cent < 10 ? 2 : 3, per_cent * half * half / 4);
        const int spare = bar.width - vf_font_measure(font, text).width;
        vf_font_draw(font, canvas, bar.x + spare * half / 2, bar.y + bar.height, text, VF_WHITE);
    }
}

static void draw_legend(vf_font *font, vf_canvas canvas, double per_cent)
{
    const char *heading = per_cent > 0 ? "frames with motion" : "no motion";
    const int em = vf_style_for(canvas.size).text, margin = em / 2;
    const vf_size line = vf_font_measure(font, heading);
    const vf_size size = per_cent > 0 ? (vf_size){ 15 * em, 3 * line.height } : line;
    const vf_rect inside = { canvas.size.width - 2 * margin - size.width,
                             canvas.size.height - 2 * margin - size.height, size.width,
                             size.height };
    if (inside.x < canvas.size.width / 3 || inside.y < canvas.size.height / 2)
        return;
    vf_canvas_fill(canvas, vf_grown(inside, margin), VF_SHADOW);
    vf_font_draw(font, canvas, inside.x, inside.y, heading, VF_WHITE);
    if (per_cent > 0)
        draw_scale(font, canvas,
                   (vf_rect){ inside.x, inside.y + line.height + margin / 2, size.width,
                              line.height - margin / 2 },
                   per_cent);
}

vf_status vf_draw_heatmap(const vf_heat *heat, const vf_settings *settings, uint8_t *rgb,
                          vf_error *err)
{
    const vf_canvas canvas = { rgb, heat->geometry.size };
    const float most = highest_count(heat);
    draw_dimmed(canvas, heat->picture);
    draw_heat(canvas, heat, most);
    VF_TRY(vf_draw_regions(canvas, settings, &heat->geometry, 0, err));
    vf_font *font = vf_font_open(vf_style_for(canvas.size).text);
    if (!font)
        return vf_fail_memory(err);
    draw_legend(font, canvas, 100.0 * most / (double)heat->frames);
    return vf_font_close(font) ? VF_OK : vf_fail_memory(err);
}
