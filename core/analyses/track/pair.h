/* Tells from a silhouette whether it shows two things that touch, such as people who walk side by
 * side. Seen along some axis, its breadth then has two humps of similar mass with a deep notch
 * between them. Parts that are joined end to end, as a body and its legs are, or the bonnet and the
 * roof of a car, are too stubby for that. */
#ifndef VF_CORE_ANALYSES_TRACK_PAIR_H
#define VF_CORE_ANALYSES_TRACK_PAIR_H

#include "core/analyses/track/silhouettes.h"

typedef struct {
    float notch; /* its breadth over that of the lower hump; 1 if there is none */
    vf_bounds parts[2];
} vf_pair;

/* Takes the second, which may be NULL, as part of the first. `heading` is the direction of travel:
 * a unit vector, or zero if it is not known. */
vf_pair vf_pair_in(const vf_silhouette *first, const vf_silhouette *second,
                   const float heading[VF_AXES]);

#endif
