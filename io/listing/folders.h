/* Gives each job a folder that no other job has. */
#ifndef VF_IO_LISTING_FOLDERS_H
#define VF_IO_LISTING_FOLDERS_H

#include "io/listing/builder.h"

/* Sets each job's folder, whatever order they are in, and fills sorted with all of them in the
 * order of their folders. */
vf_status vf_assign_folders(vf_listing_builder *builder, vf_pending_job **sorted, vf_error *err);

#endif
