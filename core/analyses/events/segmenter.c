#include "core/analyses/events/segmenter.h"

#include <math.h>
#include <stdlib.h>

#include "core/analyses/events/labels.h"

enum {
    SURE_PART = 4, /* one part in so many of a short event's frames proves a label too */
    HOLE_SPACINGS = 4,
    SURE_STEPS = 3, /* so many prove that something creeps */
};
static const double better = 1.05, longest_step = 1;
/* At this spacing of frames, in seconds, something may well pass in a single one. */
static const double time_lapse = 0.25;
/* Times are rounded ratios, so their sums and differences are a little off. */
static const double rounding = 1e-6;

/* An area's open event. All zero if there is none. */
typedef struct {
    vf_event event;
    int64_t frames, label_frames[VF_MAX_CLASSES]; /* with motion; showing each label */
    int64_t run; /* of frames with motion, up to the latest frame */
    double run_start, quiet_start;
    double active; /* seconds, in the runs that are over */
    /* The same for pauses between steps, and where the next would count from. */
    double crept, uncounted;
    int64_t steps;
    bool has_large_object, is_alerted;
    bool vanished;  /* the mask has been empty since the last run */
    double to_beat; /* the share that makes a better picture */
} open_event;

struct vf_segmenter {
    const vf_settings *settings;
    const vf_events_settings *own;
    vf_class_set required;
    int classes;
    int64_t given, rejected;
    bool started;
    double now;     /* the latest frame's time */
    double spacing; /* of recent frames; 0 until it is known */
    open_event open[VF_MAX_REGIONS];
    vf_stamp free_from[VF_MAX_REGIONS]; /* the earliest start of an area's next event */
    bool is_held[VF_MAX_REGIONS];       /* the last frame came before its events_from */
};

vf_segmenter *vf_segmenter_open(const vf_settings *settings)
{
    vf_segmenter *events = calloc(1, sizeof *events);
    if (!events)
        return NULL;
    events->settings = settings;
    events->own = VF_SETTINGS_OF(settings, events);
    events->given = settings->earlier_events;
    events->rejected = settings->earlier_rejected;
    const vf_models *models = &VF_SETTINGS_OF(settings, detect)->models;
    if (events->own->require && vf_classes_in(models, "--require", events->own->require,
                                              &events->required, &(vf_error){ 0 }) == VF_OK)
        events->classes = vf_first_class(models, models->count);
    return events;
}

void vf_segmenter_close(vf_segmenter *events)
{
    free(events);
}

static bool satisfies(const vf_segmenter *events, const vf_class_set *labels)
{
    return !events->own->require || vf_class_sets_meet(labels, &events->required);
}

static void end_run(open_event *e, double time)
{
    if (!e->run)
        return;
    const bool counts = e->run > 1 || time - e->run_start + rounding >= time_lapse;
    e->active += counts ? time - e->run_start : 0;
    e->quiet_start = time;
    e->uncounted = counts ? time : e->run_start;
    e->run = 0;
}

/* Once true, it stays so. A run that goes on counts up to the latest frame. */
static bool is_long_enough(const vf_segmenter *events, const open_event *e)
{
    const double length = e->active + (e->steps >= SURE_STEPS ? e->crept : 0) +
                          (e->run > 1 ? events->now - e->run_start : 0);
    const vf_motion_settings *motion = VF_SETTINGS_OF(events->settings, motion);
    return (e->frames && length + rounding >= motion->min_event) ||
           (e->has_large_object && !motion->min_event_is_given);
}

/* A label that is only in a large part of the frames so far may yet be lost. */
static bool is_certain(const vf_segmenter *events, const open_event *e)
{
    vf_class_set proven = { 0 };
    for (int i = 0; i < events->classes; i++)
        if (e->label_frames[i] >= VF_SURE_FRAMES)
            vf_class_set_add(&proven, i);
    return is_long_enough(events, e) && satisfies(events, &proven);
}

static void alert(open_event *e, vf_event_changes *changes)
{
    if (!e->is_alerted)
        changes->alerts[changes->alert_count++] = e->event;
    e->is_alerted = true;
}

static void clear_changes(vf_event_changes *changes)
{
    changes->ended_count = changes->rejected_count = 0;
    changes->new_still_count = changes->alert_count = 0;
}

static void end_event(vf_segmenter *events, open_event *e, vf_event_changes *changes)
{
    const bool is_event = is_long_enough(events, e);
    if (is_event && satisfies(events, &e->event.labels)) {
        alert(e, changes);
        e->event.id = ++events->given;
        changes->ended[changes->ended_count++] = e->event;
    } else if (is_event) {
        e->event.id = ++events->rejected;
        changes->rejected[changes->rejected_count++] = e->event;
    }
    *e = (open_event){ 0 };
}

void vf_segmenter_flush(vf_segmenter *events, vf_event_changes *changes)
{
    clear_changes(changes);
    for (int i = 0; i < vf_event_areas(events->settings); i++) {
        end_run(&events->open[i], events->now + events->spacing);
        end_event(events, &events->open[i], changes);
    }
}

