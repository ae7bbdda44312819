/* Finds the videos and the folders of images below a directory. */
#ifndef VF_IO_LISTING_SEARCH_H
#define VF_IO_LISTING_SEARCH_H

#include "io/listing/builder.h"

/* spec is the directory's own. It and path must last as long as the builder. What cannot be read
 * becomes a job with an error, so this fails only without memory. */
vf_status vf_search_directory(vf_listing_builder *builder, const char *path, vf_folder_spec spec,
                              vf_error *err);

#endif
