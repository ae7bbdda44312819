#include "core/analyses/events/segmenter.h"

#include <math.h>
#include <stdlib.h>

#include "core/analyses/events/labels.h"

enum {
    SURE_SIGHTINGS = 3, /* so many frames prove a label, */
    SURE_PART = 4,      /* as does one part in so many of a short event's */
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
    int64_t frames, sightings[VF_MAX_MODELS]; /* frames that stir; those that show each label */
    int64_t run;                              /* of frames that stir, up to the latest frame */
    double run_start, quiet_start;
    double stirred; /* seconds, in the runs that are over */
    /* The same for pauses between steps, and where the next would count from. */
    double crept, uncounted;
    int64_t steps;
    bool vanished;  /* the mask has been empty since the last run */
    double to_beat; /* the share that makes a better picture */
} watch;

struct vf_segmenter {
    const vf_settings *settings;
    const vf_events_settings *own;
    uint32_t required; /* a label's bit */
    int64_t given, rejected;
    bool started;
    double now;     /* the latest frame's time */
    double spacing; /* of recent frames; 0 until it is known */
    watch watches[VF_MAX_REGIONS];
    vf_stamp free_from[VF_MAX_REGIONS]; /* the earliest start of an area's next event */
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
    if (events->own->require)
        events->required = vf_label_bit(settings, events->own->require);
    return events;
}

void vf_segmenter_close(vf_segmenter *events)
{
    free(events);
}

static bool satisfies(const vf_segmenter *events, uint32_t labels)
{
    return !events->own->require || labels & events->required;
}

static void end_run(watch *w, double time)
{
    const bool counts = w->run > 1 || time - w->run_start + rounding >= time_lapse;
    if (w->run && counts)
        w->stirred += time - w->run_start;
    if (w->run) {
        w->quiet_start = time;
        w->uncounted = counts ? time : w->run_start;
    }
    w->run = 0;
}

static void end_event(vf_segmenter *events, watch *w, vf_event_news *news)
{
    const double length = w->stirred + (w->steps >= SURE_STEPS ? w->crept : 0);
    const bool is_event =
        w->frames && length + rounding >= VF_SETTINGS_OF(events->settings, motion)->min_event;
    if (is_event && satisfies(events, w->event.labels)) {
        w->event.id = ++events->given;
        news->ended[news->ended_count++] = w->event;
    } else if (is_event) {
        w->event.id = ++events->rejected;
        news->rejected[news->rejected_count++] = w->event;
    }
    *w = (watch){ 0 };
}

void vf_segmenter_flush(vf_segmenter *events, vf_event_news *news)
{
    news->ended_count = news->rejected_count = news->pictured_count = 0;
    for (int i = 0; i < vf_event_areas(events->settings); i++) {
        end_run(&events->watches[i], events->now + events->spacing);
        end_event(events, &events->watches[i], news);
    }
}

double vf_segmenter_earliest_start(const vf_segmenter *events)
{
    double earliest = events->now - VF_MOTION_LOOKBACK;
    for (int i = 0; i < vf_event_areas(events->settings); i++)
        if (events->watches[i].frames)
            earliest = fmin(earliest, events->watches[i].event.start);
    return earliest;
}

/* The spacing falls at once and rises by doubling, so that a few holes do not pass for the rule. */
static void advance(vf_segmenter *events, double time, vf_event_news *news)
{
    const double step = events->started ? fmax(time - events->now, 0) : 0;
    const double hole = fmax(events->own->event_gap, HOLE_SPACINGS * events->spacing);
    if (events->spacing > 0 && step > hole + rounding)
        vf_segmenter_flush(events, news);
    if (step > 0)
        events->spacing = events->spacing > 0 ? fmin(step, 2 * events->spacing) : step;
    if (step > 0 || !events->started)
        events->now = time;
    events->started = true;
}

static void count_sightings(watch *w, uint32_t seen)
{
    w->event.labels = 0;
    for (int i = 0; i < VF_MAX_MODELS; i++) {
        w->sightings[i] += seen >> i & 1;
        if (w->sightings[i] >= SURE_SIGHTINGS || SURE_PART * w->sightings[i] >= w->frames)
            w->event.labels |= 1U << i;
    }
}

/* The frames since a mover set out count as a run. */
static void begin_event(vf_segmenter *events, int region, const vf_result *result)
{
    watch *w = &events->watches[region];
    const vf_stamp since = vf_event_numbers(result, events->settings, region).since,
                   earliest = events->free_from[region];
    const vf_stamp first = since.number > earliest.number ? since : earliest;
    const bool is_late = first.number < result->stamp.number && first.time < events->now;
    w->event = (vf_event){ .region = region,
                           .start = is_late ? first.time : events->now,
                           .first_frame = is_late ? first.number : result->stamp.number };
    w->run_start = w->event.start;
    w->run += is_late;
    w->to_beat = -1;
}

static void stir(vf_segmenter *events, int region, const vf_result *result, vf_event_news *news)
{
    watch *w = &events->watches[region];
    const vf_motion_numbers numbers = vf_event_numbers(result, events->settings, region);
    /* Only with --require, so that --detect beside --motion changes none of its files. */
    const uint32_t seen =
        events->own->require ? vf_labels_moving(result, events->settings, region) : 0;
    if (w->frames && !w->run && !w->vanished && events->now - w->quiet_start <= longest_step) {
        w->crept += events->now - w->uncounted;
        w->steps++;
    }
    w->vanished = false;
    if (w->run++ == 0)
        w->run_start = events->now;
    if (w->frames++ == 0)
        begin_event(events, region, result);
    w->event.end = events->now;
    w->event.last_frame = result->stamp.number;
    w->event.peak = fmax(w->event.peak, numbers.share);
    count_sightings(w, seen);
    if (numbers.view > w->to_beat && satisfies(events, seen)) {
        w->to_beat = better * numbers.view;
        news->pictured[news->pictured_count++] = w->event;
    }
}

void vf_segmenter_add(vf_segmenter *events, const vf_result *result, vf_event_news *news)
{
    const vf_settings *settings = events->settings;
    news->ended_count = news->rejected_count = news->pictured_count = 0;
    bool was_open[VF_MAX_REGIONS];
    for (int i = 0; i < vf_event_areas(settings); i++)
        was_open[i] = events->watches[i].frames;
    advance(events, result->stamp.time, news);
    for (int i = 0; i < vf_event_areas(settings); i++) {
        watch *w = &events->watches[i];
        const vf_motion_numbers numbers = vf_event_numbers(result, settings, i);
        w->vanished |= numbers.share == 0;
        if (!numbers.stirs)
            end_run(w, events->now);
        if (w->frames && !w->run &&
            events->now - w->quiet_start + rounding >= events->own->event_gap)
            end_event(events, w, news);
        if (was_open[i] && !w->frames)
            events->free_from[i] = result->stamp;
        if (numbers.stirs)
            stir(events, i, result, news);
    }
}