double vf_segmenter_earliest_start(const vf_segmenter *events)
{
    double earliest = events->now - VF_MOTION_LOOKBACK;
    for (int i = 0; i < vf_event_areas(events->settings); i++)
        if (events->open[i].frames)
            earliest = fmin(earliest, events->open[i].event.start);
    return earliest;
}

const vf_event *vf_segmenter_open_event(const vf_segmenter *events, int region)
{
    return events->open[region].frames ? &events->open[region].event : NULL;
}

/* The spacing falls at once and rises by doubling, so that a few holes do not pass for the rule. */
static void advance(vf_segmenter *events, double time, vf_event_changes *changes)
{
    const double step = events->started ? fmax(time - events->now, 0) : 0;
    const double hole = fmax(events->own->event_gap, HOLE_SPACINGS * events->spacing);
    if (events->spacing > 0 && step > hole + rounding)
        vf_segmenter_flush(events, changes);
    if (step > 0)
        events->spacing = events->spacing > 0 ? fmin(step, 2 * events->spacing) : step;
    if (step > 0 || !events->started)
        events->now = time;
    events->started = true;
}

static void count_labels(open_event *e, const vf_class_set *seen, int classes)
{
    e->event.labels = (vf_class_set){ 0 };
    for (int i = 0; i < classes; i++) {
        e->label_frames[i] += vf_class_set_has(seen, i);
        if (e->label_frames[i] >= VF_SURE_FRAMES || SURE_PART * e->label_frames[i] >= e->frames)
            vf_class_set_add(&e->event.labels, i);
    }
}

/* The frames since a mover set out count as a run. */
static void begin_event(vf_segmenter *events, int region, const vf_result *result)
{
    open_event *e = &events->open[region];
    const vf_stamp since = vf_event_numbers(result, events->settings, region).since,
                   earliest = events->free_from[region];
    const vf_stamp first = since.number > earliest.number ? since : earliest;
    const bool is_late = first.number < result->stamp.number && first.time < events->now;
    e->event = (vf_event){ .region = region,
                           .start = is_late ? first.time : events->now,
                           .first_frame = is_late ? first.number : result->stamp.number,
                           .start_at = is_late ? first.date : result->stamp.date,
                           .input_start = is_late ? first.input_start : result->stamp.input_start };
    e->run_start = e->event.start;
    e->run += is_late;
    e->to_beat = -1;
}

static void add_motion(vf_segmenter *events, int region, const vf_result *result,
                       vf_event_changes *changes)
{
    open_event *e = &events->open[region];
    const vf_motion_numbers numbers = vf_event_numbers(result, events->settings, region);
    /* Only with --require, so that --detect beside --motion changes none of its files. */
    const vf_class_set seen = events->own->require
                                  ? vf_labels_moving(result, events->settings, region)
                                  : (vf_class_set){ 0 };
    if (e->frames && !e->run && !e->vanished && events->now - e->quiet_start <= longest_step) {
        e->crept += events->now - e->uncounted;
        e->steps++;
    }
    e->vanished = false;
    e->has_large_object |= numbers.has_large_object;
    if (e->run++ == 0)
        e->run_start = events->now;
    if (e->frames++ == 0)
        begin_event(events, region, result);
    e->event.end = events->now;
    e->event.end_at = result->stamp.date;
    e->event.last_frame = result->stamp.number;
    e->event.peak = fmax(e->event.peak, numbers.share);
    count_labels(e, &seen, events->classes);
    if (numbers.view > e->to_beat && satisfies(events, &seen)) {
        e->to_beat = better * numbers.view;
        changes->new_stills[changes->new_still_count++] = e->event;
    }
}

void vf_segmenter_add(vf_segmenter *events, const vf_result *result, vf_event_changes *changes)
{
    const vf_settings *settings = events->settings;
    clear_changes(changes);
    bool was_open[VF_MAX_REGIONS] = { false };
    for (int i = 0; i < vf_event_areas(settings); i++)
        was_open[i] = events->open[i].frames;
    advance(events, result->stamp.time, changes);
    for (int i = 0; i < vf_event_areas(settings); i++) {
        open_event *e = &events->open[i];
        const vf_motion_numbers numbers = vf_event_numbers(result, settings, i);
        if (events->now + rounding < settings->events_from[i]) {
            events->is_held[i] = true;
            continue;
        }
        e->vanished |= numbers.share == 0;
        const bool is_too_long = (settings->is_joined || settings->is_watched) && e->frames &&
                                 events->now - e->event.start + rounding >= VF_LONGEST_EVENT;
        if (!numbers.has_motion || is_too_long)
            end_run(e, events->now);
        if (e->frames && !e->run &&
            (is_too_long || events->now - e->quiet_start + rounding >= events->own->event_gap))
            end_event(events, e, changes);
        if ((was_open[i] && !e->frames) || events->is_held[i])
            events->free_from[i] = result->stamp;
        events->is_held[i] = false;
        if (numbers.has_motion)
            add_motion(events, i, result, changes);
        if (is_certain(events, e))
            alert(e, changes);
    }
}
