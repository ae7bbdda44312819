/* A wait for a sender. It ends when a stop is wanted, or when the sender has stalled. */
#ifndef VF_IO_FFMPEG_WAIT_H
#define VF_IO_FFMPEG_WAIT_H

#include <libavformat/avio.h>

#include "io/ffmpeg/failure.h"

/* Set stop and leave the rest 0. */
typedef struct {
    const vf_stop *stop;
    double seconds, last_poll;
    bool stalled; /* for good */
} vf_wait;

/* Starts the clock from 0, so that time spent on other things does not count. */
void vf_wait_begin(vf_wait *wait);

/* To be asked several times a second. */
bool vf_wait_is_over(vf_wait *wait);

/* Sleeps as part of the wait. Returns false as soon as that is over. */
bool vf_wait_pause(vf_wait *wait, double seconds);

/* Lets FFmpeg ask that during its own waits. */
AVIOInterruptCB vf_wait_callback(vf_wait *wait);

/* Fails with VF_ERR_INTERRUPTED if a stop is wanted, and with VF_ERR_INPUT after a stall. */
vf_status vf_wait_check(const vf_wait *wait, vf_error *err);

#endif
