/* HTTP Live Streaming. FFmpeg follows the playlist, and may open nothing for it but HTTP and HTTPS
 * addresses of servers that are trusted. */
#ifndef VF_IO_FFMPEG_HLS_H
#define VF_IO_FFMPEG_HLS_H

#include "io/ffmpeg/demuxer_state.h"

/* Whether the bytes that have been read are an HLS playlist from a web server. */
bool vf_is_hls(const vf_bytes *bytes);

/* Replaces those bytes with the playlist's best variant. A playlist that has ended is a download.
 * Any other is live, and begins with its newest segment. */
vf_status vf_hls_open(vf_demuxer *demuxer, const char *url, vf_error *err);

#endif
