/* A listing under construction: the jobs so far, and the memory that they point into. */
#ifndef VF_IO_LISTING_BUILDER_H
#define VF_IO_LISTING_BUILDER_H

#include "core/status.h"
#include "io/file_set.h"
#include "io/listing/request.h"
#include "io/listing/skipped.h"

/* How a job's folder is named: after the last `parts` parts of the input's path, less its
 * extension. */
typedef struct {
    const char *path;      /* normalised, as by vf_path_normalise() */
    const char *extension; /* where the stem ends, inside path */
    int parts;             /* may be 0, or more than there are */
} vf_folder_spec;

typedef struct {
    vf_listed_job job; /* without inputs if its name is the only one */
    vf_folder_spec spec;
    char *folder; /* owned */
} vf_pending_job;

/* Starts as zero. */
typedef struct vf_listing_storage {
    vf_pending_job *jobs;
    int count;
    const char *outputs[VF_MAX_ANALYSES]; /* real paths of the output directories that exist */
    int output_count;
    vf_skipped skipped;
    void **owned;
    int owned_count;
    /* By directory and name, not by inode: two links to one video are two inputs, and the user
     * expects results for each. "." is the directory itself. */
    vf_file_set seen;
} vf_listing_builder;

/* Takes ownership of memory from malloc(), and returns it. NULL if it was NULL, or without memory.
 */
void *vf_builder_own(vf_listing_builder *builder, void *memory);

vf_status vf_builder_add(vf_listing_builder *builder, vf_listed_job job, vf_folder_spec spec,
                         vf_error *err);
/* Gives the job at this index a copy of the array. */
vf_status vf_builder_set_inputs(vf_listing_builder *builder, int index, const char *const *inputs,
                                int count, vf_error *err);
void vf_builder_free(vf_listing_builder *builder);

#endif
