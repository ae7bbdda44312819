/* An index of the packets read so far, for cutting clips. It lives in unlinked temporary files: a
 * record for each video packet, and for an input that cannot be opened again the packets
 * themselves. Packets are numbered from 0 in the input's order. One thread adds to a journal while
 * another looks things up. */
#ifndef VF_IO_CLIP_JOURNAL_H
#define VF_IO_CLIP_JOURNAL_H

#include <libavcodec/packet.h>
#include <pthread.h>

#include "io/file.h"

typedef struct {
    double time;    /* of the frame that the packet became; NAN if there is none, or none yet */
    double clock;   /* that frame's timestamp in seconds, less its time; NAN if it has none */
    double reached; /* the time of the last frame before the packet was read */
    int64_t position, size, pts, dts, flags; /* the packet's own */
    int64_t earlier_position;                /* the last that was known before it, or -1 */
    int64_t key;                             /* the last key packet up to this one, or 0 */
    int64_t packet_offset;                   /* in the file of kept packets */
    int32_t palette; /* the last one that came, counted from 1; 0 if none has */
    int32_t in_band; /* a packet up to this one had other parameter sets than the header */
} vf_journal_record;

typedef struct {
    int64_t first, count; /* the records that are there */
    int64_t decoded;      /* no packet from this one on has become a frame */
    int64_t kept_bytes;
    double reached; /* the time of the last frame; infinite once reading is over */
    int error;      /* the errno of the first failure */
} vf_journal_extent;

typedef struct {
    pthread_mutex_t lock;
    vf_file records, packets, palettes;
    vf_journal_extent extent;
    int64_t last_position, last_key;
    int32_t last_palette;
    bool in_band;
} vf_journal;

/* An empty file in TMPDIR that has no name. */
vf_file vf_open_unlinked(void);

/* A failure shows in the extent, as do all later ones. */
void vf_journal_open(vf_journal *journal, bool keeps_packets);
void vf_journal_close(vf_journal *journal);

/* Fails with VF_ERR_OUTPUT if the temporary files have. */
vf_status vf_journal_check(vf_journal *journal, vf_error *err);

static inline bool vf_journal_keeps_packets(const vf_journal *journal)
{
    return journal->packets.fd >= 0;
}

/* Adds video packet `number`, or audio that comes before it. What is read a second time is left
 * out. */
void vf_journal_add(vf_journal *journal, int64_t number, const AVPacket *packet, bool is_video);
/* Says that video packet `number`, not yet added, has other parameter sets than the header. */
void vf_journal_note_parameters(vf_journal *journal, int64_t number);
void vf_journal_add_frame(vf_journal *journal, int64_t number, double time, double clock);
void vf_journal_end(vf_journal *journal);

vf_journal_extent vf_journal_extent_of(vf_journal *journal);
vf_journal_record vf_journal_lookup(vf_journal *journal, int64_t number);

/* Reads the kept packet at *offset and moves that on. Returns an FFmpeg code. */
int vf_journal_read_packet(vf_journal *journal, int64_t *offset, AVPacket *packet);

/* Attaches the palette of that number to a packet. False if that fails. */
bool vf_journal_attach_palette(vf_journal *journal, int32_t palette, AVPacket *packet);

/* Frees the space of all that comes before a packet. */
void vf_journal_forget(vf_journal *journal, int64_t number);

#endif
