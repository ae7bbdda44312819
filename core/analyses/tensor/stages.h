/* The stage that makes tensors. Its results are the same bits on every back end. */
#ifndef VF_CORE_ANALYSES_TENSOR_STAGES_H
#define VF_CORE_ANALYSES_TENSOR_STAGES_H

#include "core/analyses/tensor/lookup.h"
#include "core/backend.h"

/* Looks up each byte of `count` frames, and writes their channels one after another without
 * padding. Elements are counted from the start of their frame. The first channel of frame i is
 * plane (first + i) % ring of in, and each further one lies channel_step bytes on. */
typedef struct {
    vf_byte_planes in;
    int first, count, ring;
    int channels;
    ptrdiff_t channel_step;
    vf_lookup lookup; /* of 2 or 4 bytes */
    void *out;
} vf_map_values;

typedef struct vf_tensor_stages {
    void (*map_values)(vf_backend *be, const vf_map_values *stage);
} vf_tensor_stages;

VF_PIXEL const uint8_t *vf_channel_row(const vf_map_values *s, int frame, int channel, int y)
{
    return vf_byte_row(s->in, (s->first + frame) % s->ring, y) + channel * s->channel_step;
}

#endif
