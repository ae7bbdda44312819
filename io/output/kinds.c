#include "io/output/kinds.h"

#include <sys/param.h>

#include "core/draw/annotate.h"
#include "io/formats/flo.h"
#include "io/formats/jpeg.h"
#include "io/formats/kitti.h"
#include "io/formats/png.h"
#include "io/formats/y4m.h"
#include "io/output/detections.h"

static vf_size size_of(const vf_subject *s)
{
    return s->result->geometry.size;
}

static void stream_picture(vf_file *file, const vf_subject *s, const uint8_t *rgb)
{
    if (s->result->index == 0)
        vf_y4m_write_header(file, size_of(s), s->job->source->selected_fps);
    vf_y4m_write_frame(file, rgb, size_of(s));
}

static const float *field_of(const vf_subject *s)
{
    return s->result->flow.field[s->direction];
}

static const uint8_t *colour_of(const vf_subject *s)
{
    return s->result->flow.colour[s->direction];
}

static void write_flo(vf_file *file, const vf_subject *s)
{
    vf_flo_write(file, field_of(s), size_of(s));
}

static void write_colour(vf_file *file, const vf_subject *s)
{
    vf_png_write(file, &(vf_png){ size_of(s), 3, 8, colour_of(s), NULL });
}

static void stream_colour(vf_file *file, const vf_subject *s)
{
    stream_picture(file, s, colour_of(s));
}

static void write_kitti(vf_file *file, const vf_subject *s)
{
    vf_kitti_write(file, field_of(s), size_of(s));
}

static size_t npy_piece_bytes(const vf_output_job *job)
{
    return vf_area(job->size) * 2 * vf_dtype_bytes(job->output->flow_dtype);
}

static void write_npy_stack_header(vf_file *file, const vf_output_job *job, int64_t pieces)
{
    const int64_t shape[] = { pieces, job->size.height, job->size.width, 2 };
    vf_npy_write_header(file, job->output->flow_dtype, shape, 4);
}

static void write_npy_piece(vf_file *file, const vf_subject *s)
{
    const vf_output_settings *settings = s->job->output;
    vf_npy_write_values(file, settings->flow_dtype, settings->bound, field_of(s),
                        vf_area(size_of(s)) * 2);
}

static void write_npy(vf_file *file, const vf_subject *s)
{
    const int64_t shape[] = { size_of(s).height, size_of(s).width, 2 };
    vf_npy_write_header(file, s->job->output->flow_dtype, shape, 3);
    write_npy_piece(file, s);
}

static void write_x(vf_file *file, const vf_subject *s)
{
    vf_jpeg_write_flow(file, field_of(s), size_of(s), 0, s->job->output->bound);
}

static void write_y(vf_file *file, const vf_subject *s)
{
    vf_jpeg_write_flow(file, field_of(s), size_of(s), 1, s->job->output->bound);
}

static void write_occlusion(vf_file *file, const vf_subject *s)
{
    vf_png_write(file, &(vf_png){ size_of(s), 1, 8, s->result->flow.occlusion, NULL });
}

static void mask_row(uint8_t *row, const void *mask, int width, int y)
{
    vf_motion_mask_row(mask, width, y, row);
}

static void write_mask(vf_file *file, const vf_subject *s)
{
    vf_png_write(file, &(vf_png){ size_of(s), 1, 8, &s->result->motion.mask, mask_row });
}

static void write_drawing(vf_file *file, const vf_subject *s)
{
    vf_png_write(file, &(vf_png){ size_of(s), 3, 8, s->drawing, NULL });
}

static void stream_drawing(vf_file *file, const vf_subject *s)
{
    stream_picture(file, s, s->drawing);
}

static unsigned only_detections(const vf_settings *settings)
{
    (void)settings;
    return VF_LAYER_DETECTIONS;
}

static const vf_stacking npy_stacking = { VF_NPY_HEADER_BYTES, npy_piece_bytes,
                                          write_npy_stack_header, write_npy_piece };

/* Deflate shrinks by 1032 at most, and a flat JPEG block of 64 pixels takes six bits. */
#define DEFLATED(bytes) ((bytes) / 1032.0)
#define FLAT_JPEG (6.0 / 8 / 64)

/* clang-format off */
#define FIELDS VF_PAIRS, { VF_PRODUCT_FLOW, VF_PRODUCT_BACKWARD }
#define COLOURS VF_PAIRS, { VF_PRODUCT_FLOW_COLOUR, VF_PRODUCT_BACKWARD_COLOUR }
#define ANNOTATED VF_ALL_FRAMES, .layers = vf_layers_running, .has_common_name = true

