/* The diff analysis: the picture and the numbers of each pair's absolute difference. */
#include "core/analyses/diff/stages.h"
#include "core/analyses/diff/tables.h"
#include "core/graph/analysis.h"

typedef struct {
    const vf_layout *layout;
    vf_tables tables;
    /* NULL unless a sink asked for them. */
    vf_mirror pictures[VF_MAX_SLOTS], sums[VF_MAX_SLOTS];
} diff_state;

static unsigned needs_of(const vf_settings *settings, unsigned products)
{
    (void)products;
    return settings->diff.enabled ? VF_NEEDS_GREY | VF_NEEDS_PAIRS : 0;
}

static size_t state_size(const vf_settings *settings)
{
    (void)settings;
    return sizeof(diff_state);
}

static size_t picture_bytes(const vf_layout *layout, int pairs)
{
    return vf_area(layout->size) * (size_t)pairs;
}

static size_t sum_count(const vf_layout *layout, int pairs)
{
    return (size_t)(pairs * layout->areas.count * layout->size.height);
}

static void plan(void *state, const vf_layout *layout, vf_arena *arena)
{
    diff_state *diff = state;
    *diff = (diff_state){ .layout = layout };
    if (layout->products & VF_PRODUCT_DIFF)
        diff->tables = vf_diff_tables_plan(&layout->settings->diff, arena);
    for (int slot = 0; slot < layout->slots; slot++) {
        if (layout->products & VF_PRODUCT_DIFF)
            diff->pictures[slot] = vf_arena_mirror(arena, picture_bytes(layout, layout->batch));
        if (layout->products & VF_PRODUCT_NUMBERS)
            diff->sums[slot] =
                vf_arena_mirror(arena, sum_count(layout, layout->batch) * sizeof(vf_diff_sums));
    }
}

static vf_status start(void *state, vf_backend *be, vf_error *err)
{
    (void)err;
    const diff_state *diff = state;
    vf_diff_tables_start(&diff->tables, &diff->layout->settings->diff, be);
    return VF_OK;
}

static uint8_t threshold_of(const vf_diff_settings *settings)
{
    return (uint8_t)(settings->threshold < 0 ? VF_DEFAULT_DIFF_THRESHOLD : settings->threshold);
}

static void analyse(void *state, vf_backend *be, const vf_batch *batch)
{
    const diff_state *diff = state;
    const vf_layout *layout = diff->layout;
    const vf_mirror pictures = diff->pictures[batch->slot], sums = diff->sums[batch->slot];
    const vf_pairs pairs = batch->pairs;
    if (pairs.count && pictures.device) {
        be->diff->subtract(
            be, &(vf_subtract){ layout->grey, pairs, diff->tables.lookup, pictures.device });
        be->ops->download(be, pictures, picture_bytes(layout, pairs.count));
    }
    if (pairs.count && sums.device) {
        be->diff->tally(be, &(vf_tally){ layout->grey, pairs, threshold_of(&layout->settings->diff),
                                         layout->areas.masks.device, layout->areas.count,
                                         sums.device });
        be->ops->download(be, sums, sum_count(layout, pairs.count) * sizeof(vf_diff_sums));
    }
}

static vf_diff_numbers numbers_of(const vf_diff_sums *rows, int height, size_t pixels)
{
    uint64_t total = 0, changed = 0;
    for (int y = 0; y < height; y++) {
        total += rows[y].total;
        changed += rows[y].changed;
    }
    const double count = pixels ? (double)pixels : 1;
    return (vf_diff_numbers){ (double)total / count, (double)changed / count };
}

static void read_numbers(const vf_diff_sums *rows, const vf_layout *layout, vf_diff_result *result)
{
    const vf_areas *areas = &layout->areas;
    const int height = layout->size.height;
    result->whole = numbers_of(rows, height, areas->pixels[0]);
    for (int area = 1; area < areas->count; area++)
        result->regions[area - 1] = numbers_of(rows + area * height, height, areas->pixels[area]);
}

static vf_status decide(void *state, const vf_batch *batch, vf_error *err)
{
    (void)err;
    const diff_state *diff = state;
    const uint8_t *pictures = diff->pictures[batch->slot].host;
    const vf_diff_sums *sums = diff->sums[batch->slot].host;
    for (int pair = 0; pair < batch->pairs.count; pair++) {
        vf_diff_result *result = &batch->results[pair].diff;
        if (pictures)
            result->picture = pictures + picture_bytes(diff->layout, pair);
        if (sums)
            read_numbers(sums + sum_count(diff->layout, pair), diff->layout, result);
    }
    return VF_OK;
}

const vf_analysis vf_diff_analysis = { .needs = needs_of,
                                       .state_size = state_size,
                                       .plan = plan,
                                       .start = start,
                                       .analyse = analyse,
                                       .decide = decide };
