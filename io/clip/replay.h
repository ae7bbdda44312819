/* An input's packets once more, from a key packet on: those that the journal has kept, or else
 * those of the file, opened again. */
#ifndef VF_IO_CLIP_REPLAY_H
#define VF_IO_CLIP_REPLAY_H

#include "io/clip/journal.h"
#include "io/ffmpeg/demuxer.h"

/* Set the first four and leave the rest 0. It must not move, and is closed even after a failure. */
typedef struct {
    const char *name;
    vf_journal *journal;
    int video_index;
    vf_packet_tap tap; /* hears the sound on the way to each video packet */

    int64_t place;
    vf_stop stop;
    vf_demuxer demuxer;
    int error; /* an FFmpeg code other than the end */
} vf_replay;

vf_status vf_replay_open(vf_replay *replay, int64_t number, vf_error *err);
void vf_replay_close(vf_replay *replay);

/* The next video packet, for the caller to free; NULL at the end or after an error. */
AVPacket *vf_replay_take(vf_replay *replay);

#endif
