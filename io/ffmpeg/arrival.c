#include "io/ffmpeg/arrival.h"

#include <math.h>

/* A frame that is read sooner than this had arrived before. */
static const double AT_ONCE = 0.004;
/* The rate is learnt from two intervals that last this long, or from one that is long itself. */
static const double USUAL_SPAN = 0.5, LONG_SPAN = 2, LEAST_SPAN = 0.2;
/* A reader that never catches up must not leave the clock behind. */
static const double MAX_BACKDATING = 3;
static const double LEAST_STEP = 0.001;

/* The first frame that had to be waited for, or else the last. */
static int first_awaited(const vf_arrivals *a)
{
    int i = 1;
    while (i < a->count - 1 && a->first[i] - a->first[i - 1] < AT_ONCE)
        i++;
    return i;
}

bool vf_arrivals_add_first(vf_arrivals *a, double now)
{
    a->first[a->count++] = now;
    if (a->count < 2)
        return false;
    const int from = first_awaited(a);
    return a->count == VF_MAX_FIRST_ARRIVALS ||
           now - a->first[from] >= (a->count - from > 2 ? USUAL_SPAN : LONG_SPAN);
}

bool vf_arrivals_learn(vf_arrivals *a)
{
    const int last = a->count - 1;
    if (last < 1)
        return false;
    const int awaited = first_awaited(a), from = awaited < last ? awaited : last - 1;
    const double span = a->first[last] - a->first[from];
    if (span < LEAST_SPAN)
        return false;
    a->interval = span / (last - from);
    for (int i = last - 1; i >= 0; i--)
        a->first[i] = fmin(a->first[i], a->first[i + 1] - (i < from ? a->interval : LEAST_STEP));
    a->last = a->first[last];
    return true;
}

double vf_arrival_time(vf_arrivals *a, double asked, double now)
{
    const double expected = fmax(a->last + a->interval, now - MAX_BACKDATING);
    const double time = now - asked < AT_ONCE ? fmin(expected, now) : now;
    return a->last = fmax(time, a->last + LEAST_STEP);
}
