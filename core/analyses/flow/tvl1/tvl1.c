/* TV-L1 flow from coarse to fine, over a pyramid of its own whose levels shrink to four fifths. */
#include "core/analyses/flow/algorithm.h"
#include "core/analyses/flow/tvl1/stages.h"

enum { SMALLEST_SIDE = 16 };
static const float level_ratio = 1.25F;

typedef struct {
    int coarsest;
    vf_planes images[VF_MAX_LEVELS]; /* level 0 is the shared pyramid's */
    vf_flow flow[2];                 /* for even and for odd levels */
    vf_texel *texels;
    vf_tvl1_solve finest; /* all that does not depend on the batch */
} tv_l1;

static vf_flow_needs needs(const vf_flow_settings *settings, vf_size size)
{
    (void)settings, (void)size;
    return (vf_flow_needs){ .levels = { 0, 0 } };
}

static vf_size next_size(vf_size size)
{
    return (vf_size){ (4 * size.width + 2) / 5, (4 * size.height + 2) / 5 };
}

static void plan_pyramid(tv_l1 *tv, const vf_flow_problem *problem, vf_arena *arena)
{
    tv->coarsest = 0;
    for (vf_size size = next_size(problem->size); tv->coarsest + 1 < problem->settings->levels &&
                                                  vf_min(size.width, size.height) >= SMALLEST_SIDE;
         size = next_size(size))
        tv->images[++tv->coarsest] = vf_arena_planes(arena, size, problem->planes);
}

static vf_zoomed plan(void *state, const vf_flow_problem *problem, vf_arena *arena)
{
    tv_l1 *tv = state;
    const vf_size size = problem->size;
    const int fields = problem->fields;
    plan_pyramid(tv, problem, arena);
    tv->flow[0] = vf_arena_flow(arena, size, fields);
    tv->flow[1] = vf_arena_flow(arena, next_size(size), fields);
    tv->texels =
        vf_arena_device(arena, vf_area(vf_texels_size(size)) * (size_t)fields * sizeof(vf_texel));

    vf_tvl1_solve *s = &tv->finest;
    *s =
        (vf_tvl1_solve){ .texels = tv->texels,
                         .warps = problem->settings->warps,
                         .iterations = problem->settings->iterations,
                         .progress = vf_arena_device(arena, (size_t)fields * sizeof *s->progress) };
    for (int side = 0; side < 2; side++)
        for (int i = side ? VF_U : VF_PU_X; i < VF_TVL1_UNKNOWNS; i++)
            s->unknowns[side][i] = vf_arena_planes(arena, size, fields);
    for (int i = 0; i < VF_TVL1_TERMS; i++)
        s->terms[i] = vf_arena_planes(arena, size, fields);
    return (vf_zoomed){ tv->flow[0], 1, 1 };
}

static vf_planes images_at(const tv_l1 *tv, const vf_pyramid *pyramid, int level)
{
    return level ? tv->images[level] : pyramid->at[0];
}

static void prepare(const void *state, vf_backend *be, const vf_pyramid *pyramid, vf_frames frames)
{
    const tv_l1 *tv = state;
    for (int level = 1; level <= tv->coarsest; level++)
        be->tvl1->rescale(be, &(vf_tvl1_rescale){ frames, images_at(tv, pyramid, level - 1),
                                                  tv->images[level], level_ratio, level_ratio, 1 });
}

static void enlarge(vf_backend *be, vf_planes coarse, vf_planes fine, int count)
{
    be->tvl1->rescale(be, &(vf_tvl1_rescale){ .frames.count = count,
                                              .in = coarse,
                                              .out = fine,
                                              .x = (float)coarse.width / (float)fine.width,
                                              .y = (float)coarse.height / (float)fine.height,
                                              .gain = level_ratio });
}

static void improve(const tv_l1 *tv, vf_backend *be, vf_planes images, vf_pairs pairs, vf_flow flow)
{
    const vf_size size = vf_size_of(images);
    vf_tvl1_solve s = tv->finest;
    s.pairs = pairs;
    s.images = images;
    s.unknowns[0][VF_U] = flow.u;
    s.unknowns[0][VF_V] = flow.v;
    for (int side = 0; side < 2; side++)
        for (int i = 0; i < VF_TVL1_UNKNOWNS; i++)
            s.unknowns[side][i] = vf_planes_reshaped(s.unknowns[side][i], size);
    for (int i = 0; i < VF_TVL1_TERMS; i++)
        s.terms[i] = vf_planes_reshaped(s.terms[i], size);

    be->tvl1->differentiate(be, &(vf_tvl1_differentiate){ pairs, images, tv->texels });
    be->ops->clear(be, s.progress, (size_t)pairs.count * sizeof *s.progress);
    be->tvl1->solve(be, &s);
}

static void solve(const void *state, vf_backend *be, const vf_pyramid *pyramid, vf_pairs pairs)
{
    const tv_l1 *tv = state;
    vf_flow coarser = { 0 };
    for (int level = tv->coarsest; level >= 0; level--) {
        const vf_planes images = images_at(tv, pyramid, level);
        const vf_flow flow = vf_flow_reshaped(tv->flow[level % 2], vf_size_of(images));
        if (level == tv->coarsest) {
            vf_flow_clear(be, flow, pairs.count);
        } else {
            enlarge(be, coarser.u, flow.u, pairs.count);
            enlarge(be, coarser.v, flow.v, pairs.count);
        }
        improve(tv, be, images, pairs, flow);
        coarser = flow;
    }
}

const vf_flow_algorithm vf_tv_l1 = { sizeof(tv_l1), needs, plan, prepare, .solve = solve };
