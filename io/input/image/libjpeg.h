/* JPEG files as libjpeg decodes them, and so OpenCV. FFmpeg's pixels differ by a few levels. */
#ifndef VF_IO_INPUT_IMAGE_LIBJPEG_H
#define VF_IO_INPUT_IMAGE_LIBJPEG_H

#include <libavutil/frame.h>

/* An RGB frame as it is stored, for the caller to free. NULL if the file is too large, in CMYK, or
 * anything but a flawless JPEG. */
AVFrame *vf_libjpeg_decode(const uint8_t *data, size_t size);

#endif
