#include "core/analyses/cuts/cuts.h"

#include "core/analyses/flow/flow.h"

/* A cut leaves this many grey levels unexplained on average, and this share of the detail. A change
 * of exposure does only the first, and noise in the dark only the second. Real cuts leave over 0.7
 * of the detail, and the fastest motion about half. */
static const double cut_brightness = 8, cut_detail = 0.6;

/* A fade begins or ends with a textureless or black frame, which explains none of its neighbour's
 * detail. That neighbour is faint, though, while a picture that is cut to has pixels that differ
 * starkly.
 */
static const double blank_ratio = 3, blank_share = 0.02, stark_share = 0.005;

static const vf_column columns[] = { { "cut", .type = VF_COLUMN_BOOL }, { 0 } };

const vf_output vf_cut_output = { "cuts.cut", VF_NUMBERS,       VF_PER_PAIR,      sizeof(bool),
                                  columns,    .object = "flow", .table = columns, .position = 10 };

/* Of each thumbnail's rows, if the cuts are wanted. */
typedef struct {
    vf_mirror sums[VF_MAX_SLOTS];
} cuts_state;

static void connect(const vf_settings *settings, const vf_inputs *wanted, vf_inputs *inputs)
{
    (void)settings;
    if (vf_inputs_read(wanted, &vf_cut_output))
        vf_inputs_add(inputs, &vf_flow_view_output, VF_ON_DEVICE);
}

static vf_size thumbnail_size(const vf_layout *layout)
{
    return vf_level_size(layout->size, vf_thumbnail_level(layout->size));
}

static size_t sum_bytes(const vf_layout *layout, int pairs)
{
    return (size_t)(pairs * thumbnail_size(layout).height) * sizeof(vf_match_sums);
}

static void plan(void *state, const vf_layout *layout, vf_arena *arena)
{
    cuts_state *cuts = state;
    for (int slot = 0; slot < layout->slots; slot++)
        if (vf_inputs_read(&layout->wanted, &vf_cut_output))
            cuts->sums[slot] = vf_arena_mirror(arena, sum_bytes(layout, layout->batch));
}

static void enqueue(void *state, const vf_layout *layout, vf_backend *be, const vf_batch *batch)
{
    const vf_mirror sums = ((const cuts_state *)state)->sums[batch->slot];
    if (!sums.device || !batch->pairs.count)
        return;
    const vf_flow_view *flow = vf_batch_buffer(batch, &vf_flow_view_output);
    be->field->match(
        be, &(vf_match_frames){ flow->fields, batch->pairs, flow->thumbnails, sums.device });
    be->ops->download(be, sums, sum_bytes(layout, batch->pairs.count));
}

static bool is_cut(const vf_match_sums *rows, vf_size size)
{
    double brightness = 0, detail = 0, first = 0, second = 0, lit = 0, shared = 0, stark = 0;
    for (int y = 0; y < size.height; y++) {
        brightness += rows[y].brightness;
        detail += rows[y].detail;
        first += rows[y].first;
        second += rows[y].second;
        lit += rows[y].lit;
        shared += rows[y].shared;
        stark += rows[y].stark;
    }
    /* Black bars are no part of the picture, but the dark around a small bright thing is. */
    const double area = (double)vf_area(size), picture = lit >= area / 16 ? lit : area;
    const bool one_is_blank = first > blank_ratio * second || second > blank_ratio * first ||
                              shared < blank_share * picture;
    if (one_is_blank && stark < stark_share * picture)
        return false;
    return brightness > cut_brightness * picture && detail > cut_detail * (first + second);
}

static vf_status collect(void *state, const vf_layout *layout, const vf_batch *batch, vf_error *err)
{
    const vf_match_sums *rows = ((const cuts_state *)state)->sums[batch->slot].host;
    const vf_size size = thumbnail_size(layout);
    for (int pair = 0; rows && pair < batch->pairs.count; pair++, rows += size.height) {
        const bool cut = is_cut(rows, size);
        VF_TRY(vf_result_add(&batch->results[pair], &vf_cut_output, &cut, 1, err));
    }
    return VF_OK;
}

const vf_analysis vf_cuts_analysis = {
    "cuts",
    .part_of = &vf_flow_analysis,
    .outputs = (const vf_output *const[]){ &vf_cut_output, NULL },
    .connect = connect,
    .state_bytes = sizeof(cuts_state),
    .plan = plan,
    .enqueue = enqueue,
    .collect = collect,
};
