#include "io/write/files.h"

#include <sys/param.h>

#include "core/analyses/annotate/annotate.h"
#include "io/write/detections.h"
#include "io/write/lines.h"
#include "io/write/writers.h"

static unsigned only_detections(const vf_settings *settings)
{
    (void)settings;
    return VF_LAYER_DETECTIONS;
}

static const vf_table_format events_csv = { .head = vf_events_header, .tail = "", .streams = true };

/* Deflate shrinks by 1032 at most, and a flat JPEG block of 64 pixels takes six bits. */
#define DEFLATED(bytes) ((bytes) / 1032.0)
#define FLAT_JPEG (6.0 / 8 / 64)

/* clang-format off */
#define FIELDS VF_PAIRS, { VF_PRODUCT_FLOW, VF_PRODUCT_BACKWARD }
#define COLOURS VF_PAIRS, { VF_PRODUCT_FLOW_PNG, VF_PRODUCT_BACKWARD_PNG }, \
                          { VF_PRODUCT_FLOW_COLOUR, VF_PRODUCT_BACKWARD_COLOUR }
#define ANNOTATED VF_ALL_FRAMES, .layers = vf_layers_running, .has_common_name = true

static const vf_kind kinds[] = {
    { VF_TO_FLOW, VF_FLOW_FLO, { "flow", "backward" }, "flo", FIELDS,
      .write = vf_write_flo, .stream = vf_write_flo, .least = 8, .usual = 8 },
    { VF_TO_FLOW, VF_FLOW_COLOR, { "flow", "backward" }, "png", COLOURS,
      .write = vf_write_colour, .stream = vf_stream_colour, .least = DEFLATED(3), .usual = 0.2 },
    { VF_TO_FLOW, VF_FLOW_KITTI, { "kitti", "backward_kitti" }, "png", FIELDS,
      .write = vf_write_kitti, .least = DEFLATED(6), .usual = 0.5 },
    { VF_TO_FLOW, VF_FLOW_NPY, { "flow", "backward" }, "npy", FIELDS,
      .write = vf_write_flow_npy, .stream = vf_write_flow_npy, .stacking = &vf_flow_stacking },
    { VF_TO_FLOW, VF_FLOW_XY, { "flow_x", "backward_x" }, "jpg", FIELDS,
      .write = vf_write_flow_x, .least = FLAT_JPEG, .usual = 0.04 },
    { VF_TO_FLOW, VF_FLOW_XY, { "flow_y", "backward_y" }, "jpg", FIELDS,
      .write = vf_write_flow_y, .least = FLAT_JPEG, .usual = 0.04 },
    { VF_TO_FLOW, 0, { "occlusion" }, "png", VF_PAIRS, { VF_PRODUCT_OCCLUSION },
      .write = vf_write_occlusion, .least = DEFLATED(1), .usual = 0.02 },

    { VF_TO_DETECT, VF_DETECT_PNG, { "detect" }, "png", VF_FRAMES_WITH_DETECTIONS,
      .layers = only_detections, .write = vf_write_drawing },
    { VF_TO_DETECT, VF_DETECT_CSV, { "detections" }, "csv", VF_ALL_FRAMES,
      .table = &vf_detections_csv },
    { VF_TO_DETECT, VF_DETECT_MOT, { "mot" }, "txt", VF_ALL_FRAMES,
      .table = &vf_detections_mot },
    { VF_TO_DETECT, VF_DETECT_COCO, { "coco" }, "json", VF_ALL_FRAMES,
      .table = &vf_detections_coco },

    { VF_TO_DIFF, VF_SOLE_FORMAT, { "diff" }, "png", VF_PAIRS, { VF_PRODUCT_DIFF },
      .write = vf_write_diff, .stream = vf_stream_diff, .least = DEFLATED(1), .usual = 0.4 },

    { VF_TO_MOTION, VF_MOTION_EVENTS, { "events" }, "csv", VF_WHOLE_JOB, .table = &events_csv },
    { VF_TO_MOTION, 0, { "rejected" }, "csv", VF_WHOLE_JOB, .table = &events_csv,
      .has_common_name = true },
    { VF_TO_MOTION, VF_MOTION_PLOT, { "motion" }, "png", VF_WHOLE_JOB, .has_common_name = true },
    { VF_TO_MOTION, VF_MOTION_HEATMAP, { "heatmap" }, "png", VF_WHOLE_JOB, { VF_PRODUCT_PICTURE },
      .has_common_name = true },
    { VF_TO_MOTION, VF_MOTION_STILLS, { "event" }, "png", VF_EVENTS, { VF_PRODUCT_PICTURE },
      .has_common_name = true },
    { VF_TO_MOTION, VF_MOTION_CLIPS, { "event" }, "mp4", VF_EVENTS, .has_common_name = true },
    { VF_TO_MOTION, VF_MOTION_CLIPS, { "event" }, "mkv", VF_EVENTS, .has_common_name = true },
    { VF_TO_MOTION, VF_MOTION_CLIPS, { "event" }, "mov", VF_EVENTS, .has_common_name = true },
    { VF_TO_MOTION, VF_MOTION_MASKS, { "mask" }, "png", VF_ALL_FRAMES, .has_common_name = true,
      .write = vf_write_mask, .least = DEFLATED(1), .usual = 0.01 },

    { VF_TO_TENSOR, VF_SOLE_FORMAT, { "tensor" }, "npy", VF_ALL_FRAMES, { VF_PRODUCT_TENSOR },
      .write = vf_write_tensor, .stream = vf_write_tensor, .stacking = &vf_tensor_stacking },

    { VF_TO_ANNOTATE, VF_ANNOTATE_PNG, { "frame" }, "png", ANNOTATED,
      .write = vf_write_drawing, .least = DEFLATED(3), .usual = 1.5 },
    { VF_TO_ANNOTATE, VF_ANNOTATE_Y4M, { "annotated" }, "y4m", ANNOTATED,
      .stream = vf_stream_drawing },
    { VF_TO_ANNOTATE, VF_ANNOTATE_MP4, { "annotated" }, "mp4", ANNOTATED, .is_video = true },
    { VF_TO_ANNOTATE, VF_ANNOTATE_MKV, { "annotated" }, "mkv", ANNOTATED, .is_video = true },
};
/* clang-format on */

