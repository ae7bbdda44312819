#include "core/run/lane.h"

#include <math.h>
#include <stdlib.h>

#include "core/frame/ingest.h"
#include "core/run/store.h"

/* The detector may look at the motion. */
static const vf_analysis *const analyses[] = { &vf_picture_analysis, &vf_flow_analysis,
                                               &vf_diff_analysis,    &vf_tensor_analysis,
                                               &vf_motion_analysis,  &vf_detect_analysis };
enum { ANALYSES = sizeof analyses / sizeof analyses[0], MAX_BATCH = 64 };

/* Batches shrink to stay within their job's share of these, until they are of one frame. */
static const double device_budget = 2560.0 * (1 << 20);
static const double host_budget = 256 << 20, host_budget_per_cpu = 32 << 20;

/* Which planes of grey a batch works on. */
typedef struct {
    int fresh[MAX_BATCH];
    int first[MAX_BATCH], second[MAX_BATCH];
    int both_first[2 * MAX_BATCH], both_second[2 * MAX_BATCH];
} tables;

struct vf_lane {
    const vf_job *job;
    vf_backend *be;
    size_t available; /* of the device's memory */
    bool sizes_vary;
    vf_size source_size; /* that the lane is planned for */
    vf_geometry geometry;
    vf_layout layout;
    vf_ingest ingest;
    vf_byte_planes ring;    /* as ingest fills it */
    void *states[ANALYSES]; /* NULL for those that are not running */
    unsigned needs;         /* of them all */
    int step;               /* 0 if nothing needs pairs */

    /* Frames so far. Frame n lies in plane n % planes of the ring. */
    int64_t ingested, submitted, given_results;
    vf_stamp stamps[MAX_BATCH + VF_MAX_STEP];

    /* Each slot fills its own host copy of the tables, and all push to one place. */
    vf_mirror tables[VF_MAX_SLOTS];
    vf_batch batches[VF_MAX_SLOTS];
    vf_result results[VF_MAX_SLOTS][MAX_BATCH];
    /* Where sizes vary, results are still being encoded while their memory is planned anew. */
    vf_store stores[VF_MAX_SLOTS];
};

static void plan_ring(vf_lane *lane, vf_arena *arena)
{
    vf_layout *layout = &lane->layout;
    const int each = lane->needs & VF_NEEDS_COLOUR ? VF_COLOUR_PLANES : 1;
    lane->ring = vf_arena_byte_planes(arena, layout->size, layout->planes * each);
    layout->grey = lane->ring;
    layout->grey.stride *= (size_t)each;
    if (lane->needs & VF_NEEDS_COLOUR)
        layout->colour = lane->ring;
    vf_ingest_plan(&lane->ingest, layout->geometry, &layout->settings->framing, each, arena);
}

static vf_arena plan(vf_lane *lane, vf_mirror blocks)
{
    const vf_settings *settings = lane->job->settings;
    vf_layout *layout = &lane->layout;
    vf_arena arena = { .blocks = blocks, .host_is_device = lane->be->host_is_device };
    for (int slot = 0; slot < layout->slots; slot++) {
        const bool shared = slot > 0 && arena.host_is_device;
        lane->tables[slot] = shared ? lane->tables[0] : vf_arena_mirror(&arena, sizeof(tables));
        lane->tables[slot].device = lane->tables[0].device;
    }
    layout->planes = layout->batch + lane->step;
    if (!lane->needs)
        return arena;

    plan_ring(lane, &arena);
    vf_areas_plan(&layout->areas, settings, layout->size, &arena);
    for (int i = 0; i < ANALYSES; i++)
        if (lane->states[i])
            analyses[i]->plan(lane->states[i], layout, &arena);
    return arena;
}

static int ideal_batch(const vf_lane *lane)
{
    /* CPUs are shared out, whereas jobs take turns on the whole of a GPU. */
    const double share = lane->be->host_is_device ? lane->job->share.host : 1;
    const size_t frames =
        (size_t)(share * (double)lane->be->batch_pixels) / vf_area(lane->layout.size);
    const int64_t expected = lane->job->source->expected_frames;
    const int largest =
        lane->job->largest_batch ? vf_min(lane->job->largest_batch, MAX_BATCH) : MAX_BATCH;
    const int batch = frames < (size_t)largest ? vf_max((int)frames, 1) : largest;
    return expected > 0 && expected < batch ? (int)expected : batch;
}

static vf_status refuse_size(const vf_lane *lane, size_t needed, vf_error *err)
{
    const vf_layout *layout = &lane->layout;
    return vf_fail(
        err, VF_ERR_MEMORY,
        "%d frames of %dx%d need %zu MB of %s memory, but there is only %zu MB; try %s--short-side",
        layout->planes, layout->size.width, layout->size.height, needed / 1000000,
        lane->be->host_is_device ? "main" : "GPU", lane->available / 1000000,
        lane->step > 1 ? "a smaller --step or " : "");
}

