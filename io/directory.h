/* A directory in which files appear whole: each is written as a hidden draft and then renamed. */
#ifndef VF_IO_DIRECTORY_H
#define VF_IO_DIRECTORY_H

#include "io/file.h"
#include "io/path.h"

/* Calls for different names may run at once. */
typedef struct {
    const char *path;
    int fd;
    bool locked;
    int lock;         /* the descriptor that holds it */
    size_t removable; /* the length of the shortest part of path that closing may remove, or 0 */
} vf_directory;

/* Makes the directory and its parents where they are missing, and fails unless it can be written.
 * Closing removes those that are still empty. path must outlast it. */
vf_status vf_directory_open(vf_directory *directory, const char *path, vf_error *err);
/* Also locks it, or fails if it is locked already, by any process. Unless shared is 0, closing may
 * remove all that lies below the first shared bytes of path, whoever made it, and nothing else. */
vf_status vf_directory_lock(vf_directory *directory, const char *path, size_t shared,
                            vf_error *err);
/* Opens it only to be read, if it can be. */
bool vf_directory_peek(vf_directory *directory, const char *path);
void vf_directory_close(vf_directory *directory);

vf_path vf_directory_path(const vf_directory *directory, const char *name);

/* Like vf_file_status(), for an entry. */
vf_status vf_directory_status(const vf_directory *directory, const char *name, int error,
                              vf_error *err);
#define VF_IN_THE_WAY "is in the way, and vflow did not write it; move it or choose another folder"

/* Fails with VF_ERR_OUTPUT and "PATH/NAME: reason". */
vf_status vf_directory_fail(const vf_directory *directory, const char *name, const char *reason,
                            vf_error *err);

/* Calls visit for each entry, which it may remove, until one call fails. It passes over the lock
 * that it holds. */
typedef vf_status vf_visitor(void *context, const char *name, vf_error *err);
vf_status vf_directory_visit(const vf_directory *directory, vf_visitor *visit, void *context,
                             vf_error *err);

/* These take the file's final name. Opening keeps what the draft holds, and leaves a failure in
 * the file for closing to report. */
vf_file vf_draft_open(const vf_directory *directory, const char *name);
/* Opens it as vf_file_open_locked() does. */
vf_file vf_draft_lock(const vf_directory *directory, const char *name);
/* For a library that opens its files itself. */
vf_path vf_draft_path(const vf_directory *directory, const char *name);
vf_status vf_draft_close(const vf_directory *directory, const char *name, vf_file *file,
                         vf_error *err);
/* Replaces any file of that name. */
vf_status vf_draft_publish(const vf_directory *directory, const char *name, vf_error *err);
void vf_draft_discard(const vf_directory *directory, const char *name);

/* Whether an entry is a draft or a lock, such as a killed process leaves. */
bool vf_is_draft(const char *entry);

#endif
