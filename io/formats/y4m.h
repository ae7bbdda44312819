/* YUV4MPEG2 streams: 4:2:0, in limited-range BT.601. */
#ifndef VF_IO_FORMATS_Y4M_H
#define VF_IO_FORMATS_Y4M_H

#include "io/formats/video.h"

void vf_y4m_write_header(vf_file *file, vf_video_format format);

/* rgb holds r, g, b for each pixel. Sides may be odd. */
void vf_y4m_write_frame(vf_file *file, const uint8_t *rgb, vf_size size);

/* One plane in full range, so that every byte is kept. */
void vf_y4m_write_grey_header(vf_file *file, vf_video_format format);
void vf_y4m_write_grey_frame(vf_file *file, const uint8_t *grey, vf_size size);

#endif
