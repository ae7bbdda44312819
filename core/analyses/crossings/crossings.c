#include "core/analyses/crossings/crossings.h"

#include "core/analyses/detect/detect.h"
#include "core/analyses/motion/motion.h"
#include "core/analyses/track/track.h"

typedef struct {
    vf_crossing crossing;
    const char *line, *direction;
} crossing_row;

static const vf_output rows_output = {
    "crossings.rows",
    VF_ROWS,
    VF_PER_EVENT,
    sizeof(crossing_row),
    .columns = (const vf_column[]){ VF_COLUMN("line", TEXT, crossing_row, line),
                                    VF_COLUMN("frame", FRAME, crossing_row, crossing.stamp.number),
                                    VF_COLUMN("time", TIME, crossing_row, crossing.stamp.time),
                                    VF_COLUMN("track", INT, crossing_row, crossing.track),
                                    VF_COLUMN("label", TEXT, crossing_row, crossing.label),
                                    VF_COLUMN("direction", TEXT, crossing_row, direction),
                                    VF_COLUMN("at", DATE, crossing_row, crossing.stamp.date),
                                    { 0 } },
    .key = "crossing",
    .position = 10,
    .joint = ", ",
    .noun = "crossing",
};
const vf_output vf_line_totals_output = { "crossings.totals", VF_ROWS, VF_PER_FRAME,
                                          .struct_bytes = sizeof(vf_line_totals) };

/* Frames are drawn before they are committed, so the pictures have a counter of their own. */
typedef struct {
    vf_counter of_rows, of_pictures;
    vf_line_totals totals[VF_MAX_REGIONS];
} crossings_state;

static void configure(vf_settings *settings)
{
    const bool has_lines = settings->lines.count > 0;
    vf_analysis_in(settings, &vf_crossings_analysis)->enabled = has_lines;
    VF_SETTINGS_OF(settings, track)->is_wanted |= has_lines;
}

vf_status vf_check_lines(const vf_settings *settings, const vf_geometry *geometry, vf_error *err)
{
    const vf_polygons *lines = &settings->lines;
    const vf_rect crop = geometry->crop;
    for (const vf_polygon *line = lines->items; line < lines->items + lines->count; line++)
        if (!vf_line_within(line, crop, (vf_point[2]){ 0 }))
            return vf_fail(err, VF_ERR_INPUT, "line '%s' lies outside the %dx%d %s, or on its edge",
                           line->name, crop.width, crop.height,
                           settings->framing.crop.width ? "crop" : "frame");
    return VF_OK;
}

static bool goes_with_detections(const vf_settings *settings)
{
    return settings->lines.count > 0;
}

static bool goes_with_motion(const vf_settings *settings)
{
    return goes_with_detections(settings) && !vf_has_detect_folder(settings);
}

static void connect(const vf_settings *settings, const vf_inputs *wanted, vf_inputs *inputs)
{
    (void)settings, (void)wanted;
    vf_inputs_add(inputs, &vf_tracks_output, VF_ON_HOST);
}

static vf_status start(void *state, const vf_layout *layout, vf_backend *be, vf_error *err)
{
    (void)be, (void)err;
    crossings_state *s = state;
    s->of_rows = s->of_pictures = vf_counter_begin(&layout->settings->lines, *layout->geometry);
    return VF_OK;
}

static vf_status collect(void *state, const vf_layout *layout, const vf_batch *batch, vf_error *err)
{
    crossings_state *s = state;
    vf_counter *counter = &s->of_pictures;
    if (!vf_inputs_read(&layout->wanted, &vf_line_totals_output))
        return VF_OK;
    for (vf_result *r = batch->results; r < batch->results + batch->count; r++) {
        VF_TRY(vf_counter_add(counter, r->stamp, vf_tracks_of(r), err));
        for (size_t i = 0; i < counter->certain_count; i++)
            s->totals[counter->certain[i].line].to[counter->certain[i].side]++;
        VF_TRY(vf_result_add(r, &vf_line_totals_output, s->totals, (size_t)counter->lines->count,
                             err));
    }
    return VF_OK;
}

/* The result after the last frame lists no tracks, and so ends them all. */
static vf_status accumulate(void *state, const vf_layout *layout, vf_result *result, vf_error *err)
{
    vf_counter *counter = &((crossings_state *)state)->of_rows;
    VF_TRY(vf_counter_add(counter, result->stamp, vf_tracks_of(result), err));
    for (size_t i = 0; i < counter->certain_count; i++) {
        const vf_crossing *c = &counter->certain[i];
        const crossing_row row = { *c, layout->settings->lines.items[c->line].name,
                                   c->side == VF_LEFT ? "left" : "right" };
        VF_TRY(vf_result_add(result, &rows_output, &row, 1, err));
    }
    return VF_OK;
}

static void release(void *state)
{
    vf_counter_free(&((crossings_state *)state)->of_rows);
    vf_counter_free(&((crossings_state *)state)->of_pictures);
}

const vf_analysis vf_crossings_analysis = {
    "crossings",
    .part_of = &vf_track_analysis,
    .outputs = (const vf_output *const[]){ &rows_output, &vf_line_totals_output, NULL },
    .files = (const vf_output_files[]){ { &rows_output, "crossings", "", goes_with_motion,
                                          .folder_of = &vf_motion_analysis },
                                        { &rows_output, "crossings", "", goes_with_detections,
                                          .folder_of = &vf_detect_analysis },
                                        { 0 } },
    .has_history = true,
    .configure = configure,
    .connect = connect,
    .state_bytes = sizeof(crossings_state),
    .start = start,
    .collect = collect,
    .accumulate = accumulate,
    .flush = accumulate,
    .release = release,
    .draw = vf_draw_lines,
    .drawn = &vf_line_totals_output,
    .layer = 5,
};
