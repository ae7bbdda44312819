/* Dense Inverse Search: patches are matched both ways from coarse to fine, and the doubtful ones
 * are filled in at every level. Only the finest is made dense and refined. */
#include "core/analyses/flow/algorithm.h"
#include "core/analyses/flow/dis/stages.h"

typedef struct {
    int finest;        /* the level to stop at, */
    int smallest_side; /* unless its shorter side would be less than this */
    int wide_side;     /* on levels whose shorter side is less than this, patches search widely */
    int rounds;        /* of spreading, on each level but the finest, which has one */
    float good;        /* a patch whose cost is below this looks no further */
    int refinements;
    float smoothness;
} preset;

static const preset presets[] = {
    [VF_PRESET_FAST] = { 2, 48, 64, 1, 0.1f, 1, 1 },
    [VF_PRESET_BALANCED] = { 1, 96, 64, 1, 0.1f, 2, 1 },
    [VF_PRESET_BEST] = { 0, 0, 128, 2, 0.03f, 5, 2 },
};

enum { WIDE_REACH = 2, SWEEPS = 5 };

typedef struct {
    vf_flow_problem problem;
    const preset *preset;
    vf_levels levels;
    vf_planes images[VF_MAX_LEVELS]; /* by level, with their margins */

    /* These are reshaped for each level's grid. */
    vf_dis_matches matches[2];
    vf_dis_looks looks;
    vf_dis_differences differences;
    vf_planes change, area, scratch;
    vf_flow grid;      /* the result of the last level */
    vf_planes resting; /* likewise */

    vf_dis_statistics *statistics[2]; /* by level modulo 2 */
    vf_flow fields[2];
} dis;

static int short_side(vf_size size, int level)
{
    return vf_min(size.width, size.height) >> level;
}

static vf_levels levels_for(const preset *p, vf_size size)
{
    vf_levels levels = { 0, 0 };
    while (levels.finest < p->finest && short_side(size, levels.finest + 1) >= p->smallest_side)
        levels.finest++;
    while (short_side(size, levels.coarsest + 1) >= VF_DIS_PATCH)
        levels.coarsest++;
    return levels;
}

/* The shared pyramid's box means alias too much to match patches on, so DIS filters its own from
 * the level before its finest. */
static vf_flow_needs needs(const vf_flow_settings *settings, vf_size size)
{
    const int source = vf_max(levels_for(&presets[settings->preset], size).finest - 1, 0);
    return (vf_flow_needs){ .levels = { source, source }, .both_ways = true };
}

static void plan_grids(dis *d, vf_size size, int count, vf_arena *arena)
{
    for (int i = 0; i < 2; i++) {
        d->matches[i].flow = vf_arena_flow(arena, size, count);
        d->matches[i].cost = vf_arena_planes(arena, size, count);
        d->statistics[i] = vf_arena_device(arena, (size_t)count * sizeof(vf_dis_statistics));
    }
    d->looks.brightness = vf_arena_planes(arena, size, count);
    d->looks.contrast = vf_arena_planes(arena, size, count);
    d->looks.texture = vf_arena_planes(arena, size, count);
    d->differences.squares = vf_arena_planes(arena, size, count);
    d->differences.mean = vf_arena_planes(arena, size, count);
    d->differences.step = vf_arena_flow(arena, size, count);
    d->change = vf_arena_planes(arena, size, count);
    d->area = vf_arena_planes(arena, size, count);
    d->scratch = vf_arena_planes(arena, size, count * VF_DIS_FIT_PLANES);
    d->grid = vf_arena_flow(arena, size, count);
    d->resting = vf_arena_planes(arena, size, count);
}

static vf_zoomed plan(void *state, const vf_flow_problem *problem, vf_arena *arena)
{
    dis *d = state;
    d->problem = *problem;
    d->preset = &presets[problem->settings->preset];
    d->levels = levels_for(d->preset, problem->size);
    for (int level = d->levels.finest; level <= d->levels.coarsest; level++) {
        const vf_size size = vf_level_size(problem->size, level);
        const vf_size padded = { size.width + 2 * VF_DIS_MARGIN, size.height + 2 * VF_DIS_MARGIN };
        d->images[level] = vf_arena_planes(arena, padded, problem->planes);
    }
    const vf_size finest = vf_level_size(problem->size, d->levels.finest);
    plan_grids(d, vf_dis_grid_size(finest), problem->fields * problem->every, arena);
    for (int i = 0; i < 2; i++)
        d->fields[i] = vf_arena_flow(arena, finest, problem->fields);
    const float span = (float)(1 << d->levels.finest);
    return (vf_zoomed){ d->fields[d->preset->refinements % 2], span, span };
}

