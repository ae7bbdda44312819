#include "io/clip/packet_list.h"

#include <isa-l/crc.h>
#include <math.h>

#include "core/array.h"
#include "io/clip/decoding_times.h"
#include "io/ffmpeg/bitstream.h"

double vf_packet_time(const AVStream *stream, const AVPacket *packet, size_t number, double fps)
{
    const int64_t timestamp = packet->pts != AV_NOPTS_VALUE ? packet->pts : packet->dts;
    return timestamp == AV_NOPTS_VALUE ? (double)number / fps
                                       : (double)timestamp * av_q2d(stream->time_base);
}

/* H.264 and HEVC number their pictures from the last IDR picture on, so after another video they
 * need a new one. */
static bool is_entry(const AVCodecParameters *coded, const AVPacket *packet)
{
    if (coded->codec_id != AV_CODEC_ID_H264 && coded->codec_id != AV_CODEC_ID_HEVC)
        return packet->flags & AV_PKT_FLAG_KEY;
    vf_bitstream bitstream = vf_bitstream_open(coded);
    const bool closed = vf_bitstream_inspect(&bitstream, packet).closed;
    vf_bitstream_close(&bitstream);
    return closed;
}

vf_status vf_packet_list_read(vf_packet_list *list, vf_demuxer *demuxer, double fps, vf_error *err)
{
    const AVStream *stream = demuxer->stream;
    for (AVPacket *packet; (packet = vf_demuxer_take(demuxer));) {
        const double start = vf_packet_time(stream, packet, list->count, fps);
        const double stated = (double)packet->duration * av_q2d(stream->time_base);
        const vf_listed_packet listed = { start, start + (stated > 0 ? stated : 1 / fps),
                                          crc32_gzip_refl(0, packet->data, (uint64_t)packet->size),
                                          packet->flags & AV_PKT_FLAG_KEY,
                                          packet->flags & AV_PKT_FLAG_DISCARD };
        if (list->count == 0)
            list->stands_alone = is_entry(stream->codecpar, packet);
        list->stands_alone &= !listed.hidden;
        av_packet_free(&packet);
        if (!VF_APPEND(list->packets, list->count, listed))
            return vf_fail_memory(err);
    }
    return VF_OK;
}

/* A clip leaves out the frames that are shown before its key frame. */
static bool continues_in(const vf_packet_list *list, size_t key, const vf_packet_list *next)
{
    size_t matched = 0;
    for (size_t i = key; i < list->count; i++)
        if (list->packets[i].start >= list->packets[key].start &&
            (matched == next->count ||
             list->packets[i].checksum != next->packets[matched++].checksum))
            return false;
    return true;
}

size_t vf_packets_before(const vf_packet_list *list, const vf_packet_list *next,
                         double most_seconds)
{
    const vf_packet_span whole = vf_packet_span_of(list, list->count);
    const double earliest = whole.origin + whole.seconds - most_seconds;
    for (size_t i = 0; i < list->count; i++)
        if (list->packets[i].key && list->packets[i].start >= earliest &&
            continues_in(list, i, next))
            return i;
    return list->count;
}

vf_packet_span vf_packet_span_of(const vf_packet_list *list, size_t count)
{
    double start = INFINITY, end = -INFINITY;
    int reordering = 0;
    for (size_t i = 0; i < count; i++) {
        const vf_listed_packet *packet = &list->packets[i];
        if (packet->hidden)
            continue;
        start = fmin(start, packet->start);
        end = fmax(end, packet->end);
        int later = 0;
        for (size_t back = 1; back <= i && back <= VF_MAX_REORDERING; back++)
            later += list->packets[i - back].start > packet->start;
        reordering = FFMAX(reordering, later);
    }
    return start < end ? (vf_packet_span){ count, start, end - start, reordering }
                       : (vf_packet_span){ 0 };
}
