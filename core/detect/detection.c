#include "core/detect/detection.h"

#include <stdlib.h>

#include "core/detect/model.h"
#include "core/detect/overlap.h"

vf_status vf_detections_add(vf_detections *list, vf_detection detection, vf_error *err)
{
    if (list->count == list->room) {
        const size_t room = 2 * list->room + 64;
        vf_detection *items = reallocarray(list->items, room, sizeof *items);
        if (!items)
            return vf_fail_memory(err);
        list->items = items;
        list->room = room;
    }
    list->items[list->count++] = detection;
    return VF_OK;
}

/* No two detections tie, so the order does not depend on the C library's sort. */
static int best_first(const void *first, const void *second)
{
    const vf_detection *a = first, *b = second;
    const float keys[][2] = {
        { b->score, a->score }, { (float)a->model, (float)b->model }, { a->box.y, b->box.y },
        { a->box.x, b->box.x }, { a->box.height, b->box.height },     { a->box.width, b->box.width }
    };
    for (size_t i = 0; i < sizeof keys / sizeof keys[0]; i++)
        if (keys[i][0] != keys[i][1])
            return keys[i][0] < keys[i][1] ? -1 : 1;
    return 0;
}

void vf_detections_sort(vf_detections *list)
{
    if (list->count)
        qsort(list->items, list->count, sizeof *list->items, best_first);
}

/* The second rule removes the legs of a person, and a small box within a large one. */
static bool overlaps(vf_box a, vf_box b, float iou)
{
    const float shared = vf_box_intersection(a, b);
    const float smaller = vf_minf(a.width * a.height, b.width * b.height);
    return shared > 0 && (vf_box_iou(a, b) > iou || shared > (1 + iou) / 2 * smaller);
}

static bool is_hidden(vf_detection one, const vf_detection *kept, size_t count, float iou)
{
    for (const vf_detection *better = kept; better < kept + count; better++)
        if (better->model == one.model && overlaps(better->box, one.box, iou))
            return true;
    return false;
}

float vf_least_with_a_say(float score)
{
    return vf_maxf(score - 1, vf_minf(score, VF_LOWEST_SCORE));
}

/* Of the first of these, which are sorted. */
static vf_box merged_box(const vf_detection *items, size_t count)
{
    const vf_box box = items->box;
    const double least = vf_least_with_a_say(items->score);
    double total = 0, x = 0, y = 0, width = 0, height = 0;
    for (const vf_detection *other = items; other < items + count && other->score > least;
         other++) {
        if (other->model != items->model || vf_box_iou(box, other->box) <= 0.5F)
            continue;
        const double say = other->score - least;
        total += say;
        x += say * other->box.x;
        y += say * other->box.y;
        width += say * other->box.width;
        height += say * other->box.height;
    }
    return total > 0 ? (vf_box){ (float)(x / total), (float)(y / total), (float)(width / total),
                                 (float)(height / total) }
                     : box;
}

void vf_detections_merge(vf_detections *list, float threshold, float iou)
{
    vf_detections_sort(list);
    vf_detection *items = list->items;
    size_t kept = 0;
    for (size_t i = 0; i < list->count && items[i].score >= threshold; i++) {
        vf_detection one = items[i];
        if (iou < 1) {
            if (is_hidden(one, items, kept, iou))
                continue;
            one.box = merged_box(items + i, list->count - i);
            if (is_hidden(one, items, kept, iou))
                continue;
        }
        items[kept++] = one;
    }
    list->count = kept;
}
