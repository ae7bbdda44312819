/* NumPy's .npy files: a header and then values. They are written as version 1.0, in C order. */
#ifndef VF_IO_FORMATS_NPY_H
#define VF_IO_FORMATS_NPY_H

#include <stdint.h>

#include "core/graph/output.h"
#include "io/file.h"
#include "io/formats/flow_layout.h"

#define VF_NPY_SIGNATURE "\x93NUMPY"

/* Every header has this length, so one can be written after its values. */
enum { VF_NPY_HEADER_BYTES = 128 };

/* Takes two to four dimensions, of which only the first may exceed VF_MAX_SIDE. */
void vf_npy_write_header(vf_file *file, vf_dtype dtype, const int64_t *shape, int dimensions);

/* f16 is rounded to nearest, ties to even. u8 maps -bound..bound to 0..255. Gives the number of
 * values that u8 clips. */
int64_t vf_npy_write_values(vf_file *file, vf_dtype dtype, double bound, const float *values,
                            size_t count);

/* Takes floats in any version and order, of shape (H, W, 2) or failing that (2, H, W), and stacks
 * of either. */
vf_status vf_npy_inspect(const uint8_t *bytes, size_t length, vf_flow_layout *layout,
                         vf_error *err);

#endif
