/* The events analysis: the stretches of time in which something moves, each with a row, a still
 * and a clip, and a plot of them all. */
#ifndef VF_CORE_ANALYSES_EVENTS_EVENTS_H
#define VF_CORE_ANALYSES_EVENTS_EVENTS_H

#include "core/analyses/events/segmenter.h"

/* A row of either table of events. */
typedef struct {
    vf_event event;
    const char *region;
    const char *labels[VF_MAX_CLASSES + 1];
} vf_event_row;

/* The second has those that --require turns down. */
extern const vf_output vf_events_output, vf_rejected_output;
extern const vf_output vf_stills_output, vf_clips_output, vf_plot_output;

/* The descriptor's parts in options.c. */
extern const vf_option vf_events_options[];
extern const vf_output_files vf_events_files[];
void vf_events_configure(vf_settings *settings);
vf_status vf_events_check(const vf_settings *settings, vf_error *err);
int vf_events_describe(const vf_settings *settings, json_t *values);

#endif
