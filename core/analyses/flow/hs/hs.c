/* Horn-Schunck flow from coarse to fine, with warping. */
#include "core/analyses/flow/algorithm.h"
#include "core/analyses/flow/field/stages.h"
#include "core/analyses/flow/hs/stages.h"

/* A level narrower than the derivative's stencil is mostly border. */
enum { SMALLEST_SIDE = 5 };

typedef struct {
    vf_flow_problem problem;
    vf_flow flow[2]; /* for even and for odd levels */
    vf_flow scratch[2];
    vf_hs_terms terms;
} horn_schunck;

static vf_flow_needs needs(const vf_flow_settings *settings, vf_size size)
{
    const int short_side = vf_min(size.width, size.height);
    int coarsest = 0;
    while (coarsest + 1 < settings->levels && short_side >> (coarsest + 1) >= SMALLEST_SIDE)
        coarsest++;
    return (vf_flow_needs){ .levels = { 0, coarsest } };
}

static vf_zoomed plan(void *state, const vf_flow_problem *problem, vf_arena *arena)
{
    horn_schunck *hs = state;
    const vf_size size = problem->size;
    hs->problem = *problem;
    for (int i = 0; i < 2; i++) {
        hs->flow[i] = vf_arena_flow(arena, vf_level_size(size, i), problem->fields);
        hs->scratch[i] = vf_arena_flow(arena, size, problem->fields);
    }
    hs->terms.x = vf_arena_planes(arena, size, problem->fields);
    hs->terms.y = vf_arena_planes(arena, size, problem->fields);
    hs->terms.t = vf_arena_planes(arena, size, problem->fields);
    return (vf_zoomed){ hs->flow[0], 1, 1 };
}

static vf_flow flow_at(const horn_schunck *hs, int level)
{
    return vf_flow_reshaped(hs->flow[level % 2], vf_level_size(hs->problem.size, level));
}

/* NVIDIA's sample stretches a level over the next, also where that has an odd side. */
static vf_zoomed stretched(vf_flow coarse, vf_flow fine)
{
    return (vf_zoomed){ coarse, (float)fine.u.width / (float)coarse.u.width,
                        (float)fine.u.height / (float)coarse.u.height };
}

static void improve(const horn_schunck *hs, vf_backend *be, vf_planes images, vf_pairs pairs,
                    vf_flow flow)
{
    const vf_flow_settings *settings = hs->problem.settings;
    const vf_size size = vf_size_of(images);
    const vf_hs_solve solve = {
        .terms = { vf_planes_reshaped(hs->terms.x, size), vf_planes_reshaped(hs->terms.y, size),
                   vf_planes_reshaped(hs->terms.t, size) },
        .count = pairs.count,
        .sweeps = settings->iterations,
        .scratch = { vf_flow_reshaped(hs->scratch[0], size),
                     vf_flow_reshaped(hs->scratch[1], size) },
        .flow = flow,
    };
    const vf_planes warped = solve.scratch[0].u;
    const float alpha = (float)(settings->alpha * 255 * 255);
    for (int warp = 0; warp < settings->warps; warp++) {
        be->hs->warp(be, &(vf_hs_warp){ pairs, images, flow, warped });
        be->hs->linearise(be, &(vf_hs_linearise){ pairs, images, warped, alpha, solve.terms });
        be->hs->solve(be, &solve);
    }
}

static void solve(const void *state, vf_backend *be, const vf_pyramid *pyramid, vf_pairs pairs)
{
    const horn_schunck *hs = state;
    const int coarsest = hs->problem.levels.coarsest;
    vf_flow_clear(be, flow_at(hs, coarsest), pairs.count);
    for (int level = coarsest; level >= 0; level--) {
        const vf_flow flow = flow_at(hs, level);
        if (level < coarsest)
            be->field->enlarge(
                be, &(vf_enlarge){ stretched(flow_at(hs, level + 1), flow), flow, pairs.count });
        improve(hs, be, pyramid->at[level], pairs, flow);
    }
}

const vf_flow_algorithm vf_horn_schunck = { sizeof(horn_schunck), needs, plan, .solve = solve };
