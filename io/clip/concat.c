#include "io/clip/concat.h"

#include <math.h>

#include "io/clip/decoding_times.h"
#include "io/clip/packet_list.h"
#include "io/clip/transcoder.h"
#include "io/dates.h"
#include "io/ffmpeg/compat.h"
#include "io/ffmpeg/muxer.h"
#include "io/ffmpeg/orientation.h"

enum { DEFAULT_FPS = 25 };

typedef struct {
    const char *const *paths;
    int count;
    const double *new_seconds; /* NULL if none overlap */
    vf_stop stop;
    vf_demuxer demuxer; /* of the current video */

    /* What the first reading finds. */
    vf_packet_list lists[2]; /* of the current video and the one before, in turn */
    vf_packet_span *spans;   /* for each video */
    vf_date date;
    vf_clip_layout layout;
    bool may_copy, in_band;

    AVFormatContext *muxer;
    int code; /* the muxer's first failure */
    vf_decoding_times decoding_times;
    const vf_packet_span *span; /* the current one ... */
    double offset;              /* ... and where it begins in the result */
    double frame_seconds;
    int audio_from[VF_MAX_CLIP_STREAMS]; /* the current video's stream for each, or -1 */
    double audio_end[VF_MAX_CLIP_STREAMS];
} joiner;

static double fps_of(const AVStream *stream)
{
    const AVRational rate =
        stream->avg_frame_rate.num ? stream->avg_frame_rate : stream->r_frame_rate;
    return rate.num > 0 && rate.den > 0 ? av_q2d(rate) : DEFAULT_FPS;
}

static vf_orientation orientation_of(const AVStream *stream)
{
    return vf_orientation_of_matrix(vf_av_display_matrix(stream));
}

static bool is_audio(const AVStream *stream)
{
    return stream->codecpar->codec_type == AVMEDIA_TYPE_AUDIO && stream->codecpar->sample_rate > 0;
}

static bool is_same_coding(const AVCodecParameters *a, const AVCodecParameters *b)
{
    return a->codec_id == b->codec_id && a->format == b->format && a->width == b->width &&
           a->height == b->height && a->sample_rate == b->sample_rate &&
           a->ch_layout.nb_channels == b->ch_layout.nb_channels &&
           a->extradata_size == b->extradata_size &&
           (!a->extradata_size || !memcmp(a->extradata, b->extradata, (size_t)a->extradata_size));
}

static vf_status open_video(joiner *j, int index, vf_error *err)
{
    vf_demuxer *demuxer = &j->demuxer;
    vf_demuxer_close(demuxer);
    VF_TRY(vf_demuxer_open(demuxer, j->paths[index], &j->stop, err));
    vf_demuxer_read_audio(demuxer);
    /* Only decoding tells the format of the samples. */
    if (!demuxer->probed && avformat_find_stream_info(demuxer->format, NULL) == AVERROR(ENOMEM))
        return vf_fail_memory(err);
    AVStream *video = demuxer->stream;
    if (video->sample_aspect_ratio.num)
        video->codecpar->sample_aspect_ratio = video->sample_aspect_ratio;
    return VF_OK;
}

static vf_status check_reading(const joiner *j, vf_error *err)
{
    VF_TRY(vf_check_stop(&j->stop, err));
    return j->demuxer.end == AVERROR_EOF ? VF_OK : vf_fail_av(err, j->demuxer.end, "cannot read");
}

static vf_status take_layout(joiner *j, vf_error *err)
{
    const AVStream *video = j->demuxer.stream;
    const int32_t *matrix = vf_av_display_matrix(video);
    j->layout.fps = fps_of(video);
    if (matrix)
        memcpy(j->layout.matrix, matrix, sizeof j->layout.matrix);
    j->date = vf_date_in_tags(j->demuxer.format->metadata);
    return vf_clip_layout_add(&j->layout, video, err);
}

static vf_status take_audio(joiner *j, vf_error *err)
{
    const AVFormatContext *format = j->demuxer.format;
    for (unsigned i = 0; i < format->nb_streams && j->layout.count < VF_MAX_CLIP_STREAMS; i++)
        if (is_audio(format->streams[i]))
            VF_TRY(vf_clip_layout_add(&j->layout, format->streams[i], err));
    return VF_OK;
}

static double aspect_of(const AVCodecParameters *coded)
{
    return coded->sample_aspect_ratio.num ? av_q2d(coded->sample_aspect_ratio) : 1;
}

static bool is_like_first(const joiner *j)
{
    const AVStream *video = j->demuxer.stream;
    const AVCodecParameters *first = j->layout.streams[0].parameters;
    const vf_orientation a = vf_orientation_of_matrix(j->layout.matrix), b = orientation_of(video);
    return is_same_coding(first, video->codecpar) &&
           aspect_of(first) == aspect_of(video->codecpar) && a.flip_x == b.flip_x &&
           a.flip_y == b.flip_y && a.transpose == b.transpose;
}

