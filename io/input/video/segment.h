/* Finds legs: runs of packets that a decoder of their own turns into the very frames that one
 * decoder would give which had seen all the packets before. A leg begins and ends at a cut, where
 * nothing refers to anything earlier. Key frames alone are no such places. */
#ifndef VF_IO_INPUT_VIDEO_SEGMENT_H
#define VF_IO_INPUT_VIDEO_SEGMENT_H

#include "io/ffmpeg/bitstream.h"
#include "io/ffmpeg/demuxer.h"

/* A decoder holds fewer frames back than the first, so the next leg always brings out all of the
 * one before. Only the last may be shorter. */
enum { VF_MIN_SEGMENT_FRAMES = 48, VF_MAX_SEGMENT_FRAMES = 1024 };

typedef struct {
    vf_bitstream bitstream;
    bool parameters_changed; /* since the first key packet */
    int64_t latest;          /* the highest timestamp in the legs so far */
} vf_segment_finder;

typedef struct {
    int frames;                                /* and packets; 0 if there is any doubt */
    int64_t timestamps[VF_MAX_SEGMENT_FRAMES]; /* in the order in which the frames must come */
} vf_segment;

vf_segment_finder vf_segment_finder_open(const vf_demuxer *demuxer);
void vf_segment_finder_close(vf_segment_finder *finder);

/* Takes each packet after the first key packet that is in no leg. Gives whether it is a cut. */
bool vf_segment_finder_pass(vf_segment_finder *finder, const AVPacket *packet);

/* The leg of at most so many frames that begins with the demuxer's next packet, which stays there
 * with all the others. */
void vf_segment_find(vf_segment_finder *finder, vf_demuxer *demuxer, int longest, vf_segment *leg);

#endif
