/* Gives each job a folder that no other job has. */
#ifndef VF_IO_LISTING_LAYOUT_H
#define VF_IO_LISTING_LAYOUT_H

#include "io/listing/found.h"

/* Sets each job's folder, whatever order they are in, and fills sorted with all of them in the
 * order of their folders. */
vf_status vf_layout(vf_found *found, vf_found_job **sorted, vf_error *err);

#endif
