/* A file of records, or a pipe. What it held before is kept until there is a result to put there.
 */
#ifndef VF_IO_OUTPUT_RECORDS_LOG_H
#define VF_IO_OUTPUT_RECORDS_LOG_H

#include <stdio.h>

#include "io/directory.h"
#include "io/file.h"

/* A log that is all zero takes no records, and can be closed. One thread uses it at a time. */
typedef struct {
    const char *path;
    vf_file file;
    char *plain; /* the real path of a plain file, which is locked; NULL for a stream */
    bool terminal;
    bool made;          /* by opening it, and no result has come since */
    bool holds_earlier; /* it still has an earlier run's records, ... */
    char *waiting;      /* ... and so these have not been written */
    size_t waiting_bytes;
} vf_log;

/* path is "-" for standard output. Refuses a file that another log has open, in any process. */
vf_status vf_log_open(vf_log *log, const char *path, vf_error *err);
bool vf_path_is_stdout(const char *path);
/* The path of .NAME.EXTENSION in the directory of a plain file. */
vf_path vf_log_beside(const vf_log *log, const char *extension);

/* Appends the text in one write. After a failure every call fails, and err->lasting is set. */
vf_status vf_log_write(vf_log *log, const char *text, bool is_result, vf_error *err);

/* Lets later records follow the earlier ones, if those are exactly so many bytes. */
bool vf_log_keep_if(vf_log *log, off_t bytes);
/* Replaces the earlier records, in one step, with what write puts out. Later ones follow that. */
typedef vf_status vf_rewriter(void *context, FILE *out, vf_error *err);
vf_status vf_log_rewrite(vf_log *log, vf_rewriter *write, void *context, vf_error *err);

/* Drops what is still waiting, and removes a file that it made and left empty for want of a result.
 */
vf_status vf_log_close(vf_log *log, vf_error *err);

#endif
