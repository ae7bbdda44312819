#include "io/clip/layout.h"

#include <libavutil/avstring.h>
#include <libavutil/pixdesc.h>

#include "io/ffmpeg/compat.h"
#include "io/ffmpeg/encoder.h"
#include "io/ffmpeg/failure.h"
#include "io/ffmpeg/muxer.h"
#include "io/ffmpeg/orientation.h"

enum { VIDEO_TICKS = 120000 }; /* in a second: the usual rates divide it */

typedef struct {
    const char *name, *extension;
    const char *codecs; /* those that players expect there; NULL for any that it takes */
} container;

#define USUAL_IN_MP4 "h264,hevc,av1,mpeg4,aac,mp3,ac3,eac3"

/* Of two that hold as many streams, the first is taken. */
enum { CANDIDATES = 2 };
static const container for_upright[CANDIDATES] = { { "mp4", "mp4", USUAL_IN_MP4 },
                                                   { "matroska", "mkv", NULL } };
/* Most players ignore a rotation in Matroska, and FFmpeg 5.1 writes none. */
static const container for_rotated[CANDIDATES] = {
    { "mp4", "mp4", USUAL_IN_MP4 ",vp9,opus" },
    { "mov", "mov",
      "h264,hevc,mpeg4,h263,mjpeg,prores,aac,mp3,ac3,eac3,alac,amr_nb,amr_wb,pcm_alaw,pcm_mulaw,"
      "pcm_u8,pcm_s16le,pcm_s16be,pcm_s24le,pcm_s24be,pcm_s32le,pcm_s32be,pcm_f32le,pcm_f32be" },
};

/* The tag under which raw video means the same in any container, or 0. Palettes, rows from the
 * bottom up, and the layouts of AVI's and QuickTime's RGB are known only to their own. */
static uint32_t raw_tag(const AVCodecParameters *coded)
{
    const AVPixFmtDescriptor *pixels = av_pix_fmt_desc_get(coded->format);
    const uint32_t usual = avcodec_pix_fmt_to_codec_tag(coded->format);
    if (!pixels || pixels->flags & AV_PIX_FMT_FLAG_PAL || coded->extradata_size ||
        coded->codec_tag == MKTAG('r', 'a', 'w', ' '))
        return 0;
    if (pixels->flags & AV_PIX_FMT_FLAG_RGB)
        return coded->codec_tag == usual ? usual : 0;
    return coded->codec_tag ? coded->codec_tag : usual;
}

/* The input's tag belongs to its own container. Apple's players take HEVC only as hvc1, which
 * promises that the header has all parameter sets. */
static uint32_t tag_for(const AVCodecParameters *coded, const char *format, bool in_band)
{
    if (coded->codec_id == AV_CODEC_ID_HEVC && strcmp(format, "matroska") != 0)
        return in_band ? MKTAG('h', 'e', 'v', '1') : MKTAG('h', 'v', 'c', '1');
    if (coded->codec_id == AV_CODEC_ID_PRORES)
        return coded->codec_tag; /* its profile */
    return coded->codec_id == AV_CODEC_ID_RAWVIDEO ? raw_tag(coded) : 0;
}

static int add_stream(const vf_clip_layout *layout, const vf_clip_stream *from, bool in_band,
                      AVFormatContext *muxer)
{
    AVStream *stream = avformat_new_stream(muxer, NULL);
    if (!stream || avcodec_parameters_copy(stream->codecpar, from->parameters) < 0)
        return AVERROR(ENOMEM);
    stream->codecpar->codec_tag = tag_for(from->parameters, layout->container, in_band);
    if (from->parameters->codec_type == AVMEDIA_TYPE_AUDIO) {
        stream->time_base = (AVRational){ 1, from->parameters->sample_rate };
        return av_dict_set(&stream->metadata, "language", *from->language ? from->language : NULL,
                           0);
    }
    stream->time_base = (AVRational){ 1, VIDEO_TICKS };
    stream->avg_frame_rate = vf_av_rate(layout->fps);
    stream->sample_aspect_ratio = from->parameters->sample_aspect_ratio;
    return layout->rotated ? vf_av_set_display_matrix(stream, layout->matrix) : 0;
}

