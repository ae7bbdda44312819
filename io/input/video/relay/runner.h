/* One decoder of a relay, on a thread of its own. It is never flushed, which would cost NVDEC a new
 * start, so a leg's last frames come only once it has the next leg or its end.
 *
 * One thread drives it. It gives up at the first sign of damage, at a frame of another look, or
 * if it is to use NVDEC and cannot. */
#ifndef VF_IO_INPUT_VIDEO_RELAY_RUNNER_H
#define VF_IO_INPUT_VIDEO_RELAY_RUNNER_H

#include "io/ffmpeg/decoder.h"
#include "io/input/video/relay/look.h"

typedef struct vf_runner vf_runner;

typedef struct {
    const AVCodecParameters *parameters; /* copied */
    vf_decoder_options options;
    /* The stream's first key packet, which it decodes for nothing. That starts NVDEC, and carries
     * headers that come only once, such as which x264's quirks to allow for. */
    const AVPacket *primer;
    int most_frames; /* that wait to be taken */
    vf_look look;
} vf_runner_plan;

/* NULL if there are no threads or memory for it. */
vf_runner *vf_runner_start(const vf_runner_plan *plan);
/* Lets it begin to end, so that several do that at once. */
void vf_runner_dismiss(vf_runner *runner);
void vf_runner_close(vf_runner *runner);

typedef enum { VF_RUNNER_STARTING, VF_RUNNER_READY, VF_RUNNER_FAILED } vf_runner_state;
vf_runner_state vf_runner_state_of(vf_runner *runner);

/* Hands over a packet; NULL says that no more will come. It never waits while the runner has at
 * most two legs. */
void vf_runner_give(vf_runner *runner, AVPacket *packet);

/* Waits for its next frame. False if it has given up, or has no more. */
bool vf_runner_take(vf_runner *runner, AVFrame *frame, vf_decoder_output *output);

#endif
