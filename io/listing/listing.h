/* Turns what the user named into jobs, each with a folder of its own. */
#ifndef VF_IO_LISTING_LISTING_H
#define VF_IO_LISTING_LISTING_H

#include <stddef.h>

#include "core/status.h"
#include "io/listing/job.h"
#include "io/listing/skipped.h"

typedef struct {
    vf_listed_job *jobs; /* of this shard, in an order that depends only on the names */
    size_t count;
    size_t others; /* the other shards' jobs, which come next in `jobs` and have no folder */
    vf_shard shard;
    bool is_batch;      /* anything but one job that was named directly */
    vf_skipped skipped; /* set even if there is no job */
    struct vf_listing_storage *storage;
} vf_listing;

/* Fails with VF_ERR_USAGE if the request makes no sense, and with VF_ERR_INPUT if the list cannot
 * be read or there is no job in any shard; the message names the file. The listing needs
 * vf_listing_free() even then. */
vf_status vf_listing_make(const vf_listing_request *request, vf_listing *listing, vf_error *err);
void vf_listing_free(vf_listing *listing);

#endif
