/* The atomic writer: a file is written as .NAME.vflow-part, and renamed when it is whole. */
#ifndef VF_IO_STORE_TEMPORARY_H
#define VF_IO_STORE_TEMPORARY_H

#include "io/directory.h"

typedef struct {
    const vf_directory *directory; /* NULL unless the temporary file exists */
    vf_name name;                  /* the one that it is to have */
    vf_file file;                  /* keeps a failure to open it for closing to report */
    bool locked;
} vf_temporary;

/* It starts empty, and its writes are positioned. */
vf_temporary vf_temporary_open(const vf_directory *directory, const char *name);
/* For a name that no other lock covers. It is appended to, fails as vf_file_open_locked() does, and
 * stays open and locked once it is published. */
vf_temporary vf_temporary_lock(const vf_directory *directory, const char *name);
/* The same, but waits up to a minute for the lock: batches may fill one tree at once. */
vf_temporary vf_temporary_await(const vf_directory *directory, const char *name);

/* Frees the descriptor of a file that has to wait for its turn. */
vf_status vf_temporary_close(vf_temporary *temporary, vf_error *err);
/* Replaces any file of its name, or fails and is discarded. With `sync` it is on the disk by then,
 * which is slow, and so only for what could not be made again. */
vf_status vf_temporary_publish(vf_temporary *temporary, bool sync, vf_error *err);
/* Does nothing if it is published, discarded or all zero. */
void vf_temporary_discard(vf_temporary *temporary);

vf_name vf_temporary_name(const char *name);
/* Whether an entry is a temporary file, and if so the name that it was to have. */
bool vf_is_temporary(const char *entry, vf_name *name);

#endif
