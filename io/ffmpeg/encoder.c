#include "io/ffmpeg/encoder.h"

#include "io/ffmpeg/muxer.h"

enum {
    THREADS = 4, /* fixed, since the bytes depend on it */
    DEFAULT_FPS = 25,
};

const char *vf_best_encoder(void)
{
    return avcodec_find_encoder_by_name("libx264") ? "libx264" : "mpeg4";
}

int vf_encoder_open(AVCodecContext **opened, const char *name, vf_video_format format)
{
    const AVCodec *codec = avcodec_find_encoder_by_name(name);
    if (!codec)
        return AVERROR_ENCODER_NOT_FOUND;
    AVCodecContext *encoder = *opened = avcodec_alloc_context3(codec);
    if (!encoder)
        return AVERROR(ENOMEM);
    encoder->width = FFALIGN(format.size.width, 2);
    encoder->height = FFALIGN(format.size.height, 2);
    encoder->sample_aspect_ratio = vf_av_aspect(format.pixel_aspect);
    encoder->pix_fmt = AV_PIX_FMT_YUV420P;
    encoder->color_range = AVCOL_RANGE_MPEG;
    encoder->colorspace = AVCOL_SPC_SMPTE170M;
    encoder->color_primaries = AVCOL_PRI_BT709;
    encoder->color_trc = AVCOL_TRC_BT709;
    encoder->chroma_sample_location = AVCHROMA_LOC_CENTER;
    encoder->time_base = (AVRational){ 1, VF_ENCODER_TICKS };
    encoder->framerate = vf_av_rate(
        format.fps > 0 ? av_clipd(format.fps, 1.0 / VF_ENCODER_MAX_PAUSE, VF_ENCODER_TICKS)
                       : DEFAULT_FPS);
    encoder->max_b_frames = 0; /* so packets keep the frames' order and uneven times */
    encoder->thread_count = THREADS;
    encoder->flags |= AV_CODEC_FLAG_GLOBAL_HEADER | AV_CODEC_FLAG_BITEXACT;

    /* x264's macroblock tree rounds differently for each instruction set, and with AVX-512 depends
     * on uninitialised memory. cpu-independent takes the C version. */
    const char *quality = codec->id == AV_CODEC_ID_H264
                              ? "preset=veryfast,crf=20,x264-params=cpu-independent=1"
                              : "qmin=3,qmax=3";
    AVDictionary *options = NULL;
    int code = av_dict_parse_string(&options, quality, "=", ",", 0);
    if (code >= 0)
        code = avcodec_open2(encoder, codec, &options);
    av_dict_free(&options);
    return code;
}
