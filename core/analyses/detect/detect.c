#include "core/analyses/detect/detect.h"

#include <stdlib.h>

#include "core/analyses/detect/pick.h"
#include "core/analyses/detect/yolo_search.h"
#include "core/analyses/picture/picture.h"
#include "core/graph/plan.h"

/* The work on one frame of a batch, which any thread may do. */
typedef struct {
    const vf_result *result; /* NULL if it was not searched */
    size_t number;           /* among the batch's searched frames */
    vf_detections hits, more;
    vf_status status;
    vf_error err;
} picking;

typedef struct {
    vf_yolo_search search;
    int first_class;
    vf_mirror predictions[VF_MAX_SLOTS]; /* by searched frame */
} network_search;

typedef struct {
    const vf_layout *layout;
    const vf_detect_settings *settings;
    vf_search searches[VF_MAX_MODELS]; /* of the HOG models */
    int search_count, classes[VF_MAX_MODELS];
    size_t windows;                 /* in a frame */
    vf_mirror scores[VF_MAX_SLOTS]; /* by searched frame, then by model */
    vf_class_set reported;
    void *filter; /* its state, or NULL */
    bool is_enqueued[VF_MAX_SLOTS][VF_MAX_BATCH];
    vf_yolo_picture *pictures; /* of the batch that is being enqueued */
    picking *pickings;
    int picking_count, picked_slot;
    int network_count;
    network_search networks[];
} detect_state;

static vf_status draw_picture(const vf_result *result, const vf_settings *settings, uint8_t *rgb,
                              vf_error *err)
{
    return vf_draw_detections(vf_picture_canvas(result, rgb), result, settings, err);
}

static const vf_column count_columns[] = { { "detections", .type = VF_COLUMN_INT }, { 0 } };

/* In the whole frame's record, the list then takes the count's place. */
const vf_output vf_detection_counts_output = { "detect.counts", VF_NUMBERS,
                                               VF_PER_FRAME,    sizeof(int),
                                               count_columns,   .table = count_columns,
                                               .position = 7 };
const vf_output vf_detections_output = { "detect.boxes",       VF_DETECTIONS,       VF_PER_FRAME,
                                         sizeof(vf_detection), .key = "detections", .position = 8,
                                         .joint = "; ",        .noun = "detection" };
const vf_output vf_candidates_output = { "detect.candidates", VF_DETECTIONS, VF_PER_FRAME,
                                         .struct_bytes = sizeof(vf_detection) };
static const vf_output picture_output = { "detect.picture",     VF_IMAGE,
                                          VF_PER_FRAME,         .channels = 3,
                                          .draw = draw_picture, .is_sparse = true };

static void connect(const vf_settings *settings, const vf_inputs *wanted, vf_inputs *inputs)
{
    const vf_detect_settings *own = VF_SETTINGS_OF(settings, detect);
    inputs->frames |= VF_READS_COLOUR;
    if (own->gate)
        vf_inputs_add(inputs, own->gate, VF_BEFORE_ENQUEUE);
    if (own->moving)
        vf_inputs_add(inputs, own->moving, VF_BEFORE_ENQUEUE);
    if (vf_inputs_read(wanted, &picture_output))
        vf_inputs_add(inputs, &vf_picture_output, VF_ON_HOST);
}

/* Of the analysed frame, whose resizing may have changed it. */
static double pixel_aspect_of(const vf_layout *layout)
{
    const vf_rect crop = layout->geometry->crop;
    const double source = layout->source_aspect > 0 ? layout->source_aspect : 1;
    return source * crop.width / layout->size.width * layout->size.height / crop.height;
}

static size_t more_state(const vf_settings *settings)
{
    return (size_t)vf_network_count(&VF_SETTINGS_OF(settings, detect)->models) *
           sizeof(network_search);
}

static size_t prediction_bytes(const network_search *n, int frames)
{
    return (size_t)frames * (size_t)n->search.network->rows * sizeof(vf_yolo_prediction);
}

static void plan_network(detect_state *detect, int model, vf_arena *arena)
{
    const vf_layout *layout = detect->layout;
    const vf_models *models = &detect->settings->models;
    network_search *n = &detect->networks[detect->network_count++];
    n->first_class = vf_first_class(models, model);
    vf_yolo_search_plan(&n->search, models->networks[model], pixel_aspect_of(layout), layout->batch,
                        arena);
    for (int slot = 0; slot < layout->slots; slot++)
        n->predictions[slot] = vf_arena_mirror(arena, prediction_bytes(n, layout->batch));
}

