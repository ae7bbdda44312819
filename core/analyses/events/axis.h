/* Round numbers along an axis. */
#ifndef VF_CORE_ANALYSES_EVENTS_AXIS_H
#define VF_CORE_ANALYSES_EVENTS_AXIS_H

#include "core/date.h"
#include "core/draw/text.h"

/* Ticks stand at the multiples of `step` from `low` to `high`. There are three to thirteen. */
typedef struct {
    double low, high, step;
    bool is_clock;    /* its numbers read h:mm:ss */
    vf_date midnight; /* if this is known, its numbers count from there, and read as times of day */
} vf_plot_axis;

/* From 0 to the first tick at or above the peak; to 1 if that is 0. */
vf_plot_axis vf_axis_up_to(double peak);
/* In seconds, as a clock from two minutes on. A single moment is given a second. */
vf_plot_axis vf_axis_of_time(double start, double end);
/* The same in times of day, if the date at the start is known. */
vf_plot_axis vf_axis_of_day(vf_date start, double seconds);

int vf_axis_ticks(const vf_plot_axis *axis);
double vf_axis_tick(const vf_plot_axis *axis, int index);
/* With the decimals that the step needs. */
vf_phrase vf_axis_phrase(const vf_plot_axis *axis, double value);

#endif
