/* Skips the frames before --start without decoding them. Seeking would not tell how many
 * there were, so their packets are read and counted, for as long as each is certain to be one frame
 * on a steady clock. */
#ifndef VF_IO_INPUT_VIDEO_SKIP_H
#define VF_IO_INPUT_VIDEO_SKIP_H

#include "io/ffmpeg/bitstream.h"
#include "io/ffmpeg/demuxer.h"

/* A frame's place in the video. */
typedef struct {
    int64_t number, timestamp;
} vf_frame_position;

/* Counts the frames in the packets so far, and notes whether that count is certain. */
typedef struct {
    vf_bitstream bitstream;
    bool is_uncertain;
    bool has_key;            /* there has been a key packet ... */
    int64_t first_key, key;  /* ... and these are the timestamps of the first and the last */
    bool parameters_changed; /* since the first key packet */
    bool has_dts; /* the container stores decoding times; FFmpeg does not just guess them */
    int64_t last_dts;
    int64_t frames;
    int64_t earliest, latest; /* of the frames' timestamps */
} vf_packet_stats;

vf_packet_stats vf_packet_stats_open(const vf_demuxer *demuxer);
void vf_packet_stats_close(vf_packet_stats *stats);

/* Takes each packet that goes to the decoder before vf_skip is called. */
void vf_packet_stats_add(vf_packet_stats *stats, const AVPacket *packet);

typedef struct {
    int64_t first_timestamp; /* of the first frame that the decoder gave */
    bool (*is_early)(void *context, vf_frame_position frame); /* whether it lies before the start */
    void *context;
} vf_skip_goal;

/* Drops the demuxer's packets up to the last key frame that has only early frames before it, and
 * returns that frame's place; or drops none and returns number 0. After a flush, the decoder may
 * give broken frames with earlier timestamps, and should then give that one. */
vf_frame_position vf_skip(vf_packet_stats *stats, vf_demuxer *demuxer, const vf_skip_goal *goal);

#endif
