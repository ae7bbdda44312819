#include "test/support/encode.h"

#include <check.h>
#include <libavcodec/avcodec.h>
#include <libavformat/avformat.h>
#include <libavutil/display.h>
#include <libavutil/pixdesc.h>
#include <stdio.h>

#include "io/ffmpeg/compat.h"
#include "test/support/suite.h"

/* The leak sanitizer asks for this. x265 does not free all that it allocates. */
// NOLINTBEGIN(*-reserved-identifier,cert-dcl*)
const char *__lsan_default_suppressions(void);
const char *__lsan_default_suppressions(void)
{
    return "leak:libx265";
}
// NOLINTEND(*-reserved-identifier,cert-dcl*)

static AVCodecContext *open_encoder(clip c, bool global_header, AVDictionary **options)
{
    const AVCodec *type = avcodec_find_encoder_by_name(c.encoder);
    ck_assert_msg(type, "FFmpeg has no encoder %s", c.encoder);
    AVCodecContext *codec = avcodec_alloc_context3(type);
    codec->width = c.width ? c.width : CLIP_WIDTH * FFMAX(c.scale, 1);
    codec->height = CLIP_HEIGHT * FFMAX(c.scale, 1);
    codec->pix_fmt = type->id == AV_CODEC_ID_MJPEG ? AV_PIX_FMT_YUVJ420P : AV_PIX_FMT_YUV420P;
    if (c.full_chroma)
        codec->pix_fmt = AV_PIX_FMT_YUV444P;
    if (c.pixels)
        codec->pix_fmt = av_get_pix_fmt(c.pixels);
    codec->framerate = (AVRational){ c.fps ? c.fps : 25, 1 };
    codec->time_base = av_inv_q(codec->framerate);
    codec->flags |= global_header ? AV_CODEC_FLAG_GLOBAL_HEADER : 0;
    codec->thread_count = 1;
    ck_assert_int_ge(avcodec_open2(codec, type, options), 0);
    return codec;
}

static void encode_frame(AVCodecContext *codec, clip c, int n)
{
    AVFrame *frame = av_frame_alloc();
    frame->width = codec->width;
    frame->height = codec->height;
    frame->format = codec->pix_fmt;
    frame->pts = c.first + (c.slots ? c.slots[n] : n);
    ck_assert_int_ge(av_frame_get_buffer(frame, 0), 0);
    /* A level that tells the frame's number. A palette's entry is as bright as its index. */
    if (c.pixels)
        memset(frame->data[0], 40 + 8 * n, (size_t)frame->height * (size_t)frame->linesize[0]);
    for (uint32_t i = 0; frame->format == AV_PIX_FMT_PAL8 && i < AVPALETTE_COUNT; i++)
        ((uint32_t *)frame->data[1])[i] = 0xff000000 | i * 0x010101;
    for (int plane = 0; plane < 3 && !c.pixels; plane++)
        for (int y = 0; y < frame->height >> (plane && !c.full_chroma); y++)
            for (int x = 0; x < frame->width >> (plane && !c.full_chroma); x++)
                frame->data[plane][y * frame->linesize[plane] + x] =
                    (uint8_t)(64 + ((x + n) * (x + n) / 16 + 3 * y * (plane + 1)) % 128);
    ck_assert_int_ge(avcodec_send_frame(codec, frame), 0);
    av_frame_free(&frame);
}

static AVFormatContext *open_container(const char *name)
{
    AVFormatContext *format = NULL;
    if (!av_match_ext(name, "h264"))
        ck_assert_int_ge(avformat_alloc_output_context2(&format, NULL, NULL, name), 0);
    return format;
}

static AVCodecContext *add_sound(AVFormatContext *format, const char *encoder)
{
    const AVCodec *type = avcodec_find_encoder_by_name(encoder);
    AVCodecContext *codec = avcodec_alloc_context3(type);
    codec->sample_rate = 8000;
    codec->sample_fmt = type->id == AV_CODEC_ID_AAC ? AV_SAMPLE_FMT_FLTP : AV_SAMPLE_FMT_S16;
    codec->ch_layout = (AVChannelLayout)AV_CHANNEL_LAYOUT_MONO;
    codec->time_base = (AVRational){ 1, codec->sample_rate };
    codec->flags |= AV_CODEC_FLAG_GLOBAL_HEADER;
    ck_assert_int_ge(avcodec_open2(codec, type, NULL), 0);
    AVStream *stream = avformat_new_stream(format, NULL);
    stream->time_base = codec->time_base;
    ck_assert_int_ge(avcodec_parameters_from_context(stream->codecpar, codec), 0);
    return codec;
}

