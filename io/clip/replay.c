#include "io/clip/replay.h"

static bool is_packet_of(const vf_entry *entry, const AVPacket *packet)
{
    return packet->size == entry->size && packet->pos == entry->position &&
           (packet->pos >= 0 || packet->pts == entry->pts);
}

static void drop_packet(vf_demuxer *demuxer)
{
    AVPacket *packet = vf_demuxer_take(demuxer);
    av_packet_free(&packet);
}

/* Suits formats that can be entered anywhere, whose timestamps may jump or be missing. A parser
 * divides packets as it did before only if it starts a little earlier. */
static bool seek_by_position(vf_demuxer *demuxer, const vf_entry *entry)
{
    const int stream = demuxer->stream->index;
    return av_seek_frame(demuxer->format, stream, entry->earlier_position, AVSEEK_FLAG_BYTE) >= 0;
}

static bool seek_by_timestamp(vf_demuxer *demuxer, const vf_entry *entry)
{
    const int64_t timestamp = entry->pts != AV_NOPTS_VALUE ? entry->pts : entry->dts;
    return av_seek_frame(demuxer->format, demuxer->stream->index, timestamp,
                         AVSEEK_FLAG_BACKWARD) >= 0;
}

static bool seek_near(vf_demuxer *demuxer, const vf_entry *entry)
{
    const int unindexed = AVFMT_TS_DISCONT | AVFMT_NOTIMESTAMPS | AVFMT_GENERIC_INDEX;
    if (demuxer->format->iformat->flags & unindexed && entry->earlier_position >= 0 &&
        seek_by_position(demuxer, entry))
        return true;
    return FFMAX(entry->pts, entry->dts) != AV_NOPTS_VALUE && seek_by_timestamp(demuxer, entry);
}

/* Whether the entry's packet is the next afterwards. */
static bool seek_to(vf_demuxer *demuxer, const vf_entry *entry)
{
    if (!seek_near(demuxer, entry))
        return false;
    for (const AVPacket *packet; (packet = vf_demuxer_peek(demuxer, 0)); drop_packet(demuxer)) {
        if (is_packet_of(entry, packet))
            return true;
        if (entry->position >= 0 && packet->pos > entry->position)
            break;
    }
    return false;
}

static vf_status open_file(vf_replay *replay, vf_error *err)
{
    vf_demuxer_close(&replay->demuxer);
    VF_TRY(vf_demuxer_open(&replay->demuxer, replay->name, &replay->stop, err));
    vf_demuxer_read_sound(&replay->demuxer);
    return VF_OK;
}

static vf_status find_in_file(vf_replay *replay, int64_t number, const vf_entry *entry,
                              vf_error *err)
{
    vf_demuxer *demuxer = &replay->demuxer;
    VF_TRY(open_file(replay, err));
    if (number > 0 && !seek_to(demuxer, entry)) {
        /* A broken index, or none: count from the beginning. */
        VF_TRY(open_file(replay, err));
        for (int64_t i = 0; i < number && vf_demuxer_peek(demuxer, 0); i++)
            drop_packet(demuxer);
    }
    vf_demuxer_tap(demuxer, replay->tap);
    return VF_OK;
}

vf_status vf_replay_open(vf_replay *replay, int64_t number, vf_error *err)
{
    const vf_entry entry = vf_journal_entry(replay->journal, number);
    replay->place = number ? entry.kept_at : 0;
    if (vf_journal_keeps_packets(replay->journal))
        return VF_OK;
    VF_TRY(find_in_file(replay, number, &entry, err));
    const AVPacket *packet = vf_demuxer_peek(&replay->demuxer, 0);
    return packet && is_packet_of(&entry, packet)
               ? VF_OK
               : vf_fail(err, VF_ERR_INPUT, "has changed since it was read");
}

void vf_replay_close(vf_replay *replay)
{
    vf_demuxer_close(&replay->demuxer);
}

AVPacket *vf_replay_take(vf_replay *replay)
{
    if (!vf_journal_keeps_packets(replay->journal))
        return vf_demuxer_take(&replay->demuxer);
    AVPacket *packet = av_packet_alloc();
    int code = AVERROR(ENOMEM);
    while (packet && !(code = vf_journal_read_packet(replay->journal, &replay->place, packet))) {
        if (packet->stream_index == replay->video_index)
            return packet;
        replay->tap.hear(replay->tap.context, packet, false);
        av_packet_unref(packet);
    }
    replay->error = code == AVERROR_EOF ? 0 : code;
    av_packet_free(&packet);
    return NULL;
}
