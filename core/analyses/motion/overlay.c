#include <string.h>

#include "core/analyses/detect/detect.h"
#include "core/analyses/detect/overlap.h"
#include "core/analyses/motion/motion.h"
#include "core/draw/style.h"

/* A red that no detection's box has. */
static const vf_colour tint = { 255, 30, 30, 56 }, outline = { 255, 50, 50, 255 },
                       box_colour = { 255, 150, 150, 200 };

typedef struct {
    vf_canvas canvas;
    const vf_motion_mask *mask;
    double width; /* of lines */
} painter;

typedef struct {
    int x, y;
} cell;

static inline bool is_set(const painter *s, int x, int y)
{
    const vf_motion_mask *mask = s->mask;
    return x >= 0 && y >= 0 && x < mask->size.width && y < mask->size.height &&
           mask->cells[y * mask->size.width + x] &&
           vf_motion_cell_included(mask, s->canvas.size, x, y);
}

/* Finds the next run of set cells in row y, from *end on. */
static bool next_run(const painter *s, int y, int *start, int *end)
{
    const int width = s->mask->size.width;
    const uint8_t *row = s->mask->cells + (size_t)y * (size_t)width;
    for (int x = *end; x < width; x++) {
        const uint8_t *found = memchr(row + x, UINT8_MAX, (size_t)(width - x));
        if (!found)
            break;
        *start = *end = x = (int)(found - row);
        while (is_set(s, *end, y))
            ++*end;
        if (*end > *start)
            return true;
    }
    return false;
}

/* The share of set cells around one, by binomial weights. */
static float density(const painter *s, cell c)
{
    int sum = 0;
    for (int dy = -1; dy <= 1; dy++)
        for (int dx = -1; dx <= 1; dx++)
            sum += is_set(s, c.x + dx, c.y + dy) * (2 - dx * dx) * (2 - dy * dy);
    return (float)sum / 16;
}

/* Where the outline passes between the middles of a set cell and a clear one. It draws in at the
 * mask's corners and out in its notches, which smooths steps into slopes. */
static vf_point crossing(const painter *s, cell set, cell clear)
{
    const double part = vf_clampf(density(s, set) + density(s, clear) - 0.5F, 0.2F, 0.8F);
    return (vf_point){ (set.x + 0.5 + part * (clear.x - set.x)) * s->mask->span,
                       (set.y + 0.5 + part * (clear.y - set.y)) * s->mask->span };
}

/* Joins each bare side of a set cell to the next one clockwise along the mask's edge. */
static void outline_cell(const painter *s, cell c)
{
    static const cell sides[] = { { 0, -1 }, { 1, 0 }, { 0, 1 }, { -1, 0 } };
    for (int i = 0; i < 4; i++) {
        const cell outside = { c.x + sides[i].x, c.y + sides[i].y }, along = sides[(i + 1) % 4];
        if (is_set(s, outside.x, outside.y))
            continue;
        const cell ahead = { c.x + along.x, c.y + along.y };
        const cell diagonal = { outside.x + along.x, outside.y + along.y };
        const vf_point to = is_set(s, diagonal.x, diagonal.y) ? crossing(s, diagonal, outside)
                            : is_set(s, ahead.x, ahead.y)     ? crossing(s, ahead, diagonal)
                                                              : crossing(s, c, ahead);
        vf_canvas_line(s->canvas, crossing(s, c, outside), to, s->width, outline);
    }
}

static void draw_mask(const painter *s)
{
    const int span = s->mask->span;
    for (int y = 0; y < s->mask->size.height; y++)
        for (int start, end = 0; next_run(s, y, &start, &end);) {
            vf_canvas_fill(s->canvas,
                           (vf_rect){ start * span, y * span, (end - start) * span, span }, tint);
            for (int x = start; x < end; x++)
                outline_cell(s, (cell){ x, y });
        }
}

/* Detections cover half of the box. */
static bool is_detected(vf_rect rect, const vf_result *result)
{
    const vf_box box = { (float)rect.x, (float)rect.y, (float)rect.width, (float)rect.height };
    const vf_value detections = vf_value_of(result, &vf_detections_output);
    float covered = 0;
    for (size_t i = 0; i < detections.count; i++)
        covered += vf_box_intersection(box, ((const vf_detection *)detections.data)[i].box);
    return 2 * covered >= box.width * box.height;
}

vf_status vf_draw_motion(vf_canvas canvas, const vf_result *result, const vf_settings *settings,
                         vf_error *err)
{
    (void)settings, (void)err;
    const int thin = vf_max(1, vf_style_for(canvas.size).stroke / 2);
    const vf_value value = vf_value_of(result, &vf_motion_boxes_output);
    const vf_rect *boxes = value.data;
    draw_mask(&(painter){ canvas, vf_data_of(result, &vf_motion_mask_output), thin });
    for (size_t i = 0; i < value.count; i++)
        if (!is_detected(boxes[i], result))
            vf_canvas_border(canvas, vf_grown(boxes[i], thin), thin, box_colour);
    return VF_OK;
}

/* Its middle lies in a larger box. */
static bool is_part(vf_rect rect, const vf_rect *boxes, size_t count)
{
    const int x = rect.x + rect.width / 2, y = rect.y + rect.height / 2;
    for (const vf_rect *r = boxes; r < boxes + count; r++)
        if (r->width * r->height > rect.width * rect.height && x >= r->x && x < r->x + r->width &&
            y >= r->y && y < r->y + r->height)
            return true;
    return false;
}

void vf_draw_motion_boxes(vf_canvas canvas, const vf_result *result, bool beside_detections)
{
    const int stroke = vf_style_for(canvas.size).stroke, thin = vf_max(1, stroke / 2);
    const vf_value value = vf_value_of(result, &vf_motion_boxes_output);
    const vf_rect *boxes = value.data;
    for (size_t i = 0; i < value.count; i++)
        if (!(beside_detections && is_detected(boxes[i], result)) &&
            !is_part(boxes[i], boxes, value.count))
            vf_canvas_border(canvas, vf_grown(boxes[i], 2 * stroke + thin), thin, outline);
}