static vf_status survey_video(joiner *j, int index, vf_error *err)
{
    VF_TRY(open_video(j, index, err));
    if (index == 0)
        VF_TRY(take_layout(j, err));
    if (j->layout.count == 1)
        VF_TRY(take_audio(j, err));
    vf_packet_list *list = &j->lists[index % 2], *before = &j->lists[1 - index % 2];
    VF_TRY(vf_packet_list_read(list, &j->demuxer, fps_of(j->demuxer.stream), err));
    VF_TRY(check_reading(j, err));

    j->spans[index] = vf_packet_span_of(list, list->count);
    if (index > 0 && j->new_seconds) {
        const double most = j->spans[index].seconds - j->new_seconds[index];
        j->spans[index - 1] = vf_packet_span_of(before, vf_packets_before(before, list, most));
    }
    free(before->packets);
    *before = (vf_packet_list){ 0 };
    j->may_copy &= is_like_first(j) && list->stands_alone;
    j->in_band |= j->demuxer.stream->codecpar->codec_tag == MKTAG('h', 'e', 'v', '1');
    return VF_OK;
}

static int64_t ticks_of(const joiner *j, int stream, double seconds)
{
    return llround(seconds / av_q2d(j->muxer->streams[stream]->time_base));
}

static void write_packet(joiner *j, int stream, AVPacket *packet)
{
    packet->stream_index = stream;
    packet->pos = -1;
    packet->flags &= AV_PKT_FLAG_KEY;
    if (j->code >= 0)
        j->code = av_interleaved_write_frame(j->muxer, packet);
}

static void write_video(void *context, AVPacket *packet, double time)
{
    joiner *j = context;
    packet->pts = ticks_of(j, 0, j->offset + time);
    packet->duration = ticks_of(j, 0, j->frame_seconds);
    vf_set_decoding_time(&j->decoding_times, packet);
    write_packet(j, 0, packet);
}

/* Cameras store plain samples in packets of up to a second, which can be cut anywhere. Keeps at
 * most so many seconds of those, and returns the packet's length. */
static double trim_samples(AVPacket *packet, const AVStream *from, double most)
{
    const AVCodecParameters *coded = from->codecpar;
    const int bytes =
        av_get_exact_bits_per_sample(coded->codec_id) / 8 * coded->ch_layout.nb_channels;
    if (!av_strstart(avcodec_get_name(coded->codec_id), "pcm_", NULL) || bytes <= 0)
        return (double)packet->duration * av_q2d(from->time_base);
    const int samples = (int)FFMIN(packet->size / bytes, llround(most * coded->sample_rate));
    packet->size = samples * bytes;
    return (double)samples / coded->sample_rate;
}

static void write_audio(joiner *j, int stream, AVPacket *packet)
{
    const AVStream *from = j->demuxer.format->streams[packet->stream_index];
    const double time = vf_packet_time(from, packet, 0, 1) - j->span->origin;
    if (time < 0 || time >= j->span->seconds)
        return;
    const double start = j->offset + time;
    const double seconds = trim_samples(packet, from, j->span->seconds - time);
    /* The last video's audio may reach into this one's. */
    if (!packet->size || start + seconds / 2 < j->audio_end[stream])
        return;
    const int64_t least = ticks_of(j, stream, j->audio_end[stream]);
    packet->pts = packet->dts = FFMAX(ticks_of(j, stream, start), least);
    packet->duration = FFMAX(ticks_of(j, stream, seconds), 1);
    j->audio_end[stream] =
        (double)(packet->pts + packet->duration) * av_q2d(j->muxer->streams[stream]->time_base);
    write_packet(j, stream, packet);
}

static void on_packet(void *context, AVPacket *packet, bool is_video)
{
    joiner *j = context;
    const int index = packet->stream_index;
    for (int i = 1; i < j->layout.count && !is_video; i++)
        if (j->audio_from[i] == index)
            write_audio(j, i, packet);
}

/* Pairs the result's streams of audio with the current video's, in order. */
static void match_audio(joiner *j)
{
    const AVFormatContext *format = j->demuxer.format;
    unsigned next = 0;
    for (int i = 1; i < j->layout.count; i++) {
        j->audio_from[i] = -1;
        for (unsigned k = next; k < format->nb_streams && j->audio_from[i] < 0; k++)
            if (is_same_coding(j->layout.streams[i].parameters, format->streams[k]->codecpar)) {
                j->audio_from[i] = (int)k;
                next = k + 1;
            }
    }
}

/* The largest size within the format at which the video keeps its shape. */
static vf_size fitted_size(const AVStream *video, vf_video_format format)
{
    const AVCodecParameters *coded = video->codecpar;
    const double stored = coded->width * aspect_of(coded) / coded->height;
    const double shape =
        (orientation_of(video).transpose ? 1 / stored : stored) / format.pixel_aspect;
    const vf_size whole = format.size;
    return (vf_size){ (int)av_clip64(llround(whole.height * shape), 1, whole.width),
                      (int)av_clip64(llround(whole.width / shape), 1, whole.height) };
}

