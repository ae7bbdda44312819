#include "io/clip/packet_source.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

#include "io/name.h"

void vf_packet_source_open(vf_packet_source *replay, const char *name, vf_journal *journal)
{
    *replay = (vf_packet_source){ .journal = journal, .fd = -1, .path = "-" };
    if (vf_journal_keeps_packets(journal) || vf_is_standard_stream(name))
        return;
    replay->fd = open(name, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    replay->open_error = replay->fd < 0 ? errno : 0;
    snprintf(replay->path, sizeof replay->path, "/proc/self/fd/%d", replay->fd);
}

void vf_packet_source_close(vf_packet_source *replay)
{
    vf_demuxer_close(&replay->demuxer);
    if (replay->spools)
        vf_journal_close(&replay->spool);
    if (replay->fd >= 0)
        close(replay->fd);
}

static bool is_packet_of(const vf_journal_record *entry, const AVPacket *packet)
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
static bool seek_by_position(vf_demuxer *demuxer, const vf_journal_record *entry)
{
    const int stream = demuxer->stream->index;
    return av_seek_frame(demuxer->format, stream, entry->earlier_position, AVSEEK_FLAG_BYTE) >= 0;
}

static bool seek_by_timestamp(vf_demuxer *demuxer, const vf_journal_record *entry)
{
    const int64_t timestamp = entry->pts != AV_NOPTS_VALUE ? entry->pts : entry->dts;
    return av_seek_frame(demuxer->format, demuxer->stream->index, timestamp,
                         AVSEEK_FLAG_BACKWARD) >= 0;
}

static bool seek_near(vf_demuxer *demuxer, const vf_journal_record *entry)
{
    const int unindexed = AVFMT_TS_DISCONT | AVFMT_NOTIMESTAMPS | AVFMT_GENERIC_INDEX;
    if (demuxer->format->iformat->flags & unindexed && entry->earlier_position >= 0 &&
        seek_by_position(demuxer, entry))
        return true;
    return FFMAX(entry->pts, entry->dts) != AV_NOPTS_VALUE && seek_by_timestamp(demuxer, entry);
}

/* Whether the entry's packet is the next afterwards. Seeks that keep landing far too early count as
 * failed, once they have cost more than reading the file would. */
static bool seek_to(vf_packet_source *replay, const vf_journal_record *entry)
{
    vf_demuxer *demuxer = &replay->demuxer;
    while (av_fifo_can_read(demuxer->ahead))
        drop_packet(demuxer);
    demuxer->end = 0;
    if (replay->skipped > 2 * replay->next || !seek_near(demuxer, entry))
        return false;
    for (const AVPacket *packet; (packet = vf_demuxer_peek(demuxer, 0)); drop_packet(demuxer)) {
        if (is_packet_of(entry, packet))
            return true;
        if (entry->position >= 0 && packet->pos > entry->position)
            break;
        replay->skipped++;
    }
    return false;
}

static vf_status fail_reading(vf_status status, vf_error *err)
{
    const vf_error cause = *err;
    return status == VF_ERR_INPUT
               ? vf_fail(err, status, "cannot be read again for a clip: %s", cause.message)
               : status;
}

static vf_status open_demuxer(vf_packet_source *replay, vf_error *err)
{
    vf_demuxer_close(&replay->demuxer);
    const vf_status status =
        replay->open_error ? vf_fail_av(err, AVERROR(replay->open_error), "cannot open")
                           : vf_demuxer_open(&replay->demuxer, replay->path, &replay->stop, err);
    if (status == VF_OK)
        vf_demuxer_read_audio(&replay->demuxer);
    else
        vf_demuxer_close(&replay->demuxer);
    return fail_reading(status, err);
}

static vf_status fail_changed(vf_packet_source *replay, vf_error *err)
{
    VF_TRY(vf_packet_source_check(replay, err));
    return fail_reading(vf_fail(err, VF_ERR_INPUT, "has changed since it was read"), err);
}

static void spool_packet(void *context, AVPacket *packet, bool is_video)
{
    vf_packet_source *replay = context;
    vf_journal_add(&replay->spool, replay->demuxed - replay->spool_start, packet, is_video);
    replay->demuxed += is_video;
}

static vf_status start_spooling(vf_packet_source *replay, vf_error *err)
{
    VF_TRY(open_demuxer(replay, err));
    replay->spools = true;
    vf_journal_open(&replay->spool, true);
    vf_demuxer_tap(&replay->demuxer, (vf_packet_tap){ spool_packet, replay });
    return VF_OK;
}

/* Whether the next packet is in the spool afterwards. */
static bool fill_spool(vf_packet_source *replay)
{
    while (replay->demuxed <= replay->next && vf_demuxer_peek(&replay->demuxer, 0))
        drop_packet(&replay->demuxer);
    return replay->demuxed > replay->next;
}

/* What the journal has forgotten is freed, or never spooled. */
static void trim_spool(vf_packet_source *replay)
{
    const int64_t first = vf_journal_extent_of(replay->journal).first;
    if (first < replay->demuxed) {
        vf_journal_forget(&replay->spool, first - replay->spool_start);
    } else if (first > replay->spool_start) {
        vf_journal_close(&replay->spool);
        vf_journal_open(&replay->spool, true);
        replay->spool_start = first;
    }
}

static vf_status seek_in_spool(vf_packet_source *replay, const vf_journal_record *entry,
                               vf_error *err)
{
    trim_spool(replay);
    if (!fill_spool(replay))
        return fail_changed(replay, err);
    const vf_journal_record spooled =
        vf_journal_lookup(&replay->spool, replay->next - replay->spool_start);
    replay->place = replay->next ? spooled.kept_at : 0;
    return spooled.size == entry->size && spooled.position == entry->position
               ? VF_OK
               : fail_changed(replay, err);
}

static vf_status seek_in_file(vf_packet_source *replay, const vf_journal_record *entry,
                              vf_error *err)
{
    vf_demuxer *demuxer = &replay->demuxer;
    if (!demuxer->format || replay->next == 0)
        VF_TRY(open_demuxer(replay, err));
    demuxer->tap = (vf_packet_tap){ 0 };
    if (replay->next > 0 && !seek_to(replay, entry)) {
        VF_TRY(start_spooling(replay, err));
        return seek_in_spool(replay, entry, err);
    }
    vf_demuxer_tap(demuxer, replay->tap);
    const AVPacket *packet = vf_demuxer_peek(demuxer, 0);
    return packet && is_packet_of(entry, packet) ? VF_OK : fail_changed(replay, err);
}

vf_status vf_packet_source_seek(vf_packet_source *replay, int64_t number, int video_index,
                                vf_packet_tap tap, vf_error *err)
{
    const vf_journal_record entry = vf_journal_lookup(replay->journal, number);
    replay->video_index = video_index;
    replay->tap = tap;
    replay->next = number;
    replay->place = number ? entry.kept_at : 0;
    replay->error = 0;
    if (vf_journal_keeps_packets(replay->journal))
        return VF_OK;
    return replay->spools ? seek_in_spool(replay, &entry, err) : seek_in_file(replay, &entry, err);
}

static AVPacket *take_kept(vf_packet_source *replay, vf_journal *journal)
{
    AVPacket *packet = av_packet_alloc();
    int code = AVERROR(ENOMEM);
    while (packet && !(code = vf_journal_read_packet(journal, &replay->place, packet))) {
        if (packet->stream_index == replay->video_index)
            return packet;
        replay->tap.hear(replay->tap.context, packet, false);
        av_packet_unref(packet);
    }
    replay->error = code == AVERROR_EOF ? 0 : code;
    av_packet_free(&packet);
    return NULL;
}

AVPacket *vf_packet_source_take(vf_packet_source *replay)
{
    if (vf_stop_wanted(&replay->stop))
        return NULL;
    if (vf_journal_keeps_packets(replay->journal))
        return take_kept(replay, replay->journal);
    if (!replay->spools)
        return vf_demuxer_take(&replay->demuxer);
    fill_spool(replay);
    replay->next++;
    return take_kept(replay, &replay->spool);
}

/* Damage is no failure here: it ended the first reading at the same place. */
static int read_error(const vf_demuxer *demuxer)
{
    if (demuxer->end == AVERROR(ENOMEM))
        return demuxer->end;
    return demuxer->bytes.io ? demuxer->bytes.io->error : 0;
}

vf_status vf_packet_source_check(vf_packet_source *replay, vf_error *err)
{
    VF_TRY(vf_check_stop(&replay->stop, err));
    if (replay->spools)
        VF_TRY(vf_journal_check(&replay->spool, err));
    const int code = replay->error ? replay->error : read_error(&replay->demuxer);
    return code < 0 && code != AVERROR_EOF
               ? vf_fail_av(err, code, "cannot be read again for a clip")
               : VF_OK;
}