static void plan(void *state, const vf_layout *layout, vf_arena *arena)
{
    detect_state *detect = state;
    const vf_detect_settings *settings = VF_SETTINGS_OF(layout->settings, detect);
    const double shrinking = (double)layout->size.height / layout->geometry->crop.height;
    const vf_search_range range = { settings->min_height * shrinking,
                                    settings->max_height * shrinking,
                                    settings->scale_step,
                                    settings->window_stride,
                                    layout->batch_pixels,
                                    pixel_aspect_of(layout) };
    detect->layout = layout;
    detect->settings = settings;
    detect->windows = 0;
    detect->search_count = detect->network_count = 0;
    for (int m = 0; m < settings->models.count; m++) {
        if (settings->models.networks[m]) {
            plan_network(detect, m, arena);
            continue;
        }
        detect->classes[detect->search_count] = vf_first_class(&settings->models, m);
        vf_search *search = &detect->searches[detect->search_count++];
        vf_search_plan(search, &settings->models.items[m], layout->size, range, arena);
        detect->windows += search->window_count;
    }
    for (int slot = 0; slot < layout->slots; slot++)
        detect->scores[slot] =
            vf_arena_mirror(arena, detect->windows * (size_t)layout->batch * sizeof(float));
}

static vf_status start(void *state, const vf_layout *layout, vf_backend *be, vf_error *err)
{
    detect_state *detect = state;
    const vf_detect_settings *settings = detect->settings;
    for (int m = 0; m < detect->search_count; m++)
        vf_search_start(&detect->searches[m], be);
    for (int i = 0; i < detect->network_count; i++)
        VF_TRY(vf_yolo_search_start(&detect->networks[i].search, be, err));
    if (settings->classes)
        VF_TRY(vf_classes_in(&settings->models, "--classes", settings->classes, &detect->reported,
                             err));
    if (settings->filter && detect->network_count &&
        !(detect->filter = settings->filter->open(layout->settings)))
        return vf_fail_memory(err);
    detect->pictures = calloc((size_t)layout->batch, sizeof *detect->pictures);
    detect->pickings = calloc((size_t)layout->batch, sizeof *detect->pickings);
    if (!detect->pictures || !detect->pickings)
        return vf_fail_memory(err);
    detect->picking_count = layout->batch;
    return VF_OK;
}

static bool is_searched(const detect_state *detect, const vf_result *result, bool is_final)
{
    const vf_detect_settings *settings = detect->settings;
    return (!settings->gate || vf_data_of(result, settings->gate)) &&
           (!detect->filter || settings->filter->is_needed(detect->filter, result, is_final));
}

static bool is_near_region(const vf_layout *layout, vf_rect rect)
{
    const vf_polygons *regions = &layout->settings->regions;
    const vf_point low = vf_to_source(layout->geometry, (vf_point){ rect.x, rect.y });
    const vf_point high =
        vf_to_source(layout->geometry, (vf_point){ rect.x + rect.width, rect.y + rect.height });
    for (const vf_polygon *r = regions->items; r < regions->items + regions->count; r++) {
        bool left = true, right = true, above = true, below = true; /* all its corners are */
        for (const vf_point *p = r->points; p < r->points + r->count; p++) {
            left &= p->x<low.x, right &= p->x> high.x;
            above &= p->y<low.y, below &= p->y> high.y;
        }
        if (!left && !right && !above && !below)
            return true;
    }
    return !regions->count;
}

/* The whole frame, or with --require the part around all that moves at the regions. */
static vf_rect searched_part(const detect_state *detect, const network_search *n,
                             const vf_result *result)
{
    const vf_size size = detect->layout->size;
    const vf_output *output = detect->settings->moving;
    const vf_value moving = output ? vf_value_of(result, output) : (vf_value){ 0 };
    int left = size.width, top = size.height, right = 0, bottom = 0;
    for (size_t i = 0; i < moving.count; i++) {
        const vf_rect r = ((const vf_rect *)moving.data)[i];
        if (!is_near_region(detect->layout, r))
            continue;
        left = vf_min(left, r.x), right = vf_max(right, r.x + r.width);
        top = vf_min(top, r.y), bottom = vf_max(bottom, r.y + r.height);
    }
    return left < right ? vf_yolo_part_around(
                              &n->search, (vf_rect){ left, top, right - left, bottom - top }, size)
                        : (vf_rect){ 0, 0, size.width, size.height };
}

