/* An input's packets once more, for one clip after another: those that the journal has kept, or
 * else those of the file. A second demuxer reads that. It stays open between clips, because in a
 * file without an index it builds one as it goes. If it cannot seek, it reads the file once from
 * start to end, and spools what later clips may need. */
#ifndef VF_IO_CLIP_REPLAY_H
#define VF_IO_CLIP_REPLAY_H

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
    int64_t next, place; /* a packet's number, and where it is kept */
    int error;           /* an FFmpeg code other than the end */
} vf_replay;

/* `name` is the input that the journal is of. A failure shows in vf_replay_seek(). */
void vf_replay_open(vf_replay *replay, const char *name, vf_journal *journal);
void vf_replay_close(vf_replay *replay);

/* Goes to a key packet that the journal has not forgotten. The tap hears the sound on the way to
 * each video packet that is taken from there on. */
vf_status vf_replay_seek(vf_replay *replay, int64_t number, int video_index, vf_packet_tap tap,
                         vf_error *err);

/* The next video packet, for the caller to free; NULL at the end or after an error. */
AVPacket *vf_replay_take(vf_replay *replay);

/* Fails if packets were lost to an interrupt, a read error, or a lack of memory or of temporary
 * space. */
vf_status vf_replay_check(vf_replay *replay, vf_error *err);

#endif
