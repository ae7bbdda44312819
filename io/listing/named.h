/* Makes jobs of the names that the user gave. */
#ifndef VF_IO_LISTING_NAMED_H
#define VF_IO_LISTING_NAMED_H

#include "io/listing/builder.h"

/* Adds the jobs of the request's names and then of its list, in that order. Sets *only_direct
 * unless there is a list or a directory. */
vf_status vf_add_named_inputs(vf_listing_builder *builder, const vf_listing_request *request,
                              bool *only_direct, vf_error *err);

#endif
