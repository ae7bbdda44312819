#include "io/input/video/timeline.h"

#include <math.h>

static void follow_clock(vf_timeline *timeline, double timestamp, double expected)
{
    if (!timeline->has_origin) {
        timeline->origin = timeline->previous_origin = timestamp - expected;
        timeline->has_origin = true;
    } else if (timestamp - timeline->previous_origin > timeline->last) {
        /* The jump was a stray timestamp, not a new clock. */
        timeline->origin = timeline->previous_origin;
    } else if (timestamp - timeline->origin < timeline->last) {
        timeline->previous_origin = timeline->origin;
        timeline->origin = timestamp - expected;
    }
}

double vf_timeline_place(vf_timeline *timeline, int64_t number, double timestamp)
{
    double time = timeline->anchor + (double)(number - timeline->anchor_number) / timeline->fps;
    if (!isnan(timestamp)) {
        follow_clock(timeline, timestamp, time);
        time = timeline->anchor = timestamp - timeline->origin;
        timeline->anchor_number = number;
    }
    return timeline->last = time;
}
