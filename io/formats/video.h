/* Video files that ordinary players open: H.264 where FFmpeg has libx264, and else MPEG-4 part 2,
 * in 4:2:0. Those need even sides, so an odd side's last column or row is repeated. The same frames
 * give the same bytes, whatever the number of CPUs. */
#ifndef VF_IO_FORMATS_VIDEO_H
#define VF_IO_FORMATS_VIDEO_H

#include "io/ffmpeg/encoder.h"
#include "io/file.h"

typedef struct vf_video vf_video;
typedef AVFrame vf_video_frame;

/* Whether the name ends in .mp4 or .mkv, in either case. */
bool vf_is_video_name(const char *name);

/* Converts r, g, b for each pixel into what the encoder takes. Any threads may call at once. NULL
 * without memory. */
vf_video_frame *vf_video_frame_from_rgb(const uint8_t *rgb, vf_size size);
/* Takes NULL. */
void vf_video_frame_free(vf_video_frame *frame);

/* Starts a video in an empty file that can seek. The name, which vf_is_video_name() accepts,
 * chooses the container and begins every message. Both must outlive the video. One thread at a time
 * uses a video. */
vf_status vf_video_open(vf_video **video, vf_file *file, const char *name, vf_video_format format,
                        vf_error *err);

/* The same with one of FFmpeg's encoders, "libx264" or "mpeg4". */
vf_status vf_video_open_with(const char *encoder, vf_video **video, vf_file *file, const char *name,
                             vf_video_format format, vf_error *err);

/* Adds a frame of the video's size, and leaves it to the caller to free. The video starts at the
 * first frame's time, in seconds. A frame that is not later than the last comes just after it,
 * and a pause of over an hour is cut to that. */
vf_status vf_video_write(vf_video *video, vf_video_frame *frame, double time, vf_error *err);

/* Writes the frames that the encoder still holds, and the index. Nothing is added afterwards. */
vf_status vf_video_finish(vf_video *video, vf_error *err);

/* Leaves the file open. Takes NULL. */
void vf_video_close(vf_video *video);

#endif
