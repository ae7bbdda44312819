#include "io/input/video/skip.h"

/* Packets are held from one key frame to the next, in case decoding must begin at the first. */
enum { MAX_HELD_BYTES = 128 << 20, MAX_HELD_PACKETS = 1 << 16 };

typedef enum { NO_FRAME, FRAME, ENTRY /* a frame at which decoding can begin */ } role;

/* AVI has only decoding times. They are right if nothing is reordered, which is checked. */
static int64_t timestamp_of(const vf_packet_stats *census, const AVPacket *packet)
{
    const bool is_h264 = census->bitstream.parameters->codec_id == AV_CODEC_ID_H264;
    return packet->pts == AV_NOPTS_VALUE && is_h264 ? packet->dts : packet->pts;
}

/* Whether the timeline will take the frame's timestamp as it is. */
static bool keeps_time(const vf_packet_stats *census, const AVPacket *packet, vf_packet_info facts)
{
    const int64_t timestamp = timestamp_of(census, packet);
    if (timestamp == AV_NOPTS_VALUE || timestamp == census->key)
        return false;
    if (census->has_dts && packet->dts != AV_NOPTS_VALUE && packet->dts <= census->last_dts)
        return false;
    if (facts.key || facts.is_b_frame)
        return facts.key == (timestamp > census->latest);
    /* Only the leading frames of an open GOP come before its key frame. */
    return timestamp > census->key || census->latest <= census->key;
}

static role count(vf_packet_stats *census, const AVPacket *packet)
{
    const vf_packet_info facts = vf_bitstream_inspect(&census->bitstream, packet);
    const int64_t timestamp = timestamp_of(census, packet);
    if (!census->keyed && !(packet->flags & AV_PKT_FLAG_KEY))
        return NO_FRAME;
    census->in_doubt |= facts.yield == VF_YIELDS_UNKNOWN || packet->flags & AV_PKT_FLAG_CORRUPT ||
                        timestamp == AV_NOPTS_VALUE;
    census->parameters_changed |= census->keyed && facts.has_parameters;
    if (!census->keyed)
        census->first_key = timestamp;
    census->keyed = true;

    /* An edit list hides frames before the first, and an open GOP has some that cannot be shown. */
    if (packet->flags & AV_PKT_FLAG_DISCARD || timestamp < census->first_key) {
        census->in_doubt |= timestamp >= census->earliest || census->key > census->first_key;
        return NO_FRAME;
    }
    if (facts.yield != VF_YIELDS_ONE_FRAME)
        return NO_FRAME;

    census->in_doubt |= census->frames && !keeps_time(census, packet, facts);
    census->frames++;
    census->earliest = FFMIN(census->earliest, timestamp);
    census->latest = FFMAX(census->latest, timestamp);
    census->last_dts = FFMAX(census->last_dts, packet->dts);
    if (facts.key)
        census->key = timestamp;
    return facts.key && (facts.has_parameters || !census->parameters_changed) ? ENTRY : FRAME;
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

void vf_packet_stats_close(vf_packet_stats *census)
{
    vf_bitstream_close(&census->bitstream);
}

void vf_packet_stats_add(vf_packet_stats *census, const AVPacket *packet)
{
    count(census, packet);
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

vf_frame_position vf_skip(vf_packet_stats *census, vf_demuxer *demuxer, const vf_skip_goal *goal)
{
    vf_frame_position reached = { 0 };
    held_packets held = { .demuxer = demuxer };
    candidate entry = { 0 };
    if (census->earliest != goal->first_timestamp)
        return reached;

    while (held.count < MAX_HELD_PACKETS && held.bytes < MAX_HELD_BYTES) {
        const vf_frame_position last = { census->frames - 1, census->latest };
        if (!entry.waiting && !goal->is_early(goal->context, last))
            break;
        const AVPacket *packet = vf_demuxer_peek(demuxer, held.count++);
        const role kind = packet ? count(census, packet) : NO_FRAME;
        if (!packet || census->in_doubt)
            break;
        held.bytes += packet->size;

        const int64_t timestamp = timestamp_of(census, packet);
        if (kind != NO_FRAME && entry.waiting && timestamp < entry.timestamp) {
            entry.timestamp_before = FFMAX(entry.timestamp_before, timestamp);
        } else if (kind != NO_FRAME && entry.waiting) {
            if (!goal->is_early(goal->context,
                                (vf_frame_position){ last.number - 1, entry.timestamp_before }))
                break;
            drop(&held, entry.place);
            reached = (vf_frame_position){ last.number, entry.timestamp };
            entry.waiting = false;
        }
        if (kind == ENTRY)
            entry = (candidate){ true, held.count - 1, timestamp, last.timestamp };
    }
    return reached;
}
