/* Describes FFmpeg's frames as pictures, which for all but rare formats needs no copy. */
#ifndef VF_IO_FFMPEG_PICTURE_H
#define VF_IO_FFMPEG_PICTURE_H

#include <libavcodec/codec_par.h>
#include <libavutil/frame.h>
#include <libswscale/swscale.h>

#include "core/frame/picture.h"
#include "core/status.h"

static inline vf_size vf_av_frame_size(const AVFrame *frame)
{
    return (vf_size){ frame->width, frame->height };
}

/* A frame whose samples are not yet set, for the caller to free. NULL without memory. */
AVFrame *vf_av_frame_new(enum AVPixelFormat format, vf_size size);

/* Tags a frame, which may be NVDEC's, with the range and matrix that it counts as having. */
void vf_settle_colour_tags(AVFrame *frame);

/* Decoders of H.264 and HEVC drop the container's tags even if the stream has none of its own. This
 * gives such a frame those of an HDR container. */
void vf_take_container_hdr_tags(AVFrame *frame, const AVCodecParameters *stated);

/* Sets the picture's matrix, transfer and primaries from the frame's tags. */
void vf_describe_colours(const AVFrame *frame, vf_picture *picture);

/* False for a rare format. The picture points into the frame and is upright. */
bool vf_describe_frame(const AVFrame *frame, vf_picture *picture);

/* Makes *frame one that a picture can describe and that has the given stored size, replacing it by
 * a converted copy if need be. The picture points into it and is upright. *scaler starts NULL and
 * is kept between calls; the caller frees it. */
vf_status vf_picture_of_frame(AVFrame **frame, vf_size size, struct SwsContext **scaler,
                              vf_picture *picture, vf_error *err);

/* Replaces *frame, which stays as it is after a failure, by a copy of that format and size. */
vf_status vf_convert_frame(AVFrame **frame, enum AVPixelFormat format, vf_size size,
                           struct SwsContext **scaler, vf_error *err);

/* Likewise, by the call of swscale that OpenCV's VideoCapture makes. Leaves 8-bit RGB as it is. */
vf_status vf_convert_as_opencv(AVFrame **frame, vf_size size, struct SwsContext **scaler,
                               vf_error *err);

#endif
