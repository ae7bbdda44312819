#include "core/graph/batcher.h"

#include <stdlib.h>

#include "core/graph/budget.h"
#include "core/graph/store.h"

struct vf_batcher {
    const vf_job *job;
    vf_backend *be;
    size_t available;    /* of the device's memory */
    vf_size source_size; /* that the lane is planned for */
    double source_aspect;
    vf_geometry geometry;
    vf_plan plan;

    /* Frames so far. Frame n lies in plane n % planes of the ring. */
    int64_t ingested, submitted, given_results;
    vf_stamp stamps[VF_MAX_BATCH + VF_MAX_STEP];

    vf_batch batches[VF_MAX_SLOTS];
    vf_result results[VF_MAX_SLOTS][VF_MAX_BATCH];
    /* Where sizes vary, results are still being encoded while their memory is planned anew. */
    vf_store stores[VF_MAX_SLOTS];
};

static vf_status plan_for(vf_batcher *lane, int largest_batch, int slots, vf_arena *arena,
                          vf_error *err)
{
    const vf_job *job = lane->job;
    vf_backend *be = lane->be;
    vf_layout layout = { .settings = job->settings,
                         .geometry = &lane->geometry,
                         .size = lane->geometry.size,
                         .batch_pixels = be->batch_pixels,
                         .pool = be->pool,
                         .source_aspect = lane->source_aspect };
    for (int i = 0; i < job->sink_count; i++)
        layout.products |= job->sinks[i]->products;

    VF_TRY(vf_plan_begin(&lane->plan, layout, err));
    VF_TRY(vf_fit_plan(&lane->plan, largest_batch, slots, job, be, lane->available, arena, err));
    return vf_plan_start(&lane->plan, be, err);
}

static bool is_interrupted(const void *job)
{
    const atomic_int *interrupt = ((const vf_job *)job)->interrupt;
    return interrupt && *interrupt;
}

vf_status vf_batcher_open(const vf_job *job, vf_backend *be, vf_pool *pool, vf_batcher **opened,
                          vf_job_report *report, vf_error *err)
{
    vf_batcher *lane = calloc(1, sizeof *lane);
    if (!lane)
        return vf_fail_memory(err);
    be->pool = pool;
    be->is_interrupted = is_interrupted;
    be->job = job;
    lane->job = job;
    lane->be = be;
    lane->available = be->ops->available(be);
    if (be->host_is_device && job->share.most > 0)
        lane->available = (size_t)fmin((double)lane->available, job->share.most);
    lane->source_size = job->source->size;
    lane->source_aspect = job->source->pixel_aspect;
    lane->geometry = job->geometry;

    vf_arena arena = { 0 };
    const vf_status status = plan_for(lane, vf_ideal_batch(job, be), 0, &arena, err);
    if (status != VF_OK) {
        vf_batcher_close(lane);
        return status;
    }
    report->batch = lane->plan.layout.batch;
    report->device_bytes = arena.device_bytes;
    report->host_bytes = arena.host_bytes;
    *opened = lane;
    return VF_OK;
}

void vf_batcher_close(vf_batcher *lane)
{
    if (!lane)
        return;
    lane->be->is_interrupted = NULL;
    vf_plan_release(&lane->plan);
    for (int slot = 0; slot < VF_MAX_SLOTS; slot++)
        free(lane->stores[slot].memory);
    free(lane);
}

const vf_layout *vf_batcher_layout(const vf_batcher *lane)
{
    return &lane->plan.layout;
}

bool vf_batcher_suits(const vf_batcher *lane, const vf_frame *frame)
{
    return !lane->job->source->sizes_vary ||
           (vf_same_size(vf_displayed_size(&frame->picture), lane->source_size) &&
            frame->pixel_aspect == lane->source_aspect);
}