/* `transcoder` is NULL for copying. Reads on past the span, for its audio. */
static vf_status write_packets(joiner *j, vf_transcoder *transcoder, vf_error *err)
{
    const AVStream *video = j->demuxer.stream;
    vf_status status = VF_OK;
    AVPacket *packet;
    for (size_t i = 0; status == VF_OK && j->code >= 0 && (packet = vf_demuxer_take(&j->demuxer));
         i++) {
        const double time = vf_packet_time(video, packet, i, fps_of(video)) - j->span->origin;
        if (i < j->span->count && transcoder)
            status = vf_transcode(transcoder, packet, time, err);
        else if (i < j->span->count)
            write_video(j, packet, time);
        av_packet_free(&packet);
        if (status == VF_OK)
            status = vf_check_stop(&j->stop, err);
    }
    if (status != VF_OK || j->code < 0)
        return status;
    VF_TRY(check_reading(j, err));
    return transcoder ? vf_transcode(transcoder, NULL, 0, err) : VF_OK;
}

static vf_status encode_packets(joiner *j, vf_error *err)
{
    const AVStream *video = j->demuxer.stream;
    const vf_video_format format = j->layout.original.displayed;
    const vf_clip_layout layout = { .original = { video->codecpar, orientation_of(video), format,
                                                  fitted_size(video, format) } };
    vf_transcoder *transcoder;
    vf_status status = vf_transcoder_open(&transcoder, &layout, (vf_range){ 0 },
                                          (vf_packet_writer){ write_video, j }, err);
    if (status == VF_OK)
        status = write_packets(j, transcoder, err);
    vf_transcoder_close(transcoder);
    return status;
}

static vf_status append_video(joiner *j, int index, vf_error *err)
{
    j->span = &j->spans[index];
    if (j->span->count == 0)
        return VF_OK;
    VF_TRY(open_video(j, index, err));
    j->frame_seconds = 1 / fps_of(j->demuxer.stream);
    match_audio(j);
    vf_demuxer_tap(&j->demuxer, (vf_packet_tap){ on_packet, j });
    VF_TRY(j->layout.original.parameters ? encode_packets(j, err) : write_packets(j, NULL, err));
    j->offset += j->span->seconds;
    return VF_OK;
}

static vf_status for_each_video(joiner *j, vf_status (*step)(joiner *, int, vf_error *),
                                const char *name, vf_error *err)
{
    for (int i = 0; i < j->count && j->code >= 0; i++) {
        const vf_status status = step(j, i, err);
        if (status == VF_ERR_INPUT) {
            const vf_error cause = *err;
            return vf_fail(err, status, "%s: cannot take in %s: %s", name, j->paths[i],
                           cause.message);
        }
        VF_TRY(status);
    }
    return VF_OK;
}

static vf_status join(joiner *j, const char *extension, vf_file *file, const char *name,
                      vf_error *err)
{
    j->spans = calloc((size_t)j->count, sizeof *j->spans);
    if (!j->spans)
        return vf_fail_memory(err);
    VF_TRY(for_each_video(j, survey_video, name, err));
    VF_TRY(vf_clip_layout_fit(&j->layout, extension, j->may_copy, err));
    for (int i = 0; i < j->count && !j->layout.original.parameters; i++)
        j->decoding_times.reordering = FFMAX(j->decoding_times.reordering, j->spans[i].reordering);

    j->code = vf_clip_layout_start(&j->layout, j->in_band, j->date, file, &j->muxer);
    VF_TRY(vf_muxer_status(file, name, j->code, "start the video", err));
    VF_TRY(for_each_video(j, append_video, name, err));
    VF_TRY(vf_muxer_status(file, name, j->code, "write the video", err));
    return vf_muxer_status(file, name, av_write_trailer(j->muxer), "end the video", err);
}

static vf_status concat(joiner *j, const char *extension, vf_file *file, const char *name,
                        vf_error *err)
{
    j->may_copy = true;
    const vf_status status = join(j, extension, file, name, err);
    vf_muxer_close(j->muxer);
    vf_demuxer_close(&j->demuxer);
    vf_clip_layout_free(&j->layout);
    free(j->lists[0].packets);
    free(j->lists[1].packets);
    free(j->spans);
    return status;
}

vf_status vf_concat(const char *const *paths, int count, const char *extension, vf_file *file,
                    const char *name, const atomic_int *interrupt, vf_error *err)
{
    joiner j = { paths, count, .stop.interrupt = interrupt };
    return concat(&j, extension, file, name, err);
}

vf_status vf_concat_overlapping(const char *const *paths, const double *new_seconds, int count,
                                const char *extension, const char *title, vf_file *file,
                                const char *name, const atomic_int *interrupt, vf_error *err)
{
    joiner j = { paths, count, new_seconds, .layout.title = title, .stop.interrupt = interrupt };
    return concat(&j, extension, file, name, err);
}