static void prepare(const void *state, vf_backend *be, const vf_pyramid *pyramid, vf_frames frames)
{
    const dis *d = state;
    vf_planes in = pyramid->at[d->problem.levels.finest];
    for (int level = d->levels.finest; level <= d->levels.coarsest; level++) {
        const vf_planes images = vf_dis_within_margins(d->images[level]);
        be->dis->reduce(be, &(vf_dis_reduce){ frames, in, level > 0, images });
        in = images;
    }
}

static vf_dis_matches matches_for(const dis *d, int turn, vf_size size)
{
    const vf_dis_matches *matches = &d->matches[turn % 2];
    return (vf_dis_matches){ vf_flow_reshaped(matches->flow, size),
                             vf_planes_reshaped(matches->cost, size) };
}

/* Gives the grids of a level, in the memory of the coarser level's. */
static vf_flow match_level(const dis *d, vf_backend *be, vf_pairs pairs, int level, vf_flow coarse)
{
    const vf_planes images = vf_dis_within_margins(d->images[level]);
    const vf_size size = vf_dis_grid_size(vf_size_of(images));
    const vf_dis_looks looks = { vf_planes_reshaped(d->looks.brightness, size),
                                 vf_planes_reshaped(d->looks.contrast, size),
                                 vf_planes_reshaped(d->looks.texture, size) };
    const vf_dis_differences differences = { vf_planes_reshaped(d->differences.squares, size),
                                             vf_planes_reshaped(d->differences.mean, size),
                                             vf_flow_reshaped(d->differences.step, size) };
    const int reach = short_side(d->problem.size, level) < d->preset->wide_side ? WIDE_REACH : 0;
    be->dis->seed(be, &(vf_dis_seed){ pairs, images, coarse, reach, matches_for(d, 0, size), looks,
                                      differences });

    int turn = 0;
    const int rounds = level > d->levels.finest ? d->preset->rounds : 1;
    for (int round = 0; round < rounds; round++)
        for (int distance = VF_DIS_MAX_DISTANCE; distance > 0; distance /= 2, turn++)
            be->dis->spread(be,
                            &(vf_dis_spread){ pairs, images, matches_for(d, turn, size), distance,
                                              d->preset->good, matches_for(d, turn + 1, size) });

    const vf_dis_matches found = matches_for(d, turn, size), spare = matches_for(d, turn + 1, size);
    vf_dis_statistics *statistics = d->statistics[level % 2];
    be->dis->estimate(be, &(vf_dis_estimate){ pairs.count, found, looks, differences,
                                              d->statistics[(level + 1) % 2], statistics });

    const vf_dis_checked checked = { spare.flow, spare.cost, vf_planes_reshaped(d->change, size),
                                     vf_planes_reshaped(d->area, size) };
    const vf_flow grid = vf_flow_reshaped(d->grid, size);
    be->dis->check(be, &(vf_dis_check){ pairs.count, vf_size_of(images), found, looks, differences,
                                        coarse, statistics, checked });
    be->dis->fit(be, &(vf_dis_fit){ pairs.count, checked, looks.brightness, statistics,
                                    vf_planes_reshaped(d->scratch, size), grid,
                                    vf_planes_reshaped(d->resting, size) });
    return grid;
}

static void solve(const void *state, vf_backend *be, const vf_pyramid *pyramid, vf_pairs pairs)
{
    (void)pyramid;
    const dis *d = state;
    vf_flow grid = vf_flow_reshaped(d->grid, (vf_size){ 1, 1 });
    vf_flow_clear(be, grid, pairs.count);
    be->ops->clear(be, d->statistics[(d->levels.coarsest + 1) % 2],
                   (size_t)pairs.count * sizeof(vf_dis_statistics));
    for (int level = d->levels.coarsest; level >= d->levels.finest; level--)
        grid = match_level(d, be, pairs, level, grid);

    const vf_planes images = vf_dis_within_margins(d->images[d->levels.finest]);
    const int every = d->problem.every;
    be->dis->densify(be, &(vf_dis_densify){ pairs, every, images, grid, d->resting, d->fields[0] });
    for (int i = 0; i < d->preset->refinements; i++)
        be->dis->refine(be,
                        &(vf_dis_refine){ pairs, every, images, d->fields[i % 2],
                                          d->statistics[d->levels.finest % 2],
                                          d->preset->smoothness, SWEEPS, d->fields[(i + 1) % 2] });
}

const vf_flow_algorithm vf_dense_inverse_search = { sizeof(dis), needs, plan, prepare,
                                                    .solve = solve };
