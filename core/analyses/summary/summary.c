#include "core/analyses/summary/summary.h"

#include "core/analyses/camera/camera.h"
#include "core/analyses/events/events.h"
#include "core/analyses/flow/flow.h"
#include "core/analyses/shots/shots.h"
#include "core/analyses/track/track.h"

typedef struct {
    int64_t shots, events, tracks;
    vf_motion_scores scores;
} summary_row;

const vf_output vf_summary_output = {
    "summary.row",
    VF_NUMBERS,
    VF_PER_JOB,
    sizeof(summary_row),
    .columns = (const vf_column[]){ VF_COLUMN("shots", COUNT, summary_row, shots),
                                    VF_SCORE_COLUMNS(summary_row, false),
                                    VF_COLUMN("events", COUNT, summary_row, events),
                                    VF_COLUMN("tracks", COUNT, summary_row, tracks),
                                    { 0 } },
};

typedef struct {
    summary_row row;
    vf_motion_sums sums;
} summary_state;

static void configure(vf_settings *settings)
{
    vf_summary_settings *own = VF_SETTINGS_OF(settings, summary);
    own->is_alone = own->is_wanted && !vf_runs_any(settings, NULL);
    vf_analysis_in(settings, &vf_summary_analysis)->enabled = own->is_wanted;
    vf_analysis_in(settings, &vf_camera_analysis)->enabled |= own->is_alone;
    vf_analysis_in(settings, &vf_shots_analysis)->enabled |= own->is_alone;
}

static int describe(const vf_settings *settings, json_t *values)
{
    return settings->pair_seconds > 0
               ? json_object_set_new(values, "pair_seconds", json_real(settings->pair_seconds))
               : 0;
}

/* The scores of flow are those of its shots. */
static void connect(const vf_settings *settings, const vf_inputs *wanted, vf_inputs *inputs)
{
    (void)wanted;
    if (vf_is_enabled(settings, &vf_shots_analysis) || vf_is_enabled(settings, &vf_flow_analysis))
        vf_inputs_add(inputs, &vf_shots_output, VF_ON_HOST);
    if (vf_is_enabled(settings, &vf_events_analysis))
        vf_inputs_add(inputs, &vf_events_output, VF_ON_HOST);
    if (vf_is_enabled(settings, &vf_track_analysis))
        vf_inputs_add(inputs, &vf_new_tracks_output, VF_ON_HOST);
}

static void count(int64_t *total, const vf_output *output, const vf_layout *layout,
                  const vf_result *result)
{
    *total = vf_inputs_read(&layout->wanted, output)
                 ? *total + (int64_t)vf_value_of(result, output).count
                 : -1;
}

static vf_status accumulate(void *state, const vf_layout *layout, vf_result *result, vf_error *err)
{
    (void)err;
    summary_state *s = state;
    count(&s->row.shots, &vf_shots_output, layout, result);
    count(&s->row.events, &vf_events_output, layout, result);
    count(&s->row.tracks, &vf_new_tracks_output, layout, result);
    const vf_value shots = vf_value_of(result, &vf_shots_output);
    for (size_t i = 0; i < shots.count; i++)
        vf_motion_sums_add(&s->sums, &((const vf_shot *)vf_struct_at(shots, i))->sums);
    return VF_OK;
}

static vf_status flush(void *state, const vf_layout *layout, vf_result *last, vf_error *err)
{
    summary_state *s = state;
    VF_TRY(accumulate(state, layout, last, err));
    s->row.scores = vf_motion_scores_of(&s->sums);
    return vf_result_add(last, &vf_summary_output, &s->row, 1, err);
}

const vf_analysis vf_summary_analysis = {
    "summary",
    .settings_bytes = sizeof(vf_summary_settings),
    .outputs = (const vf_output *const[]){ &vf_summary_output, NULL },
    .has_history = true,
    .configure = configure,
    .describe = describe,
    .connect = connect,
    .state_bytes = sizeof(summary_state),
    .accumulate = accumulate,
    .flush = flush,
};
