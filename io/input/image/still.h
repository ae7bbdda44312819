/* What an image file's own bytes say about it, where FFmpeg's versions differ or stay silent. */
#ifndef VF_IO_INPUT_IMAGE_STILL_H
#define VF_IO_INPUT_IMAGE_STILL_H

#include <libavcodec/codec_id.h>

#include "core/frame/picture.h"

typedef struct {
    enum AVCodecID codec; /* AV_CODEC_ID_NONE if this is no known kind of image */
    vf_orientation orientation;
    bool several; /* it is an animation, or a TIFF of more than one page */
    bool unread;  /* the file is too large, or cannot be read */
} vf_still;

/* The bytes may be damaged or cut short. The name counts only for a kind that has no signature. */
vf_still vf_still_inspect(const char *name, const uint8_t *data, size_t size);

#endif