int vf_clip_layout_start(const vf_clip_layout *layout, bool in_band, vf_date date, vf_file *file,
                         AVFormatContext **muxer)
{
    int code = vf_muxer_open(muxer, layout->container, file);
    if (code >= 0) /* for the tags of raw video that AVI does not know */
        (*muxer)->strict_std_compliance = FF_COMPLIANCE_UNOFFICIAL;
    if (code >= 0)
        code = vf_muxer_set_date(*muxer, date);
    for (int i = 0; i < layout->count && code >= 0; i++)
        code = add_stream(layout, &layout->streams[i], in_band, *muxer);
    if (code >= 0)
        code = av_dict_set(&(*muxer)->metadata, "title", layout->title, 0);
    return code < 0 ? code : avformat_write_header(*muxer, NULL);
}

/* Only trying tells: it depends on the codec's parameters, and on FFmpeg's version. */
static bool holds(const container *candidate, const vf_clip_stream *stream, double fps)
{
    if (candidate->codecs &&
        !av_match_name(avcodec_get_name(stream->parameters->codec_id), candidate->codecs))
        return false;
    vf_clip_layout alone = { candidate->name, .count = 1, .fps = fps };
    alone.streams[0] = *stream;
    AVFormatContext *muxer = NULL;
    const bool started = vf_clip_layout_start(&alone, false, (vf_date){ 0 }, NULL, &muxer) >= 0;
    vf_muxer_close(muxer);
    return started;
}

/* A bit for each stream that the container holds; none without the video. */
static uint64_t streams_held(const vf_clip_layout *layout, const container *candidate)
{
    uint64_t held = 0;
    for (int i = 0; i < layout->count; i++)
        held |= (uint64_t)holds(candidate, &layout->streams[i], layout->fps) << i;
    return held & 1 ? held : 0;
}

/* Drops the audio that it does not hold. False if none holds the video. */
static bool choose_among(vf_clip_layout *layout, const container *candidates, const char *extension)
{
    uint64_t held = 0;
    for (int i = 0; i < CANDIDATES; i++) {
        const uint64_t streams = streams_held(layout, &candidates[i]);
        if (av_popcount64(streams) > av_popcount64(held) &&
            (!extension || !strcmp(extension, candidates[i].extension))) {
            held = streams;
            layout->container = candidates[i].name;
            layout->extension = candidates[i].extension;
        }
    }
    if (!held)
        return false;
    const int offered = layout->count;
    layout->count = 0;
    for (int i = 0; i < offered; i++)
        if (held >> i & 1)
            layout->streams[layout->count++] = layout->streams[i];
        else
            avcodec_parameters_free(&layout->streams[i].parameters);
    return true;
}

/* `extension` is the container's, or NULL for any. */
static bool choose_container(vf_clip_layout *layout, const char *extension)
{
    return (!layout->rotated && choose_among(layout, for_upright, extension)) ||
           ((layout->rotated || extension) && choose_among(layout, for_rotated, extension));
}

vf_status vf_clip_layout_add(vf_clip_layout *layout, const AVStream *from, vf_error *err)
{
    vf_clip_stream *stream = &layout->streams[layout->count++];
    *stream = (vf_clip_stream){ from->index, from->time_base, avcodec_parameters_alloc(), "" };
    if (!stream->parameters || avcodec_parameters_copy(stream->parameters, from->codecpar) < 0)
        return vf_fail_memory(err);
    const AVDictionaryEntry *language = av_dict_get(from->metadata, "language", NULL, 0);
    if (language)
        av_strlcpy(stream->language, language->value, sizeof stream->language);
    return VF_OK;
}

/* A header that was not probed leaves these open. */
static void complete_video(AVCodecParameters *coded, const vf_clip_input *input)
{
    const AVFrame *frame = input->first_frame;
    const AVRational stated = input->video->sample_aspect_ratio;
    coded->width = frame->width;
    coded->height = frame->height;
    coded->format = input->pixel_format;
    coded->sample_aspect_ratio = stated.num ? stated : frame->sample_aspect_ratio;
}

