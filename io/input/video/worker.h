/* One decoder of a relay, on a thread of its own. It is never flushed, which would cost NVDEC a new
 * start, so a leg's last frames come only once it has the next leg or its end.
 *
 * One thread drives it. It gives up at the first sign of damage, at a frame of another look, or
 * if it is to use NVDEC and cannot. */
#ifndef VF_IO_INPUT_VIDEO_WORKER_H
#define VF_IO_INPUT_VIDEO_WORKER_H

#include "io/ffmpeg/decoder.h"
#include "io/input/video/frame_format.h"

typedef struct vf_worker vf_worker;

typedef struct {
    const AVCodecParameters *parameters; /* copied */
    vf_decoder_options options;
    /* The stream's first key packet, which it decodes for nothing. That starts NVDEC, and carries
     * headers that come only once, such as which x264's quirks to allow for. */
    const AVPacket *primer;
    int most_frames; /* that wait to be taken */
    vf_frame_format look;
} vf_worker_options;

/* NULL if there are no threads or memory for it. */
vf_worker *vf_worker_start(const vf_worker_options *plan);
/* Lets it begin to end, so that several do that at once. */
void vf_worker_stop(vf_worker *runner);
void vf_worker_close(vf_worker *runner);

typedef enum { VF_WORKER_STARTING, VF_WORKER_READY, VF_WORKER_FAILED } vf_worker_state;
vf_worker_state vf_worker_state_of(vf_worker *runner);

/* Hands over a packet; NULL says that no more will come. It never waits while the runner has at
 * most two legs. */
void vf_worker_send(vf_worker *runner, AVPacket *packet);

/* Waits for its next frame. False if it has given up, or has no more. */
bool vf_worker_receive(vf_worker *runner, AVFrame *frame, vf_decoder_output *output);

#endif