static void enqueue_network(const detect_state *detect, const network_search *n, vf_backend *be,
                            const vf_batch *batch)
{
    int count = 0;
    for (const vf_result *r = batch->results; r < batch->results + batch->count; r++)
        if (detect->is_enqueued[batch->slot][r - batch->results])
            detect->pictures[count++] = (vf_yolo_picture){ vf_colour_frame(detect->layout, r),
                                                           searched_part(detect, n, r) };
    vf_yolo_search_run(&n->search, be, detect->pictures, count, n->predictions[batch->slot].device);
    be->ops->download(be, n->predictions[batch->slot], prediction_bytes(n, count));
}

static void enqueue(void *state, const vf_layout *layout, vf_backend *be, const vf_batch *batch)
{
    detect_state *detect = state;
    const vf_mirror memory = detect->scores[batch->slot];
    float *scores = memory.device;
    bool *is_enqueued = detect->is_enqueued[batch->slot];
    for (int i = 0; i < batch->count; i++)
        is_enqueued[i] = is_searched(detect, &batch->results[i], false);
    for (const vf_result *r = batch->results; r < batch->results + batch->count; r++)
        for (int m = 0; m < detect->search_count && is_enqueued[r - batch->results]; m++) {
            vf_search_run(&detect->searches[m], be, vf_colour_frame(layout, r), scores);
            scores += detect->searches[m].window_count;
        }
    be->ops->download(be, memory, (size_t)(scores - (float *)memory.device) * sizeof *scores);
    for (int i = 0; i < detect->network_count; i++)
        enqueue_network(detect, &detect->networks[i], be, batch);
}

static bool lies_in(const vf_layout *layout, int area, vf_box box)
{
    const vf_point centre = { box.x + box.width / 2, box.y + box.height / 2 };
    return vf_area_holds(&layout->areas, area, layout->size, centre);
}

static bool wants_weaker(const detect_state *detect)
{
    return vf_inputs_read(&detect->layout->wanted, &vf_candidates_output);
}

static vf_status add_network_hits(const detect_state *detect, const network_search *n, picking *p)
{
    const vf_detect_settings *settings = detect->settings;
    const vf_layout *layout = detect->layout;
    const float least = (float)settings->least_probability;
    const float weak =
        vf_maxf(least - VF_CANDIDATE_MARGIN, vf_minf(least, VF_CANDIDATE_PROBABILITY));
    const vf_yolo_prediction *all = n->predictions[detect->picked_slot].host;
    p->more.count = 0;
    VF_TRY(vf_yolo_pick(&n->search, all + p->number * (size_t)n->search.network->rows,
                        searched_part(detect, n, p->result), wants_weaker(detect) ? weak : least,
                        (float)settings->nms, &p->more, &p->err));
    for (size_t i = 0; i < p->more.count; i++) {
        vf_detection hit = p->more.items[i];
        const double height =
            (double)hit.box.height * layout->geometry->crop.height / layout->size.height;
        hit.model += n->first_class;
        hit.offset = least - (float)settings->threshold;
        if (height >= settings->min_height &&
            (!settings->max_height || height <= settings->max_height))
            VF_TRY(vf_detections_add(&p->hits, hit, &p->err));
    }
    return VF_OK;
}

static bool is_reported(const detect_state *detect, const vf_detection *hit)
{
    return hit->score - hit->offset >= (float)detect->settings->threshold;
}

/* Copies the wanted hits that are reported, or those that are not, to the end of `more`. */
static vf_status keep(const detect_state *detect, picking *p, bool reported)
{
    for (size_t i = 0; i < p->hits.count; i++) {
        const vf_detection *hit = &p->hits.items[i];
        if (is_reported(detect, hit) == reported && lies_in(detect->layout, 0, hit->box) &&
            (!detect->settings->classes || vf_class_set_has(&detect->reported, hit->model)))
            VF_TRY(vf_detections_add(&p->more, *hit, &p->err));
    }
    return VF_OK;
}

