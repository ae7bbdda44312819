/* One of FFmpeg's muxers, writing to a file that is already open. */
#ifndef VF_IO_FFMPEG_MUXER_H
#define VF_IO_FFMPEG_MUXER_H

#include <libavformat/avformat.h>

#include "core/date.h"
#include "io/file.h"

/* The comment in every video that vflow writes. */
#define VF_VIDEO_SIGNATURE "Written by vflow"

/* A frame rate as the fraction that files state, such as 30000/1001. */
static inline AVRational vf_av_rate(double fps)
{
    return av_d2q(fps, 1001000);
}

/* A pixel aspect, or 0 for square pixels, as a fraction that MPEG-4 can state. */
static inline AVRational vf_av_aspect(double pixel_aspect)
{
    return av_d2q(pixel_aspect > 0 ? av_clipd(pixel_aspect, 1.0 / 255, 255) : 1, 255);
}

/* The file is empty and can seek; with NULL, nothing is written. Returns an FFmpeg code. *muxer has
 * no streams yet, and is closed even after a failure. */
int vf_muxer_open(AVFormatContext **muxer, const char *container, vf_file *file);

/* Tags the video with when it began, if that is known. Returns an FFmpeg code. */
int vf_muxer_set_date(AVFormatContext *muxer, vf_date date);

/* Leaves the file open. Takes NULL. */
void vf_muxer_close(AVFormatContext *muxer);

/* Formats the file's failure, or else an FFmpeg code, as "NAME: cannot DOING: cause". */
vf_status vf_muxer_status(const vf_file *file, const char *name, int code, const char *doing,
                          vf_error *err);

#endif
