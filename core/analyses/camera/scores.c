#include "core/analyses/camera/scores.h"

#include <math.h>

void vf_motion_sums_add(vf_motion_sums *sums, const vf_motion_sums *more)
{
    sums->seconds += more->seconds;
    sums->still_seconds += more->still_seconds;
    sums->flow += more->flow;
    sums->top5 += more->top5;
    sums->camera += more->camera;
    sums->objects += more->objects;
}

vf_motion_scores vf_motion_scores_of(const vf_motion_sums *sums)
{
    const double seconds = sums->seconds > 0 ? sums->seconds : NAN;
    return (vf_motion_scores){ sums->flow / seconds, sums->top5 / seconds, sums->camera / seconds,
                               sums->objects / seconds, sums->still_seconds / seconds };
}
