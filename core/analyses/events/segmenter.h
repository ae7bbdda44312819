/* Turns each frame's motion into events, in constant memory. Each region has its own, or without
 * regions the whole frame has.
 *
 * An event runs from the first frame in which its area has motion to the last, and ends after
 * event_gap seconds of quiet. If an object took some frames to prove that it moves, the event
 * starts when it set out, though never before the area's last event was closed. A frame lasts until
 * the next. An event is kept if it has motion for min_event seconds in all: its pauses count for
 * nothing, and nor does a lone frame of motion, unless it lasts a quarter of a second, as in a
 * time-lapse. Unless min_event was given, an event with a large object is kept however short it is.
 *
 * Slow objects move in steps, as does a video that repeats its frames. So pauses of up to a second
 * in which the mask stays do count, with a lone frame before them, in an event that has three.
 *
 * Where the frames stop for more than event_gap and for several times their recent spacing, as when
 * a camera records only motion, events end as they do with the video: the last frame lasts for that
 * spacing. */
#ifndef VF_CORE_ANALYSES_EVENTS_SEGMENTER_H
#define VF_CORE_ANALYSES_EVENTS_SEGMENTER_H

#include "core/analyses/detect/detect.h"
#include "core/analyses/motion/motion.h"

/* So many frames prove a label. */
enum { VF_SURE_FRAMES = 3 };

/* Of joined files or a watched source, an event that lasts so many seconds ends, and another
 * begins. So a busy road holds back neither its results nor its temporary files for ever. */
enum { VF_LONGEST_EVENT = 600 };

/* Times are in seconds. */
typedef struct {
    double event_gap, before, after;
    const char *require; /* a list of the detector's labels, or NULL */
} vf_events_settings;

extern const vf_analysis vf_events_analysis;

typedef struct {
    int64_t id;        /* from 1, in the order in which events are given out; 0 until then */
    int region;        /* its index; 0 if there are no regions */
    double start, end; /* the times of the first and the last frame */
    int64_t first_frame, last_frame;
    vf_date start_at, end_at;
    double input_start; /* as in the stamp of its first frame */
    double peak;        /* the highest share of a frame with motion */
    /* A class stands for its label, and so for any later class with the same. A label must be
     * seen moving in three of the frames with motion, or in a quarter of them. */
    vf_class_set labels;
} vf_event;

/* The events that one frame ends or updates. Deal with `ended` first: a region can be in both
 * lists. */
typedef struct {
    vf_event ended[VF_MAX_REGIONS]; /* before this frame, and kept; in the order of the regions */
    int ended_count;
    /* The same for those that lack the label of `require`. They have ids of their own. */
    vf_event rejected[VF_MAX_REGIONS];
    int rejected_count;
    /* Open events, as they stand, whose best picture so far is this frame. It replaces any picture
     * kept for the region, and every event that is given out has had one. With `require`, it shows
     * that label. To draw less often, a frame is better only if its view is 5 % higher. */
    vf_event new_stills[VF_MAX_REGIONS];
    int new_still_count;
    /* Events, as they stand, that are now sure to be kept. Each that is given out is here once, at
     * the latest when it ends. */
    vf_event alerts[2 * VF_MAX_REGIONS];
    int alert_count;
} vf_event_changes;

typedef struct vf_segmenter vf_segmenter;

/* The settings must outlast it. NULL without memory. */
vf_segmenter *vf_segmenter_open(const vf_settings *settings);
void vf_segmenter_close(vf_segmenter *events);

/* Takes every result in frame order. */
void vf_segmenter_add(vf_segmenter *events, const vf_result *result, vf_event_changes *changes);
/* Ends the events that are open after the last frame. */
void vf_segmenter_flush(vf_segmenter *events, vf_event_changes *changes);
/* As it stands, or NULL. It may yet prove too short. */
const vf_event *vf_segmenter_open_event(const vf_segmenter *events, int region);
/* Of the events that are open or yet to begin. */
double vf_segmenter_earliest_start(const vf_segmenter *events);

/* How many areas have events, and the numbers of one of them. */
static inline int vf_event_areas(const vf_settings *settings)
{
    return settings->regions.count ? settings->regions.count : 1;
}

static inline vf_motion_numbers vf_event_numbers(const vf_result *result,
                                                 const vf_settings *settings, int region)
{
    const vf_motion_numbers *areas = vf_data_of(result, &vf_motion_numbers_output);
    return areas[settings->regions.count ? 1 + region : 0];
}

/* NULL for the whole frame. */
static inline const char *vf_event_region(const vf_event *event, const vf_settings *settings)
{
    return settings->regions.count ? settings->regions.items[event->region].name : NULL;
}

#endif
