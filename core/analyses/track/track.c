#include "core/analyses/track/track.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include "core/analyses/detect/detect.h"
#include "core/analyses/detect/overlap.h"
#include "core/analyses/motion/motion.h"
#include "core/analyses/track/motion_tracker.h"
#include "core/analyses/track/table.h"
#include "core/analyses/track/tracker.h"
#include "core/options/types.h"

static bool has_something_to_follow(const void *settings, const void *unused)
{
    (void)unused;
    return vf_is_enabled(settings, &vf_detect_analysis) ||
           vf_is_enabled(settings, &vf_motion_analysis);
}

const vf_need vf_track_need = { "--detect DIR, --motion DIR, or --measure with either",
                                .met = has_something_to_follow };

static const vf_option options[] = {
    { "--track", VF_SETTING(vf_flag, vf_track_settings, is_wanted), .needs = &vf_track_need,
      .group = "Tracks", .common = true,
      .help = "number each object, and follow it from frame to frame" },
    { 0 },
};

typedef struct {
    vf_rect box;
    int number;
    const char *label;
} track_box;

const vf_output vf_tracks_output = { "track.all", VF_ROWS, VF_PER_FRAME,
                                     .struct_bytes = sizeof(vf_track) };
const vf_output vf_new_tracks_output = { "track.new",   VF_ROWS,         VF_PER_FRAME,
                                         .position = 9, .joint = " in ", .noun = "track" };
/* Only with motion, since the detections tell all about the tracks of a detector alone. */
static const vf_output boxes_output = {
    "track.boxes",
    VF_ROWS,
    VF_PER_FRAME,
    sizeof(track_box),
    .columns = (const vf_column[]){ VF_COLUMN("x", INT, track_box, box.x),
                                    VF_COLUMN("y", INT, track_box, box.y),
                                    VF_COLUMN("w", INT, track_box, box.width),
                                    VF_COLUMN("h", INT, track_box, box.height),
                                    VF_COLUMN("label", TEXT, track_box, label),
                                    VF_COLUMN("track", INT, track_box, number),
                                    { 0 } },
    .key = "tracks",
};

typedef struct {
    vf_tracker *tracker;               /* if the detector runs */
    vf_motion_tracker *motion_tracker; /* if motion does */
    int last_number;
    vf_track_states table;
} track_state;

/* The settings remember what is followed, so that each of the two counts for the other's folder. */
static void configure(vf_settings *settings)
{
    vf_track_settings *own = VF_SETTINGS_OF(settings, track);
    bool *detects = &vf_analysis_in(settings, &vf_detect_analysis)->enabled;
    bool *moves = &vf_analysis_in(settings, &vf_motion_analysis)->enabled;
    const bool runs = own->is_wanted && (*detects || *moves);
    vf_analysis_in(settings, &vf_track_analysis)->enabled = runs;
    if (!runs)
        return;
    *detects |= own->follows_detections || VF_SETTINGS_OF(settings, detect)->models.paths[0];
    *moves |= own->follows_motion;
    own->follows_detections = *detects;
    own->follows_motion = *moves;
}

bool vf_has_detect_folder(const vf_settings *settings)
{
    const char *destination = vf_analysis_in(settings, &vf_detect_analysis)->destination;
    return destination && strcmp(destination, "-") != 0;
}

static bool goes_with_detections(const vf_settings *settings)
{
    return vf_is_enabled(settings, &vf_track_analysis);
}

static bool goes_with_motion(const vf_settings *settings)
{
    return goes_with_detections(settings) && !vf_has_detect_folder(settings);
}

/* The weaker candidates keep a track alive, though none is reported. */
static void connect(const vf_settings *settings, const vf_inputs *wanted, vf_inputs *inputs)
{
    (void)wanted;
    if (vf_is_enabled(settings, &vf_detect_analysis))
        vf_inputs_add(inputs, &vf_candidates_output, VF_ON_HOST);
    if (vf_is_enabled(settings, &vf_motion_analysis))
        vf_inputs_add(inputs, &vf_motion_cells_output, VF_ON_HOST);
}

