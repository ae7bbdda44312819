/* Writing to a file descriptor. The first error is kept until closing, so an encoder need not check
 * each write. */
#ifndef VF_IO_FILE_H
#define VF_IO_FILE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdio.h>
#include <sys/types.h>

#include "core/status.h"

typedef struct {
    int fd;
    int error;       /* the errno of the first failure; later writes do nothing */
    bool positioned; /* writes go to offset, so several may fill one file at once */
    off_t offset;
} vf_file;

void vf_file_write(vf_file *file, const void *data, size_t bytes);
/* Writes rows at the end of a table. If a full disk cuts the write short, its part is removed. */
void vf_file_append(vf_file *file, const char *rows);
void vf_file_truncate(vf_file *file, off_t bytes);
/* Waits until its bytes are on the disk, if the file system supports that. */
void vf_file_sync(vf_file *file);
/* A stream that writes to the file, which keeps any failure and stays open. NULL without memory. */
FILE *vf_file_stream(vf_file *file);
/* Keeps error unless there was an earlier one. */
void vf_file_fail(vf_file *file, int error);
/* Returns the first failure's errno, or 0. Accepts a file that failed to open. */
int vf_file_close(vf_file *file);

/* Opens a file as openat() does with O_CREAT. A regular file is locked until it is
 * closed or the process dies, unless its file system has no locks. Fails with EWOULDBLOCK in the
 * result's error if it is locked already. The holder may remove or replace the file. */
vf_file vf_file_open_locked(int directory, const char *path, int flags);

/* VF_OK if error is 0. Otherwise "NAME: cause", and VF_ERR_CLOSED_PIPE or VF_ERR_OUTPUT. */
vf_status vf_file_status(const char *name, int error, vf_error *err);

/* Links are followed. */
bool vf_is_directory(const char *path);
/* Whether both paths lead to one existing file. */
bool vf_same_file(const char *a, const char *b);

#endif
