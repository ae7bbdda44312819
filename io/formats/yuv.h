/* Pictures as 4:2:0, in limited-range BT.601, with chroma centred among its four pixels. */
#ifndef VF_IO_FORMATS_YUV_H
#define VF_IO_FORMATS_YUV_H

#include "core/shapes.h"

enum { VF_YUV_Y, VF_YUV_U, VF_YUV_V, VF_YUV_PLANES };

/* Sides may be odd: those of the chroma are rounded up. */
vf_size vf_yuv_plane_size(vf_size size, int plane);

/* Converts row y of a plane. rgb holds r, g, b for each pixel of the picture. */
void vf_yuv_row(uint8_t *out, const uint8_t *rgb, vf_size size, int plane, int y);

#endif
