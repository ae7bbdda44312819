/* Decides whether a live stream gets decoding threads. Each such thread holds a frame back, which
 * would delay a camera's records; but a quick pipe needs them all. So a stream begins on one
 * thread, and its first packets are kept. If the decoder proves slower than the sender, they are
 * played again to one that has many. */
#ifndef VF_IO_INPUT_VIDEO_THREAD_PROBE_H
#define VF_IO_INPUT_VIDEO_THREAD_PROBE_H

#include "io/ffmpeg/demuxer.h"

enum { VF_THREAD_PROBE_PACKETS = 64 };

/* A zeroed probe is off: packets just pass through. */
typedef struct {
    bool running;
    AVPacket *packets[VF_THREAD_PROBE_PACKETS];
    int count, replayed;
    int64_t bytes;
    double busy;    /* seconds spent on getting frames, which the caller adds up ... */
    double waiting; /* ... and the part of them spent on getting packets */
} vf_thread_probe;

/* Like vf_demuxer_take. */
AVPacket *vf_thread_probe_take(vf_thread_probe *probe, vf_demuxer *demuxer);

/* Ask before each packet. True at most once, and then the packets come again from the first. */
bool vf_thread_probe_wants_threads(vf_thread_probe *probe);

void vf_thread_probe_close(vf_thread_probe *probe);

#endif
