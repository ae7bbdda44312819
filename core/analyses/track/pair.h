/* Tells from a silhouette whether it shows two things that touch, such as people who walk side by
 * side. Seen along some axis, its breadth then has two humps of similar mass with a deep notch
 * between them. Parts that are joined end to end, as a body and its legs are, or the bonnet and the
 * roof of a car, are too stubby for that. */
#ifndef VF_CORE_ANALYSES_TRACK_PAIR_H
#define VF_CORE_ANALYSES_TRACK_PAIR_H

#include "core/analyses/track/bounds.h"

/* One or two blobs, in cells. */
typedef struct {
    const vf_motion_run *runs;
    const vf_motion_blob *blobs[2]; /* the second may be NULL */
} vf_silhouette;

typedef struct {
    float notch; /* its breadth over that of the lower hump; 1 if there is none */
    vf_bounds parts[2];
} vf_pair;

/* `heading` is the direction of travel: a unit vector, or zero if it is not known. */
vf_pair vf_pair_in(vf_silhouette silhouette, const float heading[VF_AXES]);

#endif
