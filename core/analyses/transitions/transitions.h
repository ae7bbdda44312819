/* The transitions analysis, which looks at thumbnails and needs no flow. It is the one source of
 * cuts: for the flow's records, the camera and the shots. */
#ifndef VF_CORE_ANALYSES_TRANSITIONS_TRANSITIONS_H
#define VF_CORE_ANALYSES_TRANSITIONS_TRANSITIONS_H

#include "core/analyses/transitions/detector.h"
#include "core/graph/analysis.h"

/* What is known at one frame. */
typedef struct {
    bool follows_cut;
    bool is_blank;
    bool pair_is_broken; /* by any abrupt change */
    vf_blend_span blend; /* by the results' indices */
} vf_transition;

extern const vf_analysis vf_transitions_analysis;
/* A bool: a cut lies within the frame's pair or, without pairs, before the next frame. */
extern const vf_output vf_cut_output;
extern const vf_output vf_transition_output;

#endif
