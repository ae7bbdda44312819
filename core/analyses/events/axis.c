#include "core/analyses/events/axis.h"

#include <math.h>
#include <stdio.h>

enum { MINUTE = 60, HOUR = 60 * MINUTE, DAY = 24 * HOUR };
enum { VALUE_STEPS = 6, TIME_STEPS = 12 }; /* at most */
/* In steps: a tick may miss the axis's end by so much. */
static const double slack = 1e-6;

/* The least that is no smaller, of 1, 2 and 5 times the powers of ten. */
static double round_step(double least)
{
    const double power = pow(10, floor(log10(least))), digit = least / power - slack;
    return power * (digit <= 1 ? 1 : digit <= 2 ? 2 : digit <= 5 ? 5 : 10);
}

static double clock_step(double least)
{
    static const int steps[] = { 10,         15,          30,          MINUTE,      2 * MINUTE,
                                 5 * MINUTE, 10 * MINUTE, 15 * MINUTE, 30 * MINUTE, HOUR,
                                 2 * HOUR,   3 * HOUR,    6 * HOUR,    12 * HOUR,   DAY };
    if (least <= 5)
        return round_step(least);
    for (size_t i = 0; i < sizeof steps / sizeof *steps; i++)
        if (least <= steps[i])
            return steps[i];
    return DAY * round_step(least / DAY);
}

vf_plot_axis vf_axis_up_to(double peak)
{
    const double most = peak > 0 ? peak : 1, step = round_step(most / VALUE_STEPS);
    return (vf_plot_axis){ .high = step * ceil(most / step - slack), .step = step };
}

vf_plot_axis vf_axis_of_time(double start, double end)
{
    const double high = end > start ? end : start + 1, least = (high - start) / TIME_STEPS;
    const bool is_clock = high >= 2 * MINUTE;
    return (vf_plot_axis){ start, high, is_clock ? clock_step(least) : round_step(least),
                           .is_clock = is_clock };
}

vf_plot_axis vf_axis_of_day(vf_date start, double seconds)
{
    const double low = fmod(start.seconds, DAY), length = seconds > 0 ? seconds : 1;
    return (vf_plot_axis){ low, low + length, clock_step(length / TIME_STEPS), true,
                           vf_date_after(start, -low) };
}

static double first_multiple(const vf_plot_axis *axis)
{
    return ceil(axis->low / axis->step - slack);
}

int vf_axis_ticks(const vf_plot_axis *axis)
{
    return (int)(floor(axis->high / axis->step + slack) - first_multiple(axis)) + 1;
}

double vf_axis_tick(const vf_plot_axis *axis, int index)
{
    return (first_multiple(axis) + index) * axis->step;
}

vf_phrase vf_axis_phrase(const vf_plot_axis *axis, double value)
{
    const int decimals = (int)fmax(0, ceil(-log10(axis->step) - slack));
    const bool is_dated = axis->midnight.is_known;
    if (is_dated && axis->step >= MINUTE) {
        const bool begins_day = fmod(value, DAY) == 0;
        vf_phrase phrase;
        snprintf(
            phrase.text, sizeof phrase.text, "%s",
            vf_date_format(vf_date_after(axis->midnight, value), begins_day ? "%F" : "%R").text);
        return phrase;
    }
    if (axis->is_clock)
        return vf_clock_phrase(is_dated ? fmod(value, DAY) : value, decimals);
    vf_phrase phrase;
    snprintf(phrase.text, sizeof phrase.text, "%.*f", decimals, value);
    return phrase;
}
