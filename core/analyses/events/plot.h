/* The plot of motion over time. */
#ifndef VF_CORE_ANALYSES_EVENTS_PLOT_H
#define VF_CORE_ANALYSES_EVENTS_PLOT_H

#include "core/analyses/events/history.h"

enum { VF_PLOT_WIDTH = 1400, VF_PLOT_HEIGHT = 560 };

/* Fills rgb, which has three bytes for each pixel of that size, with a line for each area and its
 * events shaded. A title that is too long loses its beginning. Fails only without memory. */
vf_status vf_draw_plot(const vf_history *history, const char *title, uint8_t *rgb, vf_error *err);

#endif
