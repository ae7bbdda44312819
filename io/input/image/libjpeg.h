/* JPEG files as libjpeg decodes them, and so OpenCV. FFmpeg's pixels differ by a few levels. */
#ifndef VF_IO_INPUT_IMAGE_LIBJPEG_H
#define VF_IO_INPUT_IMAGE_LIBJPEG_H

#include <libavutil/frame.h>

#include "core/status.h"

/* Gives an RGB frame as it is stored, for the caller to free, or NULL if the file is too large, in
 * CMYK, or anything but a flawless JPEG. Fails only for lack of memory. */
vf_status vf_libjpeg_decode(const uint8_t *data, size_t size, AVFrame **frame, vf_error *err);

#endif
