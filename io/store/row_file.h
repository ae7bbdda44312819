/* A file that rows are appended to, each in one write, or a stream. */
#ifndef VF_IO_STORE_ROW_FILE_H
#define VF_IO_STORE_ROW_FILE_H

#include "io/file.h"

/* One that is all zero takes no rows, and can be closed. One thread uses it at a time. */
typedef struct {
    const char *path;
    vf_file file;
    char *real_path; /* of a regular file, which is locked; NULL for a stream */
    bool terminal;
    bool created; /* by opening it, so closing removes it if it is still empty */
    bool is_rewritten;
    vf_file replaced; /* what the file held before the rewrite; readable until closing */
} vf_row_file;

/* path is "-" for standard output. Refuses a file that is already open as a row file, in any
 * process. A regular file must be read through this descriptor, since on SMB its lock bars all
 * others. */
vf_status vf_row_file_open(vf_row_file *rows, const char *path, vf_error *err);
bool vf_path_is_stdout(const char *path);

/* After a failure every call fails, and err->ends_batch is set. */
vf_status vf_row_file_write(vf_row_file *rows, const char *text, vf_error *err);

/* Replaces a regular file's rows, in one step, with what write puts out, or with none if that is
 * NULL. */
typedef vf_status vf_rewriter(void *context, FILE *out, vf_error *err);
vf_status vf_row_file_rewrite(vf_row_file *rows, vf_rewriter *write, void *context, vf_error *err);

vf_status vf_row_file_close(vf_row_file *rows, vf_error *err);

#endif
