#include "io/clip/journal.h"

#include <errno.h>
#include <fcntl.h>
#include <libavutil/error.h>
#include <libavutil/pixfmt.h>
#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

/* Goes before a kept packet's bytes. */
typedef struct {
    int64_t pts, dts, duration;
    int stream, size;
} packet_header;

static const char *temporary_directory(void)
{
    const char *directory = getenv("TMPDIR");
    return directory && *directory ? directory : "/tmp";
}

vf_file vf_open_unlinked(void)
{
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/vflow-XXXXXX", temporary_directory());
    const int fd = mkostemp(path, O_CLOEXEC);
    const int error = fd < 0 || unlink(path) != 0 ? errno : 0;
    return (vf_file){ .fd = fd, .error = error, .positioned = true };
}

void vf_journal_open(vf_journal *journal, bool keeps_packets)
{
    *journal = (vf_journal){ .lock = PTHREAD_MUTEX_INITIALIZER,
                             .records = vf_open_unlinked(),
                             .packets = keeps_packets ? vf_open_unlinked() : (vf_file){ .fd = -1 },
                             .palettes.fd = -1,
                             .extent.reached = -INFINITY,
                             .last_position = -1 };
}

void vf_journal_close(vf_journal *journal)
{
    vf_file_close(&journal->records);
    vf_file_close(&journal->packets);
    vf_file_close(&journal->palettes);
    pthread_mutex_destroy(&journal->lock);
}

vf_status vf_journal_check(vf_journal *journal, vf_error *err)
{
    char name[PATH_MAX];
    snprintf(name, sizeof name, "%s (the temporary space for clips, which TMPDIR sets)",
             temporary_directory());
    return vf_file_status(name, vf_journal_extent_of(journal).error, err);
}

static off_t offset_of(int64_t number)
{
    return number * (off_t)sizeof(vf_journal_record);
}

static void write_record(vf_journal *journal, int64_t number, const vf_journal_record *record)
{
    journal->records.offset = offset_of(number);
    vf_file_write(&journal->records, record, sizeof *record);
}

static bool read_at(const vf_file *file, off_t offset, void *data, size_t size)
{
    return pread(file->fd, data, size, offset) == (ssize_t)size;
}

static vf_journal_record read_record(vf_journal *journal, int64_t number)
{
    vf_journal_record record;
    if (read_at(&journal->records, offset_of(number), &record, sizeof record))
        return record;
    vf_file_fail(&journal->records, EIO);
    return (vf_journal_record){ 0 };
}

static void keep(vf_journal *journal, const AVPacket *packet)
{
    const packet_header head = { packet->pts, packet->dts, packet->duration, packet->stream_index,
                                 packet->size };
    vf_file_write(&journal->packets, &head, sizeof head);
    vf_file_write(&journal->packets, packet->data, (size_t)packet->size);
}

static void keep_palette(vf_journal *journal, const AVPacket *packet)
{
    size_t size;
    const uint8_t *palette = av_packet_get_side_data(packet, AV_PKT_DATA_PALETTE, &size);
    if (!palette || size != AVPALETTE_SIZE)
        return;
    if (!journal->last_palette++)
        journal->palettes = vf_open_unlinked();
    vf_file_write(&journal->palettes, palette, size);
    if (journal->palettes.error)
        vf_file_fail(&journal->records, journal->palettes.error);
}

static void add_record(vf_journal *journal, const AVPacket *packet)
{
    keep_palette(journal, packet);
    if (packet->flags & AV_PKT_FLAG_KEY)
        journal->last_key = journal->extent.count;
    const vf_journal_record record = { .time = NAN,
                                       .clock = NAN,
                                       .reached = journal->extent.reached,
                                       .position = packet->pos,
                                       .size = packet->size,
                                       .pts = packet->pts,
                                       .dts = packet->dts,
                                       .flags = packet->flags,
                                       .earlier_position = journal->last_position,
                                       .key = journal->last_key,
                                       .packet_offset = journal->packets.offset,
                                       .palette = journal->last_palette,
                                       .in_band = journal->in_band };
    write_record(journal, journal->extent.count++, &record);
    if (packet->pos >= 0)
        journal->last_position = packet->pos;
}

