/* The track analysis: fills in the track of each detection. */
#ifndef VF_CORE_ANALYSES_TRACK_TRACK_H
#define VF_CORE_ANALYSES_TRACK_TRACK_H

#include "core/graph/analysis.h"

typedef struct {
    bool is_wanted;
} vf_track_settings;

extern const vf_analysis vf_track_analysis;
extern const vf_output vf_new_tracks_output; /* an empty row for each track that begins */

#endif
