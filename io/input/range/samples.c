#include "io/input/range/samples.h"

#include <libavutil/intfloat.h>
#include <libavutil/intreadwrite.h>
#include <libavutil/pixdesc.h>
#include <string.h>

#include "core/half.h"
#include "io/ffmpeg/picture.h"

static bool has_flag(const AVFrame *frame, uint64_t flags)
{
    return av_pix_fmt_desc_get(frame->format)->flags & flags;
}

bool vf_has_float_samples(const AVFrame *frame)
{
    return has_flag(frame, AV_PIX_FMT_FLAG_FLOAT);
}

bool vf_has_open_range(const AVFrame *frame)
{
    const AVPixFmtDescriptor *format = av_pix_fmt_desc_get(frame->format);
    if (vf_has_float_samples(frame))
        return true;
    if (frame->color_trc == AVCOL_TRC_SMPTE2084 || frame->color_trc == AVCOL_TRC_ARIB_STD_B67)
        return false;
    if (has_flag(frame, AV_PIX_FMT_FLAG_BAYER))
        return av_get_bits_per_pixel(format) == 16;
    return format->comp[0].depth == 16 &&
           (format->nb_components < 3 || has_flag(frame, AV_PIX_FMT_FLAG_RGB));
}

int vf_channel_count(const AVFrame *frame)
{
    const bool is_rgb = av_pix_fmt_desc_get(frame->format)->nb_components >= 3;
    return is_rgb && !has_flag(frame, AV_PIX_FMT_FLAG_BAYER) ? 3 : 1;
}

void vf_read_sample_row(const AVFrame *frame, int channel, int y, float *row)
{
    const AVComponentDescriptor *part = &av_pix_fmt_desc_get(frame->format)->comp[channel];
    const uint8_t *at =
        frame->data[part->plane] + (ptrdiff_t)y * frame->linesize[part->plane] + part->offset;
    const bool big_endian = has_flag(frame, AV_PIX_FMT_FLAG_BE);
    const int width = frame->width, step = part->step;
    if (part->depth == 32 && step == sizeof(float) && big_endian == AV_HAVE_BIGENDIAN)
        memcpy(row, at, (size_t)width * sizeof(float));
    else if (part->depth == 32)
        for (int x = 0; x < width; x++, at += step)
            row[x] = av_int2float(big_endian ? AV_RB32(at) : AV_RL32(at));
    else if (vf_has_float_samples(frame))
        for (int x = 0; x < width; x++, at += step)
            row[x] = vf_float_of_half((uint16_t)(big_endian ? AV_RB16(at) : AV_RL16(at)));
    else
        for (int x = 0; x < width; x++, at += step)
            row[x] = (float)(big_endian ? AV_RB16(at) : AV_RL16(at));
}

static void quantise_row(const float *row, int width, vf_range range, uint16_t *to)
{
    const float low = (float)range.low;
    const float gain = (float)(UINT16_MAX / ((double)(float)range.high - low));
#pragma omp simd
    for (int x = 0; x < width; x++) {
        const float level = (row[x] - low) * gain + 0.5F, lit = level > 0 ? level : 0;
        to[x] = (uint16_t)(lit < UINT16_MAX ? lit : UINT16_MAX);
    }
}

vf_status vf_quantise_floats(AVFrame **frame, vf_range range, vf_error *err)
{
    const AVFrame *from = *frame;
    const int channels = vf_channel_count(from);
    AVFrame *to = vf_av_frame_new(channels == 1 ? AV_PIX_FMT_GRAY16 : AV_PIX_FMT_GBRP16,
                                  vf_av_frame_size(from));
    if (!to)
        return vf_fail_memory(err);
    float row[VF_MAX_SIDE];
    for (int c = 0; c < channels; c++) {
        const int plane = av_pix_fmt_desc_get(to->format)->comp[c].plane;
        for (int y = 0; y < from->height; y++) {
            vf_read_sample_row(from, c, y, row);
            quantise_row(row, from->width, range,
                         (uint16_t *)(to->data[plane] + (ptrdiff_t)y * to->linesize[plane]));
        }
    }
    to->sample_aspect_ratio = from->sample_aspect_ratio;
    av_frame_free(frame);
    *frame = to;
    return VF_OK;
}
