#include "core/analyses/transitions/transitions.h"

#include "core/analyses/flow/flow.h"
#include "core/frame/thumbnails.h"

/* Noise, blur and most motion vanish at this size. */
enum { THUMBNAIL_PIXELS = 1 << 12 };
enum { FULL_RATE = 20 }; /* frames a second */

static const vf_column columns[] = { { "cut", .type = VF_COLUMN_BOOL }, { 0 } };

const vf_output vf_cut_output = { "transitions.cut",    VF_NUMBERS,       VF_PER_PAIR,
                                  sizeof(bool),         columns,          .object = "flow",
                                  .joins_object = true, .table = columns, .position = 10 };
const vf_output vf_transition_output = { "transitions.frame", VF_ROWS, VF_PER_FRAME,
                                         .struct_bytes = sizeof(vf_transition) };

typedef struct {
    vf_thumbnails thumbnails;
    vf_shot_detector *detector;  /* NULL if nothing is wanted */
    int64_t enqueued, collected; /* frames */
} transitions_state;

static bool is_wanted(const vf_inputs *wanted)
{
    return vf_inputs_read(wanted, &vf_cut_output) || vf_inputs_read(wanted, &vf_transition_output);
}

/* The records of a live source's flow are not held back, at the cost of taking a flash for a cut.
 */
static void connect(const vf_settings *settings, const vf_inputs *wanted, vf_inputs *inputs)
{
    if (is_wanted(wanted))
        inputs->frames |= VF_READS_GREY;
    if (vf_inputs_read(wanted, &vf_transition_output) || (is_wanted(wanted) && !settings->is_live))
        inputs->frames |= VF_READS_AHEAD;
    /* Flow alone is spared the memory, and frames that lie far apart can hide a shot. */
    const vf_selection *taken = &settings->selection;
    if (vf_inputs_read(wanted, &vf_transition_output) && taken->every <= 1 &&
        (taken->fps <= 0 || taken->fps >= FULL_RATE))
        inputs->frames |= VF_READS_FAR_AHEAD;
}

static void plan(void *state, const vf_layout *layout, vf_arena *arena)
{
    if (is_wanted(&layout->wanted))
        vf_thumbnails_plan(&((transitions_state *)state)->thumbnails, layout->size,
                           THUMBNAIL_PIXELS, layout->batch, layout->slots, arena);
}

static vf_status start(void *state, const vf_layout *layout, vf_backend *be, vf_error *err)
{
    transitions_state *t = state;
    if (!is_wanted(&layout->wanted))
        return VF_OK;
    vf_thumbnails_start(&t->thumbnails, be);
    t->detector = vf_shot_detector_open(t->thumbnails.size, layout->planes,
                                        vf_max(vf_lookahead(layout->wanted.frames), VF_LOOKAHEAD));
    return t->detector ? VF_OK : vf_fail_memory(err);
}

static void enqueue(void *state, const vf_layout *layout, vf_backend *be, const vf_batch *batch)
{
    transitions_state *t = state;
    if (t->detector)
        vf_thumbnails_enqueue(&t->thumbnails, be, batch->slot, layout->grey, layout->planes,
                              t->enqueued, batch->fresh.count);
    t->enqueued += batch->fresh.count;
}

static vf_status add_values(const transitions_state *t, const vf_layout *layout, vf_result *result,
                            vf_error *err)
{
    const bool has_pairs = layout->wanted.frames & VF_READS_PAIRS;
    const int step = has_pairs ? layout->settings->step : 1;
    const int span = has_pairs ? result->pair_frames : 1;
    const int64_t frame = result->index;
    vf_shot_detector_see(t->detector, frame + step + vf_lookahead(layout->wanted.frames));
    bool is_cut = false, is_broken = false;
    for (int i = 1; i <= span; i++) {
        is_cut |= vf_change_at(t->detector, frame + i) == VF_CUT;
        is_broken |= vf_change_at(t->detector, frame + i) != VF_CONTINUES;
    }
    if (span && frame + span < t->collected)
        VF_TRY(vf_result_add(result, &vf_cut_output, &is_cut, 1, err));
    if (!vf_inputs_read(&layout->wanted, &vf_transition_output))
        return VF_OK;
    const vf_transition transition = { vf_change_at(t->detector, frame) == VF_CUT,
                                       vf_is_blank_frame(t->detector, frame), is_broken,
                                       vf_blend_at(t->detector, frame) };
    return vf_result_add(result, &vf_transition_output, &transition, 1, err);
}

static vf_status collect(void *state, const vf_layout *layout, const vf_batch *batch, vf_error *err)
{
    transitions_state *t = state;
    if (!t->detector)
        return VF_OK;
    for (int i = 0; i < batch->fresh.count; i++, t->collected++)
        vf_shot_detector_add(t->detector, vf_thumbnails_in(&t->thumbnails, batch->slot), i);
    for (int i = 0; i < batch->count; i++)
        VF_TRY(add_values(t, layout, &batch->results[i], err));
    return VF_OK;
}

static void release(void *state)
{
    vf_shot_detector_close(((transitions_state *)state)->detector);
}

const vf_analysis vf_transitions_analysis = {
    "transitions",
    .part_of = &vf_flow_analysis, /* whose records have the cuts */
    .outputs = (const vf_output *const[]){ &vf_cut_output, &vf_transition_output, NULL },
    .connect = connect,
    .state_bytes = sizeof(transitions_state),
    .plan = plan,
    .start = start,
    .enqueue = enqueue,
    .collect = collect,
    .release = release,
};