static const vf_kind kinds[] = {
    { VF_TO_FLOW, VF_FLOW_FLO, { "flow", "backward" }, "flo", FIELDS,
      .write = write_flo, .stream = write_flo, .least = 8, .usual = 8 },
    { VF_TO_FLOW, VF_FLOW_COLOR, { "flow", "backward" }, "png", COLOURS,
      .write = write_colour, .stream = stream_colour, .least = DEFLATED(3), .usual = 0.2 },
    { VF_TO_FLOW, VF_FLOW_KITTI, { "kitti", "backward_kitti" }, "png", FIELDS,
      .write = write_kitti, .least = DEFLATED(6), .usual = 0.5 },
    { VF_TO_FLOW, VF_FLOW_NPY, { "flow", "backward" }, "npy", FIELDS,
      .write = write_npy, .stream = write_npy, .stacking = &npy_stacking },
    { VF_TO_FLOW, VF_FLOW_XY, { "flow_x", "backward_x" }, "jpg", FIELDS,
      .write = write_x, .least = FLAT_JPEG, .usual = 0.04 },
    { VF_TO_FLOW, VF_FLOW_XY, { "flow_y", "backward_y" }, "jpg", FIELDS,
      .write = write_y, .least = FLAT_JPEG, .usual = 0.04 },
    { VF_TO_FLOW, 0, { "occlusion" }, "png", VF_PAIRS, { VF_PRODUCT_OCCLUSION },
      .write = write_occlusion, .least = DEFLATED(1), .usual = 0.02 },

    { VF_TO_DETECT, VF_DETECT_PNG, { "detect" }, "png", VF_FRAMES_WITH_DETECTIONS,
      .layers = only_detections, .write = write_drawing },
    { VF_TO_DETECT, VF_DETECT_CSV, { "detections" }, "csv", VF_ALL_FRAMES,
      .table = &vf_detections_csv },
    { VF_TO_DETECT, VF_DETECT_MOT, { "mot" }, "txt", VF_ALL_FRAMES,
      .table = &vf_detections_mot },
    { VF_TO_DETECT, VF_DETECT_COCO, { "coco" }, "json", VF_ALL_FRAMES,
      .table = &vf_detections_coco },

    { VF_TO_MOTION, VF_MOTION_MASKS, { "mask" }, "png", VF_ALL_FRAMES, .has_common_name = true,
      .write = write_mask, .least = DEFLATED(1), .usual = 0.01 },

    { VF_TO_ANNOTATE, VF_ANNOTATE_PNG, { "frame" }, "png", ANNOTATED,
      .write = write_drawing, .least = DEFLATED(3), .usual = 1.5 },
    { VF_TO_ANNOTATE, VF_ANNOTATE_Y4M, { "annotated" }, "y4m", ANNOTATED,
      .stream = stream_drawing },
    { VF_TO_ANNOTATE, VF_ANNOTATE_MP4, { "annotated" }, "mp4", ANNOTATED, .is_video = true },
    { VF_TO_ANNOTATE, VF_ANNOTATE_MKV, { "annotated" }, "mkv", ANNOTATED, .is_video = true },
};
/* clang-format on */

enum { KINDS = sizeof kinds / sizeof *kinds };
_Static_assert(KINDS *VF_DIRECTIONS + 2 <= VF_MAX_SINKS, "every kind has a sink, with two over");

static void choose(vf_choices *choices, const vf_kind *kind, bool backward)
{
    choices->items[choices->count++] = (vf_choice){ kind, VF_FORWARD };
    if (backward && kind->stem[VF_BACKWARD])
        choices->items[choices->count++] = (vf_choice){ kind, VF_BACKWARD };
}

vf_choices vf_choose_kinds(const vf_output_settings *settings)
{
    vf_choices choices = { .count = 0 };
    for (const vf_kind *kind = kinds; kind < kinds + KINDS; kind++)
        if (settings->to[kind->to] &&
            (kind->format ? settings->formats[kind->to] & kind->format : settings->occlusion))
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

vf_name vf_choice_pattern(vf_choice choice, bool stack)
{
    const vf_kind *kind = choice.kind;
    const bool numbered = kind->write && !(stack && kind->stacking);
    vf_name pattern;
    snprintf(pattern.text, sizeof pattern.text, "%s%s.%s", kind->stem[choice.direction],
             numbered ? "_" VF_NUMBER : "", kind->extension);
    return pattern;
}

unsigned vf_choice_products(vf_choice choice, const vf_settings *settings)
{
    const vf_kind *kind = choice.kind;
    return kind->products[choice.direction] |
           (kind->layers ? vf_layers_products(kind->layers(settings)) : 0);
}

bool vf_kind_covers(const vf_kind *kind, const vf_result *result)
{
    if (kind->covers == VF_PAIRS)
        return result->has_pair;
    return kind->covers == VF_ALL_FRAMES || result->detect.count > 0;
}

int64_t vf_kind_expects(const vf_kind *kind, const vf_output_job *job)
{
    const int64_t frames = job->source->expected_frames;
    if (kind->covers == VF_PAIRS)
        return MAX(frames - job->settings->step, 0);
    return kind->covers == VF_ALL_FRAMES ? frames : 0;
}

const vf_kind *vf_streamed_kind(const vf_output_settings *settings, vf_destination to)
{
    if (vf_route_of(settings, to) != VF_ROUTE_STREAM)
        return NULL;
    for (const vf_kind *kind = kinds; kind < kinds + KINDS; kind++)
        if (kind->to == to && kind->format == settings->formats[to] &&
            (kind->stream || (kind->table && kind->table->streams)))
            return kind;
    return NULL;
}
