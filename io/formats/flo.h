/* Middlebury's .flo files. */
#ifndef VF_IO_FORMATS_FLO_H
#define VF_IO_FORMATS_FLO_H

#include "io/file.h"
#include "io/formats/flow_layout.h"

#define VF_FLO_SIGNATURE "PIEH"

/* field holds u, v for each pixel. */
void vf_flo_write(vf_file *file, const float *field, vf_size size);
/* The same, with the format's value for unknown flow in place of each NaN. */
void vf_flo_write_sparse(vf_file *file, const float *field, vf_size size);

vf_status vf_flo_inspect(const uint8_t *bytes, size_t length, vf_flow_layout *layout,
                         vf_error *err);

#endif
