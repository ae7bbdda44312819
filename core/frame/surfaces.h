/* A GPU's memory for decoded pictures. Decoders leave them there on their own threads, long before
 * they are ingested. Thread-safe. */
#ifndef VF_CORE_FRAME_SURFACES_H
#define VF_CORE_FRAME_SURFACES_H

#include "core/frame/picture.h"

typedef enum { VF_DECODE_UNKNOWN, VF_DECODE_OK, VF_DECODE_DAMAGED } vf_decode_status;

typedef struct vf_surfaces vf_surfaces;
struct vf_surfaces {
    void *context; /* the CUcontext that hardware decoders must share, or NULL */
    int engines;   /* about how many streams the GPU decodes at full speed; 0 without a context */

    /* How many bytes the GPU can still spare. */
    size_t (*room)(vf_surfaces *surfaces);
    /* A CUstream for one decoder, or NULL. */
    void *(*open_stream)(vf_surfaces *surfaces);
    void (*close_stream)(vf_surfaces *surfaces, void *stream);
    /* Copies a picture from the host or the GPU, after the stream's earlier work, and points it at
     * the copy. False if the GPU is full or has failed. */
    bool (*keep)(vf_surfaces *surfaces, void *stream, vf_picture *picture);
    /* Asks a CUvideodecoder about the picture of this index, which it has finished. */
    vf_decode_status (*decode_status)(vf_surfaces *surfaces, void *decoder, int index);
    /* Work that is already enqueued may still read the surface. */
    void (*release)(vf_surfaces *surfaces, vf_surface *surface);
    /* Every surface must have been released, and every batch that reads one waited for. */
    void (*close)(vf_surfaces *surfaces);
};

#endif
