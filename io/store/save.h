/* Saves a single file, with no record of completion, at a path that the user gave. It is written
 * atomically, its folder is made if it is missing, a link is followed, and a device or a pipe is
 * written to and not replaced. */
#ifndef VF_IO_STORE_SAVE_H
#define VF_IO_STORE_SAVE_H

#include "io/file.h"

typedef void vf_content_writer(vf_file *file, const void *content);

vf_status vf_save_file(const char *path, vf_content_writer *fill, const void *content,
                       vf_error *err);
/* Whether writing would destroy something: a regular file is there, and is not empty. */
bool vf_save_would_replace(const char *path);
/* Whether that file holds just what would be written. */
bool vf_save_is_identical(const char *path, vf_content_writer *fill, const void *content);
/* Whether two open files can be read, and hold the same. */
bool vf_have_same_bytes(int a, int b);
/* Fails if the path could not be written, and leaves nothing behind. */
vf_status vf_save_check(const char *path, vf_error *err);

#endif
