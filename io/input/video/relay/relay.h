/* Decodes one file with several decoders at once. They take its legs in turn, and their frames are
 * given in order.
 *
 * The track's own decoder begins. The relay watches its packets, takes over at a cut, and hands
 * back at the end or before the first leg that is in doubt. It runs once. */
#ifndef VF_IO_INPUT_VIDEO_RELAY_RELAY_H
#define VF_IO_INPUT_VIDEO_RELAY_RELAY_H

#include "io/input/video/means.h"
#include "io/input/video/relay/leg.h"
#include "io/input/video/relay/runner.h"

typedef struct {
    /* All zero is a relay that is over. */
    enum { VF_RELAY_OVER, VF_RELAY_WATCHING, VF_RELAY_HIRED, VF_RELAY_RUNNING } state;
    vf_demuxer *demuxer;
    const vf_means *means;
    vf_decoder_options options;
    vf_leg_finder finder;
    AVPacket *primer;

    bool nvdec_failed;
    vf_team team;
    vf_runner *runners[VF_MAX_RUNNERS];
    int count;     /* of the runners */
    vf_leg *legs;  /* a ring of two for each */
    int64_t dealt; /* legs */
    bool all_dealt;
    int64_t leg; /* where the next frame is ... */
    int frame;   /* ... and its place there */
} vf_relay;

/* The options are those of the track's decoder. The relay stays in place, and is always closed. */
void vf_relay_open(vf_relay *relay, vf_demuxer *demuxer, const vf_means *means,
                   vf_decoder_options options);
void vf_relay_close(vf_relay *relay);

/* Is called before the track's decoder takes each packet, with the look of the frames so far if
 * the relay may take over here, or else NULL. True if it does: then drain that decoder. */
bool vf_relay_takes_over(vf_relay *relay, const vf_look *look);

typedef enum {
    VF_RELAY_FRAME,
    VF_RELAY_DONE, /* the demuxer's next packet follows the frames that it gave */
    VF_RELAY_LOST  /* those frames were right, but the packets of the next are gone */
} vf_relay_outcome;

/* While it is running. */
vf_relay_outcome vf_relay_next(vf_relay *relay, AVFrame *frame, vf_decoder_output *output);

#endif