/* Leaves the frame's candidates in `more`. */
static vf_status find(const detect_state *detect, picking *p)
{
    const vf_detect_settings *settings = detect->settings;
    const float lowest =
        (float)settings->threshold - (wants_weaker(detect) ? VF_CANDIDATE_MARGIN : 0);
    const float *scores = detect->scores[detect->picked_slot].host;
    VF_TRY(vf_pick(detect->searches, detect->search_count, scores + p->number * detect->windows,
                   lowest, (float)settings->nms, &p->hits, &p->err));
    for (size_t i = 0; i < p->hits.count; i++)
        p->hits.items[i].model = detect->classes[p->hits.items[i].model];
    for (int i = 0; i < detect->network_count; i++)
        VF_TRY(add_network_hits(detect, &detect->networks[i], p));
    vf_detections_sort(&p->hits);
    p->more.count = 0;
    VF_TRY(keep(detect, p, true));
    return keep(detect, p, false);
}

static void pick(void *state, int frame)
{
    const detect_state *detect = state;
    picking *p = &detect->pickings[frame];
    p->status = !p->result ? VF_OK : find(detect, p);
}

static vf_status report(const detect_state *detect, vf_detections hits, vf_result *result,
                        vf_error *err)
{
    const vf_layout *layout = detect->layout;
    int counts[1 + VF_MAX_REGIONS] = { 0 };
    for (size_t i = 0; i < hits.count; i++) {
        vf_detection *hit = &hits.items[i];
        hit->label = vf_class_label(&detect->settings->models, hit->model);
        if (is_reported(detect, hit))
            for (int area = 0; area < layout->areas.count; area++)
                counts[area] += lies_in(layout, area, hit->box);
    }
    VF_TRY(vf_result_add(result, &vf_detection_counts_output, counts, (size_t)layout->areas.count,
                         err));
    VF_TRY(vf_result_add(result, &vf_detections_output, hits.items, (size_t)counts[0], err));
    VF_TRY(vf_result_add(result, &vf_candidates_output, hits.items, hits.count, err));
    return counts[0] ? vf_result_add(result, &picture_output, NULL, 0, err) : VF_OK;
}

static vf_status collect(void *state, const vf_layout *layout, const vf_batch *batch, vf_error *err)
{
    detect_state *detect = state;
    detect->picked_slot = batch->slot;
    for (int i = 0, searched = 0; i < batch->count; i++) {
        picking *p = &detect->pickings[i];
        p->result = detect->is_enqueued[batch->slot][i] ? &batch->results[i] : NULL;
        p->number = (size_t)searched;
        searched += p->result != NULL;
    }
    vf_pool_for(layout->pool, batch->count, pick, detect);
    for (int i = 0; i < batch->count; i++) {
        const picking *p = &detect->pickings[i];
        if (p->status != VF_OK) {
            *err = p->err;
            return p->status;
        }
        if (!is_searched(detect, &batch->results[i], true))
            continue;
        VF_TRY(report(detect, p->more, &batch->results[i], err));
        if (detect->filter)
            detect->settings->filter->learn(detect->filter, &batch->results[i]);
    }
    return VF_OK;
}

static void release(void *state)
{
    detect_state *detect = state;
    for (int i = 0; i < detect->picking_count; i++) {
        free(detect->pickings[i].hits.items);
        free(detect->pickings[i].more.items);
    }
    free(detect->pictures);
    free(detect->filter);
    free(detect->pickings);
}

const vf_analysis vf_detect_analysis = {
    "detect",
    .help = "write the objects found into DIR, or as CSV to -",
    .content = "detections",
    .options = vf_detect_options,
    .settings_bytes = sizeof(vf_detect_settings),
    .outputs = (const vf_output *const[]){ &vf_detection_counts_output, &vf_detections_output,
                                           &vf_candidates_output, &picture_output, NULL },
    .files = (const vf_output_files[]){ { &picture_output, "detect", .choice = "png" },
                                        { &vf_detections_output, "detections", .streams = true },
                                        { 0 } },
    .default_formats = "png,csv",
    .check = vf_detect_check,
    .describe = vf_detect_describe,
    .connect = connect,
    .state_bytes = sizeof(detect_state),
    .more_state = more_state,
    .plan = plan,
    .start = start,
    .enqueue = enqueue,
    .collect = collect,
    .release = release,
    .draw = vf_draw_detections,
    .drawn = &vf_detections_output,
    .layer = 4,
};
