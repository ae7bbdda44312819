#include "io/formats/video.h"

#include <errno.h>
#include <libavcodec/avcodec.h>
#include <libavutil/avstring.h>
#include <math.h>
#include <stdio.h>
#include <strings.h>

#include "io/ffmpeg/muxer.h"
#include "io/ffmpeg/picture.h"
#include "io/formats/yuv.h"

struct vf_video {
    vf_file *file;
    const char *name;
    AVFormatContext *muxer;
    AVCodecContext *encoder;
    AVPacket *packet;
    double origin;    /* the caller's time at the video's start */
    int64_t last;     /* the last frame's tick, or -1 */
    int64_t duration; /* of a usual frame, in ticks */
};

static const char *container_of(const char *name)
{
    const char *ending = strrchr(name, '.');
    if (ending && strcasecmp(ending, ".mp4") == 0)
        return "mp4";
    return ending && strcasecmp(ending, ".mkv") == 0 ? "matroska" : NULL;
}

bool vf_is_video_name(const char *name)
{
    return container_of(name) != NULL;
}

static int even(int side)
{
    return side + side % 2;
}

static void fill_plane(AVFrame *frame, const uint8_t *rgb, vf_size size, int plane)
{
    const vf_size given = vf_yuv_plane_size(size, plane);
    const vf_size padded = vf_yuv_plane_size(vf_av_frame_size(frame), plane);
    for (int y = 0; y < padded.height; y++) {
        uint8_t *row = frame->data[plane] + (ptrdiff_t)y * frame->linesize[plane];
        vf_yuv_row(row, rgb, size, plane, FFMIN(y, given.height - 1));
        row[padded.width - 1] = row[given.width - 1];
    }
}

vf_video_frame *vf_video_frame_from_rgb(const uint8_t *rgb, vf_size size)
{
    AVFrame *frame =
        vf_av_frame_new(AV_PIX_FMT_YUV420P, (vf_size){ even(size.width), even(size.height) });
    for (int plane = 0; frame && plane < VF_YUV_PLANES; plane++)
        fill_plane(frame, rgb, size, plane);
    return frame;
}

void vf_video_frame_free(vf_video_frame *frame)
{
    av_frame_free(&frame);
}

static vf_status status_of(const vf_video *video, int code, const char *doing, vf_error *err)
{
    return vf_muxer_status(video->file, video->name, code, doing, err);
}

static int open_muxer(vf_video *video)
{
    int code = vf_muxer_open(&video->muxer, container_of(video->name), video->file);
    if (code < 0)
        return code;
    AVFormatContext *muxer = video->muxer;
    AVStream *stream = avformat_new_stream(muxer, NULL);
    video->packet = av_packet_alloc();
    if (!stream || !video->packet)
        return AVERROR(ENOMEM);
    stream->time_base = video->encoder->time_base;
    stream->avg_frame_rate = video->encoder->framerate;
    stream->sample_aspect_ratio = video->encoder->sample_aspect_ratio;
    code = avcodec_parameters_from_context(stream->codecpar, video->encoder);
    return code < 0 ? code : avformat_write_header(muxer, NULL);
}

static vf_status start(vf_video *video, const char *encoder, vf_video_format format, vf_error *err)
{
    const vf_size size = format.size;
    char doing[64];
    snprintf(doing, sizeof doing, "encode %dx%d frames with %s", size.width, size.height, encoder);
    VF_TRY(status_of(video, vf_encoder_open(&video->encoder, encoder, format), doing, err));
    video->duration = llround(VF_ENCODER_TICKS / av_q2d(video->encoder->framerate));
    return status_of(video, open_muxer(video), "start the video", err);
}

vf_status vf_video_open_with(const char *encoder, vf_video **video, vf_file *file, const char *name,
                             vf_video_format format, vf_error *err)
{
    *video = malloc(sizeof **video);
    if (!*video)
        return vf_fail_memory(err);
    **video = (vf_video){ file, name, .last = -1 };
    const vf_status status = start(*video, encoder, format, err);
    if (status != VF_OK) {
        vf_video_close(*video);
        *video = NULL;
    }
    return status;
}

vf_status vf_video_open(vf_video **video, vf_file *file, const char *name, vf_video_format format,
                        vf_error *err)
{
    return vf_video_open_with(vf_best_encoder(), video, file, name, format, err);
}

/* NULL drains the encoder. */
static int encode(vf_video *video, const AVFrame *frame)
{
    AVPacket *packet = video->packet;
    int code = avcodec_send_frame(video->encoder, frame);
    while (code >= 0) {
        code = avcodec_receive_packet(video->encoder, packet);
        if (code == AVERROR(EAGAIN) || code == AVERROR_EOF)
            return 0;
        if (code < 0)
            break;
        packet->duration = video->duration; /* only the last frame's counts */
        av_packet_rescale_ts(packet, video->encoder->time_base,
                             video->muxer->streams[0]->time_base);
        code = av_write_frame(video->muxer, packet);
        av_packet_unref(packet);
    }
    return code;
}

static int64_t next_tick(vf_video *video, double time)
{
    if (video->last < 0) {
        video->origin = time;
        return 0;
    }
    /* The container may count more coarsely. */
    const int64_t least_step = av_rescale_q_rnd(1, video->muxer->streams[0]->time_base,
                                                video->encoder->time_base, AV_ROUND_UP);
    const double last = (double)video->last / VF_ENCODER_TICKS;
    video->origin = fmax(video->origin, time - last - VF_ENCODER_MAX_PAUSE);
    return llround(
        fmax((time - video->origin) * VF_ENCODER_TICKS, (double)(video->last + least_step)));
}

vf_status vf_video_write(vf_video *video, vf_video_frame *frame, double time, vf_error *err)
{
    frame->pts = video->last = next_tick(video, time);
    return status_of(video, encode(video, frame), "add a frame", err);
}

vf_status vf_video_finish(vf_video *video, vf_error *err)
{
    const int code = encode(video, NULL);
    return status_of(video, code < 0 ? code : av_write_trailer(video->muxer), "end the video", err);
}

void vf_video_close(vf_video *video)
{
    if (!video)
        return;
    vf_muxer_close(video->muxer);
    avcodec_free_context(&video->encoder);
    av_packet_free(&video->packet);
    free(video);
}
