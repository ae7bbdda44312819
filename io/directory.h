/* A directory to write in: created if it is missing, and removed again if it stays empty. */
#ifndef VF_IO_DIRECTORY_H
#define VF_IO_DIRECTORY_H

#include "io/file.h"
#include "io/path.h"

/* Calls for different names may run at once. */
typedef struct {
    const char *path;
    const char *lock_name; /* NULL unless it is locked */
    int fd;
    int lock;         /* the lock file's descriptor */
    size_t removable; /* the length of the shortest part of path that closing may remove, or 0 */
} vf_directory;

/* Makes the directory and its parents where they are missing, and fails unless it can be written.
 * Closing removes those that are still empty. path must outlast it. */
vf_status vf_directory_open(vf_directory *directory, const char *path, vf_error *err);
/* Also locks a file named `lock` in it, since NFS shares the locks of files but not those of
 * directories. Fails if any process holds that lock. Unless `shared` is 0, closing removes the
 * empty directories below the first `shared` bytes of path, whoever made them, and no others. A
 * failure's message names `label`. */
vf_status vf_directory_lock(vf_directory *directory, const char *path, const char *lock,
                            size_t shared, const char *label, vf_error *err);
/* Opens an existing directory for reading. False if that fails. */
bool vf_directory_peek(vf_directory *directory, const char *path);
void vf_directory_close(vf_directory *directory);

vf_path vf_directory_path(const vf_directory *directory, const char *name);

/* Like vf_file_status(), for an entry. */
vf_status vf_directory_status(const vf_directory *directory, const char *name, int error,
                              vf_error *err);
/* Fails with VF_ERR_OUTPUT and "PATH/NAME: reason". */
vf_status vf_directory_fail(const vf_directory *directory, const char *name, const char *reason,
                            vf_error *err);

/* Calls visit for each entry, which it may remove, until one call fails. */
typedef vf_status vf_visitor(void *context, const char *name, vf_error *err);
vf_status vf_directory_visit(const vf_directory *directory, vf_visitor *visit, void *context,
                             vf_error *err);

#endif
