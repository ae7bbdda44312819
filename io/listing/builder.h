/* The jobs found so far, and the memory that a listing points into. */
#ifndef VF_IO_LISTING_BUILDER_H
#define VF_IO_LISTING_BUILDER_H

#include <sys/stat.h>

#include "io/listing/listing.h"

/* What a job's folder is made from: the last parts of the trail's stem. */
typedef struct {
    const char *trail;     /* as path.h defines it */
    const char *extension; /* where the stem ends, inside trail */
    int parts;             /* may be 0, or more than there are */
} vf_folder_spec;

typedef struct {
    vf_listed_job job; /* without inputs if its name is the only one */
    vf_folder_spec place;
    char *folder; /* owned */
} vf_found_job;

/* Starts as zero. */
typedef struct vf_listing_storage {
    vf_found_job *jobs;
    int count;
    const char *outputs[VF_MAX_OUTPUTS]; /* the real paths of those of the request's that exist */
    int output_count;
    vf_skipped skipped;
    void **kept;
    int kept_count;
    void *seen; /* a tsearch() tree */
} vf_found;

/* Takes over memory from malloc(), and returns it. NULL if it was NULL or cannot be kept. */
void *vf_found_keep(vf_found *found, void *memory);

/* Sets *is_new unless this entry of this directory was met before. "." is the directory itself.
 * The entry must last as long as found. */
vf_status vf_found_meet(vf_found *found, const struct stat *directory, const char *entry,
                        bool *is_new, vf_error *err);

vf_status vf_found_add(vf_found *found, vf_listed_job job, vf_folder_spec place, vf_error *err);
/* Gives the job at this index a copy of the array. */
vf_status vf_found_set_inputs(vf_found *found, int index, const char *const *inputs, int count,
                              vf_error *err);
void vf_found_free(vf_found *found);

#endif
