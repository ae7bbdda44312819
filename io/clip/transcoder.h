/* Decodes a clip's video packets and encodes the frames anew, for video that cannot be copied. */
#ifndef VF_IO_CLIP_TRANSCODER_H
#define VF_IO_CLIP_TRANSCODER_H

#include "io/clip/layout.h"

typedef struct vf_transcoder vf_transcoder;

/* Takes each new packet, with its time in seconds. */
typedef struct {
    void (*write)(void *context, AVPacket *packet, double time);
    void *context;
} vf_packet_writer;

/* For a layout that has an original. A range that is in use gives the samples' black and white.
 * *transcoder is closed even after a failure. */
vf_status vf_transcoder_open(vf_transcoder **transcoder, const vf_clip_layout *layout,
                             vf_range range, vf_packet_writer writer, vf_error *err);
/* Takes NULL. */
void vf_transcoder_close(vf_transcoder *transcoder);

/* Takes the packets from a key packet on, and may alter them; NULL ends the clip. Frames before
 * time 0 are decoded but left out, and so are those that cannot be decoded. */
vf_status vf_transcode(vf_transcoder *transcoder, AVPacket *packet, double time, vf_error *err);

#endif
