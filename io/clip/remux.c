#include "io/clip/remux.h"

#include <libavutil/avstring.h>
#include <math.h>

#include "io/clip/transcoder.h"
#include "io/ffmpeg/muxer.h"

/* Audio that is further than this from the video around it belongs to another clock. */
static const double MAX_AUDIO_OFFSET_SECONDS = 3 * VF_INTERLEAVE_SECONDS;

typedef struct {
    const vf_clip_plan *plan;
    const vf_clip_layout *layout;
    AVFormatContext *muxer;
    int code; /* the muxer's first failure */
    vf_packet_source *packets;

    vf_transcoder *transcoder; /* NULL if the video is copied */
    int32_t palette;           /* the last that it was given */
    vf_status transcoding;     /* its failure ... */
    vf_error *err;             /* ... and the reason */

    /* The input is being read between video packets of these times. */
    double behind, ahead;
    double clock, previous_clock; /* since and before the last jump of the timestamps */
    double last_audio[VF_MAX_CLIP_STREAMS];

    vf_decoding_times decoding_times;
} remuxer;

static int64_t ticks_of(const remuxer *c, int stream, double seconds)
{
    return llround(seconds / av_q2d(c->muxer->streams[stream]->time_base));
}

/* A packet that is too damaged for the muxer is left out, or the clip could never be stored. For
 * audio, muxers say so with all kinds of codes. */
static bool is_refusal(int code, int stream)
{
    return code == AVERROR_INVALIDDATA || (stream > 0 && code != AVERROR(ENOMEM));
}

static void write_packet(remuxer *c, int stream, AVPacket *packet)
{
    packet->stream_index = stream;
    packet->pos = -1;
    const int code = c->code < 0 ? 0 : av_interleaved_write_frame(c->muxer, packet);
    if (code < 0 && !is_refusal(code, stream))
        c->code = code;
}

static void write_video(void *context, AVPacket *packet, double time)
{
    remuxer *c = context;
    packet->pts = ticks_of(c, 0, time);
    packet->duration = ticks_of(c, 0, 1 / c->layout->fps);
    vf_set_decoding_time(&c->decoding_times, packet);
    packet->flags &= AV_PKT_FLAG_KEY;
    write_packet(c, 0, packet);
}

static vf_status transcode(remuxer *c, AVPacket *packet, const vf_journal_record *record)
{
    if (record->palette != c->palette &&
        !vf_journal_attach_palette(c->plan->cursor.journal, record->palette, packet))
        return vf_fail_memory(c->err);
    c->palette = record->palette;
    return vf_transcode(c->transcoder, packet, record->time - c->plan->origin, c->err);
}

static void use_video(remuxer *c, AVPacket *packet, const vf_journal_record *record)
{
    packet->flags = (int)record->flags;
    if (c->transcoder)
        c->transcoding = transcode(c, packet, record);
    else if (record->time >= c->plan->origin)
        write_video(c, packet, record->time - c->plan->origin);
}

/* NAN for audio that has no place near the video. */
static double time_of_audio(const remuxer *c, const AVPacket *packet, AVRational unit)
{
    const int64_t timestamp = packet->pts != AV_NOPTS_VALUE ? packet->pts : packet->dts;
    if (timestamp == AV_NOPTS_VALUE)
        return NAN;
    const double seconds = (double)timestamp * av_q2d(unit);
    const double now = seconds - c->clock, formerly = seconds - c->previous_clock;
    const double time = fabs(formerly - c->ahead) < fabs(now - c->ahead) ? formerly : now;
    return time > c->behind - MAX_AUDIO_OFFSET_SECONDS && time < c->ahead + MAX_AUDIO_OFFSET_SECONDS
               ? time
               : NAN;
}

/* Cameras store plain samples in packets of up to a second, which can be cut anywhere. Drops those
 * before time 0, and returns the time of the rest. */
static double trim_samples(AVPacket *packet, const AVCodecParameters *coded, double time)
{
    const int bits = av_get_exact_bits_per_sample(coded->codec_id);
    const int64_t early = llround(-time * coded->sample_rate);
    const int64_t bytes = early * (bits / 8) * coded->ch_layout.nb_channels;
    if (!av_strstart(avcodec_get_name(coded->codec_id), "pcm_", NULL) || bytes <= 0 ||
        bytes >= packet->size)
        return time;
    packet->duration -= packet->duration * bytes / packet->size;
    packet->data += bytes;
    packet->size -= (int)bytes;
    return 0;
}

