#include "core/graph/plan.h"

#include <stdlib.h>

/* The detector may look at the motion. */
static const vf_analysis *const analyses[] = { &vf_picture_analysis, &vf_flow_analysis,
                                               &vf_diff_analysis,    &vf_tensor_analysis,
                                               &vf_motion_analysis,  &vf_detect_analysis };

enum { ANALYSES = sizeof analyses / sizeof analyses[0] };
_Static_assert((int)ANALYSES <= VF_MAX_ANALYSES, "a job may run them all");

vf_status vf_plan_begin(vf_plan *plan, vf_layout layout, vf_error *err)
{
    *plan = (vf_plan){ .layout = layout };
    for (int i = 0; i < ANALYSES; i++) {
        const unsigned needs = analyses[i]->needs(layout.settings, layout.products);
        if (!needs)
            continue;
        void *state = calloc(1, analyses[i]->state_size(layout.settings));
        if (!state)
            return vf_fail_memory(err);
        plan->analyses[plan->analysis_count++] = (vf_planned){ analyses[i], state };
        plan->needs |= needs;
    }
    plan->step = plan->needs & VF_NEEDS_PAIRS ? layout.settings->step : 0;
    return VF_OK;
}

static void lay_out_tables(vf_plan *plan, vf_arena *arena)
{
    for (int slot = 0; slot < plan->layout.slots; slot++) {
        const bool shared = slot > 0 && arena->host_is_device;
        plan->tables[slot] =
            shared ? plan->tables[0] : vf_arena_mirror(arena, sizeof(vf_batch_tables));
        plan->tables[slot].device = plan->tables[0].device;
    }
}

static void lay_out_ring(vf_plan *plan, vf_arena *arena)
{
    vf_layout *layout = &plan->layout;
    const int each = plan->needs & VF_NEEDS_COLOUR ? VF_COLOUR_PLANES : 1;
    plan->ring = vf_arena_byte_planes(arena, layout->size, layout->planes * each);
    layout->grey = plan->ring;
    layout->grey.stride *= (size_t)each;
    if (plan->needs & VF_NEEDS_COLOUR)
        layout->colour = plan->ring;
    vf_ingest_plan(&plan->ingest, layout->geometry, &layout->settings->framing, each, arena);
}

void vf_plan_lay_out(vf_plan *plan, int batch, int slots, vf_arena *arena)
{
    vf_layout *layout = &plan->layout;
    layout->batch = batch;
    layout->slots = slots;
    layout->planes = batch + plan->step;
    lay_out_tables(plan, arena);
    if (!plan->needs)
        return;

    lay_out_ring(plan, arena);
    vf_areas_plan(&layout->areas, layout->settings, layout->size, arena);
    for (const vf_planned *a = plan->analyses; a < plan->analyses + plan->analysis_count; a++)
        a->kind->plan(a->state, layout, arena);
}

vf_status vf_plan_start(vf_plan *plan, vf_backend *be, vf_error *err)
{
    if (!plan->needs)
        return VF_OK;

    vf_layout *layout = &plan->layout;
    vf_ingest_start(&plan->ingest, be);
    vf_areas_start(&layout->areas, layout->settings, layout->geometry, be);
    for (const vf_planned *a = plan->analyses; a < plan->analyses + plan->analysis_count; a++)
        if (a->kind->start)
            VF_TRY(a->kind->start(a->state, be, err));
    return VF_OK;
}

void vf_plan_release(vf_plan *plan)
{
    for (const vf_planned *a = plan->analyses; a < plan->analyses + plan->analysis_count; a++) {
        if (a->kind->release)
            a->kind->release(a->state);
        free(a->state);
    }
    *plan = (vf_plan){ 0 };
}
