/* The two ways in which files say how a picture is to be turned. */
#ifndef VF_IO_FFMPEG_ORIENTATION_H
#define VF_IO_FFMPEG_ORIENTATION_H

#include <stdlib.h>

#include "core/frame/picture.h"

/* The nearest quarter turn or flip to a 3x3 display matrix, which shows stored pixel (x, y) at
 * (a x + c y, b x + d y). Takes NULL. */
static inline vf_orientation vf_orientation_of_matrix(const int32_t *matrix)
{
    if (!matrix)
        return (vf_orientation){ 0 };
    const int32_t a = matrix[0], b = matrix[1], c = matrix[3], d = matrix[4];
    if (llabs(b) + llabs(c) > llabs(a) + llabs(d))
        return (vf_orientation){ .flip_x = c < 0, .flip_y = b < 0, .transpose = true };
    return (vf_orientation){ .flip_x = a < 0, .flip_y = d < 0 };
}

/* EXIF's values are 1 to 8; others mean upright. */
static inline vf_orientation vf_orientation_of_exif(uint32_t value)
{
    return (vf_orientation){ .flip_x = value == 2 || value == 3 || value == 6 || value == 7,
                             .flip_y = value == 3 || value == 4 || value == 7 || value == 8,
                             .transpose = value >= 5 && value <= 8 };
}

static inline vf_size vf_turned_size(vf_size size, vf_orientation orientation)
{
    return vf_displayed_size(&(vf_picture){ .size = size, .orientation = orientation });
}

#endif
