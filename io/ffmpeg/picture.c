#include "io/ffmpeg/picture.h"

#include <errno.h>
#include <libavutil/pixdesc.h>
#include <string.h>

typedef AVPixFmtDescriptor layout;

static vf_colour_model model_of(const layout *format)
{
    if (format->flags & (AV_PIX_FMT_FLAG_RGB | AV_PIX_FMT_FLAG_PAL) ||
        !strncmp(format->name, "xyz", 3))
        return VF_MODEL_RGB;
    return format->nb_components < 3 ? VF_MODEL_GREY : VF_MODEL_YUV;
}

static int channel_count(const layout *format)
{
    return model_of(format) == VF_MODEL_GREY ? 1 : 3;
}

/* Whether each sample has a byte or a native word to itself, at even steps. */
static bool is_plain(const layout *format)
{
    const uint64_t rare = AV_PIX_FMT_FLAG_PAL | AV_PIX_FMT_FLAG_BITSTREAM | AV_PIX_FMT_FLAG_BAYER |
                          AV_PIX_FMT_FLAG_FLOAT | AV_PIX_FMT_FLAG_HWACCEL;
    const AVComponentDescriptor *first = &format->comp[0];
    if (format->flags & rare || !strncmp(format->name, "xyz", 3) ||
        av_pix_fmt_desc_get_id(format) == AV_PIX_FMT_UYYVYY411)
        return false;
    for (int i = 1; i < channel_count(format); i++)
        if (format->comp[i].depth != first->depth || format->comp[i].shift != first->shift)
            return false;
    if (first->depth <= 8)
        return first->depth == 8 && !first->shift;
    const bool big_endian = format->flags & AV_PIX_FMT_FLAG_BE;
    return first->depth + first->shift <= 16 && big_endian == AV_HAVE_BIGENDIAN;
}

/* Raw video is used where it lies in the packet. */
static bool is_aligned(const AVFrame *frame, const layout *format)
{
    uintptr_t bits = 0;
    for (int i = 0; i < channel_count(format); i++) {
        const int plane = format->comp[i].plane;
        bits |= (uintptr_t)frame->data[plane] | (uintptr_t)frame->linesize[plane];
    }
    return format->comp[0].depth == 8 || bits % 2 == 0;
}

static bool is_full_range(const AVFrame *frame, const layout *format)
{
    switch (model_of(format)) {
    case VF_MODEL_GREY:
        return frame->color_range != AVCOL_RANGE_MPEG;
    case VF_MODEL_YUV:
        return frame->color_range == AVCOL_RANGE_JPEG || !strncmp(format->name, "yuvj", 4);
    default:
        return true;
    }
}

static vf_transfer transfer_of(const AVFrame *frame)
{
    if (frame->color_trc == AVCOL_TRC_ARIB_STD_B67)
        return VF_TRANSFER_HLG;
    return frame->color_trc == AVCOL_TRC_SMPTE2084 ? VF_TRANSFER_PQ : VF_TRANSFER_SDR;
}

static vf_primaries primaries_of(const AVFrame *frame)
{
    switch (frame->color_primaries) {
    case AVCOL_PRI_BT709:
        return VF_PRIMARIES_BT709;
    case AVCOL_PRI_SMPTE431:
    case AVCOL_PRI_SMPTE432:
        return VF_PRIMARIES_P3;
    default:
        return VF_PRIMARIES_BT2020;
    }
}

static vf_colour_matrix matrix_of(const AVFrame *frame)
{
    switch (frame->colorspace) {
    case AVCOL_SPC_UNSPECIFIED:
        return transfer_of(frame) == VF_TRANSFER_SDR ? VF_MATRIX_BT601 : VF_MATRIX_BT2020;
    case AVCOL_SPC_BT709:
    case AVCOL_SPC_SMPTE240M:
        return VF_MATRIX_BT709;
    case AVCOL_SPC_BT2020_NCL:
    case AVCOL_SPC_BT2020_CL:
        return VF_MATRIX_BT2020;
    default:
        return VF_MATRIX_BT601;
    }
}

void vf_settle_colour_tags(AVFrame *frame)
{
    const layout *format =
        av_pix_fmt_desc_get(frame->format == AV_PIX_FMT_CUDA ? AV_PIX_FMT_NV12 : frame->format);
    frame->color_range = is_full_range(frame, format) ? AVCOL_RANGE_JPEG : AVCOL_RANGE_MPEG;
    if (frame->colorspace == AVCOL_SPC_UNSPECIFIED)
        frame->colorspace =
            transfer_of(frame) == VF_TRANSFER_SDR ? AVCOL_SPC_SMPTE170M : AVCOL_SPC_BT2020_NCL;
}

void vf_take_container_hdr_tags(AVFrame *frame, const AVCodecParameters *stated)
{
    const bool states_hdr =
        stated->color_trc == AVCOL_TRC_ARIB_STD_B67 || stated->color_trc == AVCOL_TRC_SMPTE2084;
    if (!states_hdr || frame->color_trc != AVCOL_TRC_UNSPECIFIED)
        return;
    frame->color_trc = stated->color_trc;
    frame->color_primaries = stated->color_primaries;
    frame->colorspace = stated->color_space;
}

void vf_describe_colours(const AVFrame *frame, vf_picture *picture)
{
    picture->matrix = matrix_of(frame);
    picture->transfer = transfer_of(frame);
    picture->primaries = primaries_of(frame);
}

