#include "core/train/evaluate.h"

#include <math.h>
#include <stdlib.h>

#include "core/analyses/detect/overlap.h"

enum { MISS_RATE_POINTS = 9 };
/* Stands in for a miss rate of 0, which has no logarithm. */
static const double LEAST_MISS_RATE = 1e-10;

/* A detection, and the counts once it and all those with higher scores are accepted. */
typedef struct {
    const vf_detection *detection;
    int image;
    size_t hits, false_alarms;
} curve_point;

static int best_first(const void *left, const void *right)
{
    const curve_point *a = left, *b = right;
    if (a->detection->score != b->detection->score)
        return a->detection->score > b->detection->score ? -1 : 1;
    return a->image != b->image ? a->image - b->image : (int)(a->detection - b->detection);
}

static vf_box reshaped(vf_box box, float aspect)
{
    const float width = aspect * box.height;
    return (vf_box){ box.x + (box.width - width) / 2, box.y, width, box.height };
}

static bool take_match(const vf_labelled *truth, bool *taken, vf_box box, float aspect)
{
    int best = 0;
    float most = 0;
    for (int i = 0; i < truth->box_count; i++) {
        const float overlap = vf_box_iou(reshaped(box, aspect), reshaped(truth->boxes[i], aspect));
        if (!taken[i] && overlap > most) {
            best = i;
            most = overlap;
        }
    }
    if (most < VF_MATCH_IOU)
        return false;
    taken[best] = true;
    return true;
}

static bool is_in_crowd(const vf_labelled *truth, vf_box box)
{
    for (int i = 0; i < truth->crowd_count; i++)
        if (vf_box_intersection(box, truth->crowds[i]) >= VF_MATCH_IOU * box.width * box.height)
            return true;
    return false;
}

/* Keeps only the last point of each score, since no threshold separates equal scores. */
static size_t merge_ties(curve_point *curve, size_t count)
{
    size_t kept = 0;
    for (size_t i = 0; i < count; i++)
        if (i + 1 == count || curve[i + 1].detection->score != curve[i].detection->score)
            curve[kept++] = curve[i];
    return kept;
}

static double precision_at(curve_point point)
{
    return point.hits ? (double)point.hits / (double)(point.hits + point.false_alarms) : 0;
}

static double average_precision(const curve_point *curve, size_t count, size_t objects)
{
    double envelope = 0, area = 0;
    for (size_t i = count; i-- > 0;) {
        envelope = fmax(envelope, precision_at(curve[i]));
        area += envelope * (double)(curve[i].hits - (i ? curve[i - 1].hits : 0));
    }
    return area / (double)objects;
}

static double log_average_miss_rate(const curve_point *curve, size_t count, size_t objects,
                                    int images)
{
    double sum = 0;
    size_t next = 0, hits = 0;
    for (int point = 0; point < MISS_RATE_POINTS; point++) {
        const double allowed = images / pow(100, 1 - point / (MISS_RATE_POINTS - 1.0));
        while (next < count && (double)curve[next].false_alarms <= allowed)
            hits = curve[next++].hits;
        sum += log(fmax(1 - (double)hits / (double)objects, LEAST_MISS_RATE));
    }
    return exp(sum / MISS_RATE_POINTS);
}

static vf_evaluation summarise(const curve_point *curve, size_t count, size_t objects, int images)
{
    curve_point at_zero = { 0 };
    for (size_t i = 0; i < count && curve[i].detection->score >= 0; i++)
        at_zero = curve[i];
    return (vf_evaluation){
        .objects = objects,
        .average_precision = average_precision(curve, count, objects),
        .miss_rate = log_average_miss_rate(curve, count, objects, images),
        .precision = precision_at(at_zero),
        .recall = (double)at_zero.hits / (double)objects,
    };
}

static void rank(const vf_detections *found, int images, curve_point *curve)
{
    size_t count = 0;
    for (int image = 0; image < images; image++)
        for (size_t i = 0; i < found[image].count; i++)
            curve[count++] = (curve_point){ .detection = &found[image].items[i], .image = image };
    qsort(curve, count, sizeof *curve, best_first);
}

/* `taken` has `pitch` flags for each image. */
static void match_detections(const vf_labelled *truth, bool *taken, size_t pitch, float aspect,
                             curve_point *curve, size_t count)
{
    size_t hits = 0, false_alarms = 0;
    for (size_t i = 0; i < count; i++) {
        const int image = curve[i].image;
        const vf_box box = curve[i].detection->box;
        if (take_match(&truth[image], taken + (size_t)image * pitch, box, aspect))
            hits++;
        else if (!is_in_crowd(&truth[image], reshaped(box, aspect)))
            false_alarms++;
        curve[i].hits = hits;
        curve[i].false_alarms = false_alarms;
    }
}

vf_status vf_evaluate(const vf_labelled *truth, const vf_detections *found, int images,
                      float aspect, vf_evaluation *evaluation, vf_error *err)
{
    size_t count = 0, objects = 0, most_boxes = 0;
    for (int image = 0; image < images; image++) {
        const size_t boxes = (size_t)truth[image].box_count;
        count += found[image].count;
        objects += boxes;
        most_boxes = boxes > most_boxes ? boxes : most_boxes;
    }
    curve_point *curve = calloc(count + 1, sizeof *curve);
    bool *taken = calloc((size_t)images * most_boxes + 1, sizeof *taken);
    const vf_status status = curve && taken ? VF_OK : vf_fail_memory(err);
    if (curve && taken) {
        rank(found, images, curve);
        match_detections(truth, taken, most_boxes, aspect, curve, count);
        *evaluation = summarise(curve, merge_ties(curve, count), objects, images);
    }
    free(curve);
    free(taken);
    return status;
}
