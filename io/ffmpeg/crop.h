/* The crop that a container states: the clean aperture of MP4 and MOV, and Matroska's PixelCrop.
 * FFmpeg passes neither on before 7.1, so it is read from the header's bytes. */
#ifndef VF_IO_FFMPEG_CROP_H
#define VF_IO_FFMPEG_CROP_H

#include "io/ffmpeg/bytes.h"

typedef struct {
    vf_rect shown; /* in stored pixels; empty if there is no crop, or it makes no sense */
    /* Where the container gives the shown part a display size, the pixels' width over height, which
     * FFmpeg may have worked out from the whole picture. Otherwise 0. */
    double pixel_aspect;
} vf_container_crop;

vf_container_crop vf_mov_crop(const vf_bytes *bytes, int track_id);
/* Of the video track that has so many before it. */
vf_container_crop vf_matroska_crop(const vf_bytes *bytes, int earlier_videos);

#endif
