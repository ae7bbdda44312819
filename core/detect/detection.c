#include "core/detect/detection.h"

#include <stdlib.h>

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

static void sort(vf_detection *items, size_t count)
{
    if (count)
        qsort(items, count, sizeof *items, best_first);
}

/* The second rule removes the legs of a person, and a small box within a large one. */
static bool overlaps(vf_box a, vf_box b, float iou)
{
    const float shared = vf_box_intersection(a, b);
    const float smaller = vf_minf(a.width * a.height, b.width * b.height);
    return shared > 0 && (vf_box_iou(a, b) > iou || shared > (1 + iou) / 2 * smaller);
}

void vf_detections_suppress(vf_detections *list, float iou)
{
    vf_detection *items = list->items;
    sort(items, list->count);
    if (iou >= 1)
        return;
    size_t kept = 0;
    for (size_t i = 0; i < list->count; i++) {
        size_t better = 0;
        while (better < kept && !(items[better].model == items[i].model &&
                                  overlaps(items[better].box, items[i].box, iou)))
            better++;
        if (better == kept) {
            /* The dropped ones stay behind the list's new end, for merging. */
            const vf_detection dropped = items[kept];
            items[kept++] = items[i];
            items[i] = dropped;
        }
    }
    list->count = kept;
}

/* The dropped ones are sorted, and none scores more than the best. */
static vf_box merged_box(vf_detection best, const vf_detection *dropped, size_t count)
{
    const vf_box box = best.box;
    double total = VF_MERGE_MARGIN, x = 0, y = 0, width = 0, height = 0;
    for (const vf_detection *other = dropped; other < dropped + count; other++) {
        const double say = VF_MERGE_MARGIN - ((double)best.score - other->score);
        if (say <= 0)
            break;
        if (other->model != best.model || vf_box_iou(box, other->box) <= 0.5F)
            continue;
        total += say;
        x += say * (other->box.x - box.x);
        y += say * (other->box.y - box.y);
        width += say * (other->box.width - box.width);
        height += say * (other->box.height - box.height);
    }
    return (vf_box){ (float)(box.x + x / total), (float)(box.y + y / total),
                     (float)(box.width + width / total), (float)(box.height + height / total) };
}

void vf_detections_merge(vf_detections *list, float iou)
{
    const size_t all = list->count;
    vf_detections_suppress(list, iou);
    if (list->count == all)
        return;
    vf_detection *items = list->items;
    sort(items + list->count, all - list->count);
    for (size_t i = 0, dropped = list->count; i < list->count; i++) {
        while (dropped < all && items[dropped].score > items[i].score)
            dropped++;
        items[i].box = merged_box(items[i], items + dropped, all - dropped);
    }
    vf_detections_suppress(list, iou);
}
