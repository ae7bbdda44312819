#include "core/analyses/events/plot.h"

#include <inttypes.h>
#include <stdio.h>

#include "core/analyses/events/axis.h"
#include "core/draw/style.h"

/* In pixels. */
enum {
    TEXT = 15,
    TITLE = 20,
    LINE = 22, /* from one line of text to the next */
    GAP = 6,
    LEFT = 72,
    RIGHT = 48,
    BOTTOM = 60,
    SWATCH = 20,
    NAME = 190, /* a region's, at most */
    LANES = 64, /* for all the regions' events together, at most */
};

static const vf_colour ink = { 30, 30, 30, 255 }, grid = { 0, 0, 0, 28 },
                       shade = { 255, 233, 188, 255 };
/* All are dark enough for white paper, and neighbours differ most. */
static const vf_colour palette[] = {
    { 20, 95, 190, 255 },  { 210, 50, 40, 255 }, { 20, 140, 70, 255 },   { 135, 60, 180, 255 },
    { 205, 120, 0, 255 },  { 0, 160, 175, 255 }, { 225, 80, 165, 255 },  { 70, 70, 70, 255 },
    { 135, 145, 10, 255 }, { 125, 75, 40, 255 }, { 120, 140, 240, 255 }, { 120, 10, 60, 255 },
};
enum { COLOURS = sizeof palette / sizeof *palette };

typedef struct {
    vf_canvas canvas;
    vf_font *font;
    const vf_history *history;
    int areas;
    vf_plot_axis time, share; /* in seconds and in per cent */
    vf_rect field;            /* between the axes */
} plot;

static double x_of(const plot *p, double time)
{
    const double part = (time - p->time.low) / (p->time.high - p->time.low);
    return p->field.x + part * (p->field.width - 1) + 0.5;
}

static double y_of(const plot *p, double per_cent)
{
    return p->field.y + (1 - per_cent / p->share.high) * (p->field.height - 1) + 0.5;
}

static int column_of(const plot *p, int bin)
{
    const vf_history *h = p->history;
    return (int)x_of(p, p->time.low + fmin(bin * h->bin_seconds, h->end - h->start));
}

/* The anchor is the point of the text's box that lies at (x, y), in halves of its sides. */
typedef enum { START, MIDDLE, END } anchor;

static void write_at(const plot *p, int x, int y, anchor across, anchor down, const char *text)
{
    const vf_size size = vf_font_measure(p->font, text);
    vf_font_draw(p->font, p->canvas, x - size.width * (int)across / 2,
                 y - size.height * (int)down / 2, text, ink);
}

static double highest_share(const vf_history *history, int areas)
{
    float peak = 0;
    for (int area = 0; area < areas; area++)
        for (int i = 0; i < VF_HISTORY_BINS; i++)
            peak = vf_maxf(peak, history->bins[area][i].peak);
    return peak;
}

/* Writes an entry of the legend at the pen, on a new line if need be, and moves the pen on. */
static void add_entry(const plot *p, vf_point *pen, const char *name, vf_colour colour, int height)
{
    const vf_phrase fitted = vf_fitted_phrase(p->font, name, NAME);
    const int width = SWATCH + GAP + vf_font_measure(p->font, fitted.text).width;
    if (pen->x + width > VF_PLOT_WIDTH - RIGHT)
        *pen = (vf_point){ LEFT, pen->y + LINE };
    const int x = (int)pen->x, y = (int)pen->y;
    vf_canvas_fill(p->canvas, (vf_rect){ x, y - height / 2, SWATCH, height }, colour);
    write_at(p, x + SWATCH + GAP, y, START, MIDDLE, fitted.text);
    pen->x += width + SWATCH;
}

/* Returns the row below it. */
static int draw_legend(const plot *p, int top)
{
    const vf_polygons *regions = &p->history->settings->regions;
    const int64_t events = p->history->events;
    vf_point pen = { LEFT, top + LINE / 2.0 };
    for (int i = 0; i < p->areas; i++)
        add_entry(p, &pen, regions->count ? regions->items[i].name : "whole frame",
                  palette[i % COLOURS], 3);
    char count[32] = "no events";
    if (events)
        snprintf(count, sizeof count, "%" PRId64 " event%s", events, events > 1 ? "s" : "");
    add_entry(p, &pen, count, shade, TEXT);
    return (int)pen.y + LINE / 2;
}

/* Fills some rows wherever the area is in an event, however short. */
static void draw_events(const plot *p, int area, int top, int height, vf_colour colour)
{
    const vf_history_bin *bins = p->history->bins[area];
    for (int i = 0; i < VF_HISTORY_BINS; i++) {
        if (!bins[i].in_event)
            continue;
        const int left = column_of(p, i) - 1;
        while (i + 1 < VF_HISTORY_BINS && bins[i + 1].in_event)
            i++;
        const int right = column_of(p, i) + 2;
        vf_canvas_fill(p->canvas, (vf_rect){ left, top, right - left, height }, colour);
    }
}

/* Shading cannot tell whose an event is, so several regions each get a lane. */
static int lane_height(const plot *p)
{
    return p->areas > 1 ? vf_min(GAP, LANES / p->areas) : 0;
}

