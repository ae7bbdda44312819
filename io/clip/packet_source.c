#include "io/clip/packet_source.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

#include "io/name.h"

void vf_packet_source_open(vf_packet_source *source, const char *name, vf_journal *journal)
{
    *source = (vf_packet_source){ .journal = journal, .fd = -1, .path = "-" };
    if (vf_journal_keeps_packets(journal) || vf_is_standard_stream(name))
        return;
    source->fd = open(name, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    source->open_error = source->fd < 0 ? errno : 0;
    snprintf(source->path, sizeof source->path, "/proc/self/fd/%d", source->fd);
}

void vf_packet_source_close(vf_packet_source *source)
{
    vf_demuxer_close(&source->demuxer);
    if (source->spools)
        vf_journal_close(&source->spool);
    if (source->fd >= 0)
        close(source->fd);
}

static bool is_packet_of(const vf_journal_record *record, const AVPacket *packet)
{
    return packet->size == record->size && packet->pos == record->position &&
           (packet->pos >= 0 || packet->pts == record->pts);
}

static void drop_packet(vf_demuxer *demuxer)
{
    AVPacket *packet = vf_demuxer_take(demuxer);
    av_packet_free(&packet);
}

/* Suits formats that can be entered anywhere, whose timestamps may jump or be missing. A parser
 * divides packets as it did before only if it starts a little earlier. */
static bool seek_by_position(vf_demuxer *demuxer, const vf_journal_record *record)
{
    const int stream = demuxer->stream->index;
    return av_seek_frame(demuxer->format, stream, record->earlier_position, AVSEEK_FLAG_BYTE) >= 0;
}

static bool seek_by_timestamp(vf_demuxer *demuxer, const vf_journal_record *record)
{
    const int64_t timestamp = record->pts != AV_NOPTS_VALUE ? record->pts : record->dts;
    return av_seek_frame(demuxer->format, demuxer->stream->index, timestamp,
                         AVSEEK_FLAG_BACKWARD) >= 0;
}

static bool seek_near(vf_demuxer *demuxer, const vf_journal_record *record)
{
    const int unindexed = AVFMT_TS_DISCONT | AVFMT_NOTIMESTAMPS | AVFMT_GENERIC_INDEX;
    if (demuxer->format->iformat->flags & unindexed && record->earlier_position >= 0 &&
        seek_by_position(demuxer, record))
        return true;
    return FFMAX(record->pts, record->dts) != AV_NOPTS_VALUE && seek_by_timestamp(demuxer, record);
}

/* Whether the record's packet is the next afterwards. Seeks that keep landing far too early count
 * as failed, once they have cost more than reading the file would. */
static bool seek_to(vf_packet_source *source, const vf_journal_record *record)
{
    vf_demuxer *demuxer = &source->demuxer;
    while (av_fifo_can_read(demuxer->ahead))
        drop_packet(demuxer);
    demuxer->end = 0;
    if (source->skipped > 2 * source->next || !seek_near(demuxer, record))
        return false;
    for (const AVPacket *packet; (packet = vf_demuxer_peek(demuxer, 0)); drop_packet(demuxer)) {
        if (is_packet_of(record, packet))
            return true;
        if (record->position >= 0 && packet->pos > record->position)
            break;
        source->skipped++;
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

static vf_status open_demuxer(vf_packet_source *source, vf_error *err)
{
    vf_demuxer_close(&source->demuxer);
    const vf_status status =
        source->open_error ? vf_fail_av(err, AVERROR(source->open_error), "cannot open")
                           : vf_demuxer_open(&source->demuxer, source->path, &source->stop, err);
    if (status == VF_OK)
        vf_demuxer_read_audio(&source->demuxer);
    else
        vf_demuxer_close(&source->demuxer);
    return fail_reading(status, err);
}

static vf_status fail_changed(vf_packet_source *source, vf_error *err)
{
    VF_TRY(vf_packet_source_check(source, err));
    return fail_reading(vf_fail(err, VF_ERR_INPUT, "has changed since it was read"), err);
}

static void spool_packet(void *context, AVPacket *packet, bool is_video)
{
    vf_packet_source *source = context;
    vf_journal_add(&source->spool, source->demuxed - source->spool_start, packet, is_video);
    source->demuxed += is_video;
}

static vf_status start_spooling(vf_packet_source *source, vf_error *err)
{
    VF_TRY(open_demuxer(source, err));
    source->spools = true;
    vf_journal_open(&source->spool, true);
    vf_demuxer_tap(&source->demuxer, (vf_packet_tap){ spool_packet, source });
    return VF_OK;
}

/* Whether the next packet is in the spool afterwards. */
static bool fill_spool(vf_packet_source *source)
{
    while (source->demuxed <= source->next && vf_demuxer_peek(&source->demuxer, 0))
        drop_packet(&source->demuxer);
    return source->demuxed > source->next;
}

/* What the journal has forgotten is freed, or never spooled. */
static void trim_spool(vf_packet_source *source)
{
    const int64_t first = vf_journal_extent_of(source->journal).first;
    if (first < source->demuxed) {
        vf_journal_forget(&source->spool, first - source->spool_start);
    } else if (first > source->spool_start) {
        vf_journal_close(&source->spool);
        vf_journal_open(&source->spool, true);
        source->spool_start = first;
    }
}

static vf_status seek_in_spool(vf_packet_source *source, const vf_journal_record *record,
                               vf_error *err)
{
    trim_spool(source);
    if (!fill_spool(source))
        return fail_changed(source, err);
    const vf_journal_record spooled =
        vf_journal_lookup(&source->spool, source->next - source->spool_start);
    source->offset = source->next ? spooled.packet_offset : 0;
    return spooled.size == record->size && spooled.position == record->position
               ? VF_OK
               : fail_changed(source, err);
}

static vf_status seek_in_file(vf_packet_source *source, const vf_journal_record *record,
                              vf_error *err)
{
    vf_demuxer *demuxer = &source->demuxer;
    if (!demuxer->format || source->next == 0)
        VF_TRY(open_demuxer(source, err));
    demuxer->tap = (vf_packet_tap){ 0 };
    if (source->next > 0 && !seek_to(source, record)) {
        VF_TRY(start_spooling(source, err));
        return seek_in_spool(source, record, err);
    }
    vf_demuxer_tap(demuxer, source->tap);
    const AVPacket *packet = vf_demuxer_peek(demuxer, 0);
    return packet && is_packet_of(record, packet) ? VF_OK : fail_changed(source, err);
}

vf_status vf_packet_source_seek(vf_packet_source *source, int64_t number, int video_index,
                                vf_packet_tap tap, vf_error *err)
{
    const vf_journal_record record = vf_journal_lookup(source->journal, number);
    source->video_index = video_index;
    source->tap = tap;
    source->next = number;
    source->offset = number ? record.packet_offset : 0;
    source->error = 0;
    if (vf_journal_keeps_packets(source->journal))
        return VF_OK;
    return source->spools ? seek_in_spool(source, &record, err)
                          : seek_in_file(source, &record, err);
}

static AVPacket *take_kept(vf_packet_source *source, vf_journal *journal)
{
    AVPacket *packet = av_packet_alloc();
    int code = AVERROR(ENOMEM);
    while (packet && !(code = vf_journal_read_packet(journal, &source->offset, packet))) {
        if (packet->stream_index == source->video_index)
            return packet;
        source->tap.on_packet(source->tap.context, packet, false);
        av_packet_unref(packet);
    }
    source->error = code == AVERROR_EOF ? 0 : code;
    av_packet_free(&packet);
    return NULL;
}

AVPacket *vf_packet_source_take(vf_packet_source *source)
{
    if (vf_stop_wanted(&source->stop))
        return NULL;
    if (vf_journal_keeps_packets(source->journal))
        return take_kept(source, source->journal);
    if (!source->spools)
        return vf_demuxer_take(&source->demuxer);
    fill_spool(source);
    source->next++;
    return take_kept(source, &source->spool);
}

/* Damage is no failure here: it ended the first reading at the same place. */
static int read_error(const vf_demuxer *demuxer)
{
    if (demuxer->end == AVERROR(ENOMEM))
        return demuxer->end;
    return demuxer->bytes.io ? demuxer->bytes.io->error : 0;
}

vf_status vf_packet_source_check(vf_packet_source *source, vf_error *err)
{
    VF_TRY(vf_check_stop(&source->stop, err));
    if (source->spools)
        VF_TRY(vf_journal_check(&source->spool, err));
    const int code = source->error ? source->error : read_error(&source->demuxer);
    return code < 0 && code != AVERROR_EOF
               ? vf_fail_av(err, code, "cannot be read again for a clip")
               : VF_OK;
}