vf_status vf_batcher_refit(vf_batcher *lane, const vf_frame *frame, vf_error *err)
{
    const int slots = lane->plan.layout.slots;
    vf_plan_release(&lane->plan);
    lane->source_size = vf_displayed_size(&frame->picture);
    lane->source_aspect = frame->pixel_aspect;
    VF_TRY(vf_geometry_of(&lane->job->settings->framing, lane->source_size, &lane->geometry, err));
    /* A size that has changed once will change again before a larger batch fills. */
    return plan_for(lane, 1, slots, &(vf_arena){ 0 }, err);
}

static int plane_of(const vf_batcher *lane, int64_t frame)
{
    return (int)(frame % lane->plan.layout.planes);
}

bool vf_batcher_ingest(vf_batcher *lane, const vf_frame *frame)
{
    const int plane = plane_of(lane, lane->ingested++);
    lane->stamps[plane] = frame->stamp;
    if (lane->plan.needs)
        vf_ingest_picture(&lane->plan.ingest, lane->be, &frame->picture, lane->plan.ring, plane);
    return lane->ingested - lane->submitted < lane->plan.layout.batch;
}

/* Lists the new frames, and as many results as are due and fit. */
static vf_batch form_batch(vf_batcher *lane, int slot, bool ended)
{
    const int step = lane->plan.step;
    vf_batch_tables *host = lane->plan.tables[slot].host;
    const vf_batch_tables *device = lane->plan.tables[slot].device;
    vf_batch batch = { .slot = slot,
                       .fresh = { device->fresh, 0 },
                       .pairs = { device->first, device->second, 0 },
                       .results = lane->results[slot] };
    while (lane->submitted < lane->ingested)
        host->fresh[batch.fresh.count++] = plane_of(lane, lane->submitted++);

    const int64_t due = ended ? lane->ingested : lane->ingested - step;
    while (lane->given_results < due && batch.count < lane->plan.layout.batch) {
        const int64_t frame = lane->given_results++;
        const int first = plane_of(lane, frame), second = plane_of(lane, frame + step);
        const bool has_pair = step && frame + step < lane->ingested;
        batch.results[batch.count++] = (vf_result){ .stamp = lane->stamps[first],
                                                    .geometry = lane->geometry,
                                                    .index = frame,
                                                    .has_pair = has_pair };
        if (has_pair) {
            const int i = batch.pairs.count++;
            batch.results[i].pair_seconds = lane->stamps[second].time - lane->stamps[first].time;
            host->first[i] = host->both_first[2 * i] = host->both_second[2 * i + 1] = first;
            host->second[i] = host->both_second[2 * i] = host->both_first[2 * i + 1] = second;
        }
    }
    batch.both_ways = (vf_pairs){ device->both_first, device->both_second, 2 * batch.pairs.count };
    return batch;
}

void vf_batcher_submit(vf_batcher *lane, int slot, bool ended)
{
    const vf_plan *plan = &lane->plan;
    vf_backend *be = lane->be;
    lane->batches[slot] = form_batch(lane, slot, ended);
    be->ops->begin(be, slot);
    be->ops->upload(be, plan->tables[slot], sizeof(vf_batch_tables));
    for (const vf_planned *a = plan->analyses; a < plan->analyses + plan->analysis_count; a++)
        a->kind->analyse(a->state, be, &lane->batches[slot]);
    be->ops->end(be, slot);
}

bool vf_batcher_has_frames(const vf_batcher *lane)
{
    return lane->given_results < lane->ingested;
}

vf_status vf_batcher_collect(vf_batcher *lane, int slot, const vf_batch **batch, vf_error *err)
{
    const vf_plan *plan = &lane->plan;
    *batch = &lane->batches[slot];
    for (const vf_planned *a = plan->analyses; a < plan->analyses + plan->analysis_count; a++)
        VF_TRY(a->kind->decide(a->state, *batch, err));
    if (!lane->job->source->sizes_vary)
        return VF_OK;
    return vf_store_results(&lane->stores[slot], lane->results[slot], (*batch)->count, err);
}
