/* Reads an input's packets again, for one clip after another: from the journal if that keeps them,
 * and else from the file, with a second demuxer. That stays open between clips, because in a file
 * without an index it builds one as it goes. If it cannot seek, it reads the file once from start
 * to end, and spools what later clips may need. */
#ifndef VF_IO_CLIP_PACKET_SOURCE_H
#define VF_IO_CLIP_PACKET_SOURCE_H

#include "io/clip/journal.h"
#include "io/ffmpeg/demuxer.h"

/* It must not move. */
typedef struct {
    vf_journal *journal;
    int fd;         /* holds the file, should it be renamed or deleted */
    int open_error; /* the errno if there is no fd */
    char path[32];  /* leads to that file */
    vf_stop stop;
    vf_demuxer demuxer;
    int64_t skipped; /* the packets that all seeks have landed too early by */

    bool spools;
    vf_journal spool;
    int64_t spool_start, demuxed; /* the numbers of its first packet, and of the demuxer's next */

    /* The current clip. */
    int video_index;
    vf_packet_tap tap;
    int64_t next, offset; /* a packet's number, and its offset in the journal */
    int error;            /* an FFmpeg code other than the end */
} vf_packet_source;

/* `name` is the input that the journal is of. A failure shows in vf_packet_source_seek(). */
void vf_packet_source_open(vf_packet_source *source, const char *name, vf_journal *journal);
void vf_packet_source_close(vf_packet_source *source);

/* Goes to a key packet that the journal has not forgotten. The tap gets the audio on the way to
 * each video packet that is taken from there on. */
vf_status vf_packet_source_seek(vf_packet_source *source, int64_t number, int video_index,
                                vf_packet_tap tap, vf_error *err);

/* The next video packet, for the caller to free; NULL at the end or after an error. */
AVPacket *vf_packet_source_take(vf_packet_source *source);

/* Fails if packets were lost to an interrupt, a read error, or a lack of memory or of temporary
 * space. */
vf_status vf_packet_source_check(vf_packet_source *source, vf_error *err);

#endif
