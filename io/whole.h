/* A lone file at a path that the user gave. It appears whole or not at all, its folder is made if
 * it is missing, a link is followed, and a device or a pipe is written to and not replaced. */
#ifndef VF_IO_WHOLE_H
#define VF_IO_WHOLE_H

#include "io/file.h"

typedef void vf_filler(vf_file *file, const void *content);

vf_status vf_whole_write(const char *path, vf_filler *fill, const void *content, vf_error *err);
/* Whether writing would destroy something: a plain file is there, and is not empty. */
bool vf_whole_would_replace(const char *path);
/* Whether that file holds just what would be written. */
bool vf_whole_is_written(const char *path, vf_filler *fill, const void *content);
/* Fails as writing would for want of a place, and leaves nothing behind. */
vf_status vf_whole_check(const char *path, vf_error *err);

#endif
