/* A file that rows are appended to, each in one write, or a stream. */
#ifndef VF_IO_STORE_ROW_FILE_H
#define VF_IO_STORE_ROW_FILE_H

#include "io/file.h"

/* A log that is all zero takes no rows, and can be closed. One thread uses it at a time. */
typedef struct {
    const char *path;
    vf_file file;
    char *plain; /* the real path of a plain file, which is locked; NULL for a stream */
    bool terminal;
    bool made; /* by opening it, so closing removes it if it is still empty */
    bool is_rewritten;
    vf_file replaced; /* what the file held before that, which can be read until the log closes */
} vf_row_file;

/* path is "-" for standard output. Refuses a file that another log has open, in any process. A
 * plain file must be read through the log's descriptor, since on SMB its lock bars all others. */
vf_status vf_row_file_open(vf_row_file *log, const char *path, vf_error *err);
bool vf_path_is_stdout(const char *path);

/* After a failure every call fails, and err->ends_batch is set. */
vf_status vf_row_file_write(vf_row_file *log, const char *text, vf_error *err);

/* Replaces a plain file's rows, in one step, with what write puts out, or with none if that is
 * NULL. */
typedef vf_status vf_rewriter(void *context, FILE *out, vf_error *err);
vf_status vf_row_file_rewrite(vf_row_file *log, vf_rewriter *write, void *context, vf_error *err);

vf_status vf_row_file_close(vf_row_file *log, vf_error *err);

#endif
