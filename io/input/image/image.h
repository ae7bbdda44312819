/* Reads and decodes an image file. Any threads may call at once. */
#ifndef VF_IO_INPUT_IMAGE_IMAGE_H
#define VF_IO_INPUT_IMAGE_IMAGE_H

#include <libavcodec/packet.h>

#include "io/ffmpeg/failure.h"
#include "io/input/common/image.h"
#include "io/input/image/header.h"

/* as_opencv is as in a vf_input_request. */
vf_status vf_image_load(const char *name, bool as_opencv, const vf_stop *stop, vf_image *image,
                        vf_error *err);

/* The two halves of that, for the formats that FFmpeg decodes. The caller frees image->frame, even
 * after a failure. */
vf_status vf_image_read_file(const char *name, const vf_stop *stop, AVPacket *packet,
                             vf_error *err);
vf_status vf_image_decode(enum AVCodecID codec, AVPacket *packet, vf_image *image, vf_error *err);

/* The size as displayed, from the header alone where that tells it. */
vf_status vf_image_measure(const char *name, vf_size *size, vf_error *err);

/* What a file holds. A pipe, or a file that cannot be read, holds no known kind of image. */
vf_image_header vf_image_identify(const char *name);

/* Whether the file is an animated GIF, WebP or AVIF, or a TIFF of several frames. Only files that
 * are named as those are opened. */
bool vf_image_is_video(const char *name);

#endif
