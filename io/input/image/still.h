/* What an image file's own bytes say about it, where FFmpeg's versions differ or stay silent. */
#ifndef VF_IO_INPUT_IMAGE_STILL_H
#define VF_IO_INPUT_IMAGE_STILL_H

#include <libavcodec/codec_id.h>

#include "core/frame/picture.h"

typedef enum { VF_STILL_UNKNOWN, VF_STILL_FFMPEG, VF_STILL_TIFF, VF_STILL_HEIF } vf_still_format;

typedef struct {
    vf_still_format format;
    enum AVCodecID codec; /* of VF_STILL_FFMPEG, like the next two */
    vf_orientation orientation;
    size_t exif_mark; /* where the name of the EXIF block lies in a JPEG or WebP, or 0 */
    bool several;     /* it is an animation */
    bool unread;      /* the file is too large, or cannot be read */
} vf_still;

/* The bytes may be damaged or cut short. The name counts only for a kind that has no signature. */
vf_still vf_still_inspect(const char *name, const uint8_t *data, size_t size);

#endif
