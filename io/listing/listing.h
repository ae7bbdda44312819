/* Turns what the user named into jobs, each with a folder of its own. */
#ifndef VF_IO_LISTING_LISTING_H
#define VF_IO_LISTING_LISTING_H

#include "core/status.h"
#include "io/listing/request.h"

/* Fails with VF_ERR_USAGE if the request makes no sense, and with VF_ERR_INPUT if the list cannot
 * be read or there is no job in any shard; the message names the file. The listing needs
 * vf_listing_free() even then. */
vf_status vf_listing_make(const vf_listing_request *request, vf_listing *listing, vf_error *err);
void vf_listing_free(vf_listing *listing);

#endif
