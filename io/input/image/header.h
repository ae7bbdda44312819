/* Parses an image file's format, orientation and animation flag, which FFmpeg's versions report
 * differently or not at all. */
#ifndef VF_IO_INPUT_IMAGE_HEADER_H
#define VF_IO_INPUT_IMAGE_HEADER_H

#include <libavcodec/codec_id.h>

#include "core/frame/picture.h"

typedef enum { VF_IMAGE_UNKNOWN, VF_IMAGE_FFMPEG, VF_IMAGE_TIFF, VF_IMAGE_HEIF } vf_image_library;

typedef struct {
    vf_image_library format;
    enum AVCodecID codec; /* of VF_IMAGE_FFMPEG, like the next two */
    vf_orientation orientation;
    size_t exif_mark; /* where the name of the EXIF block lies in a JPEG or WebP, or 0 */
    bool several;     /* it is an animation */
    bool unread;      /* the file is too large, or cannot be read */
} vf_image_header;

/* Whether the name ends like a still image's. Such inputs together form one job. */
bool vf_is_image_name(const char *name);

/* The bytes may be damaged or cut short. The name counts only for a format that has no signature.
 */
vf_image_header vf_image_header_parse(const char *name, const uint8_t *data, size_t size);

#endif
