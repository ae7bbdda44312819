#include "core/analyses/track/track.h"

#include <limits.h>

#include "core/analyses/detect/detect.h"
#include "core/analyses/track/tracker.h"
#include "core/options/types.h"

static const vf_need detects = VF_NEED_RUNNING(detect);

static const vf_option options[] = {
    { "--track", VF_SETTING(vf_flag, vf_track_settings, is_wanted), .needs = &detects,
      .common = true, .help = "number each object, and follow it from frame to frame" },
    { 0 },
};

const vf_output vf_new_tracks_output = { "track.new",   VF_ROWS,         VF_PER_FRAME,
                                         .position = 9, .joint = " in ", .noun = "track" };

typedef struct {
    vf_tracker *tracker;
    int last_number;
} track_state;

static void configure(vf_settings *settings)
{
    vf_analysis_in(settings, &vf_track_analysis)->enabled &=
        VF_SETTINGS_OF(settings, track)->is_wanted;
}

/* The weaker candidates keep a track alive, though none is reported. */
static void connect(const vf_settings *settings, const vf_inputs *wanted, vf_inputs *inputs)
{
    (void)settings, (void)wanted;
    vf_inputs_add(inputs, &vf_candidates_output, VF_ON_HOST);
}

static vf_status start(void *state, const vf_layout *layout, vf_backend *be, vf_error *err)
{
    (void)be;
    track_state *track = state;
    track->last_number = (int)fmin((double)layout->settings->earlier_tracks, INT_MAX);
    track->tracker = vf_tracker_open((float)VF_SETTINGS_OF(layout->settings, detect)->threshold,
                                     track->last_number);
    return track->tracker ? VF_OK : vf_fail_memory(err);
}

static vf_status collect(void *state, const vf_layout *layout, const vf_batch *batch, vf_error *err)
{
    (void)layout;
    track_state *track = state;
    for (vf_result *r = batch->results; r < batch->results + batch->count; r++) {
        const vf_value candidates = vf_value_of(r, &vf_candidates_output),
                       reported = vf_value_of(r, &vf_detections_output);
        const vf_detections found = { candidates.data, candidates.count };
        VF_TRY(vf_tracker_update(track->tracker, r->stamp.time, found, err));
        const int before = track->last_number;
        vf_detection *detections = reported.data;
        for (size_t i = 0; i < reported.count; i++) {
            detections[i].track = found.items[i].track;
            detections[i].was_tracked = true;
            track->last_number = vf_max(track->last_number, detections[i].track);
        }
        VF_TRY(vf_result_add(r, &vf_new_tracks_output, NULL, (size_t)(track->last_number - before),
                             err));
    }
    return VF_OK;
}

static void release(void *state)
{
    vf_tracker_close(((track_state *)state)->tracker);
}

const vf_analysis vf_track_analysis = {
    "track",
    .part_of = &vf_detect_analysis,
    .options = options,
    .settings_bytes = sizeof(vf_track_settings),
    .outputs = (const vf_output *const[]){ &vf_new_tracks_output, NULL },
    .has_history = true,
    .configure = configure,
    .connect = connect,
    .state_bytes = sizeof(track_state),
    .start = start,
    .collect = collect,
    .release = release,
};
