/* Sums up each track in a row, which is given when the track ends. */
#ifndef VF_CORE_ANALYSES_TRACK_TABLE_H
#define VF_CORE_ANALYSES_TRACK_TABLE_H

#include "core/analyses/track/states.h"
#include "core/graph/batch.h"

extern const vf_output vf_track_rows_output;

vf_track_states vf_track_table_begin(void);
/* Takes every frame's tracks in order, and none after the last frame. */
vf_status vf_track_table_add(vf_track_states *table, const vf_layout *layout, vf_tracks tracks,
                             vf_result *result, vf_error *err);

#endif
