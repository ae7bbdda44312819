/* The length that a container states, and whether the file is truncated. */
#ifndef VF_IO_FFMPEG_EXTENT_H
#define VF_IO_FFMPEG_EXTENT_H

#include "io/ffmpeg/demuxer_state.h"

typedef struct {
    int64_t frames; /* 0 if there is no good estimate */
    double seconds;
} vf_extent;

/* The nominal frame rate. The rate in the bitstream, which may be 0/1, is the second choice. */
double vf_nominal_fps(const vf_demuxer *demuxer, AVRational coded_rate);

/* origin is the first frame's timestamp in seconds. */
vf_extent vf_expected_extent(const vf_demuxer *demuxer, double fps, double origin);

/* Whether the input ended before its time. Ask when the demuxer has no more packets. */
bool vf_is_truncated(const vf_demuxer *demuxer);

/* Whether the data itself shows that it is complete, as an MP4's index does. Otherwise nothing
 * tells its end from a lost connection. Ask likewise. */
bool vf_has_ended_as_stated(const vf_demuxer *demuxer);

#endif
