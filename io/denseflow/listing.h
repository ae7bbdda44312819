/* Turns denseflow's one input into jobs. */
#ifndef VF_IO_DENSEFLOW_LISTING_H
#define VF_IO_DENSEFLOW_LISTING_H

#include "io/listing/list.h"
#include "io/listing/listing.h"

typedef struct {
    vf_listing listing; /* is_batch if the input is a list */
    vf_list list;
} vf_denseflow_listing;

/* A job's folder is "[class/]stem". An entry that is listed again is left out, and one that needs
 * an earlier entry's folder has an error. The input must outlast the listing, which is freed even
 * after a failure. A failure's message names the list. */
vf_status vf_denseflow_list(const char *input, bool class_folders, vf_denseflow_listing *listed,
                            vf_error *err);
void vf_denseflow_listing_free(vf_denseflow_listing *listed);

/* Whether an input's stem is shorter than its name, which may end with slashes. */
bool vf_denseflow_has_extension(const char *name);

#endif