enum { KINDS = sizeof kinds / sizeof *kinds };
_Static_assert(KINDS *VF_DIRECTIONS + 4 <= VF_MAX_SINKS, "every kind has a sink, with four over");

static void choose(vf_choices *choices, const vf_kind *kind, bool backward)
{
    choices->items[choices->count++] = (vf_choice){ kind, VF_FORWARD };
    if (backward && kind->stem[VF_BACKWARD])
        choices->items[choices->count++] = (vf_choice){ kind, VF_BACKWARD };
}

static bool is_asked_for(const vf_kind *kind, const vf_write_settings *settings)
{
    if (kind->format)
        return settings->formats[kind->to] & kind->format;
    return kind->to == VF_TO_FLOW ? settings->occlusion : settings->rejected;
}

vf_choices vf_choose_kinds(const vf_write_settings *settings)
{
    vf_choices choices = { .count = 0 };
    for (const vf_kind *kind = kinds; kind < kinds + KINDS; kind++)
        if (settings->to[kind->to] && is_asked_for(kind, settings))
            choose(&choices, kind, settings->backward);
    return choices;
}

vf_choices vf_all_kinds(void)
{
    vf_choices choices = { .count = 0 };
    for (const vf_kind *kind = kinds; kind < kinds + KINDS; kind++)
        choose(&choices, kind, true);
    return choices;
}

vf_pattern vf_choice_pattern(vf_choice choice, bool stack)
{
    const vf_kind *kind = choice.kind;
    const bool numbered = kind->write && !(stack && kind->stacking);
    const char *number = kind->covers == VF_EVENTS ? "_" VF_EVENT_NUMBER
                         : numbered                ? "_" VF_FRAME_NUMBER
                                                   : "";
    vf_pattern pattern = { .is_numbered = *number };
    snprintf(pattern.text.text, sizeof pattern.text.text, "%s%s.%s", kind->stem[choice.direction],
             number, kind->extension);
    return pattern;
}

unsigned vf_choice_products(vf_choice choice, const vf_write_settings *output,
                            const vf_settings *settings)
{
    const vf_kind *kind = choice.kind;
    const unsigned streamed = kind->streamed_products[choice.direction];
    const bool streams = vf_route_of(output, kind->to) == VF_ROUTE_STREAM;
    return (streams && streamed ? streamed : kind->products[choice.direction]) |
           (kind->layers ? vf_layers_products(kind->layers(settings)) : 0);
}

bool vf_kind_covers(const vf_kind *kind, const vf_result *result)
{
    if (kind->covers == VF_PAIRS)
        return result->has_pair;
    return kind->covers == VF_ALL_FRAMES || result->detect.count > 0;
}

int64_t vf_kind_expects(const vf_kind *kind, const vf_write_job *job)
{
    const int64_t frames = job->source->expected_frames;
    if (kind->covers == VF_PAIRS)
        return MAX(frames - job->settings->step, 0);
    return kind->covers == VF_ALL_FRAMES ? frames : 0;
}

const vf_kind *vf_streamed_kind(const vf_write_settings *settings, vf_destination to)
{
    if (vf_route_of(settings, to) != VF_ROUTE_STREAM)
        return NULL;
    for (const vf_kind *kind = kinds; kind < kinds + KINDS; kind++)
        if (kind->to == to && kind->format == settings->formats[to] &&
            (kind->stream || (kind->table && kind->table->streams)))
            return kind;
    return NULL;
}
