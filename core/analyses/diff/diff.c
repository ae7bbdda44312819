#include "core/analyses/diff/diff.h"

#include "core/analyses/diff/stages.h"
#include "core/analyses/tensor/option_types.h"
#include "core/analyses/tensor/tables.h"

static const vf_need runs = VF_NEED_RUNNING(diff), writes = VF_NEED_FILES(diff);

/* clang-format off */
static const vf_option options[] = {
    { "--diff-threshold", "N", VF_SETTING(vf_cutoff, vf_diff_settings, threshold), .max = 255,
      .needs = &runs, .group = "Differences",
      .help = "write 255 where the difference exceeds N, and else 0" },
    { "--diff-map", "CHAIN", VF_SETTING(vf_chain, vf_diff_settings, map), .needs = &writes,
      .help = "activations for the difference, taken as 0 to 1" },
    { 0 },
};
/* clang-format on */

const vf_output vf_diff_image_output = { "diff.image", VF_IMAGE, VF_PER_PAIR, .channels = 1 };
const vf_output vf_diff_numbers_output = {
    "diff.numbers",
    VF_NUMBERS,
    VF_PER_PAIR,
    sizeof(vf_diff_numbers),
    .columns = (const vf_column[]){ VF_COLUMN("mean", DOUBLE, vf_diff_numbers, mean),
                                    VF_COLUMN("changed", DOUBLE, vf_diff_numbers, changed),
                                    { 0 } },
    .object = "diff",
    .table = (const vf_column[]){ VF_COLUMN("diff_mean", DOUBLE, vf_diff_numbers, mean),
                                  VF_COLUMN("diff_changed", DOUBLE, vf_diff_numbers, changed),
                                  { 0 } },
    .position = 2,
};

typedef struct {
    vf_tables shades;             /* for each difference; all zero if it is its own shade */
    vf_mirror sums[VF_MAX_SLOTS]; /* of each row, area and pair, if the numbers are wanted */
} diff_state;

static int describe(const vf_settings *settings, json_t *values)
{
    (void)settings;
    return json_object_set_new(values, "diff", json_true());
}

static size_t sum_count(const vf_layout *layout, int pairs)
{
    return (size_t)(pairs * layout->areas.count * layout->size.height);
}

static void plan(void *state, const vf_layout *layout, vf_arena *arena)
{
    diff_state *diff = state;
    const vf_diff_settings *own = VF_SETTINGS_OF(layout->settings, diff);
    if (own->threshold.is_given || own->map.count > 0)
        diff->shades = vf_tables_plan(&own->map, 1, 1, arena);
    for (int slot = 0; slot < layout->slots; slot++)
        if (vf_inputs_read(&layout->wanted, &vf_diff_numbers_output))
            diff->sums[slot] =
                vf_arena_mirror(arena, sum_count(layout, layout->batch) * sizeof(vf_diff_sums));
}

static uint8_t shade_of(const vf_diff_settings *own, int variant, int difference)
{
    const double mapped = vf_chain_apply(&own->map, variant, (float)(difference / 255.0));
    const uint8_t grey = (uint8_t)rint(fmin(fmax(255 * mapped, 0), 255)); /* NaN gives 0 */
    if (!own->threshold.is_given)
        return grey;
    return grey > own->threshold.level ? 255 : 0;
}

static vf_status start(void *state, const vf_layout *layout, vf_backend *be, vf_error *err)
{
    (void)err;
    const vf_tables *shades = &((const diff_state *)state)->shades;
    uint8_t *entry = shades->memory.host;
    if (!entry)
        return VF_OK;
    for (int variant = 0; variant < shades->lookup.variants; variant++)
        for (int difference = 0; difference < VF_TABLE_ENTRIES; difference++)
            *entry++ = shade_of(VF_SETTINGS_OF(layout->settings, diff), variant, difference);
    be->ops->upload(be, shades->memory, shades->bytes);
    return VF_OK;
}

static void enqueue(void *state, const vf_layout *layout, vf_backend *be, const vf_batch *batch)
{
    const diff_state *diff = state;
    const vf_cutoff threshold = VF_SETTINGS_OF(layout->settings, diff)->threshold;
    const vf_mirror sums = diff->sums[batch->slot];
    const vf_pairs pairs = batch->pairs;
    uint8_t *images = vf_batch_buffer(batch, &vf_diff_image_output);
    if (pairs.count && images)
        be->diff->subtract(be, &(vf_subtract){ layout->grey, pairs, diff->shades.lookup, images });
    if (pairs.count && sums.device) {
        const int level = threshold.is_given ? threshold.level : VF_DEFAULT_DIFF_THRESHOLD;
        be->diff->sum_diffs(be, &(vf_sum_diffs){ layout->grey, pairs, (uint8_t)level,
                                                 layout->areas.masks.device, layout->areas.count,
                                                 sums.device });
        be->ops->download(be, sums, sum_count(layout, pairs.count) * sizeof(vf_diff_sums));
    }
}

static vf_status collect(void *state, const vf_layout *layout, const vf_batch *batch, vf_error *err)
{
    const vf_diff_sums *row = ((const diff_state *)state)->sums[batch->slot].host;
    for (int pair = 0; row && pair < batch->pairs.count; pair++)
        for (int area = 0; area < layout->areas.count; area++) {
            uint64_t total = 0, changed = 0;
            for (int y = 0; y < layout->size.height; y++, row++) {
                total += row->total;
                changed += row->changed;
            }
            const double pixels = fmax((double)layout->areas.pixels[area], 1);
            const vf_diff_numbers numbers = { (double)total / pixels, (double)changed / pixels };
            VF_TRY(vf_result_add(&batch->results[pair], &vf_diff_numbers_output, &numbers, 1, err));
        }
    return VF_OK;
}

const vf_analysis vf_diff_analysis = {
    "diff",
    .help = "write frame differences into DIR, or stream them to -",
    .content = "differences",
    .options = options,
    .settings_bytes = sizeof(vf_diff_settings),
    .outputs = (const vf_output *const[]){ &vf_diff_image_output, &vf_diff_numbers_output, NULL },
    .files =
        (const vf_output_files[]){
            { &vf_diff_image_output, "diff", "", .streams = true, .png_bytes = 0.4 }, { 0 } },
    .takes_pairs = true,
    .describe = describe,
    .state_bytes = sizeof(diff_state),
    .plan = plan,
    .start = start,
    .enqueue = enqueue,
    .collect = collect,
};
