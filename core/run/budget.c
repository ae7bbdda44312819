#include "core/run/budget.h"

/* Batches shrink to stay within their job's share of these, until they are of one frame. */
static const double device_budget = 2560.0 * (1 << 20);
static const double host_budget = 256 << 20, host_budget_per_cpu = 32 << 20;

/* One batch is being analysed, one is on its way, and the rest keep the encoders busy. */
static int slots_for(int batch, int cpus)
{
    return vf_min(2 + vf_divide_up(cpus, batch), VF_MAX_SLOTS);
}

static vf_footprint footprint_of(const vf_arena *arena)
{
    return arena->host_is_device ? (vf_footprint){ .host = arena->device_bytes }
                                 : (vf_footprint){ arena->host_bytes, arena->device_bytes };
}

vf_footprint vf_least_footprint(const vf_settings *settings, const vf_geometry *geometry,
                                unsigned products, int cpus, bool host_is_device)
{
    const vf_layout layout = { settings, geometry, geometry->size, .products = products };
    vf_arena needed = { .host_is_device = host_is_device };
    vf_plan plan;
    if (vf_plan_begin(&plan, layout, &(vf_error){ 0 }) == VF_OK)
        vf_plan_lay_out(&plan, 1, slots_for(1, cpus), &needed);
    vf_plan_release(&plan);
    return footprint_of(&needed);
}

int vf_ideal_batch(const vf_job *job, const vf_backend *be)
{
    /* CPUs are shared out, whereas jobs take turns on the whole of a GPU. */
    const double share = be->host_is_device ? job->share.host : 1;
    const size_t frames = (size_t)(share * (double)be->batch_pixels) / vf_area(job->geometry.size);
    const int64_t expected = job->source->expected_frames;
    const int largest =
        job->largest_batch ? vf_min(job->largest_batch, VF_MAX_BATCH) : VF_MAX_BATCH;
    const int batch = frames < (size_t)largest ? vf_max((int)frames, 1) : largest;
    return expected > 0 && expected < batch ? (int)expected : batch;
}

static bool is_modest(const vf_arena *needed, vf_share share, int cpus)
{
    const vf_footprint bytes = footprint_of(needed);
    return (double)bytes.device <= share.device * device_budget &&
           (double)bytes.host <= share.host * (host_budget + host_budget_per_cpu * cpus);
}

static vf_status refuse(const vf_plan *plan, const vf_arena *needed, size_t available,
                        vf_error *err)
{
    const vf_layout *layout = &plan->layout;
    return vf_fail(
        err, VF_ERR_MEMORY,
        "%d frames of %dx%d need %zu MB of %s memory, but there is only %zu MB; try %s--short-side",
        layout->planes, layout->size.width, layout->size.height,
        vf_megabytes_for(needed->device_bytes), needed->host_is_device ? "main" : "GPU",
        available / VF_MEGABYTE, plan->step > 1 ? "a smaller --step or " : "");
}

vf_status vf_fit_plan(vf_plan *plan, int batch, const vf_job *job, vf_backend *be, size_t available,
                      vf_arena *arena, vf_error *err)
{
    const int cpus = vf_pool_cpus(be->pool);
    for (;; batch /= 2) {
        /* Where sizes vary, these slots will serve batches of one frame too. */
        const int slots =
            slots_for(job->source->sizes_vary ? 1 : batch, vf_share_cpus(job->share, cpus));
        vf_arena needed = { .host_is_device = be->host_is_device };
        vf_plan_lay_out(plan, batch, slots, &needed);
        const bool fits = needed.device_bytes <= available;
        if (batch > 1 && !(fits && is_modest(&needed, job->share, cpus)))
            continue;
        if (!fits)
            return refuse(plan, &needed, available, err);

        *arena = (vf_arena){ .host_is_device = be->host_is_device };
        const vf_status status =
            be->ops->reserve(be, needed.device_bytes, needed.host_bytes, &arena->blocks, err);
        if (status == VF_OK)
            vf_plan_lay_out(plan, batch, slots, arena);
        /* Another process may have taken the memory since we asked. */
        if (status != VF_ERR_MEMORY || batch == 1)
            return status;
    }
}
