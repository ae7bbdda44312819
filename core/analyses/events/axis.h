/* Round numbers along an axis. */
#ifndef VF_CORE_ANALYSES_EVENTS_AXIS_H
#define VF_CORE_ANALYSES_EVENTS_AXIS_H

#include "core/draw/text.h"

/* Ticks stand at the multiples of `step` from `low` to `high`. There are three to thirteen. */
typedef struct {
    double low, high, step;
    bool is_clock; /* its numbers read h:mm:ss */
} vf_plot_axis;

/* From 0 to the first tick at or above the peak; to 1 if that is 0. */
vf_plot_axis vf_axis_up_to(double peak);
/* In seconds, as a clock from two minutes on. A single moment is given a second. */
vf_plot_axis vf_axis_of_time(double start, double end);

int vf_axis_ticks(const vf_plot_axis *axis);
double vf_axis_tick(const vf_plot_axis *axis, int index);
/* With the decimals that the step needs. */
vf_phrase vf_axis_phrase(const vf_plot_axis *axis, double value);

#endif
