#include "io/ffmpeg/extent.h"

#include <libavutil/intreadwrite.h>
#include <libavutil/opt.h>
#include <libavutil/parseutils.h>
#include <math.h>
#include <string.h>

enum {
    DEFAULT_FPS = 25,
    MILLISECOND_FPS = 1000, /* what recorders with no steady rate claim */
    TS_PACKET_BYTES = 188,
    LEAST_FRAME_BYTES = 8,
};

static double rate_or(AVRational rate, double otherwise)
{
    return rate.num > 0 && rate.den > 0 ? av_q2d(rate) : otherwise;
}

double vf_nominal_fps(const vf_demuxer *demuxer, AVRational coded_rate)
{
    const AVStream *stream = demuxer->stream;
    const double base = rate_or(stream->r_frame_rate, DEFAULT_FPS);
    const double average = rate_or(stream->avg_frame_rate, rate_or(coded_rate, base));
    if (!vf_demuxer_has_timestamps(demuxer))
        return rate_or(coded_rate, average);
    /* An odd last frame turns an average of 30 into 29.994. */
    return stream->r_frame_rate.num && fabs(average - base) < 0.01 * base ? base : average;
}

static bool is_in_file(const vf_demuxer *demuxer, const AVIndexEntry *entry)
{
    return demuxer->bytes.size < 0 || entry->pos + entry->size <= demuxer->bytes.size;
}

static int64_t indexed_frames(const vf_demuxer *demuxer)
{
    int64_t count = 0;
    const AVIndexEntry *entry;
    for (int i = 0; (entry = avformat_index_get_entry(demuxer->stream, i)); i++)
        count +=
            entry->size && !(entry->flags & AVINDEX_DISCARD_FRAME) && is_in_file(demuxer, entry);
    return count;
}

static double stated_seconds(const vf_demuxer *demuxer, double origin)
{
    const AVStream *stream = demuxer->stream;
    if (demuxer->probed &&
        demuxer->format->duration_estimation_method == AVFMT_DURATION_FROM_BITRATE)
        return 0;

    /* Matroska states where a track ends, if anywhere, in a tag. */
    const AVDictionaryEntry *tag =
        av_dict_get(stream->metadata, "DURATION", NULL, AV_DICT_IGNORE_SUFFIX);
    const double whole = fmax((double)demuxer->format->duration / AV_TIME_BASE, 0);
    int64_t microseconds;
    if (vf_demuxer_is(demuxer, "matroska")) {
        const bool tagged = tag && av_parse_time(&microseconds, tag->value, 1) >= 0;
        const double end = tagged ? fmin((double)microseconds / AV_TIME_BASE, whole) : whole;
        return end - fmax(origin, 0);
    }
    return stream->duration > 0 ? (double)stream->duration * av_q2d(stream->time_base) : whole;
}

/* An AVI without an index gains entries as it is read, and a pipe's fragments come one by one. */
static bool has_full_index(const vf_demuxer *demuxer)
{
    AVStream *stream = demuxer->stream;
    if (vf_demuxer_is(demuxer, "mov"))
        return demuxer->bytes.seekable || stream->nb_frames;
    const AVIndexEntry *last =
        avformat_index_get_entry(stream, avformat_index_get_entries_count(stream) - 1);
    return vf_demuxer_is(demuxer, "avi") && last && last->timestamp + 1 >= stream->nb_frames;
}

vf_extent vf_expected_extent(const vf_demuxer *demuxer, double fps, double origin)
{
    const double seconds = stated_seconds(demuxer, origin);
    if (has_full_index(demuxer)) {
        const int64_t frames = indexed_frames(demuxer);
        return (vf_extent){ frames, vf_demuxer_is(demuxer, "mov") || !(seconds > 0)
                                        ? (double)frames / fps
                                        : seconds };
    }
    if (vf_demuxer_is(demuxer, "gif"))
        return (vf_extent){ demuxer->stream->nb_frames, seconds };

    /* A clock that jumps gives durations that the file is far too small for. */
    const double frames = round(seconds * fps);
    const int least = vf_demuxer_is(demuxer, "mpegts") ? TS_PACKET_BYTES : LEAST_FRAME_BYTES;
    const bool credible = frames > 0 && frames * least <= (double)demuxer->bytes.size &&
                          (fps != MILLISECOND_FPS || !vf_demuxer_is(demuxer, "matroska,flv,asf"));
    return credible ? (vf_extent){ (int64_t)frames, frames / fps } : (vf_extent){ 0 };
}

static bool index_runs_past_the_end(const vf_demuxer *demuxer)
{
    const AVIndexEntry *last = avformat_index_get_entry(
        demuxer->stream, avformat_index_get_entries_count(demuxer->stream) - 1);
    return last && !is_in_file(demuxer, last);
}

