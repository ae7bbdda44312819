/* Images as PNG files and as video. */
#ifndef VF_IO_WRITE_IMAGES_H
#define VF_IO_WRITE_IMAGES_H

#include "io/formats/video.h"
#include "io/write/job.h"

vf_video_format vf_video_format_of(const vf_write_job *job);

#endif
