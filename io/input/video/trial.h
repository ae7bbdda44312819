/* Each decoding thread holds a frame back, which would delay a camera's records; but a quick pipe
 * needs them all. So a stream begins on one thread, and its first packets are kept. If the decoder
 * proves slower than the sender, they are played again to one that has many. */
#ifndef VF_IO_INPUT_VIDEO_TRIAL_H
#define VF_IO_INPUT_VIDEO_TRIAL_H

#include "io/ffmpeg/demuxer.h"

enum { VF_TRIAL_PACKETS = 64 };

/* All zero is no trial: packets just pass through. */
typedef struct {
    bool running;
    AVPacket *packets[VF_TRIAL_PACKETS];
    int count, replayed;
    int64_t bytes;
    double busy;    /* seconds spent on getting frames, which the caller adds up ... */
    double waiting; /* ... and the part of them spent on getting packets */
} vf_trial;

/* Like vf_demuxer_take. */
AVPacket *vf_trial_take(vf_trial *trial, vf_demuxer *demuxer);

/* Ask before each packet. True at most once, and then the packets come again from the first. */
bool vf_trial_calls_for_threads(vf_trial *trial);

void vf_trial_close(vf_trial *trial);

#endif