static vf_arena measure(vf_lane *lane, int batch, int cpus)
{
    lane->layout.batch = batch;
    /* One batch is being analysed, one is on its way, and the rest keep the encoders busy. */
    const int least_batch = lane->sizes_vary ? 1 : batch;
    lane->layout.slots = vf_min(2 + vf_divide_up(cpus, least_batch), VF_MAX_SLOTS);
    return plan(lane, (vf_mirror){ 0 });
}

static vf_footprint footprint_of(const vf_arena *arena)
{
    return arena->host_is_device ? (vf_footprint){ .host = arena->device_bytes }
                                 : (vf_footprint){ arena->host_bytes, arena->device_bytes };
}

static bool is_modest(const vf_arena *needed, vf_share share, int cpus)
{
    const vf_footprint bytes = footprint_of(needed);
    return (double)bytes.device <= share.device * device_budget &&
           (double)bytes.host <= share.host * (host_budget + host_budget_per_cpu * cpus);
}

static vf_status reserve(vf_lane *lane, int largest_batch, vf_arena *arena, vf_error *err)
{
    vf_backend *be = lane->be;
    const vf_share share = lane->job->share;
    const int cpus = vf_pool_cpus(lane->be->pool);
    for (int batch = largest_batch;; batch /= 2) {
        const vf_arena needed = measure(lane, batch, vf_share_cpus(share, cpus));
        const bool fits = needed.device_bytes <= lane->available;
        if (batch > 1 && !(fits && is_modest(&needed, share, cpus)))
            continue;
        if (!fits)
            return refuse_size(lane, needed.device_bytes, err);

        vf_mirror blocks;
        const vf_status status =
            be->ops->reserve(be, needed.device_bytes, needed.host_bytes, &blocks, err);
        if (status == VF_OK)
            *arena = plan(lane, blocks);
        /* Another process may have taken the memory since we asked. */
        if (status != VF_ERR_MEMORY || batch == 1)
            return status;
    }
}

static vf_status choose_analyses(vf_lane *lane, vf_error *err)
{
    const vf_job *job = lane->job;
    lane->layout = (vf_layout){ .settings = job->settings,
                                .pool = lane->be->pool,
                                .geometry = &lane->geometry,
                                .size = lane->geometry.size,
                                .batch_pixels = lane->be->batch_pixels };
    for (int i = 0; i < job->sink_count; i++)
        lane->layout.products |= job->sinks[i]->products;
    for (int i = 0; i < ANALYSES; i++) {
        const unsigned needs = analyses[i]->needs(job->settings, lane->layout.products);
        if (!needs)
            continue;
        lane->states[i] = calloc(1, analyses[i]->state_size(job->settings));
        if (!lane->states[i])
            return vf_fail_memory(err);
        lane->needs |= needs;
    }
    lane->step = lane->needs & VF_NEEDS_PAIRS ? job->settings->step : 0;
    return VF_OK;
}

static void release_analyses(vf_lane *lane)
{
    for (int i = 0; i < ANALYSES; i++) {
        if (lane->states[i] && analyses[i]->release)
            analyses[i]->release(lane->states[i]);
        free(lane->states[i]);
        lane->states[i] = NULL;
    }
}

static vf_status start_analyses(vf_lane *lane, vf_error *err)
{
    if (lane->needs) {
        vf_ingest_start(&lane->ingest, lane->be);
        vf_areas_start(&lane->layout.areas, lane->job->settings, &lane->geometry, lane->be);
    }
    for (int i = 0; i < ANALYSES; i++)
        if (lane->states[i] && analyses[i]->start)
            VF_TRY(analyses[i]->start(lane->states[i], lane->be, err));
    return VF_OK;
}

static vf_status prepare(vf_lane *lane, vf_pool *pool, vf_job_report *report, vf_error *err)
{
    lane->be->pool = pool;
    lane->available = lane->be->ops->available(lane->be);
    lane->sizes_vary = lane->job->source->sizes_vary;
    lane->source_size = lane->job->source->size;
    VF_TRY(choose_analyses(lane, err));
    vf_arena arena = { 0 };
    VF_TRY(reserve(lane, ideal_batch(lane), &arena, err));
    report->batch = lane->layout.batch;
    report->device_bytes = arena.device_bytes;
    report->host_bytes = arena.host_bytes;
    return start_analyses(lane, err);
}

static vf_lane *new_lane(const vf_job *job, vf_backend *be)
{
    vf_lane *lane = calloc(1, sizeof *lane);
    if (lane) {
        lane->job = job;
        lane->be = be;
        lane->geometry = job->geometry;
    }
    return lane;
}

vf_status vf_lane_open(const vf_job *job, vf_backend *be, vf_pool *pool, vf_lane **opened,
                       vf_job_report *report, vf_error *err)
{
    vf_lane *lane = new_lane(job, be);
    if (!lane)
        return vf_fail_memory(err);
    const vf_status status = prepare(lane, pool, report, err);
    if (status == VF_OK)
        *opened = lane;
    else
        vf_lane_close(lane);
    return status;
}

