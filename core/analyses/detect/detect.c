#include "core/analyses/detect/detect.h"

#include <stdlib.h>

#include "core/analyses/detect/pick.h"
#include "core/analyses/picture/picture.h"

/* The work on one frame of a batch, which any thread may do. */
typedef struct {
    const float *scores; /* NULL if it was not searched */
    vf_detections hits;
    vf_status status;
    vf_error err;
} picking;

typedef struct {
    const vf_layout *layout;
    const vf_detect_settings *settings;
    vf_search searches[VF_MAX_MODELS];
    size_t windows;                 /* in a frame */
    vf_mirror scores[VF_MAX_SLOTS]; /* by searched frame, then by model */
    picking *pickings;
    int picking_count;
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
    const vf_output *gate = VF_SETTINGS_OF(settings, detect)->gate;
    inputs->frames |= VF_READS_COLOUR;
    if (gate)
        vf_inputs_add(inputs, gate, VF_BEFORE_ENQUEUE);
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
    for (int m = 0; m < settings->models.count; m++) {
        vf_search_plan(&detect->searches[m], &settings->models.items[m], layout->size, range,
                       arena);
        detect->windows += detect->searches[m].window_count;
    }
    for (int slot = 0; slot < layout->slots; slot++)
        detect->scores[slot] =
            vf_arena_mirror(arena, detect->windows * (size_t)layout->batch * sizeof(float));
}

static vf_status start(void *state, const vf_layout *layout, vf_backend *be, vf_error *err)
{
    detect_state *detect = state;
    for (int m = 0; m < detect->settings->models.count; m++)
        vf_search_start(&detect->searches[m], be);
    detect->pickings = calloc((size_t)layout->batch, sizeof *detect->pickings);
    if (!detect->pickings)
        return vf_fail_memory(err);
    detect->picking_count = layout->batch;
    return VF_OK;
}

static bool is_searched(const detect_state *detect, const vf_result *result)
{
    return !detect->settings->gate || vf_data_of(result, detect->settings->gate);
}

static void enqueue(void *state, const vf_layout *layout, vf_backend *be, const vf_batch *batch)
{
    detect_state *detect = state;
    const vf_mirror memory = detect->scores[batch->slot];
    float *scores = memory.device;
    for (const vf_result *r = batch->results; r < batch->results + batch->count; r++)
        for (int m = 0; m < detect->settings->models.count && is_searched(detect, r); m++) {
            vf_search_run(&detect->searches[m], be, vf_colour_frame(layout, r), scores);
            scores += detect->searches[m].window_count;
        }
    be->ops->download(be, memory, (size_t)(scores - (float *)memory.device) * sizeof *scores);
}

static bool lies_in(const vf_layout *layout, int area, vf_box box)
{
    const vf_point centre = { box.x + box.width / 2, box.y + box.height / 2 };
    return vf_area_holds(&layout->areas, area, layout->size, centre);
}

static vf_status find(const detect_state *detect, const float *scores, vf_detections *hits,
                      vf_error *err)
{
    const vf_detect_settings *settings = detect->settings;
    const bool wants_weaker = vf_inputs_read(&detect->layout->wanted, &vf_candidates_output);
    const float lowest = (float)settings->threshold - (wants_weaker ? VF_CANDIDATE_MARGIN : 0);
    VF_TRY(vf_pick(detect->searches, settings->models.count, scores, lowest, (float)settings->nms,
                   hits, err));

    size_t included = 0;
    for (size_t i = 0; i < hits->count; i++)
        if (lies_in(detect->layout, 0, hits->items[i].box))
            hits->items[included++] = hits->items[i];
    hits->count = included;
    return VF_OK;
}

static void pick(void *state, int frame)
{
    const detect_state *detect = state;
    picking *p = &detect->pickings[frame];
    p->hits.count = 0;
    p->status = !p->scores ? VF_OK : find(detect, p->scores, &p->hits, &p->err);
}

static vf_status report(const detect_state *detect, vf_detections hits, vf_result *result,
                        vf_error *err)
{
    const vf_layout *layout = detect->layout;
    int counts[1 + VF_MAX_REGIONS] = { 0 };
    for (size_t i = 0; i < hits.count; i++) {
        vf_detection *hit = &hits.items[i];
        hit->label = detect->settings->models.items[hit->model].label;
        if (hit->score >= (float)detect->settings->threshold)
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
    const float *scores = detect->scores[batch->slot].host;
    for (int i = 0; i < batch->count; i++) {
        detect->pickings[i].scores = is_searched(detect, &batch->results[i]) ? scores : NULL;
        scores += detect->pickings[i].scores ? detect->windows : 0;
    }
    vf_pool_for(layout->pool, batch->count, pick, detect);
    for (int i = 0; i < batch->count; i++) {
        const picking *p = &detect->pickings[i];
        if (p->status != VF_OK) {
            *err = p->err;
            return p->status;
        }
        if (is_searched(detect, &batch->results[i]))
            VF_TRY(report(detect, p->hits, &batch->results[i], err));
    }
    return VF_OK;
}

static void release(void *state)
{
    detect_state *detect = state;
    for (int i = 0; i < detect->picking_count; i++)
        free(detect->pickings[i].hits.items);
    free(detect->pickings);
}

const vf_analysis vf_detect_analysis = {
    "detect",
    .help = "write the people found into DIR, or as CSV to -",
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
    .connect = connect,
    .state_bytes = sizeof(detect_state),
    .plan = plan,
    .start = start,
    .enqueue = enqueue,
    .collect = collect,
    .release = release,
    .draw = vf_draw_detections,
    .drawn = &vf_detections_output,
    .layer = 4,
};
