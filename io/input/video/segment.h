/* Finds segments: runs of packets that decode on their own to exactly the frames that serial
 * decoding gives. A segment begins and ends at an IDR boundary, after which nothing refers to
 * anything earlier. The key frame of an open GOP is no such boundary. */
#ifndef VF_IO_INPUT_VIDEO_SEGMENT_H
#define VF_IO_INPUT_VIDEO_SEGMENT_H

#include "io/ffmpeg/bitstream.h"
#include "io/ffmpeg/demuxer.h"

/* The minimum exceeds any decoder's delay, so a segment's packets always push out all frames of the
 * one before. Only the last segment may be shorter. */
enum { VF_MIN_SEGMENT_FRAMES = 48, VF_MAX_SEGMENT_FRAMES = 1024 };

typedef struct {
    vf_bitstream bitstream;
    bool parameters_changed; /* since the first key packet */
    int64_t latest;          /* the highest timestamp in the segments so far */
} vf_segment_finder;

typedef struct {
    int frames;                                /* and packets; 0 if there is any doubt */
    int64_t timestamps[VF_MAX_SEGMENT_FRAMES]; /* in the order in which the frames must come */
} vf_segment;

vf_segment_finder vf_segment_finder_open(const vf_demuxer *demuxer);
void vf_segment_finder_close(vf_segment_finder *finder);

/* Takes each packet after the first key packet that is in no segment. True at an IDR boundary. */
bool vf_segment_finder_pass(vf_segment_finder *finder, const AVPacket *packet);

/* The segment of at most so many frames that begins with the demuxer's next packet, which stays
 * there with all the others. */
void vf_segment_find(vf_segment_finder *finder, vf_demuxer *demuxer, int longest,
                     vf_segment *segment);

#endif
