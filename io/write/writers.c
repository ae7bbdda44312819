#include "io/write/writers.h"

#include "core/analyses/tensor/tables.h"
#include "io/formats/flo.h"
#include "io/formats/jpeg.h"
#include "io/formats/kitti.h"
#include "io/formats/png.h"
#include "io/formats/y4m.h"

static vf_size size_of(const vf_write_context *s)
{
    return s->result->geometry.size;
}

static vf_size size_before_resizing(const vf_write_job *job)
{
    const vf_rect crop = job->settings->framing.crop;
    return crop.width ? (vf_size){ crop.width, crop.height } : job->source->size;
}

/* An anamorphic source keeps its displayed shape at any size. Square pixels stay square. */
vf_video_format vf_video_format_of(const vf_write_job *job)
{
    const vf_size from = size_before_resizing(job), to = job->settings->framing.size;
    double aspect = job->source->pixel_aspect;
    if (aspect != 1 && to.width && to.height)
        aspect *= (double)from.width * to.height / ((double)from.height * to.width);
    return (vf_video_format){ job->size, job->source->selected_fps, aspect };
}

static void stream_picture(vf_file *file, const vf_write_context *s, const uint8_t *rgb)
{
    if (s->result->index == 0)
        vf_y4m_write_header(file, vf_video_format_of(s->job));
    vf_y4m_write_frame(file, rgb, size_of(s));
}

static const float *field_of(const vf_write_context *s)
{
    return s->result->flow.field[s->direction];
}

static const uint8_t *colour_of(const vf_write_context *s)
{
    return s->result->flow.colour[s->direction];
}

void vf_write_flo(vf_file *file, const vf_write_context *s)
{
    vf_flo_write(file, field_of(s), size_of(s));
}

void vf_write_colour(vf_file *file, const vf_write_context *s)
{
    const vf_png picture = { size_of(s), 3, 8, colour_of(s), NULL };
    const vf_deflated deflated = s->result->flow.deflated[s->direction];
    if (deflated.data)
        vf_png_wrap(file, &picture, deflated.data, deflated.bytes);
    else
        vf_png_write(file, &picture);
}

void vf_stream_colour(vf_file *file, const vf_write_context *s)
{
    stream_picture(file, s, colour_of(s));
}

void vf_write_kitti(vf_file *file, const vf_write_context *s)
{
    vf_kitti_write(file, field_of(s), size_of(s));
}

static size_t flow_piece_bytes(const vf_write_job *job)
{
    return vf_area(job->size) * 2 * vf_dtype_bytes(job->output->flow_dtype);
}

static void write_flow_stack_header(vf_file *file, const vf_write_job *job, int64_t pieces)
{
    const int64_t shape[] = { pieces, job->size.height, job->size.width, 2 };
    vf_npy_write_header(file, job->output->flow_dtype, shape, 4);
}

static void write_flow_piece(vf_file *file, const vf_write_context *s)
{
    const vf_write_settings *settings = s->job->output;
    const size_t count = vf_area(size_of(s)) * 2;
    const int64_t clipped =
        vf_npy_write_values(file, settings->flow_dtype, settings->bound, field_of(s), count);
    if (settings->flow_dtype == VF_DTYPE_U8)
        vf_clipping_add(s->job->clipping, clipped, count);
}

void vf_write_flow_npy(vf_file *file, const vf_write_context *s)
{
    const int64_t shape[] = { size_of(s).height, size_of(s).width, 2 };
    vf_npy_write_header(file, s->job->output->flow_dtype, shape, 3);
    write_flow_piece(file, s);
}

const vf_stacking vf_flow_stacking = { VF_NPY_HEADER_BYTES, flow_piece_bytes,
                                       write_flow_stack_header, write_flow_piece };

static void write_component(vf_file *file, const vf_write_context *s, int component)
{
    const int64_t clipped =
        vf_jpeg_write_flow(file, field_of(s), size_of(s), component, s->job->output->bound);
    vf_clipping_add(s->job->clipping, clipped, vf_area(size_of(s)));
}