/* Returns the sample that follows. */
static int64_t write_sound(AVFormatContext *format, AVCodecContext *codec, int64_t sample)
{
    AVFrame *frame = av_frame_alloc();
    frame->format = codec->sample_fmt;
    frame->ch_layout = codec->ch_layout;
    frame->nb_samples = 1024;
    frame->pts = sample;
    ck_assert_int_ge(av_frame_get_buffer(frame, 0), 0);
    for (int i = 0; i < frame->nb_samples; i++, sample++) {
        const int16_t value = (int16_t)(sample * sample % 20011 - 10000);
        if (codec->sample_fmt == AV_SAMPLE_FMT_S16)
            ((int16_t *)frame->data[0])[i] = value;
        else
            ((float *)frame->data[0])[i] = (float)value / 32768;
    }
    ck_assert_int_ge(avcodec_send_frame(codec, frame), 0);
    AVPacket *packet = av_packet_alloc();
    while (avcodec_receive_packet(codec, packet) >= 0) {
        packet->stream_index = 1;
        av_packet_rescale_ts(packet, codec->time_base, format->streams[1]->time_base);
        ck_assert_int_ge(av_write_frame(format, packet), 0);
    }
    av_packet_free(&packet);
    av_frame_free(&frame);
    return sample;
}

static void add_video(AVFormatContext *format, const AVCodecContext *codec, double degrees)
{
    AVStream *stream = avformat_new_stream(format, NULL);
    stream->time_base = codec->time_base;
    stream->avg_frame_rate = codec->framerate;
    ck_assert_int_ge(avcodec_parameters_from_context(stream->codecpar, codec), 0);
    int32_t matrix[9];
    av_display_rotation_set(matrix, degrees);
    if (degrees != 0)
        ck_assert_int_ge(vf_av_set_display_matrix(stream, matrix), 0);
}

static void write_packet(AVFormatContext *format, AVIOContext *file, const AVCodecContext *codec,
                         AVPacket *packet)
{
    if (!format) {
        avio_write(file, packet->data, packet->size);
        return;
    }
    packet->duration = 1;
    av_packet_rescale_ts(packet, codec->time_base, format->streams[0]->time_base);
    ck_assert_int_ge(av_write_frame(format, packet), 0);
}

void make_clip(clip c)
{
    av_log_set_level(AV_LOG_QUIET);
    AVDictionary *options = NULL;
    ck_assert_int_ge(av_dict_parse_string(&options, c.options, "=", ",", 0), 0);
    AVIOContext *file;
    ck_assert_int_ge(avio_open(&file, c.name, AVIO_FLAG_WRITE), 0);
    AVFormatContext *format = open_container(c.name);
    AVCodecContext *codec =
        open_encoder(c, format && format->oformat->flags & AVFMT_GLOBALHEADER, &options);
    AVCodecContext *sound = NULL;
    if (format) {
        add_video(format, codec, c.degrees);
        sound = c.sound ? add_sound(format, c.sound) : NULL;
        format->pb = file;
        ck_assert_int_ge(avformat_write_header(format, &options), 0);
    }
    ck_assert_int_eq(av_dict_count(options), 0);

    AVPacket *packet = av_packet_alloc();
    int64_t sample = 0;
    for (int n = 0; n <= c.frames; n++) {
        while (sound && av_compare_ts(sample, sound->time_base, n, codec->time_base) < 0)
            sample = write_sound(format, sound, sample);
        if (n < c.frames)
            encode_frame(codec, c, n);
        else
            avcodec_send_frame(codec, NULL);
        while (avcodec_receive_packet(codec, packet) >= 0)
            if (c.dropped-- <= 0)
                write_packet(format, file, codec, packet);
    }
    if (format)
        ck_assert_int_ge(av_write_trailer(format), 0);
    av_packet_free(&packet);
    av_dict_free(&options);
    avcodec_free_context(&codec);
    avcodec_free_context(&sound);
    avformat_free_context(format);
    avio_closep(&file);
}

bool can_write_or_skip(const char *name, const char *encoder)
{
    if (av_guess_format(NULL, name, NULL) && avcodec_find_encoder_by_name(encoder))
        return true;
    char reason[128];
    snprintf(reason, sizeof reason, "this build of FFmpeg cannot write %s with %s", name, encoder);
    test_skip(1, reason);
    return false;
}
