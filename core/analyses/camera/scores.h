/* How much moves in a stretch of video, whatever its size and frame rate. */
#ifndef VF_CORE_ANALYSES_CAMERA_SCORES_H
#define VF_CORE_ANALYSES_CAMERA_SCORES_H

#include "core/graph/output.h"

/* In short sides a second: a pair is still if its longest 5 % of vectors are slower. */
#define VF_STILL_SPEED 0.01

/* Over some pairs. Distances are in short sides of the picture. */
typedef struct {
    double seconds, still_seconds;
    double flow, top5, camera, objects;
} vf_motion_sums;

/* All NaN if no time has passed. */
typedef struct {
    double speed, speed_top5, camera_speed, object_speed, still_share;
} vf_motion_scores;

void vf_motion_sums_add(vf_motion_sums *sums, const vf_motion_sums *more);
vf_motion_scores vf_motion_scores_of(const vf_motion_sums *sums);

/* The columns of a struct's member `scores`. */
#define VF_SCORE_COLUMN(name, owner, optional)                                                     \
    {                                                                                              \
#name, VF_COLUMN_DOUBLE, (optional), .offset = offsetof(owner, scores.name)                \
    }
#define VF_SCORE_COLUMNS(owner, optional)                                                          \
    VF_SCORE_COLUMN(speed, owner, optional), VF_SCORE_COLUMN(speed_top5, owner, optional),         \
        VF_SCORE_COLUMN(camera_speed, owner, optional),                                            \
        VF_SCORE_COLUMN(object_speed, owner, optional),                                            \
        VF_SCORE_COLUMN(still_share, owner, optional)

#endif
