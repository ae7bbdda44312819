/* The detect analysis. The device scores every window, and all the scores come back, so there is no
 * list of hits that could fill up. The host picks, suppresses and tracks. */
#include <stdlib.h>

#include "core/analyses/detect/pick.h"
#include "core/analyses/track/tracker.h"
#include "core/graph/analysis.h"

typedef struct {
    vf_mirror scores;    /* by searched frame, then by model */
    vf_detections found; /* of all its frames, end to end */
} slot_products;

/* The work on one frame of a batch, which any thread may do. */
typedef struct {
    const float *scores; /* NULL if it was not searched */
    vf_detections hits;  /* its detections, and after them the weaker ones for the tracker */
    vf_status status;
    vf_error err;
} picking;

typedef struct {
    const vf_layout *layout;
    const vf_detect_settings *settings;
    vf_search searches[VF_MAX_MODELS];
    size_t windows; /* in a frame */
    slot_products slots[VF_MAX_SLOTS];
    picking *pickings;
    int picking_count;
    vf_tracker *tracker;
} detect_state;

static unsigned needs(const vf_settings *settings, unsigned products)
{
    (void)products;
    return settings->detect.enabled ? VF_NEEDS_COLOUR : 0;
}

static size_t state_size(const vf_settings *settings)
{
    (void)settings;
    return sizeof(detect_state);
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
    const vf_detect_settings *settings = &layout->settings->detect;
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
    for (int m = 0; m < settings->model_count; m++) {
        vf_search_plan(&detect->searches[m], &settings->models[m], layout->size, range, arena);
        detect->windows += detect->searches[m].window_count;
    }
    for (int slot = 0; slot < layout->slots; slot++)
        detect->slots[slot].scores =
            vf_arena_mirror(arena, detect->windows * (size_t)layout->batch * sizeof(float));
}

static vf_status start(void *state, vf_backend *be, vf_error *err)
{
    detect_state *detect = state;
    for (int m = 0; m < detect->settings->model_count; m++)
        vf_search_start(&detect->searches[m], be);
    detect->pickings = calloc((size_t)detect->layout->batch, sizeof *detect->pickings);
    if (!detect->pickings)
        return vf_fail_memory(err);
    detect->picking_count = detect->layout->batch;
    if (!detect->settings->track)
        return VF_OK;
    detect->tracker =
        vf_tracker_open((float)detect->settings->threshold, detect->settings->earlier_tracks);
    return detect->tracker ? VF_OK : vf_fail_memory(err);
}

static bool stirs(const vf_settings *settings, const vf_motion_result *motion)
{
    for (int region = 0; region < settings->regions.count; region++)
        if (motion->regions[region].stirs)
            return true;
    return !settings->regions.count && motion->whole.stirs;
}

static void analyse(void *state, vf_backend *be, const vf_batch *batch)
{
    detect_state *detect = state;
    const vf_mirror memory = detect->slots[batch->slot].scores;
    float *scores = memory.device;
    for (int i = 0; i < batch->count; i++) {
        vf_result *result = &batch->results[i];
        result->detect.skipped =
            detect->settings->only_in_motion && !stirs(detect->layout->settings, &result->motion);
        for (int m = 0; m < detect->settings->model_count && !result->detect.skipped; m++) {
            vf_search *search = &detect->searches[m];
            vf_search_run(search, be, vf_colour_frame(detect->layout, result), scores);
            scores += search->window_count;
        }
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
    const float lowest = (float)settings->threshold - (settings->track ? VF_TRACK_MARGIN : 0);
    VF_TRY(vf_pick(detect->searches, settings->model_count, scores, lowest, (float)settings->nms,
                   hits, err));

    size_t watched = 0;
    for (size_t i = 0; i < hits->count; i++)
        if (lies_in(detect->layout, 0, hits->items[i].box))
            hits->items[watched++] = hits->items[i];
    hits->count = watched;
    return VF_OK;
}

static void pick(void *state, int frame)
{
    const detect_state *detect = state;
    picking *p = &detect->pickings[frame];
    p->hits.count = 0;
    p->status = !p->scores ? VF_OK : find(detect, p->scores, &p->hits, &p->err);
}

static vf_status report(const detect_state *detect, vf_detections hits, vf_detections *found,
                        vf_detect_result *result, vf_error *err)
{
    for (size_t i = 0; i < hits.count && hits.items[i].score >= (float)detect->settings->threshold;
         i++) {
        VF_TRY(vf_detections_add(found, hits.items[i], err));
        result->count++;
        for (int area = 1; area < detect->layout->areas.count; area++)
            result->in_region[area - 1] += lies_in(detect->layout, area, hits.items[i].box);
    }
    return VF_OK;
}

static vf_status decide(void *state, const vf_batch *batch, vf_error *err)
{
    detect_state *detect = state;
    slot_products *slot = &detect->slots[batch->slot];
    const float *scores = slot->scores.host;
    for (int i = 0; i < batch->count; i++) {
        detect->pickings[i].scores = batch->results[i].detect.skipped ? NULL : scores;
        scores += batch->results[i].detect.skipped ? 0 : detect->windows;
    }
    vf_pool_for(detect->layout->pool, batch->count, pick, detect);

    slot->found.count = 0;
    for (int i = 0; i < batch->count; i++) {
        const picking *p = &detect->pickings[i];
        if (p->status != VF_OK) {
            *err = p->err;
            return p->status;
        }
        if (detect->tracker)
            VF_TRY(vf_tracker_update(detect->tracker, batch->results[i].stamp.time, p->hits, err));
        VF_TRY(report(detect, p->hits, &slot->found, &batch->results[i].detect, err));
    }
    /* Only now has the list stopped moving. */
    const vf_detection *items = slot->found.items;
    for (int i = 0; i < batch->count && items; items += batch->results[i++].detect.count)
        batch->results[i].detect.items = items;
    return VF_OK;
}

static void release(void *state)
{
    detect_state *detect = state;
    for (int slot = 0; slot < VF_MAX_SLOTS; slot++)
        free(detect->slots[slot].found.items);
    for (int i = 0; i < detect->picking_count; i++)
        free(detect->pickings[i].hits.items);
    free(detect->pickings);
    vf_tracker_close(detect->tracker);
}

const vf_analysis vf_detect_analysis = { needs, state_size, plan, start, analyse, decide, release };
