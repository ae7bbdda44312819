#include "io/clip/layout.h"

#include <libavutil/avstring.h>
#include <libavutil/pixdesc.h>

#include "io/ffmpeg/compat.h"
#include "io/ffmpeg/muxer.h"

enum { VIDEO_TICKS = 120000 }; /* in a second: the usual rates divide it */

/* MP4 can hold more, which ordinary players do not expect there. */
static const char USUAL_IN_MP4[] = "h264,hevc,av1,mpeg4,aac,mp3,ac3,eac3";

static bool is_usual_in_mp4(const vf_clip_stream *stream)
{
    return av_match_name(avcodec_get_name(stream->parameters->codec_id), USUAL_IN_MP4);
}

/* The input's tag belongs to its own container. */
static uint32_t tag_for(const AVCodecParameters *coded, const char *container)
{
    if (coded->codec_id == AV_CODEC_ID_HEVC && strcmp(container, "mp4") == 0)
        return MKTAG('h', 'v', 'c', '1'); /* Apple's players take no other */
    if (coded->codec_id != AV_CODEC_ID_RAWVIDEO || coded->codec_tag)
        return coded->codec_id == AV_CODEC_ID_RAWVIDEO ? coded->codec_tag : 0;
    const AVPixFmtDescriptor *pixels = av_pix_fmt_desc_get(coded->format);
    const bool is_plain = pixels && !(pixels->flags & (AV_PIX_FMT_FLAG_RGB | AV_PIX_FMT_FLAG_PAL));
    return is_plain ? avcodec_pix_fmt_to_codec_tag(coded->format) : 0;
}

static int add_stream(const vf_clip_layout *layout, const vf_clip_stream *from,
                      AVFormatContext *muxer)
{
    AVStream *stream = avformat_new_stream(muxer, NULL);
    if (!stream || avcodec_parameters_copy(stream->codecpar, from->parameters) < 0)
        return AVERROR(ENOMEM);
    stream->codecpar->codec_tag = tag_for(from->parameters, layout->container);
    if (from->parameters->codec_type == AVMEDIA_TYPE_AUDIO) {
        stream->time_base = (AVRational){ 1, from->parameters->sample_rate };
        return av_dict_set(&stream->metadata, "language", *from->language ? from->language : NULL,
                           0);
    }
    stream->time_base = (AVRational){ 1, VIDEO_TICKS };
    stream->avg_frame_rate = vf_av_rate(layout->fps);
    stream->sample_aspect_ratio = from->parameters->sample_aspect_ratio;
    return layout->turned ? vf_av_set_display_matrix(stream, layout->matrix) : 0;
}

int vf_clip_layout_start(const vf_clip_layout *layout, vf_file *file, AVFormatContext **muxer)
{
    int code = vf_muxer_open(muxer, layout->container, file);
    if (code >= 0) /* for the tags of raw video that AVI does not know */
        (*muxer)->strict_std_compliance = FF_COMPLIANCE_UNOFFICIAL;
    for (int i = 0; i < layout->count && code >= 0; i++)
        code = add_stream(layout, &layout->streams[i], *muxer);
    return code < 0 ? code : avformat_write_header(*muxer, NULL);
}

/* Only trying tells: it depends on the codec's parameters, and on FFmpeg's version. */
static bool holds(const char *container, const vf_clip_stream *stream, double fps)
{
    const vf_clip_layout alone = { container, .streams = { *stream }, .count = 1, .fps = fps };
    AVFormatContext *muxer = NULL;
    const bool started = vf_clip_layout_start(&alone, NULL, &muxer) >= 0;
    vf_muxer_close(muxer);
    return started && (strcmp(container, "mp4") != 0 || is_usual_in_mp4(stream));
}

/* A bit for each stream that the container holds; none without the video. */
static uint64_t streams_held(const vf_clip_layout *layout, const char *container)
{
    uint64_t held = 0;
    for (int i = 0; i < layout->count; i++)
        held |= (uint64_t)holds(container, &layout->streams[i], layout->fps) << i;
    return held & 1 ? held : 0;
}

static void choose_container(vf_clip_layout *layout)
{
    const uint64_t in_mp4 = streams_held(layout, "mp4"), in_mkv = streams_held(layout, "matroska");
    const bool is_mp4 = av_popcount64(in_mp4) >= av_popcount64(in_mkv);
    const uint64_t held = is_mp4 ? in_mp4 : in_mkv;
    if (!held)
        return;
    layout->container = is_mp4 ? "mp4" : "matroska";
    layout->extension = is_mp4 ? "mp4" : "mkv";
    const int candidates = layout->count;
    layout->count = 0;
    for (int i = 0; i < candidates; i++)
        if (held >> i & 1)
            layout->streams[layout->count++] = layout->streams[i];
        else
            avcodec_parameters_free(&layout->streams[i].parameters);
}

static vf_status copy_stream(vf_clip_layout *layout, const AVStream *from, vf_error *err)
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
static void complete_video(AVCodecParameters *coded, const vf_clip_material *material)
{
    const AVFrame *frame = material->first_frame;
    const AVRational stated = material->video->sample_aspect_ratio;
    coded->width = frame->width;
    coded->height = frame->height;
    coded->format = material->pixel_format;
    coded->sample_aspect_ratio = stated.num ? stated : frame->sample_aspect_ratio;
}

/* Such packets lean on a palette or a canvas that only their own container hands on. */
static bool is_bound_to_container(const AVCodecParameters *coded)
{
    return coded->format == AV_PIX_FMT_PAL8 || coded->codec_id == AV_CODEC_ID_GIF ||
           coded->codec_id == AV_CODEC_ID_APNG;
}

vf_status vf_clip_layout_choose(vf_clip_layout *layout, const vf_clip_material *material,
                                vf_error *err)
{
    layout->fps = material->fps;
    layout->turned = material->matrix != NULL;
    if (material->matrix)
        memcpy(layout->matrix, material->matrix, sizeof layout->matrix);
    VF_TRY(copy_stream(layout, material->video, err));
    complete_video(layout->streams[0].parameters, material);

    for (unsigned i = 0; material->with_sound && i < material->format->nb_streams; i++) {
        const AVStream *stream = material->format->streams[i];
        if (stream->codecpar->codec_type == AVMEDIA_TYPE_AUDIO &&
            stream->codecpar->sample_rate > 0 && layout->count < VF_MAX_CLIP_STREAMS)
            VF_TRY(copy_stream(layout, stream, err));
    }
    if (!is_bound_to_container(layout->streams[0].parameters))
        choose_container(layout);
    return VF_OK;
}

void vf_clip_layout_free(vf_clip_layout *layout)
{
    for (int i = 0; i < layout->count; i++)
        avcodec_parameters_free(&layout->streams[i].parameters);
}