static vf_status start(void *state, const vf_layout *layout, vf_backend *be, vf_error *err)
{
    (void)be;
    track_state *track = state;
    const vf_settings *settings = layout->settings;
    const float threshold = (float)VF_SETTINGS_OF(settings, detect)->threshold;
    track->last_number = (int)fmin((double)settings->earlier_tracks, INT_MAX);
    track->table = vf_track_table_begin();
    if (vf_is_enabled(settings, &vf_detect_analysis) &&
        !(track->tracker = vf_tracker_open(threshold, track->last_number)))
        return vf_fail_memory(err);
    if (vf_is_enabled(settings, &vf_motion_analysis) &&
        !(track->motion_tracker = vf_motion_tracker_open(track->last_number)))
        return vf_fail_memory(err);
    return VF_OK;
}

/* Replaces the detector's tracks with those of both. */
static vf_status follow_motion(track_state *track, vf_result *r, vf_tracks *tracks, vf_error *err)
{
    const vf_observations seen = { r->stamp.time, r->geometry.size,
                                   vf_data_of(r, &vf_motion_mask_output),
                                   vf_data_of(r, &vf_motion_cells_output), *tracks };
    VF_TRY(vf_motion_tracker_update(track->motion_tracker, &seen, tracks, err));
    for (size_t i = 0; i < seen.detected.count; i++)
        if (seen.detected.items[i].detection)
            seen.detected.items[i].detection->track = 0;
    VF_TRY(vf_result_add(r, &boxes_output, NULL, 0, err));
    for (const vf_track *t = tracks->items; t < tracks->items + tracks->count; t++) {
        if (t->detection)
            t->detection->track = t->number;
        const track_box row = { vf_box_pixels(t->box), t->number, t->label };
        VF_TRY(vf_result_add(r, &boxes_output, &row, t->number && t->is_seen, err));
    }
    return VF_OK;
}

static vf_status follow(track_state *track, vf_result *r, vf_error *err)
{
    const vf_value candidates = vf_value_of(r, &vf_candidates_output),
                   reported = vf_value_of(r, &vf_detections_output);
    const vf_detections found = { candidates.data, candidates.count };
    vf_tracks tracks = { 0 };
    if (track->tracker) {
        VF_TRY(vf_tracker_update(track->tracker, r->stamp.time, found, err));
        tracks = vf_tracker_tracks(track->tracker);
    }
    if (track->motion_tracker)
        VF_TRY(follow_motion(track, r, &tracks, err));
    vf_detection *detections = reported.data;
    for (size_t i = 0; i < reported.count; i++) {
        detections[i].track = found.items[i].track;
        detections[i].was_tracked = true;
    }
    const int before = track->last_number;
    for (size_t i = 0; i < tracks.count; i++)
        track->last_number = vf_max(track->last_number, tracks.items[i].number);
    VF_TRY(vf_result_add(r, &vf_tracks_output, tracks.items, tracks.count, err));
    return vf_result_add(r, &vf_new_tracks_output, NULL, (size_t)(track->last_number - before),
                         err);
}

static vf_status collect(void *state, const vf_layout *layout, const vf_batch *batch, vf_error *err)
{
    (void)layout;
    for (vf_result *r = batch->results; r < batch->results + batch->count; r++)
        VF_TRY(follow(state, r, err));
    return VF_OK;
}

/* The result after the last frame lists no tracks, and so ends them all. */
static vf_status accumulate(void *state, const vf_layout *layout, vf_result *result, vf_error *err)
{
    return vf_track_table_add(&((track_state *)state)->table, layout, vf_tracks_of(result), result,
                              err);
}

static void release(void *state)
{
    track_state *track = state;
    vf_tracker_close(track->tracker);
    vf_motion_tracker_close(track->motion_tracker);
    free(track->table.items);
}

const vf_analysis vf_track_analysis = {
    "track",
    .part_of = &vf_detect_analysis,
    .options = options,
    .settings_bytes = sizeof(vf_track_settings),
    .outputs = (const vf_output *const[]){ &vf_new_tracks_output, &vf_tracks_output, &boxes_output,
                                           &vf_track_rows_output, NULL },
    .files = (const vf_output_files[]){ { &vf_track_rows_output, "tracks", "", goes_with_motion,
                                          .folder_of = &vf_motion_analysis },
                                        { &vf_track_rows_output, "tracks", "", goes_with_detections,
                                          .folder_of = &vf_detect_analysis },
                                        { 0 } },
    .has_history = true,
    .configure = configure,
    .connect = connect,
    .state_bytes = sizeof(track_state),
    .start = start,
    .collect = collect,
    .accumulate = accumulate,
    .flush = accumulate,
    .release = release,
    .draw = vf_draw_tracks,
    .drawn = &vf_tracks_output,
    .layer = 3,
};
