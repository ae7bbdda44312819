/* All that differs between the versions of FFmpeg from 5.1 on. */
#ifndef VF_IO_FFMPEG_COMPAT_H
#define VF_IO_FFMPEG_COMPAT_H

#include <libavcodec/avcodec.h>
#include <libavformat/avformat.h>
#include <stdbool.h>

/* A packet's serial number travels through the decoder to the frame that it becomes. */
#if LIBAVCODEC_VERSION_MAJOR >= 60
static inline void vf_av_prepare_decoder(AVCodecContext *codec)
{
    codec->flags |= (int)AV_CODEC_FLAG_COPY_OPAQUE;
}

static inline void vf_av_set_serial(AVCodecContext *codec, AVPacket *packet, int64_t serial)
{
    (void)codec;
    packet->opaque = (void *)(intptr_t)serial; // NOLINT(performance-no-int-to-ptr)
}

static inline int64_t vf_av_serial(const AVFrame *frame)
{
    return (intptr_t)frame->opaque;
}

static inline void vf_av_set_frame_serial(AVFrame *frame, int64_t serial)
{
    frame->opaque = (void *)(intptr_t)serial; // NOLINT(performance-no-int-to-ptr)
}
#else
static inline void vf_av_prepare_decoder(AVCodecContext *codec)
{
    /* Otherwise the frame threads queue up to have the caller's thread run get_buffer2. */
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"
    codec->thread_safe_callbacks = 1;
#pragma GCC diagnostic pop
}

static inline void vf_av_set_serial(AVCodecContext *codec, AVPacket *packet, int64_t serial)
{
    (void)packet;
    codec->reordered_opaque = serial;
}

static inline int64_t vf_av_serial(const AVFrame *frame)
{
    return frame->reordered_opaque;
}

static inline void vf_av_set_frame_serial(AVFrame *frame, int64_t serial)
{
    frame->reordered_opaque = serial;
}
#endif

static inline bool vf_av_is_key(const AVFrame *frame)
{
#ifdef AV_FRAME_FLAG_KEY
    return frame->flags & AV_FRAME_FLAG_KEY;
#else
    return frame->key_frame;
#endif
}

/* PFM and PHM store their last row first, which FFmpeg 5.1 does not know. */
static inline void vf_av_set_upright(const AVCodecContext *codec, AVFrame *frame)
{
    if (LIBAVCODEC_VERSION_MAJOR >= 60 ||
        (codec->codec_id != AV_CODEC_ID_PFM && codec->codec_id != AV_CODEC_ID_PHM))
        return;
    for (int i = 0; frame->data[i]; i++) {
        frame->data[i] += (ptrdiff_t)(frame->height - 1) * frame->linesize[i];
        frame->linesize[i] = -frame->linesize[i];
    }
}

/* Has NVDEC's frames come as they are mapped, which is all that 5.1 does, and not as copies. */
static inline void vf_av_map_nvdec_frames(AVCodecContext *codec)
{
#ifdef AV_HWACCEL_FLAG_UNSAFE_OUTPUT
    codec->hwaccel_flags |= AV_HWACCEL_FLAG_UNSAFE_OUTPUT;
#else
    (void)codec;
#endif
}

typedef struct {
    void *decoder; /* a CUvideodecoder; NULL if it cannot be found */
    int index;
} vf_nvdec_picture;

/* FFmpeg never asks NVDEC about errors, and has no interface for the handles that the question
 * takes. They lie in a private structure behind a mapped frame, whose layout is known for these
 * versions. */
static inline vf_nvdec_picture vf_av_nvdec_picture(const AVFrame *frame)
{
    enum { NEWEST_KNOWN_MAJOR = 63 };
    const struct {
        unsigned index, reference_index;
        void *references[2];
        void *decoder; /* to a structure that begins with the handle; before 6.1 an AVBufferRef */
    } *mapped = frame->buf[1] ? (const void *)frame->buf[1]->data : NULL;
    if (LIBAVCODEC_VERSION_MAJOR > NEWEST_KNOWN_MAJOR || !mapped ||
        frame->buf[1]->size != sizeof *mapped)
        return (vf_nvdec_picture){ 0 };
    void *const *decoder = avcodec_version() >= AV_VERSION_INT(60, 31, 100)
                               ? mapped->decoder
                               : (void *)((const AVBufferRef *)mapped->decoder)->data;
    return (vf_nvdec_picture){ *decoder, (int)mapped->index };
}

/* What an AVIOContext gives its function for writing. */
#if LIBAVFORMAT_VERSION_MAJOR >= 61
typedef const uint8_t *vf_av_written;
#else
typedef uint8_t *vf_av_written;
#endif

/* The container's display matrix, or NULL. */
static inline const int32_t *vf_av_display_matrix(const AVStream *stream)
{
#if LIBAVCODEC_VERSION_INT >= AV_VERSION_INT(60, 30, 100)
    const AVPacketSideData *side =
        av_packet_side_data_get(stream->codecpar->coded_side_data,
                                stream->codecpar->nb_coded_side_data, AV_PKT_DATA_DISPLAYMATRIX);
    return side ? (const int32_t *)side->data : NULL;
#else
    return (const int32_t *)av_stream_get_side_data(stream, AV_PKT_DATA_DISPLAYMATRIX, NULL);
#endif
}

/* Returns an FFmpeg code. */
static inline int vf_av_set_display_matrix(AVStream *stream, const int32_t matrix[9])
{
    const size_t size = 9 * sizeof *matrix;
#if LIBAVCODEC_VERSION_INT >= AV_VERSION_INT(60, 30, 100)
    AVCodecParameters *coded = stream->codecpar;
    const AVPacketSideData *side = av_packet_side_data_new(
        &coded->coded_side_data, &coded->nb_coded_side_data, AV_PKT_DATA_DISPLAYMATRIX, size, 0);
    uint8_t *data = side ? side->data : NULL;
#else
    uint8_t *data = av_stream_new_side_data(stream, AV_PKT_DATA_DISPLAYMATRIX, size);
#endif
    if (!data)
        return AVERROR(ENOMEM);
    memcpy(data, matrix, size);
    return 0;
}

#endif
