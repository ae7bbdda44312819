/* Finds the videos and the folders of images below a directory. */
#ifndef VF_IO_LISTING_SEARCH_H
#define VF_IO_LISTING_SEARCH_H

#include "io/listing/builder.h"

/* place is the directory's own, and must last as long as found, like path. What cannot be read
 * becomes a job with an error, so this fails only without memory. */
vf_status vf_search_directory(vf_found *found, const char *path, vf_folder_spec place,
                              vf_error *err);

#endif