static void draw_axes(const plot *p)
{
    const vf_rect f = p->field;
    const int base = f.y + f.height - 1;
    for (int i = 0; i < vf_axis_ticks(&p->share); i++) {
        const double value = vf_axis_tick(&p->share, i);
        const int y = (int)y_of(p, value);
        vf_canvas_fill(p->canvas, (vf_rect){ f.x, y, f.width, 1 }, grid);
        vf_canvas_fill(p->canvas, (vf_rect){ f.x - GAP, y, GAP, 1 }, ink);
        write_at(p, f.x - 2 * GAP, y, END, MIDDLE, vf_axis_phrase(&p->share, value).text);
    }
    for (int i = 0; i < vf_axis_ticks(&p->time); i++) {
        const double value = vf_axis_tick(&p->time, i);
        const int x = (int)x_of(p, value);
        vf_canvas_fill(p->canvas, (vf_rect){ x, f.y, 1, f.height }, grid);
        vf_canvas_fill(p->canvas, (vf_rect){ x, base + 1, 1, GAP }, ink);
        write_at(p, x, base + GAP + 2, MIDDLE, START, vf_axis_phrase(&p->time, value).text);
    }
    vf_canvas_fill(p->canvas, (vf_rect){ f.x, f.y, 1, f.height }, ink);
    vf_canvas_fill(p->canvas, (vf_rect){ f.x, base, f.width, 1 }, ink);
    const vf_date_text day = vf_date_format(p->time.midnight, "time of day, from %F");
    write_at(p, f.x + f.width / 2, base + 2 * GAP + LINE, MIDDLE, START,
             p->time.midnight.is_known ? day.text
             : p->time.is_clock        ? "time (h:mm:ss)"
                                       : "time (s)");
}

/* Through the highest share in each column of pixels. Few frames each get a dot. */
static void draw_curve(const plot *p, int area)
{
    const vf_history_bin *bins = p->history->bins[area];
    const vf_colour colour = palette[area % COLOURS];
    const double width = 1.5, dot = p->history->frames * LINE < p->field.width ? GAP : 0;
    vf_point last = { 0 };
    for (int i = 0; i < VF_HISTORY_BINS; i++) {
        if (!bins[i].has_frame)
            continue;
        const int column = column_of(p, i);
        float peak = bins[i].peak;
        while (i + 1 < VF_HISTORY_BINS && column_of(p, i + 1) == column)
            peak = vf_maxf(peak, bins[++i].peak);
        const vf_point point = { column + 0.5, y_of(p, 100.0 * peak) };
        vf_canvas_line(p->canvas, last.x > 0 ? last : point, point, width, colour);
        if (dot > 0)
            vf_canvas_line(p->canvas, point, point, dot, colour);
        last = point;
    }
}

static void draw_body(plot *p, int top)
{
    const int label = draw_legend(p, top) + GAP, lanes = label + LINE, lane = lane_height(p);
    write_at(p, 2 * GAP, label, START, START,
             p->history->settings->regions.count ? "share of the region in motion (%)"
                                                 : "share of the frame in motion (%)");
    const int y = lanes + p->areas * lane + GAP;
    p->field = (vf_rect){ LEFT, y, VF_PLOT_WIDTH - LEFT - RIGHT, VF_PLOT_HEIGHT - BOTTOM - y };
    for (int area = 0; area < p->areas; area++) {
        draw_events(p, area, p->field.y, p->field.height, shade);
        draw_events(p, area, lanes + area * lane, lane - lane / 3, palette[area % COLOURS]);
    }
    draw_axes(p);
    for (int area = p->areas; area-- > 0;)
        draw_curve(p, area);
}

static bool draw_title(vf_canvas canvas, const char *title)
{
    vf_font *font = vf_font_open(TITLE);
    if (!font)
        return false;
    vf_font_draw(font, canvas, LEFT, 2 * GAP,
                 vf_fitted_phrase(font, title, VF_PLOT_WIDTH - LEFT - RIGHT).text, ink);
    return vf_font_close(font);
}

vf_status vf_draw_plot(const vf_history *history, const char *title, uint8_t *rgb, vf_error *err)
{
    const int areas = vf_event_areas(history->settings);
    const double origin = history->first.input_start;
    plot p = { .canvas = { rgb, { VF_PLOT_WIDTH, VF_PLOT_HEIGHT } },
               .font = vf_font_open(TEXT),
               .history = history,
               .areas = areas,
               .time = history->date.is_known
                           ? vf_axis_of_day(history->date, history->end - history->start)
                           : vf_axis_of_time(history->start - origin, history->end - origin),
               .share = vf_axis_up_to(100 * highest_share(history, areas)) };
    if (!p.font)
        return vf_fail_memory(err);
    vf_canvas_fill(p.canvas, (vf_rect){ 0, 0, VF_PLOT_WIDTH, VF_PLOT_HEIGHT }, VF_WHITE);
    draw_body(&p, 4 * GAP + TITLE);
    return vf_font_close(p.font) && draw_title(p.canvas, title) ? VF_OK : vf_fail_memory(err);
}
