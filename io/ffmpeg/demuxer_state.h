/* What a demuxer has learnt of its input. demuxer.h updates it, and extent.h draws conclusions from
 * it. */
#ifndef VF_IO_FFMPEG_DEMUXER_STATE_H
#define VF_IO_FFMPEG_DEMUXER_STATE_H

#include <libavformat/avformat.h>
#include <libavutil/avstring.h>
#include <libavutil/fifo.h>

#include "io/ffmpeg/arrival.h"
#include "io/ffmpeg/bytes.h"
#include "io/ffmpeg/log.h"

/* Receives the packets of video and of audio as they are read, in the input's order. It may take
 * those of audio. */
typedef struct {
    void (*on_packet)(void *context, AVPacket *packet, bool is_video);
    void *context;
} vf_packet_tap;

typedef struct {
    vf_bytes bytes;
    AVFormatContext *format;
    AVStream *stream;
    bool probed;          /* FFmpeg has read and decoded a little to learn about the stream */
    bool encrypted;       /* the packets have ended at one that is */
    vf_rect crop;         /* the part of each frame that the container shows; empty for all */
    vf_arrivals arrivals; /* with an interval if they are the packets' timestamps */

    AVFifo *ahead; /* packets that have been read but not taken */
    vf_packet_tap tap;
    vf_logged_errors logged;
    int64_t hls_requests; /* for playlists, keys and segments, so far */
    bool follows_index;   /* the last packet lay where the index has it */
    int end;              /* the FFmpeg code that ended reading; 0 until then */

    /* For telling afterwards whether the file was whole. */
    int64_t packets;                            /* of video */
    int64_t last_dts, last_position, last_size; /* of the last video packet */
    bool last_was_corrupt;                      /* the last packet of any stream */
} vf_demuxer;

/* Whether FFmpeg's short name for the container is in the comma-separated list. */
static inline bool vf_demuxer_is(const vf_demuxer *demuxer, const char *names)
{
    return av_match_list(demuxer->format->iformat->name, names, ',');
}

static inline bool vf_demuxer_has_timestamps(const vf_demuxer *demuxer)
{
    return demuxer->arrivals.interval > 0 ||
           !(demuxer->format->iformat->flags & AVFMT_NOTIMESTAMPS);
}

/* Whether the video comes once, at the sender's pace. */
static inline bool vf_demuxer_is_stream(const vf_demuxer *demuxer)
{
    return !demuxer->bytes.seekable;
}

/* Whether the same video can never be had again. A download can, even if it comes as a stream. */
static inline bool vf_demuxer_is_live(const vf_demuxer *demuxer)
{
    return demuxer->bytes.live && demuxer->bytes.live->type == VF_SOURCE_LIVE;
}

#endif
