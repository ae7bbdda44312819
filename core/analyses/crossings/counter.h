/* Finds where the centres of tracks cross lines. A crossing is certain once the whole box is clear
 * of the line, or the track ends, so whatever lingers on a line counts once or not at all. */
#ifndef VF_CORE_ANALYSES_CROSSINGS_COUNTER_H
#define VF_CORE_ANALYSES_CROSSINGS_COUNTER_H

#include "core/analyses/track/states.h"
#include "core/frame/geometry.h"
#include "core/graph/source.h"

/* As seen from a line's first point towards its second, in the picture as it is displayed. */
typedef enum { VF_LEFT, VF_RIGHT, VF_SIDES } vf_side;

typedef struct {
    int line;
    vf_side side;   /* on which it ends up */
    vf_stamp stamp; /* of the frame in which its centre was nearest to the line */
    int track;
    const char *label;
} vf_crossing;

typedef struct {
    const vf_polygons *lines;
    vf_geometry geometry;
    vf_track_states states;
    vf_crossing *certain; /* those of the latest frame */
    size_t certain_count;
} vf_counter;

vf_counter vf_counter_begin(const vf_polygons *lines, vf_geometry geometry);
/* Takes every frame's tracks in order, and none after the last frame. Fails only without memory. */
vf_status vf_counter_add(vf_counter *counter, vf_stamp stamp, vf_tracks tracks, vf_error *err);
void vf_counter_free(vf_counter *counter);

/* Gives the part of a line that lies inside a rectangle, and returns whether there is any. */
bool vf_line_within(const vf_polygon *line, vf_rect rect, vf_point ends[2]);

#endif
