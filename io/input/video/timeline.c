#include "io/input/video/timeline.h"

#include <math.h>

/* FFmpeg takes any timestamp that lies a minute before the first for one that has wrapped around,
 * so that a clock which was set back seems to leap a day ahead. The nearest reading is the right
 * one. */
static double unwrapped(const vf_timeline *timeline, double timestamp, double expected)
{
    if (!timeline->has_origin || timeline->period == 0)
        return timestamp;
    const double leap = timestamp - timeline->origin - expected;
    return timestamp - timeline->period * round(leap / timeline->period);
}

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
        timestamp = unwrapped(timeline, timestamp, time);
        follow_clock(timeline, timestamp, time);
        time = timeline->anchor = timestamp - timeline->origin;
        timeline->anchor_number = number;
    }
    return timeline->last = time;
}
