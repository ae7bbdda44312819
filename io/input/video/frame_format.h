/* The size and colour tags that frames decoded in parallel must share with the file's first. Larger
 * frames would outgrow the workers' memory. And a decoder gives untagged frames the last colour
 * tags that it has met, which are not the same for one that has seen only some of the file. */
#ifndef VF_IO_INPUT_VIDEO_FRAME_FORMAT_H
#define VF_IO_INPUT_VIDEO_FRAME_FORMAT_H

#include <libavutil/imgutils.h>

#include "io/ffmpeg/hwaccel.h"

typedef struct {
    vf_size size;
    int bytes;
    enum AVColorRange range;
    enum AVColorSpace matrix;
    enum AVColorTransferCharacteristic transfer;
    enum AVColorPrimaries primaries;
} vf_frame_format;

static inline vf_frame_format vf_frame_format_of(const AVFrame *frame)
{
    enum { ROW_ALIGNMENT = 128 };
    const int bytes = av_image_get_buffer_size(vf_software_format(frame), frame->width,
                                               frame->height, ROW_ALIGNMENT);
    return (vf_frame_format){ { frame->width, frame->height },
                              FFMAX(bytes, 1),
                              frame->color_range,
                              frame->colorspace,
                              frame->color_trc,
                              frame->color_primaries };
}

static inline bool vf_has_frame_format(const AVFrame *frame, vf_frame_format format)
{
    const vf_frame_format own = vf_frame_format_of(frame);
    return vf_same_size(own.size, format.size) && own.bytes == format.bytes &&
           own.range == format.range && own.matrix == format.matrix &&
           own.transfer == format.transfer && own.primaries == format.primaries;
}

#endif
