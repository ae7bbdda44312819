#include "core/analyses/events/events.h"

#include <stdlib.h>
#include <string.h>

#include "core/analyses/events/plot.h"
#include "core/analyses/events/still.h"
#include "core/analyses/picture/picture.h"

#define MEMBER(name, value_type) VF_COLUMN(#name, value_type, vf_event_row, event.name)
#define COLUMNS(stills, clips)                                                                     \
    (const vf_column[])                                                                            \
    {                                                                                              \
        MEMBER(id, INT64), VF_COLUMN("region", TEXT, vf_event_row, region), MEMBER(start, TIME),   \
            MEMBER(end, TIME), MEMBER(first_frame, FRAME), MEMBER(last_frame, FRAME),              \
            MEMBER(peak, DOUBLE), VF_COLUMN("labels", TEXTS, vf_event_row, labels),                \
            { "still", VF_COLUMN_FILE, .shown_in = (stills) },                                     \
            { "clip", VF_COLUMN_FILE, .shown_in = (clips) }, MEMBER(start_at, DATE),               \
            MEMBER(end_at, DATE),                                                                  \
        {                                                                                          \
            0                                                                                      \
        }                                                                                          \
    }

const vf_output vf_events_output = { "events.rows",
                                     VF_ROWS,
                                     VF_PER_EVENT,
                                     sizeof(vf_event_row),
                                     COLUMNS(&vf_stills_output, &vf_clips_output),
                                     .key = "event",
                                     .position = 5,
                                     .joint = "; ",
                                     .noun = "event" };
const vf_output vf_rejected_output = { "events.rejected",   VF_ROWS,
                                       VF_PER_EVENT,        sizeof(vf_event_row),
                                       COLUMNS(NULL, NULL), .position = 6,
                                       .joint = ", ",       .noun = "rejected event",
                                       .is_sparse = true };
static const vf_output alerts_output = {
    "events.alerts",
    VF_ROWS,
    VF_PER_EVENT,
    sizeof(vf_event_row),
    (const vf_column[]){ VF_COLUMN("region", TEXT, vf_event_row, region),
                         VF_COLUMN("frame", FRAME, vf_event_row, event.last_frame),
                         VF_COLUMN("time", TIME, vf_event_row, event.end),
                         MEMBER(start, TIME),
                         MEMBER(first_frame, FRAME),
                         VF_COLUMN("labels", TEXTS, vf_event_row, labels),
                         MEMBER(start_at, DATE),
                         { 0 } },
    .key = "alert",
    .position = 4, /* before the event that it may end with */
    .is_sparse = true,
};
const vf_output vf_stills_output = { "events.stills", VF_IMAGE, VF_PER_EVENT, .channels = 3 };
const vf_output vf_clips_output = { "events.clips", VF_CLIP, VF_PER_EVENT,
                                    .struct_bytes = sizeof(vf_interval) };
const vf_output vf_plot_output = { "events.plot", VF_IMAGE, VF_PER_JOB, .channels = 3,
                                   .size = { VF_PLOT_WIDTH, VF_PLOT_HEIGHT } };

typedef struct {
    vf_segmenter *segmenter;
    vf_history *history;             /* if the plot is wanted */
    uint8_t *stills[VF_MAX_REGIONS]; /* of each area's open event, if they are wanted */
} events_state;

static void connect(const vf_settings *settings, const vf_inputs *wanted, vf_inputs *inputs)
{
    vf_inputs_add(inputs, &vf_motion_numbers_output, VF_ON_HOST);
    if (VF_SETTINGS_OF(settings, events)->require)
        vf_inputs_add(inputs, &vf_detections_output, VF_ON_HOST);
    if (vf_inputs_read(wanted, &vf_stills_output))
        vf_inputs_add(inputs, &vf_picture_output, VF_ON_HOST);
}

static vf_status start(void *state, const vf_layout *layout, vf_backend *be, vf_error *err)
{
    (void)be;
    events_state *events = state;
    const bool plots = vf_inputs_read(&layout->wanted, &vf_plot_output);
    events->segmenter = vf_segmenter_open(layout->settings);
    events->history = plots ? vf_history_open(layout->settings) : NULL;
    return events->segmenter && (events->history || !plots) ? VF_OK : vf_fail_memory(err);
}

static vf_status add_row(vf_result *result, const vf_output *table, const vf_event *event,
                         const vf_settings *settings, vf_error *err)
{
    const vf_models *models = &VF_SETTINGS_OF(settings, detect)->models;
    vf_event_row row = { *event, vf_event_region(event, settings), { NULL } };
    for (int i = 0, count = 0; i < VF_MAX_CLASSES; i++)
        if (vf_class_set_has(&event->labels, i))
            row.labels[count++] = vf_class_label(models, i);
    return vf_result_add(result, table, &row, 1, err);
}