void vf_write_flow_x(vf_file *file, const vf_write_context *s)
{
    write_component(file, s, 0);
}

void vf_write_flow_y(vf_file *file, const vf_write_context *s)
{
    write_component(file, s, 1);
}

void vf_write_occlusion(vf_file *file, const vf_write_context *s)
{
    vf_png_write(file, &(vf_png){ size_of(s), 1, 8, s->result->flow.occlusion, NULL });
}

void vf_write_diff(vf_file *file, const vf_write_context *s)
{
    vf_png_write(file, &(vf_png){ size_of(s), 1, 8, s->result->diff.picture, NULL });
}

void vf_stream_diff(vf_file *file, const vf_write_context *s)
{
    if (s->result->index == 0)
        vf_y4m_write_grey_header(file, vf_video_format_of(s->job));
    vf_y4m_write_grey_frame(file, s->result->diff.picture, size_of(s));
}

static size_t tensor_bytes(const vf_write_job *job, vf_size size)
{
    return (size_t)vf_tensor_channels(&job->settings->tensor) * vf_area(size) *
           vf_dtype_bytes(job->output->tensor_dtype);
}

static size_t tensor_piece_bytes(const vf_write_job *job)
{
    return tensor_bytes(job, job->size);
}

static void write_tensor_stack_header(vf_file *file, const vf_write_job *job, int64_t pieces)
{
    const int64_t shape[] = { pieces, vf_tensor_channels(&job->settings->tensor), job->size.height,
                              job->size.width };
    vf_npy_write_header(file, job->output->tensor_dtype, shape, 4);
}

static void write_tensor_piece(vf_file *file, const vf_write_context *s)
{
    vf_file_write(file, s->result->tensor, tensor_bytes(s->job, size_of(s)));
}

void vf_write_tensor(vf_file *file, const vf_write_context *s)
{
    const int64_t shape[] = { vf_tensor_channels(&s->job->settings->tensor), size_of(s).height,
                              size_of(s).width };
    vf_npy_write_header(file, s->job->output->tensor_dtype, shape, 3);
    write_tensor_piece(file, s);
}

const vf_stacking vf_tensor_stacking = { VF_NPY_HEADER_BYTES, tensor_piece_bytes,
                                         write_tensor_stack_header, write_tensor_piece };

json_t *vf_describe_tensor(const vf_write_job *job)
{
    static const char *const matrices[] = {
        [VF_MATRIX_BT601] = "bt601", [VF_MATRIX_BT709] = "bt709", [VF_MATRIX_BT2020] = "bt2020"
    };
    static const char *const models[] = {
        [VF_MODEL_GREY] = "gray", [VF_MODEL_YUV] = "yuv", [VF_MODEL_RGB] = "rgb"
    };
    static const char *const transfers[] = { [VF_TRANSFER_HLG] = "hlg", [VF_TRANSFER_PQ] = "pq" };
    const vf_source *source = job->source;
    const vf_size from = size_before_resizing(job);
    return json_pack(
        "{ss ss ss ss* s{ss s[ii] s[ii]} ss}", "source", models[source->model], "color_matrix",
        source->model == VF_MODEL_YUV ? matrices[source->matrix] : "none", "color_range",
        source->full_range ? "full" : "limited", "tone_mapped_from", transfers[source->transfer],
        "resize", "filter", vf_same_size(from, job->size) ? "none" : "triangle", "from", from.width,
        from.height, "to", job->size.width, job->size.height, "normalization",
        "map((value - offset) * scale)");
}

static void mask_row(uint8_t *row, const void *mask, int width, int y)
{
    vf_motion_mask_row(mask, width, y, row);
}

void vf_write_mask(vf_file *file, const vf_write_context *s)
{
    vf_png_write(file, &(vf_png){ size_of(s), 1, 8, &s->result->motion.mask, mask_row });
}

void vf_write_drawing(vf_file *file, const vf_write_context *s)
{
    vf_png_write(file, &(vf_png){ size_of(s), 3, 8, s->drawing, NULL });
}

void vf_stream_drawing(vf_file *file, const vf_write_context *s)
{
    stream_picture(file, s, s->drawing);
}
