/* Baseline JPEGs of quality 95, as denseflow writes them. */
#ifndef VF_IO_FORMATS_JPEG_H
#define VF_IO_FORMATS_JPEG_H

#include "core/shapes.h"
#include "io/file.h"

/* One component of a field, in grey: 0 for u and 1 for v. -bound..bound becomes 0..255. Gives the
 * number of values that this clips. */
int64_t vf_jpeg_write_flow(vf_file *file, const float *field, vf_size size, int component,
                           double bound);

/* Rows of r, g, b without padding, stored as 4:2:0. */
void vf_jpeg_write_picture(vf_file *file, const uint8_t *rgb, vf_size size);

#endif
