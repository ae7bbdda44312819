/* Keeps a struct for each track for as long as it lasts, for those who read the tracks. */
#ifndef VF_CORE_ANALYSES_TRACK_STATES_H
#define VF_CORE_ANALYSES_TRACK_STATES_H

#include "core/analyses/track/tracks.h"

/* It starts all zero but for item_bytes, and its owner frees the items. */
typedef struct {
    size_t item_bytes;
    void *items; /* each begins with a vf_track, which its owner updates in every frame */
    size_t count;
} vf_track_states;

typedef vf_status vf_track_ending(void *context, void *item, vf_error *err);

/* Makes item i that of track i, after calling `end` for those whose tracks are no longer listed. A
 * new item is a copy of its parent's, or else all zero. */
vf_status vf_track_states_align(vf_track_states *states, vf_tracks tracks, vf_track_ending *end,
                                void *context, vf_error *err);

#endif
