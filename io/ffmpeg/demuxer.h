/* Opens a container, chooses its video stream and yields that stream's packets. */
#ifndef VF_IO_FFMPEG_DEMUXER_H
#define VF_IO_FFMPEG_DEMUXER_H

#include "io/ffmpeg/demuxer_state.h"

/* Refuses what is not video, and frames that the header shows to be too large. demuxer starts as
 * zero, must not move, and is closed even after a failure. */
vf_status vf_demuxer_open(vf_demuxer *demuxer, const char *name, const vf_stop *stop,
                          vf_error *err);
void vf_demuxer_close(vf_demuxer *demuxer);

/* Drops the segment with which live HLS begins, since an earlier connection may have read it. */
void vf_demuxer_skip_replay(vf_demuxer *demuxer);

/* Otherwise audio is skipped where the format allows. */
void vf_demuxer_read_audio(vf_demuxer *demuxer);

/* The tap first receives the video packets that have been read but not taken. */
void vf_demuxer_tap(vf_demuxer *demuxer, vf_packet_tap tap);

/* Cover art, thumbnails and streams of a single picture do not count. */
int vf_demuxer_other_videos(const vf_demuxer *demuxer);

/* The next packet, for the caller to free, or NULL at the end. AV_PKT_FLAG_CORRUPT marks one that
 * is damaged or follows damage. One that a failed read has cut short is left out. */
AVPacket *vf_demuxer_take(vf_demuxer *demuxer);

/* The packet so many after the next, which stays the demuxer's; NULL if there is none. */
AVPacket *vf_demuxer_peek(vf_demuxer *demuxer, size_t distance);

#endif