static vf_status add_changes(const events_state *events, const vf_settings *settings,
                             const vf_event_changes *changes, vf_result *result, vf_error *err)
{
    const vf_events_settings *own = VF_SETTINGS_OF(settings, events);
    for (int i = 0; settings->is_watched && i < changes->alert_count; i++)
        VF_TRY(add_row(result, &alerts_output, &changes->alerts[i], settings, err));
    for (const vf_event *e = changes->ended; e < changes->ended + changes->ended_count; e++) {
        const vf_interval clip = { e->start - own->before, e->end + own->after };
        VF_TRY(add_row(result, &vf_events_output, e, settings, err));
        VF_TRY(vf_result_add(result, &vf_clips_output, &clip, 1, err));
        if (events->history)
            vf_history_mark(events->history, e);
        if (!events->stills[e->region])
            continue;
        uint8_t *still = vf_result_add_image(result, &vf_stills_output);
        if (!still)
            return vf_fail_memory(err);
        memcpy(still, events->stills[e->region], 3 * vf_area(result->geometry.size));
    }
    for (int i = 0; i < changes->rejected_count; i++)
        VF_TRY(add_row(result, &vf_rejected_output, &changes->rejected[i], settings, err));
    return VF_OK;
}

static vf_status add_plot(const vf_history *history, const vf_settings *settings, vf_result *result,
                          vf_error *err)
{
    if (!history || history->frames == 0)
        return VF_OK;
    uint8_t *rgb = vf_result_add_image(result, &vf_plot_output);
    const char *title = settings->is_joined ? history->first.input : settings->title;
    return rgb ? vf_draw_plot(history, title, rgb, err) : vf_fail_memory(err);
}

/* Each joined file has a plot of its own, which comes with the first result of the next. */
static vf_status add_to_history(events_state *events, const vf_settings *settings,
                                vf_result *result, vf_error *err)
{
    if (result->stamp.input_start != events->history->first.input_start) {
        for (int i = 0; i < vf_event_areas(settings); i++)
            if (vf_segmenter_open_event(events->segmenter, i))
                vf_history_mark(events->history, vf_segmenter_open_event(events->segmenter, i));
        VF_TRY(add_plot(events->history, settings, result, err));
        vf_history_close(events->history);
        if (!(events->history = vf_history_open(settings)))
            return vf_fail_memory(err);
    }
    vf_history_add(events->history, result);
    return VF_OK;
}

static vf_status accumulate(void *state, const vf_layout *layout, vf_result *result, vf_error *err)
{
    events_state *events = state;
    const vf_settings *settings = layout->settings;
    if (events->history)
        VF_TRY(add_to_history(events, settings, result, err));
    vf_event_changes changes;
    vf_segmenter_add(events->segmenter, result, &changes);
    VF_TRY(add_changes(events, settings, &changes, result, err));
    result->earliest_clip =
        fmin(result->stamp.time, vf_segmenter_earliest_start(events->segmenter)) -
        VF_SETTINGS_OF(settings, events)->before;
    for (int i = 0;
         i < changes.new_still_count && vf_inputs_read(&layout->wanted, &vf_stills_output); i++) {
        uint8_t **still = &events->stills[changes.new_stills[i].region];
        if (!*still && !(*still = malloc(3 * vf_area(layout->size))))
            return vf_fail_memory(err);
        VF_TRY(vf_draw_still(result, settings, &changes.new_stills[i], *still, err));
    }
    return VF_OK;
}

static vf_status flush(void *state, const vf_layout *layout, vf_result *last, vf_error *err)
{
    events_state *events = state;
    vf_event_changes changes;
    vf_segmenter_flush(events->segmenter, &changes);
    VF_TRY(add_changes(events, layout->settings, &changes, last, err));
    return add_plot(events->history, layout->settings, last, err);
}

static void release(void *state)
{
    events_state *events = state;
    for (int i = 0; i < VF_MAX_REGIONS; i++)
        free(events->stills[i]);
    vf_history_close(events->history);
    vf_segmenter_close(events->segmenter);
}

const vf_analysis vf_events_analysis = {
    "events",
    .part_of = &vf_motion_analysis,
    .options = vf_events_options,
    .settings_bytes = sizeof(vf_events_settings),
    .outputs =
        (const vf_output *const[]){ &vf_events_output, &vf_rejected_output, &vf_stills_output,
                                    &vf_clips_output, &vf_plot_output, &alerts_output, NULL },
    .files = vf_events_files,
    .configure = vf_events_configure,
    .check = vf_events_check,
    .describe = vf_events_describe,
    .connect = connect,
    .state_bytes = sizeof(events_state),
    .start = start,
    .accumulate = accumulate,
    .flush = flush,
    .release = release,
};
