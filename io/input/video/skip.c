#include "io/input/video/skip.h"

/* Packets are held from one key frame to the next, in case decoding must begin at the first. */
enum { MAX_HELD_BYTES = 128 << 20, MAX_HELD_PACKETS = 1 << 16 };

typedef enum { NO_FRAME, FRAME, ENTRY_POINT /* a frame at which decoding can begin */ } role;

/* AVI has only decoding times. They are right if nothing is reordered, which is checked. */
static int64_t timestamp_of(const vf_packet_stats *stats, const AVPacket *packet)
{
    const bool is_h264 = stats->bitstream.parameters->codec_id == AV_CODEC_ID_H264;
    return packet->pts == AV_NOPTS_VALUE && is_h264 ? packet->dts : packet->pts;
}

/* Whether the timeline will take the frame's timestamp as it is. */
static bool keeps_time(const vf_packet_stats *stats, const AVPacket *packet, vf_packet_info info)
{
    const int64_t timestamp = timestamp_of(stats, packet);
    if (timestamp == AV_NOPTS_VALUE || timestamp == stats->key)
        return false;
    if (stats->has_dts && packet->dts != AV_NOPTS_VALUE && packet->dts <= stats->last_dts)
        return false;
    if (info.key || info.is_b_frame)
        return info.key == (timestamp > stats->latest);
    /* Only the leading frames of an open GOP come before its key frame. */
    return timestamp > stats->key || stats->latest <= stats->key;
}

static role count(vf_packet_stats *stats, const AVPacket *packet)
{
    const vf_packet_info info = vf_bitstream_inspect(&stats->bitstream, packet);
    const int64_t timestamp = timestamp_of(stats, packet);
    if (!stats->has_key && !(packet->flags & AV_PKT_FLAG_KEY))
        return NO_FRAME;
    stats->is_uncertain |= info.yield == VF_YIELDS_UNKNOWN || packet->flags & AV_PKT_FLAG_CORRUPT ||
                           timestamp == AV_NOPTS_VALUE;
    stats->parameters_changed |= stats->has_key && info.has_parameters;
    if (!stats->has_key)
        stats->first_key = timestamp;
    stats->has_key = true;

    /* An edit list hides frames before the first, and an open GOP has some that cannot be shown. */
    if (packet->flags & AV_PKT_FLAG_DISCARD || timestamp < stats->first_key) {
        stats->is_uncertain |= timestamp >= stats->earliest || stats->key > stats->first_key;
        return NO_FRAME;
    }
    if (info.yield != VF_YIELDS_ONE_FRAME)
        return NO_FRAME;

    stats->is_uncertain |= stats->frames && !keeps_time(stats, packet, info);
    stats->frames++;
    stats->earliest = FFMIN(stats->earliest, timestamp);
    stats->latest = FFMAX(stats->latest, timestamp);
    stats->last_dts = FFMAX(stats->last_dts, packet->dts);
    if (info.key)
        stats->key = timestamp;
    return info.key && (info.has_parameters || !stats->parameters_changed) ? ENTRY_POINT : FRAME;
}

vf_packet_stats vf_packet_stats_open(const vf_demuxer *demuxer)
{
    return (vf_packet_stats){ .bitstream = vf_bitstream_open(demuxer->stream->codecpar),
                              .has_dts = !vf_demuxer_is(demuxer, "matroska"),
                              .key = INT64_MIN,
                              .last_dts = INT64_MIN,
                              .earliest = INT64_MAX,
                              .latest = INT64_MIN };
}

void vf_packet_stats_close(vf_packet_stats *stats)
{
    vf_bitstream_close(&stats->bitstream);
}

void vf_packet_stats_add(vf_packet_stats *stats, const AVPacket *packet)
{
    count(stats, packet);
}

/* The packets that have been counted but are still the demuxer's. */
typedef struct {
    vf_demuxer *demuxer;
    size_t count;
    int64_t bytes;
} held_packets;

static void drop(held_packets *held, size_t packets)
{
    for (; packets; packets--, held->count--) {
        AVPacket *packet = vf_demuxer_take(held->demuxer);
        held->bytes -= packet->size;
        av_packet_free(&packet);
    }
}

/* A key frame's number is known only when the frames stored after it but shown before it have been
 * counted, which is when a later one turns up. */
typedef struct {
    bool waiting;
    size_t place; /* among the held packets */
    int64_t timestamp;
    int64_t timestamp_before; /* of the frame shown before it */
} candidate;

vf_frame_position vf_skip(vf_packet_stats *stats, vf_demuxer *demuxer, const vf_skip_goal *goal)
{
    vf_frame_position reached = { 0 };
    held_packets held = { .demuxer = demuxer };
    candidate entry = { 0 };
    if (stats->earliest != goal->first_timestamp)
        return reached;

    while (held.count < MAX_HELD_PACKETS && held.bytes < MAX_HELD_BYTES) {
        const vf_frame_position last = { stats->frames - 1, stats->latest };
        if (!entry.waiting && !goal->is_early(goal->context, last))
            break;
        const AVPacket *packet = vf_demuxer_peek(demuxer, held.count++);
        const role found = packet ? count(stats, packet) : NO_FRAME;
        if (!packet || stats->is_uncertain)
            break;
        held.bytes += packet->size;

        const int64_t timestamp = timestamp_of(stats, packet);
        if (found != NO_FRAME && entry.waiting && timestamp < entry.timestamp) {
            entry.timestamp_before = FFMAX(entry.timestamp_before, timestamp);
        } else if (found != NO_FRAME && entry.waiting) {
            if (!goal->is_early(goal->context,
                                (vf_frame_position){ last.number - 1, entry.timestamp_before }))
                break;
            drop(&held, entry.place);
            reached = (vf_frame_position){ last.number, entry.timestamp };
            entry.waiting = false;
        }
        if (found == ENTRY_POINT)
            entry = (candidate){ true, held.count - 1, timestamp, last.timestamp };
    }
    return reached;
}