static vf_picture describe(const AVFrame *frame)
{
    const layout *format = av_pix_fmt_desc_get(frame->format);
    vf_picture picture = { .size = vf_av_frame_size(frame),
                           .model = model_of(format),
                           .depth = format->comp[0].depth,
                           .shift = format->comp[0].shift,
                           .chroma_shift_x = format->log2_chroma_w,
                           .chroma_shift_y = format->log2_chroma_h,
                           .full_range = is_full_range(frame, format) };
    vf_describe_colours(frame, &picture);
    for (int i = 0; i < channel_count(format); i++) {
        const AVComponentDescriptor *part = &format->comp[i];
        picture.channels[i] = (vf_channel){ frame->data[part->plane] + part->offset,
                                            frame->linesize[part->plane], part->step };
    }
    return picture;
}

static bool is_good_target(enum AVPixelFormat id)
{
    return id != AV_PIX_FMT_NONE && is_plain(av_pix_fmt_desc_get(id)) && sws_isSupportedOutput(id);
}

/* The plain format that changes the samples least. It has the same colour model, so that range and
 * matrix can stay as they are. */
static enum AVPixelFormat target_for(enum AVPixelFormat id)
{
    if (is_good_target(id))
        return id;
    if (is_good_target(av_pix_fmt_swap_endianness(id)))
        return av_pix_fmt_swap_endianness(id);

    const layout *source = av_pix_fmt_desc_get(id);
    const int bits = source->flags & AV_PIX_FMT_FLAG_BAYER ? av_get_bits_per_pixel(source)
                                                           : source->comp[0].depth;
    const int depth = source->flags & AV_PIX_FMT_FLAG_FLOAT ? 16 : av_clip(bits, 8, 16);
    for (const layout *format = NULL; (format = av_pix_fmt_desc_next(format));)
        if (is_good_target(av_pix_fmt_desc_get_id(format)) &&
            model_of(format) == model_of(source) && format->comp[0].depth == depth &&
            format->log2_chroma_w == source->log2_chroma_w &&
            format->log2_chroma_h == source->log2_chroma_h)
            return av_pix_fmt_desc_get_id(format);
    return model_of(source) == VF_MODEL_YUV ? AV_PIX_FMT_YUV444P16 : AV_PIX_FMT_RGB48;
}

AVFrame *vf_av_frame_new(enum AVPixelFormat format, vf_size size)
{
    AVFrame *frame = av_frame_alloc();
    if (!frame)
        return NULL;
    frame->format = format;
    frame->width = size.width;
    frame->height = size.height;
    if (av_frame_get_buffer(frame, 0) < 0)
        av_frame_free(&frame);
    return frame;
}

/* swscale takes grey in whole numbers for full range, and would stretch other grey to match. */
static void keep_grey_levels(struct SwsContext *scaler, enum AVPixelFormat target)
{
    const int *unused = sws_getCoefficients(SWS_CS_DEFAULT), one = 1 << 16;
    if (scaler && model_of(av_pix_fmt_desc_get(target)) == VF_MODEL_GREY)
        sws_setColorspaceDetails(scaler, unused, true, unused, true, 0, one, one);
}

static vf_status replace(AVFrame **frame, enum AVPixelFormat format, vf_size size, int flags,
                         struct SwsContext **scaler, vf_error *err)
{
    const AVFrame *from = *frame;
    AVFrame *to = vf_av_frame_new(format, size);
    if (!to)
        return vf_fail_memory(err);
    to->color_range = from->color_range;
    to->colorspace = from->colorspace;
    to->color_trc = from->color_trc;
    to->color_primaries = from->color_primaries;

    errno = 0;
    *scaler = sws_getCachedContext(*scaler, from->width, from->height, from->format, size.width,
                                   size.height, format, flags, NULL, NULL, NULL);
    keep_grey_levels(*scaler, format);
    if (!*scaler || sws_scale(*scaler, (const uint8_t *const *)from->data, from->linesize, 0,
                              from->height, to->data, to->linesize) < 0) {
        const bool out_of_memory = errno == ENOMEM;
        av_frame_free(&to);
        if (out_of_memory)
            return vf_fail_memory(err);
        return vf_fail_damaged(err, "cannot convert %dx%d frames of pixel format %s to %dx%d",
                               from->width, from->height, av_get_pix_fmt_name(from->format),
                               size.width, size.height);
    }
    av_frame_free(frame);
    *frame = to;
    return VF_OK;
}

vf_status vf_convert_frame(AVFrame **frame, enum AVPixelFormat format, vf_size size,
                           struct SwsContext **scaler, vf_error *err)
{
    const int flags =
        SWS_BICUBIC | SWS_BITEXACT | SWS_ACCURATE_RND | SWS_FULL_CHR_H_INT | SWS_FULL_CHR_H_INP;
    return replace(frame, format, size, flags, scaler, err);
}

vf_status vf_convert_as_opencv(AVFrame **frame, vf_size size, struct SwsContext **scaler,
                               vf_error *err)
{
    (*frame)->color_trc = AVCOL_TRC_UNSPECIFIED; /* OpenCV does no tone mapping */
    if ((*frame)->format == AV_PIX_FMT_RGB24)
        return VF_OK;
    return replace(frame, AV_PIX_FMT_BGR24, size, SWS_BICUBIC, scaler, err);
}

bool vf_describe_frame(const AVFrame *frame, vf_picture *picture)
{
    const layout *format = av_pix_fmt_desc_get(frame->format);
    if (!is_plain(format) || !is_aligned(frame, format))
        return false;
    *picture = describe(frame);
    return true;
}

vf_status vf_picture_of_frame(AVFrame **frame, vf_size size, struct SwsContext **scaler,
                              vf_picture *picture, vf_error *err)
{
    if (vf_describe_frame(*frame, picture) && vf_same_size(picture->size, size))
        return VF_OK;
    VF_TRY(vf_convert_frame(frame, target_for((*frame)->format), size, scaler, err));
    *picture = describe(*frame);
    return VF_OK;
}
