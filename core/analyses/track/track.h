/* The track analysis: follows what the detector finds and, with the motion analysis, whatever else
 * moves. It fills in the track of each detection. */
#ifndef VF_CORE_ANALYSES_TRACK_TRACK_H
#define VF_CORE_ANALYSES_TRACK_TRACK_H

#include "core/analyses/track/tracks.h"
#include "core/graph/analysis.h"

typedef struct {
    bool is_wanted;
    bool follows_motion, follows_detections;
} vf_track_settings;

extern const vf_analysis vf_track_analysis;
extern const vf_output vf_tracks_output;     /* a vf_track for each that has not ended */
extern const vf_output vf_new_tracks_output; /* an empty row for each track that begins */

static inline vf_tracks vf_tracks_of(const vf_result *result)
{
    const vf_value value = vf_value_of(result, &vf_tracks_output);
    return (vf_tracks){ value.data, value.count };
}

/* What --track and the options that imply it need. */
extern const vf_need vf_track_need;
/* Tables about tracks go to the folder of --detect, or else of --motion. */
bool vf_has_detect_folder(const vf_settings *settings);

/* In overlay.c: a box and a label for each numbered track that no detection shows. */
vf_status vf_draw_tracks(vf_canvas canvas, const vf_result *result, const vf_settings *settings,
                         vf_error *err);

#endif