vf_footprint vf_lane_least(const vf_settings *settings, const vf_geometry *geometry,
                           unsigned products, int cpus, bool host_is_device)
{
    vf_sink sink = { .products = products }, *sinks = &sink;
    const vf_job job = {
        .settings = settings, .geometry = *geometry, .sinks = &sinks, .sink_count = 1
    };
    vf_backend be = { .host_is_device = host_is_device };
    vf_arena needed = { 0 };
    vf_lane *lane = new_lane(&job, &be);
    if (lane && choose_analyses(lane, &(vf_error){ 0 }) == VF_OK)
        needed = measure(lane, 1, cpus);
    vf_lane_close(lane);
    return footprint_of(&needed);
}

void vf_lane_close(vf_lane *lane)
{
    if (!lane)
        return;
    release_analyses(lane);
    for (int slot = 0; slot < VF_MAX_SLOTS; slot++)
        free(lane->stores[slot].memory);
    free(lane);
}

const vf_layout *vf_lane_layout(const vf_lane *lane)
{
    return &lane->layout;
}

bool vf_lane_suits(const vf_lane *lane, const vf_frame *frame)
{
    return !lane->sizes_vary || vf_same_size(vf_displayed_size(&frame->picture), lane->source_size);
}

vf_status vf_lane_refit(vf_lane *lane, const vf_frame *frame, vf_error *err)
{
    release_analyses(lane);
    lane->source_size = vf_displayed_size(&frame->picture);
    VF_TRY(vf_geometry_of(&lane->job->settings->framing, lane->source_size, &lane->geometry, err));
    VF_TRY(choose_analyses(lane, err));
    /* A size that has changed once will change again before a larger batch fills. */
    VF_TRY(reserve(lane, 1, &(vf_arena){ 0 }, err));
    return start_analyses(lane, err);
}

static int plane_of(const vf_lane *lane, int64_t frame)
{
    return (int)(frame % lane->layout.planes);
}

bool vf_lane_ingest(vf_lane *lane, const vf_frame *frame)
{
    const int plane = plane_of(lane, lane->ingested++);
    lane->stamps[plane] = frame->stamp;
    if (lane->needs)
        vf_ingest_picture(&lane->ingest, lane->be, &frame->picture, lane->ring, plane);
    return lane->ingested - lane->submitted < lane->layout.batch;
}

/* Lists the new frames, and as many results as are due and fit. */
static vf_batch form_batch(vf_lane *lane, int slot, bool ended)
{
    tables *host = lane->tables[slot].host;
    const tables *device = lane->tables[slot].device;
    vf_batch batch = { .slot = slot,
                       .fresh = { device->fresh, 0 },
                       .pairs = { device->first, device->second, 0 },
                       .results = lane->results[slot] };
    while (lane->submitted < lane->ingested)
        host->fresh[batch.fresh.count++] = plane_of(lane, lane->submitted++);

    const int64_t due = ended ? lane->ingested : lane->ingested - lane->step;
    while (lane->given_results < due && batch.count < lane->layout.batch) {
        const int64_t frame = lane->given_results++;
        const int first = plane_of(lane, frame), second = plane_of(lane, frame + lane->step);
        const bool has_pair = lane->step && frame + lane->step < lane->ingested;
        batch.results[batch.count++] = (vf_result){ .stamp = lane->stamps[first],
                                                    .geometry = lane->geometry,
                                                    .index = frame,
                                                    .has_pair = has_pair };
        if (has_pair) {
            const int i = batch.pairs.count++;
            host->first[i] = host->both_first[2 * i] = host->both_second[2 * i + 1] = first;
            host->second[i] = host->both_second[2 * i] = host->both_first[2 * i + 1] = second;
        }
    }
    batch.both_ways = (vf_pairs){ device->both_first, device->both_second, 2 * batch.pairs.count };
    return batch;
}

void vf_lane_submit(vf_lane *lane, int slot, bool ended)
{
    vf_backend *be = lane->be;
    lane->batches[slot] = form_batch(lane, slot, ended);
    be->ops->begin(be, slot);
    be->ops->push(be, lane->tables[slot], sizeof(tables));
    for (int i = 0; i < ANALYSES; i++)
        if (lane->states[i])
            analyses[i]->analyse(lane->states[i], be, &lane->batches[slot]);
    be->ops->end(be, slot);
}

bool vf_lane_has_frames(const vf_lane *lane)
{
    return lane->given_results < lane->ingested;
}

vf_status vf_lane_decide(vf_lane *lane, int slot, const vf_batch **batch, vf_error *err)
{
    *batch = &lane->batches[slot];
    for (int i = 0; i < ANALYSES; i++)
        if (lane->states[i])
            VF_TRY(analyses[i]->decide(lane->states[i], *batch, err));
    if (!lane->sizes_vary)
        return VF_OK;
    return vf_store_results(&lane->stores[slot], lane->results[slot], (*batch)->count, err);
}
