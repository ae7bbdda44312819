/* A decoder's use of a GPU: NVDEC, and keeping frames there. A device frame has the format
 * AV_PIX_FMT_CUDA, the properties of the decoded one, and no samples that FFmpeg can read. */
#ifndef VF_IO_FFMPEG_HWACCEL_H
#define VF_IO_FFMPEG_HWACCEL_H

#include <libavcodec/avcodec.h>

#include "core/frame/surfaces.h"
#include "io/ffmpeg/bitstream.h"

/* Starts with the first two members, and stays in place. */
typedef struct {
    vf_surfaces *surfaces;
    vf_size size; /* frames of another stay on the host, to be scaled; 0 for the first frame's */
    void *stream;
} vf_hwaccel;

/* The decoder through which NVDEC takes such a stream, or NULL. The GPU may still refuse it. */
const AVCodec *vf_nvdec_decoder(const AVCodecParameters *parameters);

/* Whether NVDEC finds most of the damage in such a packet that software would. */
bool vf_nvdec_can_check(enum AVCodecID codec, vf_packet_info info);

/* Makes that decoder, not yet open, use NVDEC for the pictures that it can. False if
 * FFmpeg cannot reach the GPU. */
bool vf_hwaccel_attach_nvdec(vf_hwaccel *hwaccel, AVCodecContext *codec);

/* Replaces a decoded frame by a device frame. One in host memory stays if that cannot be done; for
 * one from NVDEC, that gives false. */
bool vf_hwaccel_keep(vf_hwaccel *hwaccel, AVFrame *frame);

/* Its decoder must be closed. Device frames may outlast it. */
void vf_hwaccel_close(vf_hwaccel *hwaccel);

typedef struct {
    vf_picture picture;
    enum AVPixelFormat format; /* as software gives it */
    vf_decode_status status;   /* what NVDEC says of it */
    vf_surfaces *surfaces;
} vf_device_frame;

/* NULL for a frame in host memory. */
static inline const vf_device_frame *vf_device_frame_of(const AVFrame *frame)
{
    return frame->format == AV_PIX_FMT_CUDA ? (const vf_device_frame *)frame->buf[0]->data : NULL;
}

static inline enum AVPixelFormat vf_software_format(const AVFrame *frame)
{
    const vf_device_frame *on_device = vf_device_frame_of(frame);
    return on_device ? on_device->format : frame->format;
}

#endif
