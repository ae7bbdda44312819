/* denseflow's PNG, which packs a whole field and its own scale into 8-bit RGB. */
#ifndef VF_IO_DENSEFLOW_PACKED_H
#define VF_IO_DENSEFLOW_PACKED_H

#include "core/shapes.h"
#include "io/file.h"

/* Blue is 128 + 128 u / Bx and green is 128 + 128 v / By. Red is Bx / 4 down to the middle row, and
 * By / 4 below it. The bounds follow from the field's longest u and v. */
void vf_packed_write(vf_file *file, const float *field, vf_size size);

#endif