void vf_journal_add(vf_journal *journal, int64_t number, const AVPacket *packet, bool is_video)
{
    pthread_mutex_lock(&journal->lock);
    const bool is_new = number == journal->extent.count;
    if (is_new && is_video)
        add_record(journal, packet);
    if (is_new && vf_journal_keeps_packets(journal))
        keep(journal, packet);
    pthread_mutex_unlock(&journal->lock);
}

void vf_journal_note_parameters(vf_journal *journal, int64_t number)
{
    pthread_mutex_lock(&journal->lock);
    journal->in_band |= number == journal->extent.count;
    pthread_mutex_unlock(&journal->lock);
}

void vf_journal_add_frame(vf_journal *journal, int64_t number, double time, double clock)
{
    vf_journal_extent *extent = &journal->extent;
    pthread_mutex_lock(&journal->lock);
    extent->reached = time;
    if (number >= extent->first && number < extent->count) {
        vf_journal_record record = read_record(journal, number);
        record.time = fmin(record.time, time); /* a packet may hold several frames */
        record.clock = clock;
        write_record(journal, number, &record);
        extent->decoded = number < extent->decoded ? extent->decoded : number + 1;
    }
    pthread_mutex_unlock(&journal->lock);
}

void vf_journal_end(vf_journal *journal)
{
    pthread_mutex_lock(&journal->lock);
    journal->extent.reached = INFINITY;
    pthread_mutex_unlock(&journal->lock);
}

vf_journal_extent vf_journal_extent_of(vf_journal *journal)
{
    pthread_mutex_lock(&journal->lock);
    vf_journal_extent extent = journal->extent;
    extent.kept_bytes = journal->packets.offset;
    extent.error = journal->packets.error ? journal->packets.error : journal->records.error;
    pthread_mutex_unlock(&journal->lock);
    return extent;
}

vf_journal_record vf_journal_lookup(vf_journal *journal, int64_t number)
{
    pthread_mutex_lock(&journal->lock);
    const vf_journal_record record = read_record(journal, number);
    pthread_mutex_unlock(&journal->lock);
    return record;
}

int vf_journal_read_packet(vf_journal *journal, int64_t *offset, AVPacket *packet)
{
    packet_header head;
    if (*offset >= vf_journal_extent_of(journal).kept_bytes)
        return AVERROR_EOF;
    if (!read_at(&journal->packets, *offset, &head, sizeof head))
        return AVERROR(EIO);
    const int code = av_new_packet(packet, head.size);
    if (code < 0)
        return code;
    packet->pts = head.pts;
    packet->dts = head.dts;
    packet->duration = head.duration;
    packet->stream_index = head.stream;
    const off_t data = *offset + (off_t)sizeof head;
    *offset = data + head.size;
    return read_at(&journal->packets, data, packet->data, (size_t)head.size) ? 0 : AVERROR(EIO);
}

bool vf_journal_attach_palette(vf_journal *journal, int32_t palette, AVPacket *packet)
{
    uint8_t *colours = av_packet_get_side_data(packet, AV_PKT_DATA_PALETTE, NULL);
    if (colours)
        return true;
    colours = av_packet_new_side_data(packet, AV_PKT_DATA_PALETTE, AVPALETTE_SIZE);
    return colours && read_at(&journal->palettes, (off_t)(palette - 1) * AVPALETTE_SIZE, colours,
                              AVPALETTE_SIZE);
}

/* A file system that cannot do this only uses more space. */
static void free_up_to(const vf_file *file, off_t end)
{
    fallocate(file->fd, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, 0, end);
}

void vf_journal_forget(vf_journal *journal, int64_t number)
{
    pthread_mutex_lock(&journal->lock);
    if (number > journal->extent.first) {
        journal->extent.first = number;
        free_up_to(&journal->records, offset_of(number));
        if (vf_journal_keeps_packets(journal))
            free_up_to(&journal->packets, read_record(journal, number).packet_offset);
    }
    pthread_mutex_unlock(&journal->lock);
}
