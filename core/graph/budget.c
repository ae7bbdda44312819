#include "core/graph/budget.h"

static const struct {
    double host, host_per_cpu, device; /* MiB, for all jobs together */
    double part_of_headroom;           /* a tenth is left for what the estimates miss */
} budgets[] = {
    [VF_BUDGET_MINIMUM] = { 256, 112, 2048, 0 },
    [VF_BUDGET_BATCHES] = { 256, 32, 2560, 0.25 },
    [VF_BUDGET_QUEUE] = { 96, 0, 0, 0.1 },
    [VF_BUDGET_DECODER_THREADS] = { 64, 28, 0, 0.3 },
    [VF_BUDGET_DECODING_AHEAD] = { 0, 64, 4096, 0.25 },
};

/* For each pixel of a result in a slot: the picture that a sink draws, and its conversion. */
static const double ENCODING_BYTES = 5;

double vf_host_budget(vf_budget budget, vf_share share, int cpus)
{
    return share.host * (budgets[budget].host + budgets[budget].host_per_cpu * cpus) * (1 << 20);
}

double vf_device_budget(vf_budget budget, vf_share share)
{
    return share.device * budgets[budget].device * (1 << 20);
}

double vf_headroom_for(vf_budget budget, vf_share share)
{
    return share.headroom > 0 ? share.headroom * budgets[budget].part_of_headroom : INFINITY;
}

size_t vf_limited_budget(vf_budget budget, vf_share share, int cpus)
{
    return (size_t)fmin(vf_host_budget(budget, share, cpus), vf_headroom_for(budget, share));
}

/* One batch is being analysed, one is on its way, and the rest keep the encoders busy. */
int vf_slots_for(int batch, int cpus)
{
    return vf_min(2 + vf_divide_up(cpus, batch), VF_MAX_SLOTS);
}

static vf_footprint footprint_of(const vf_arena *arena)
{
    return arena->host_is_device ? (vf_footprint){ .host = arena->device_bytes }
                                 : (vf_footprint){ arena->host_bytes, arena->device_bytes };
}

vf_footprint vf_least_footprint(const vf_settings *settings, const vf_geometry *geometry,
                                const vf_inputs *wanted, int slots, bool host_is_device)
{
    const vf_layout layout = { settings, geometry, geometry->size, .wanted = *wanted };
    vf_arena needed = { .host_is_device = host_is_device };
    vf_plan plan;
    if (vf_plan_begin(&plan, &layout, &(vf_error){ 0 }) == VF_OK)
        vf_plan_lay_out(&plan, 1, slots, &needed);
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
    return (double)bytes.device <= vf_device_budget(VF_BUDGET_BATCHES, share) &&
           (double)bytes.host <= vf_host_budget(VF_BUDGET_BATCHES, share, cpus);
}

static bool is_within_limit(const vf_plan *plan, const vf_arena *needed, size_t least,
                            vf_share share)
{
    const vf_layout *layout = &plan->layout;
    const double encoding =
        ENCODING_BYTES * (double)vf_area(layout->size) * (layout->batch * layout->slots - 1);
    return (double)footprint_of(needed).host + encoding <=
           (double)least + vf_headroom_for(VF_BUDGET_BATCHES, share);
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

vf_status vf_fit_plan(vf_plan *plan, int batch, int slots, const vf_job *job, vf_backend *be,
                      size_t available, vf_arena *arena, vf_error *err)
{
    vf_layout *layout = &plan->layout;
    const int cpus = vf_pool_cpus(be->pool), own_cpus = vf_share_cpus(job->share, cpus);
    const size_t least = vf_least_footprint(layout->settings, layout->geometry, &layout->wanted, 1,
                                            be->host_is_device)
                             .host;
    for (const vf_plan_node *n = plan->nodes; n < plan->nodes + plan->node_count; n++) {
        const int largest = n->analysis->largest_batch ? n->analysis->largest_batch(layout) : 0;
        while (largest && batch > largest)
            batch /= 2;
    }
    for (int most_slots = VF_MAX_SLOTS;;) {
        /* Where sizes vary, these slots will serve batches of one frame too. */
        const int useful = vf_slots_for(job->source->sizes_vary ? 1 : batch, own_cpus);
        vf_arena needed = { .host_is_device = be->host_is_device };
        vf_plan_lay_out(plan, batch, slots ? slots : vf_min(useful, most_slots), &needed);
        const bool fits = needed.device_bytes <= available;
        const bool is_tight = !is_within_limit(plan, &needed, least, job->share);
        if (batch > 1 && (!fits || is_tight || !is_modest(&needed, job->share, cpus))) {
            batch /= 2;
        } else if (is_tight && be->host_is_device && layout->batch_pixels) {
            layout->batch_pixels = 0;
        } else if (is_tight && !slots && layout->slots > 1) {
            most_slots = layout->slots - 1;
        } else if (!fits) {
            return refuse(plan, &needed, available, err);
        } else {
            *arena = (vf_arena){ .host_is_device = be->host_is_device };
            const vf_status status =
                be->ops->reserve(be, needed.device_bytes, needed.host_bytes, &arena->blocks, err);
            if (status == VF_OK)
                vf_plan_lay_out(plan, batch, layout->slots, arena);
            /* Another process may have taken the memory since we asked. */
            if (status != VF_ERR_MEMORY || batch == 1)
                return status;
            batch /= 2;
        }
    }
}
