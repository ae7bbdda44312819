/* HEIC and AVIF files as libheif decodes them. A file's picture is its primary image, which comes
 * already cropped, turned and flipped. */
#ifndef VF_IO_INPUT_IMAGE_HEIF_H
#define VF_IO_INPUT_IMAGE_HEIF_H

#include "io/input/common/image.h"

/* From the header alone; 0x0 if that cannot be read. */
vf_size vf_heif_size(const uint8_t *data, size_t size);

/* The caller frees image->frame, even after a failure. */
vf_status vf_heif_decode(const uint8_t *data, size_t size, vf_image *image, vf_error *err);

#endif
