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

/* The second rule removes the legs of a person, and a small box within a large one. */
static bool overlaps(vf_box a, vf_box b, float iou)
{
    const float shared = vf_box_intersection(a, b);
    const float smaller = fminf(a.width * a.height, b.width * b.height);
    return shared > 0 && (vf_box_iou(a, b) > iou || shared > (1 + iou) / 2 * smaller);
}

void vf_detections_suppress(vf_detections *list, float iou)
{
    vf_detection *items = list->items;
    if (list->count)
        qsort(items, list->count, sizeof *items, best_first);
    if (iou >= 1)
        return;
    size_t kept = 0;
    for (size_t i = 0; i < list->count; i++) {
        size_t better = 0;
        while (better < kept && !(items[better].model == items[i].model &&
                                  overlaps(items[better].box, items[i].box, iou)))
            better++;
        if (better == kept)
            items[kept++] = items[i];
    }
    list->count = kept;
}
