/* An image as any of the image libraries has decoded it. */
#ifndef VF_IO_INPUT_COMMON_IMAGE_H
#define VF_IO_INPUT_COMMON_IMAGE_H

#include <libavutil/frame.h>

#include "core/frame/picture.h"
#include "core/status.h"

enum { VF_IMAGE_WARNING_SIZE = 120 };

typedef struct {
    AVFrame *frame; /* the caller's to free; NULL after a failure */
    vf_orientation orientation;
    /* Part of the frame is wrong. With an error that is damage: the file is broken, not merely one
     * that vflow refuses. */
    bool damaged;
    char warning[VF_IMAGE_WARNING_SIZE]; /* what the frame leaves out of the file, or empty */
} vf_image;

#endif