static void write_audio(remuxer *c, int stream, AVPacket *packet)
{
    const vf_clip_stream *from = &c->layout->streams[stream];
    double time = time_of_audio(c, packet, from->unit) - c->plan->origin;
    if (time < 0)
        time = trim_samples(packet, from->parameters, time);
    const double length = c->plan->latest - c->plan->origin + 1 / c->layout->fps;
    const double sample = 1.0 / from->parameters->sample_rate;
    if (!(time > c->last_audio[stream] - sample / 2 && time < length))
        return;
    c->last_audio[stream] = time + 2 * sample;
    packet->pts = packet->dts = ticks_of(c, stream, time);
    packet->duration = ticks_of(c, stream, (double)packet->duration * av_q2d(from->unit));
    packet->flags = AV_PKT_FLAG_KEY;
    write_packet(c, stream, packet);
}

static void on_packet(void *context, AVPacket *packet, bool is_video)
{
    remuxer *c = context;
    const int index = packet->stream_index;
    for (int i = 1; i < c->layout->count && !is_video; i++)
        if (c->layout->streams[i].index == index)
            write_audio(c, i, packet);
}

static void advance_clock(remuxer *c, const vf_journal_record *record)
{
    if (fabs(record->clock - c->clock) > 1 / c->layout->fps)
        c->previous_clock = c->clock;
    if (!isnan(record->clock))
        c->clock = record->clock;
    if (record->time > c->ahead) {
        c->behind = c->ahead;
        c->ahead = record->time;
    }
}

static bool take_video(remuxer *c, const vf_journal_record *wanted)
{
    AVPacket *packet = vf_packet_source_take(c->packets);
    const bool taken = packet != NULL;
    if (packet && wanted)
        use_video(c, packet, wanted);
    av_packet_free(&packet);
    return taken && c->code >= 0 && c->transcoding == VF_OK;
}

/* False if the packets ran out or could not be written. */
static bool copy_packets(remuxer *c)
{
    const vf_clip_plan *plan = c->plan;
    for (int64_t number = plan->preroll; number < plan->first; number++) {
        const vf_journal_record record = vf_journal_lookup(plan->cursor.journal, number);
        advance_clock(c, &record);
        if (!take_video(c, NULL))
            return false;
    }
    for (vf_journal_cursor cursor = plan->cursor; cursor.next < plan->end;) {
        const vf_journal_record record = vf_journal_cursor_next(&cursor);
        advance_clock(c, &record);
        if (!take_video(c, &record))
            return false;
    }
    if (c->transcoder)
        c->transcoding = vf_transcode(c->transcoder, NULL, 0, c->err);
    for (int64_t i = vf_interleave_packets(c->layout); i > 0 && take_video(c, NULL);)
        i--;
    return true;
}

static vf_status copy_clip(remuxer *c, vf_file *file, const char *name, vf_error *err)
{
    c->code = vf_clip_layout_start(c->layout, c->plan->in_band, c->plan->date, file, &c->muxer);
    VF_TRY(vf_muxer_status(file, name, c->code, "start the clip", err));
    /* How long the muxer holds packets back for a stream that has no more. */
    c->muxer->max_interleave_delta = llround(MAX_AUDIO_OFFSET_SECONDS * AV_TIME_BASE);
    if (c->layout->original.parameters)
        VF_TRY(vf_transcoder_open(&c->transcoder, c->layout, c->plan->range,
                                  (vf_packet_writer){ write_video, c }, err));

    VF_TRY(vf_packet_source_seek(c->packets, c->plan->preroll, c->layout->streams[0].index,
                                 (vf_packet_tap){ on_packet, c }, err));
    const bool whole = copy_packets(c);
    VF_TRY(c->transcoding);
    VF_TRY(vf_muxer_status(file, name, c->code, "write the clip", err));
    VF_TRY(vf_packet_source_check(c->packets, err));
    if (!whole)
        return vf_fail(err, VF_ERR_INPUT, "cannot be read again for a clip: it ends sooner now");
    return vf_muxer_status(file, name, av_write_trailer(c->muxer), "end the clip", err);
}

vf_status vf_remux_clip(const vf_clip_plan *plan, vf_packet_source *packets, vf_file *file,
                        const char *name, vf_error *err)
{
    remuxer c = {
        .plan = plan,
        .layout = plan->cursor.layout,
        .packets = packets,
        .err = err,
        .behind = plan->origin,
        .ahead = plan->origin,
        .clock = plan->cursor.clock,
        .previous_clock = NAN,
        .decoding_times = { .reordering = plan->reordering },
    };
    const vf_status status = copy_clip(&c, file, name, err);
    vf_transcoder_close(c.transcoder);
    vf_muxer_close(c.muxer);
    return status;
}
