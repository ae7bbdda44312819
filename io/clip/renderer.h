/* Makes frames for the encoder out of decoded pictures, upright and in the colours that the
 * analyses see. It works on the caller's thread. */
#ifndef VF_IO_CLIP_RENDERER_H
#define VF_IO_CLIP_RENDERER_H

#include "core/frame/ingest.h"
#include "io/formats/video.h"

typedef struct {
    vf_pool *pool;
    vf_backend *be;
    void *memory;
    vf_ingest ingest;
    vf_byte_planes planes;
    uint8_t *rgb;
} vf_renderer;

/* For pictures that are displayed at this size. renderer starts as zero, and is closed even after a
 * failure. */
vf_status vf_renderer_open(vf_renderer *renderer, vf_size size, vf_error *err);
void vf_renderer_close(vf_renderer *renderer);

/* The caller frees the frame. NULL without memory. */
vf_video_frame *vf_render(vf_renderer *renderer, const vf_picture *picture);

#endif