/* The frame count alone proves nothing: it includes frames that the capture skipped. */
static bool avi_is_short(const vf_demuxer *demuxer)
{
    const int64_t stated_size = 8 + (int64_t)AV_RL32(demuxer->bytes.head + 4);
    const bool finished = stated_size < UINT32_MAX; /* else it was written to a pipe */
    return finished && stated_size > demuxer->bytes.size &&
           demuxer->last_dts + 1 < demuxer->stream->nb_frames;
}

static bool ends_inside_a_ts_packet(const vf_demuxer *demuxer)
{
    int64_t unit;
    if (av_opt_get_int(demuxer->format, "ts_packetsize", AV_OPT_SEARCH_CHILDREN, &unit) < 0 ||
        !unit)
        return false;
    return demuxer->bytes.size % unit && (demuxer->bytes.size - demuxer->last_position) % unit;
}

/* The last page must be whole, and marked as the last of its stream. */
static bool ogg_is_short(const vf_bytes *bytes)
{
    enum { HEADER = 27, FLAGS = 5, LAST_PAGE = 4, LONGEST_PAGE = HEADER + 255 + 255 * 255 };
    uint8_t tail[LONGEST_PAGE];
    const size_t size = (size_t)FFMIN(bytes->size, LONGEST_PAGE);
    if (!vf_bytes_read_at(bytes, bytes->size - (int64_t)size, tail, size))
        return false;
    for (size_t at = 0; at + HEADER <= size; at++) {
        if (memcmp(tail + at, "OggS", 5) != 0 || !(tail[at + FLAGS] & LAST_PAGE))
            continue;
        const size_t segments = tail[at + HEADER - 1];
        size_t end = at + HEADER + segments;
        for (size_t i = 0; i < segments && end <= size; i++)
            end += tail[at + HEADER + i];
        if (end <= size && (size - end < 4 || memcmp(tail + end, "OggS", 4) != 0))
            return false;
    }
    return true;
}

/* The header and the data that follows it each state their size; a broadcast's data states none. */
static bool asf_is_short(const vf_bytes *bytes)
{
    enum { SIZE_AT = 16 };
    const int64_t header = AV_RL32(bytes->head + SIZE_AT);
    uint8_t data_size[8];
    return vf_bytes_read_at(bytes, header + SIZE_AT, data_size, sizeof data_size) &&
           AV_RL64(data_size) > (uint64_t)(bytes->size - header);
}

bool vf_is_truncated(const vf_demuxer *demuxer)
{
    /* Each part is a whole JPEG or a damaged one, and the demuxer fails at any end. */
    if (vf_demuxer_is(demuxer, "mpjpeg"))
        return false;
    if (demuxer->end != AVERROR_EOF || demuxer->logged.damage || demuxer->last_was_corrupt)
        return true;
    if (demuxer->bytes.size <= 0)
        return false;
    if (vf_demuxer_is(demuxer, "mov"))
        return index_runs_past_the_end(demuxer);
    if (vf_demuxer_is(demuxer, "avi"))
        return avi_is_short(demuxer);
    if (vf_demuxer_is(demuxer, "mpegts"))
        return ends_inside_a_ts_packet(demuxer);
    if (vf_demuxer_is(demuxer, "ogg"))
        return ogg_is_short(&demuxer->bytes);
    if (vf_demuxer_is(demuxer, "asf"))
        return asf_is_short(&demuxer->bytes);
    if (vf_demuxer_is(demuxer, "dv")) /* all frames have one size */
        return demuxer->last_size && demuxer->bytes.size % demuxer->last_size;
    if (vf_demuxer_is(demuxer, "gif")) /* a picture ends in 0, and the file in a semicolon */
        return (uint8_t)demuxer->bytes.tail && !strchr(";\n", (uint8_t)demuxer->bytes.tail);
    if (vf_demuxer_is(demuxer, "yuv4mpegpipe"))
        return demuxer->last_position + demuxer->last_size < demuxer->bytes.size;
    return false;
}

bool vf_has_ended_as_stated(const vf_demuxer *demuxer)
{
    const uint32_t tail = demuxer->bytes.tail;
    if (vf_demuxer_is(demuxer, "mpjpeg")) /* the boundary after the last part ends in two dashes */
        return tail == MKBETAG('-', '-', '\r', '\n') || (uint16_t)tail == MKBETAG(0, 0, '-', '-');
    const bool is_still = strstr(demuxer->format->iformat->name, "_pipe") && demuxer->packets == 1;
    const bool states_its_end =
        is_still || vf_demuxer_is(demuxer, "gif") ||
        (vf_demuxer_is(demuxer, "mov") && demuxer->stream->nb_frames > 0) ||
        (vf_demuxer_is(demuxer, "avi") &&
         AV_RL32(demuxer->bytes.head + 4) + INT64_C(8) == demuxer->bytes.size) ||
        (vf_demuxer_is(demuxer, "matroska") && demuxer->format->duration > 0);
    return states_its_end && !vf_is_truncated(demuxer);
}
