/* The encoder of all video that vflow compresses: 4:2:0 in limited-range BT.601, without
 * reordering. The same frames give the same bytes, whatever the number of CPUs. */
#ifndef VF_IO_FFMPEG_ENCODER_H
#define VF_IO_FFMPEG_ENCODER_H

#include <libavcodec/avcodec.h>

#include "core/shapes.h"

enum {
    /* In a second: the usual rates divide it, and MPEG-4 allows under 2^16. */
    VF_ENCODER_TICKS = 60000,
    VF_ENCODER_MAX_PAUSE = 3600, /* seconds; MPEG-4 allows no more */
};

typedef struct {
    vf_size size;
    double fps;          /* the usual rate, or 0 if unknown */
    double pixel_aspect; /* width over height; 0 means 1 */
} vf_video_format;

/* "libx264" where FFmpeg has it, and else "mpeg4". */
const char *vf_best_encoder(void);

/* Odd sides are rounded up. Returns an FFmpeg code; *opened is freed even after a failure. */
int vf_encoder_open(AVCodecContext **opened, const char *name, vf_video_format format);

#endif
