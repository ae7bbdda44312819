/* Flow in a Portable Float Map, as in FlyingThings3D: u, v and an unused third value for each
 * pixel, in rows from the bottom up. */
#ifndef VF_IO_FORMATS_PFM_H
#define VF_IO_FORMATS_PFM_H

#include "io/file.h"
#include "io/formats/flow_layout.h"

#define VF_PFM_SIGNATURE "PF"
#define VF_GREY_PFM_SIGNATURE "Pf"

/* field holds u, v for each pixel. */
void vf_pfm_write(vf_file *file, const float *field, vf_size size);

vf_status vf_pfm_inspect(const uint8_t *bytes, size_t length, vf_flow_layout *layout,
                         vf_error *err);

#endif
