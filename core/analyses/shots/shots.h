/* The shots analysis: a row and a still for each shot, with its motion if flow runs. */
#ifndef VF_CORE_ANALYSES_SHOTS_SHOTS_H
#define VF_CORE_ANALYSES_SHOTS_SHOTS_H

#include "core/analyses/camera/scores.h"
#include "core/graph/analysis.h"

typedef struct {
    int64_t id;
    double start, end; /* a shot ends where the next begins */
    int64_t first_frame, last_frame;
    const char *transition;
    vf_motion_scores scores;
    vf_motion_sums sums; /* of its pairs, less those in transitions */
} vf_shot;

extern const vf_analysis vf_shots_analysis;
extern const vf_output vf_shots_output;

#endif
