/* What the trackers know in one frame. */
#ifndef VF_CORE_ANALYSES_TRACK_TRACKS_H
#define VF_CORE_ANALYSES_TRACK_TRACKS_H

#include "core/graph/output.h"

/* A frame lists every track that has not ended, by rising serial. */
typedef struct {
    int64_t serial;          /* from 1 */
    int64_t parent;          /* the serial of the track that it has split from, or 0 */
    int number;              /* 0 while it is tentative */
    vf_box box;              /* where it was last seen, in the analysed frame */
    const char *label;       /* NULL if no detector knows it */
    vf_detection *detection; /* among this frame's candidates, or NULL */
    bool is_seen;            /* in this frame */
    bool is_doubtful;        /* it may be only a part of another, and was one if it ends so */
} vf_track;

typedef struct {
    const vf_track *items;
    size_t count;
} vf_tracks;

static inline vf_point vf_box_centre(vf_box box)
{
    return (vf_point){ box.x + box.width / 2.0, box.y + box.height / 2.0 };
}

#endif