/* Matroska takes almost any codec, but drops what some need of their own container: a palette, or
 * the tag or depth that says how the pixels are laid out. */
static bool can_be_copied(const AVCodecParameters *coded)
{
    static const char self_contained[] =
        "av1,cfhd,cinepak,dnxhd,dvvideo,ffv1,ffvhuff,flv1,h263,h264,hevc,huffyuv,jpeg2000,jpegls,"
        "mjpeg,mpeg1video,mpeg2video,mpeg4,msmpeg4v2,msmpeg4v3,png,prores,theora,v210,vc1,vp8,vp9,"
        "vvc,wmv1,wmv2,wmv3";
    if (coded->codec_id == AV_CODEC_ID_RAWVIDEO)
        return raw_tag(coded);
    return coded->format != AV_PIX_FMT_PAL8 &&
           av_match_name(avcodec_get_name(coded->codec_id), self_contained);
}

/* Puts the encoder's stream in the place of the input's video. */
static vf_status encode_video(vf_clip_layout *layout, const char *extension, vf_error *err)
{
    AVCodecParameters *stored = layout->streams[0].parameters;
    const vf_orientation orientation = vf_orientation_of_matrix(layout->matrix);
    const AVRational aspect = stored->sample_aspect_ratio;
    const vf_video_format displayed = {
        vf_turned_size((vf_size){ stored->width, stored->height }, orientation), layout->fps,
        aspect.num ? av_q2d(orientation.transpose ? av_inv_q(aspect) : aspect) : 1
    };
    layout->original = (vf_clip_original){ stored, orientation, displayed, displayed.size };
    layout->rotated = false;
    layout->streams[0].parameters = avcodec_parameters_alloc();
    if (!layout->streams[0].parameters)
        return vf_fail_memory(err);

    AVCodecContext *encoder = NULL;
    int code = vf_encoder_open(&encoder, vf_best_encoder(), displayed);
    if (code >= 0)
        code = avcodec_parameters_from_context(layout->streams[0].parameters, encoder);
    avcodec_free_context(&encoder);
    if (code >= 0 && !choose_container(layout, extension))
        code = AVERROR_MUXER_NOT_FOUND;
    return code >= 0 ? VF_OK : vf_fail_av(err, code, "cannot be encoded for clips");
}

vf_status vf_clip_layout_fit(vf_clip_layout *layout, const char *extension, bool may_copy,
                             vf_error *err)
{
    const vf_orientation turn = vf_orientation_of_matrix(layout->matrix);
    layout->rotated = turn.flip_x || turn.flip_y || turn.transpose;
    if (may_copy && can_be_copied(layout->streams[0].parameters) &&
        choose_container(layout, extension))
        return VF_OK;
    return encode_video(layout, extension, err);
}

vf_status vf_clip_layout_choose(vf_clip_layout *layout, const vf_clip_input *input, vf_error *err)
{
    layout->fps = input->fps;
    if (input->matrix)
        memcpy(layout->matrix, input->matrix, sizeof layout->matrix);
    VF_TRY(vf_clip_layout_add(layout, input->video, err));
    complete_video(layout->streams[0].parameters, input);

    for (unsigned i = 0; input->with_audio && i < input->format->nb_streams; i++) {
        const AVStream *stream = input->format->streams[i];
        if (stream->codecpar->codec_type == AVMEDIA_TYPE_AUDIO &&
            stream->codecpar->sample_rate > 0 && layout->count < VF_MAX_CLIP_STREAMS)
            VF_TRY(vf_clip_layout_add(layout, stream, err));
    }
    return vf_clip_layout_fit(layout, NULL, true, err);
}

void vf_clip_layout_free(vf_clip_layout *layout)
{
    avcodec_parameters_free(&layout->original.parameters);
    for (int i = 0; i < layout->count; i++)
        avcodec_parameters_free(&layout->streams[i].parameters);
}
