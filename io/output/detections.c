#include "io/output/detections.h"

#include "io/output/fields.h"
#include "io/text.h"

typedef struct {
    double x, y, width, height, score;
} figures;

/* The edges are rounded, not the sides, so that a box stays within its frame. */
static figures figures_of(const vf_detection *detection)
{
    const vf_box box = detection->box;
    const double x = vf_rounded(box.x, 100), y = vf_rounded(box.y, 100);
    return (figures){ x, y, vf_rounded((double)box.x + box.width - x, 100),
                      vf_rounded((double)box.y + box.height - y, 100),
                      vf_rounded(detection->score, 1e4) };
}

json_t *vf_detections_json(const vf_detect_settings *settings, const vf_detect_result *found)
{
    json_t *list = json_array();
    int failed = 0;
    for (size_t i = 0; i < found->count; i++) {
        const vf_detection *d = &found->items[i];
        const figures f = figures_of(d);
        failed |= json_array_append_new(
            list, json_pack("{sf sf sf sf sf si so so}", "x", f.x, "y", f.y, "w", f.width, "h",
                            f.height, "score", f.score, "class", d->model, "label",
                            vf_json_text(settings->models[d->model].label), "track",
                            d->track ? json_integer(d->track) : json_null()));
    }
    if (!failed)
        return list;
    json_decref(list);
    return NULL;
}
