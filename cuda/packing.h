/* How the samples of a picture are laid out in one buffer on the GPU. */
#ifndef VF_CUDA_PACKING_H
#define VF_CUDA_PACKING_H

#include "core/frame/picture.h"

enum { VF_PACKING_ALIGNMENT = 256 };

/* The memory that holds one channel, or several interleaved. It is copied in one piece, padding
 * and all, which is quicker than row by row. */
typedef struct {
    const uint8_t *start, *end;
    size_t offset; /* in the buffer */
} vf_packed_plane;

typedef struct {
    vf_packed_plane planes[3];
    int count;
    int channels, plane_of[3];
    size_t bytes;
} vf_packing;

/* Of the picture's first so many channels. */
vf_packing vf_packing_of(const vf_picture *picture, int channels);

/* Points those channels at their copies in the buffer. */
void vf_packing_apply(const vf_packing *packing, const uint8_t *buffer, vf_picture *picture);

#endif
