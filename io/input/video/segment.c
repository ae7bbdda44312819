#include "io/input/video/segment.h"

#include <stdlib.h>

enum { MAX_SEGMENT_BYTES = 64 << 20 };

typedef enum { UNCERTAIN, FRAME, IDR } role;

vf_segment_finder vf_segment_finder_open(const vf_demuxer *demuxer)
{
    return (vf_segment_finder){ .bitstream = vf_bitstream_open(demuxer->stream->codecpar),
                                .latest = INT64_MIN };
}

void vf_segment_finder_close(vf_segment_finder *finder)
{
    vf_bitstream_close(&finder->bitstream);
}

static role role_of(vf_segment_finder *finder, const AVPacket *packet)
{
    const vf_packet_info info = vf_bitstream_inspect(&finder->bitstream, packet);
    finder->parameters_changed |= info.has_parameters;
    if (info.yield != VF_YIELDS_ONE_FRAME || packet->pts == AV_NOPTS_VALUE ||
        packet->flags & (AV_PKT_FLAG_CORRUPT | AV_PKT_FLAG_DISCARD) ||
        av_packet_get_side_data(packet, AV_PKT_DATA_NEW_EXTRADATA, NULL))
        return UNCERTAIN;
    return info.closed && (info.has_parameters || !finder->parameters_changed) ? IDR : FRAME;
}

bool vf_segment_finder_pass(vf_segment_finder *finder, const AVPacket *packet)
{
    return role_of(finder, packet) == IDR;
}

/* Gives the number of packets, or 0. */
static int collect_timestamps(vf_segment_finder *finder, vf_demuxer *demuxer, int longest,
                              int64_t *timestamps)
{
    int64_t bytes = 0;
    for (int count = 0;; count++) {
        const AVPacket *packet = vf_demuxer_peek(demuxer, (size_t)count);
        if (!packet)
            return count;
        const role found = role_of(finder, packet);
        if (found == IDR && count >= VF_MIN_SEGMENT_FRAMES)
            return count;
        bytes += packet->size;
        if (found == UNCERTAIN || (!count && found != IDR) || count == longest ||
            bytes > MAX_SEGMENT_BYTES)
            return 0;
        timestamps[count] = packet->pts;
    }
}

static int by_time(const void *a, const void *b)
{
    return FFDIFFSIGN(*(const int64_t *)a, *(const int64_t *)b);
}

void vf_segment_find(vf_segment_finder *finder, vf_demuxer *demuxer, int longest,
                     vf_segment *segment)
{
    segment->frames = collect_timestamps(finder, demuxer, FFMIN(longest, VF_MAX_SEGMENT_FRAMES),
                                         segment->timestamps);
    qsort(segment->timestamps, (size_t)segment->frames, sizeof *segment->timestamps, by_time);
    for (int i = 0; i < segment->frames; i++)
        if (segment->timestamps[i] <= (i ? segment->timestamps[i - 1] : finder->latest))
            segment->frames = 0;
}
