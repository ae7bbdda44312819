#include "io/input/common/selection.h"

#include <math.h>

/* Containers and people round times to milliseconds. */
static const double ROUNDING = 0.0007;

vf_selector vf_selector_for(const vf_selection *selection, double fps)
{
    return (
        vf_selector){ .selection = *selection, .fps = fps, .slack = fmin(ROUNDING, 0.25 / fps) };
}

bool vf_selector_is_early(const vf_selector *selector, double time)
{
    return time + selector->slack < selector->selection.start;
}

bool vf_selector_is_over(const vf_selector *selector, double time)
{
    const vf_selection *selection = &selector->selection;
    return (selection->frames && selector->taken == selection->frames) ||
           (selection->end > 0 && time + selector->slack >= selection->end);
}

bool vf_selector_takes(vf_selector *selector, double time)
{
    const vf_selection *selection = &selector->selection;
    if (vf_selector_is_early(selector, time) || vf_selector_is_over(selector, time))
        return false;
    selector->first_time = selector->seen ? selector->first_time : time;
    selector->last_time = time;
    if (selector->seen++ % selection->every)
        return false;
    if (selection->fps > 0) {
        const double tick = floor((time + selector->slack - selection->start) * selection->fps);
        if (tick < selector->next_tick)
            return false;
        selector->next_tick = tick + 1;
    }
    selector->taken++;
    return true;
}

int64_t vf_selector_estimate(const vf_selector *selector, int64_t frames, double seconds)
{
    if (frames <= 0 || !(seconds > 0))
        return 0;
    const vf_selection *selection = &selector->selection;
    const double rate = (double)frames / seconds;
    const double first = fmax(ceil((selection->start - selector->slack) * rate), 0);
    double end = (double)frames;
    if (selection->end > 0)
        end = fmin(end, ceil((selection->end - selector->slack) * rate));

    double count = ceil((end - first) / selection->every);
    if (selection->fps > 0) {
        const double elapsed = (end - 1) / rate + selector->slack - selection->start;
        count = fmin(count, floor(elapsed * selection->fps) + 1);
    }
    if (selection->frames)
        count = fmin(count, selection->frames);
    return (int64_t)fmax(count, 0);
}

double vf_selector_seconds(const vf_selector *selector)
{
    return selector->seen ? selector->last_time - selector->first_time + 1 / selector->fps : 0;
}

double vf_selector_fps(const vf_selector *selector)
{
    const double fps = selector->fps / selector->selection.every;
    return selector->selection.fps > 0 ? fmin(fps, selector->selection.fps) : fps;
}
