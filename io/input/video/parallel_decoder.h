/* Decodes one file with several decoders at once. They take its legs in turn, and their frames are
 * given in order.
 *
 * The track's own decoder begins. The relay watches its packets, takes over at a cut, and hands
 * back at the end or before the first leg that is in doubt. It runs once. */
#ifndef VF_IO_INPUT_VIDEO_PARALLEL_DECODER_H
#define VF_IO_INPUT_VIDEO_PARALLEL_DECODER_H

#include "io/input/video/segment.h"
#include "io/input/video/strategy.h"
#include "io/input/video/worker.h"

typedef struct {
    /* All zero is a relay that is over. */
    enum { VF_PARALLEL_OFF, VF_PARALLEL_WAITING, VF_PARALLEL_STARTING, VF_PARALLEL_RUNNING } state;
    vf_demuxer *demuxer;
    const vf_decoding_strategy *means;
    vf_decoder_options options;
    vf_segment_finder finder;
    AVPacket *primer;

    bool nvdec_failed;
    vf_worker_plan team;
    vf_worker *runners[VF_MAX_WORKERS];
    int count;        /* of the runners */
    vf_segment *legs; /* a ring of two for each */
    int64_t dealt;    /* legs */
    bool all_dealt;
    int64_t leg; /* where the next frame is ... */
    int frame;   /* ... and its place there */
} vf_parallel_decoder;

/* The options are those of the track's decoder. The relay stays in place, and is always closed. */
void vf_parallel_open(vf_parallel_decoder *relay, vf_demuxer *demuxer,
                      const vf_decoding_strategy *means, vf_decoder_options options);
void vf_parallel_close(vf_parallel_decoder *relay);

/* Is called before the track's decoder takes each packet, with the look of the frames so far if
 * the relay may take over here, or else NULL. True if it does: then drain that decoder. */
bool vf_parallel_takes_over(vf_parallel_decoder *relay, const vf_frame_format *look);

typedef enum {
    VF_PARALLEL_FRAME,
    VF_PARALLEL_DONE,  /* the demuxer's next packet follows the frames that it gave */
    VF_PARALLEL_FAILED /* those frames were right, but the packets of the next are gone */
} vf_parallel_outcome;

/* While it is running. */
vf_parallel_outcome vf_parallel_next(vf_parallel_decoder *relay, AVFrame *frame,
                                     vf_decoder_output *output);

#endif
