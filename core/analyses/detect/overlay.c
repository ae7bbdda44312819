#include <stdio.h>

#include "core/analyses/detect/detect.h"
#include "core/analyses/detect/overlap.h"
#include "core/draw/style.h"
#include "core/draw/text.h"

enum {
    MAX_LABELS = 1024, /* only so many of the best are labelled */
    CROWDED = 8,       /* full labels may hide one part in so many of the frame */
};

/* All are light enough for black text, and neighbours differ most. */
static const vf_colour palette[] = {
    { 80, 240, 100, 255 }, { 255, 215, 40, 255 },  { 60, 215, 255, 255 },  { 255, 125, 205, 255 },
    { 255, 150, 50, 255 }, { 185, 150, 255, 255 }, { 200, 250, 70, 255 },  { 255, 115, 105, 255 },
    { 90, 250, 210, 255 }, { 125, 170, 255, 255 }, { 255, 205, 165, 255 }, { 240, 130, 255, 255 },
};
enum { COLOURS = sizeof palette / sizeof *palette };

typedef struct {
    vf_canvas canvas;
    vf_style style;
    vf_font *font;
    vf_rect labels[MAX_LABELS]; /* those drawn so far */
    int count;
} painter;

typedef struct {
    char full[VF_MAX_LABEL + 64], brief[48];
} label_text;

static vf_colour colour_of(const vf_detection *detection)
{
    return palette[(detection->track ? detection->track : detection->model) % COLOURS];
}

static void draw_box(const painter *s, const vf_detection *detection)
{
    const vf_rect rect = vf_box_pixels(detection->box);
    vf_canvas_border(s->canvas, vf_grown(rect, s->style.shadow), s->style.shadow, VF_SHADOW);
    vf_canvas_border(s->canvas, rect, s->style.stroke, colour_of(detection));
}

static bool is_free(const painter *s, vf_rect a)
{
    for (const vf_rect *b = s->labels; b < s->labels + s->count; b++)
        if (a.x < b->x + b->width && b->x < a.x + a.width && a.y < b->y + b->height &&
            b->y < a.y + a.height)
            return false;
    return true;
}

/* Tries above the box, below it and inside it, flush with its left side and then with its right. */
static bool find_room(const painter *s, vf_rect box, vf_size size, vf_rect *room)
{
    const vf_size spare = { s->canvas.size.width - size.width,
                            s->canvas.size.height - size.height };
    if (spare.width < 0 || spare.height < 0)
        return false;
    const int tops[] = { box.y - size.height, box.y + box.height, box.y };
    const int lefts[] = { box.x, box.x + box.width - size.width };
    for (size_t i = 0; i < sizeof tops / sizeof *tops; i++)
        for (size_t j = 0; j < sizeof lefts / sizeof *lefts; j++) {
            *room = (vf_rect){ vf_clamp(lefts[j], 0, spare.width),
                               vf_clamp(tops[i], 0, spare.height), size.width, size.height };
            if (is_free(s, vf_grown(*room, s->style.shadow)))
                return true;
        }
    return false;
}

static bool try_label(painter *s, const vf_detection *detection, const char *text)
{
    vf_rect room;
    if (!find_room(s, vf_box_pixels(detection->box), vf_tag_size(s->font, s->canvas, text), &room))
        return false;
    s->labels[s->count++] = room;
    vf_tag_draw(s->font, s->canvas, room, text, colour_of(detection));
    return true;
}

static label_text label_text_of(const vf_detection *detection)
{
    const char *label = detection->label;
    label_text words;
    if (isnan(detection->score)) {
        snprintf(words.brief, sizeof words.brief, "#%d", detection->track);
        snprintf(words.full, sizeof words.full, "%s%s%s", label ? label : "", label ? " " : "",
                 words.brief);
    } else if (detection->track) {
        snprintf(words.brief, sizeof words.brief, "#%d", detection->track);
        snprintf(words.full, sizeof words.full, "%s %.2f %s", label, detection->score, words.brief);
    } else {
        snprintf(words.brief, sizeof words.brief, "%.2f", detection->score);
        snprintf(words.full, sizeof words.full, "%s %s", label, words.brief);
    }
    return words;
}

static void draw_labels(painter *s, const vf_detection *items, size_t count)
{
    const size_t area = count * vf_area(vf_tag_size(s->font, s->canvas, label_text_of(items).full));
    const bool crowded = count > 1 && area > vf_area(s->canvas.size) / CROWDED;
    for (size_t i = 0; i < count && i < MAX_LABELS; i++) {
        const label_text words = label_text_of(&items[i]);
        if (crowded || !try_label(s, &items[i], words.full))
            try_label(s, &items[i], words.brief);
    }
}

vf_status vf_draw_boxes(vf_canvas canvas, const vf_detection *items, size_t count, vf_error *err)
{
    if (count == 0)
        return VF_OK;
    painter s = { canvas, .style = vf_style_for(canvas.size) };
    s.font = vf_font_open(s.style.text);
    if (!s.font)
        return vf_fail_memory(err);
    for (size_t i = count; i-- > 0;) /* the best on top */
        draw_box(&s, &items[i]);
    draw_labels(&s, items, count);
    return vf_font_close(s.font) ? VF_OK : vf_fail_memory(err);
}

vf_status vf_draw_detections(vf_canvas canvas, const vf_result *result, const vf_settings *settings,
                             vf_error *err)
{
    (void)settings;
    const vf_value detections = vf_value_of(result, &vf_detections_output);
    return vf_draw_boxes(canvas, detections.data, detections.count, err);
}
