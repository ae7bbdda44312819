/* KITTI's flow files: 16-bit RGB PNGs, in steps of 1/64 pixel up to 512 pixels. */
#ifndef VF_IO_FORMATS_KITTI_H
#define VF_IO_FORMATS_KITTI_H

#include "core/analyses/flow/vectors.h"
#include "io/file.h"
#include "io/formats/flow_layout.h"

#define VF_PNG_SIGNATURE "\x89PNG\r\n\x1a\n"

enum { VF_KITTI_MAX_FLOW = 512 };

/* field holds u, v for each pixel, and both are NaN where they are unknown. */
void vf_kitti_write(vf_file *file, const float *field, vf_size size);
/* How many of the vectors exceed the format's range, and would be clipped. */
size_t vf_kitti_count_clipped(vf_vectors field);

vf_status vf_kitti_inspect(const uint8_t *bytes, size_t length, vf_flow_layout *layout,
                           vf_error *err);
/* Decodes a file that has passed inspection into a field of its size. */
vf_status vf_kitti_read(const uint8_t *bytes, size_t length, vf_vectors field, vf_error *err);

#endif
