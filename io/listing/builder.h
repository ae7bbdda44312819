/* A listing under construction: the jobs so far, and the memory that they point into. */
#ifndef VF_IO_LISTING_BUILDER_H
#define VF_IO_LISTING_BUILDER_H

#include <sys/stat.h>

#include "core/status.h"
#include "io/listing/job.h"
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
    const char *outputs[VF_MAX_OUTPUTS]; /* real paths of the output directories that exist */
    int output_count;
    vf_skipped skipped;
    void **owned;
    int owned_count;
    void *seen; /* a tsearch() tree */
} vf_listing_builder;

/* Takes ownership of memory from malloc(), and returns it. NULL if it was NULL, or without memory.
 */
void *vf_builder_own(vf_listing_builder *builder, void *memory);

/* Sets *is_new unless this entry of this directory was visited before. "." is the directory itself.
 * The entry must last as long as the builder. */
vf_status vf_builder_visit(vf_listing_builder *builder, const struct stat *directory,
                           const char *entry, bool *is_new, vf_error *err);

vf_status vf_builder_add(vf_listing_builder *builder, vf_listed_job job, vf_folder_spec spec,
                         vf_error *err);
/* Gives the job at this index a copy of the array. */
vf_status vf_builder_set_inputs(vf_listing_builder *builder, int index, const char *const *inputs,
                                int count, vf_error *err);
void vf_builder_free(vf_listing_builder *builder);

#endif
