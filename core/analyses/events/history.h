/* The shares and events of a whole video, in fixed memory. core/analyses/events/plot.h draws them.
 */
#ifndef VF_CORE_ANALYSES_EVENTS_HISTORY_H
#define VF_CORE_ANALYSES_EVENTS_HISTORY_H

#include "core/analyses/events/segmenter.h"

enum { VF_HISTORY_BINS = 4096 };

/* One area in a stretch of time. */
typedef struct {
    float peak; /* the highest share */
    bool has_frame, in_event;
} vf_history_bin;

/* When time outgrows the bins, they merge in pairs. */
typedef struct {
    const vf_settings *settings;
    int64_t frames, events;
    double start, end; /* the times of the first frame and the last */
    vf_stamp first;
    vf_date date; /* at `start`, if all frames keep to that clock */
    double bin_seconds;
    vf_history_bin bins[][VF_HISTORY_BINS]; /* for each area that has events, from `start` on */
} vf_history;

/* The settings must outlast it. NULL without memory. */
vf_history *vf_history_open(const vf_settings *settings);
void vf_history_close(vf_history *history);

/* Takes every result in frame order. */
void vf_history_add(vf_history *history, const vf_result *result);
/* Marks an event, as far as its frames have been added. */
void vf_history_mark(vf_history *history, const vf_event *event);

#endif
