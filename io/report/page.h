/* index.html: page.html with the style, the scripts and the stored jobs' tables in it. The same
 * results give the same bytes. */
#ifndef VF_IO_REPORT_PAGE_H
#define VF_IO_REPORT_PAGE_H

#include "io/report/occupant.h"
#include "io/report/stored.h"

#define VF_PAGE_NAME "index.html"

vf_occupant vf_page_occupant(const char *path);

/* The inputs that failed, which may have no folder to say so, as a new object; NULL without memory.
 * It is empty if the file is no page. */
json_t *vf_page_read_failures(const char *path);
/* Replaces what that object holds for the job. `error` is NULL if it has not failed. */
vf_status vf_page_set_failure(json_t *failures, const vf_listed_job *job, const char *error,
                              vf_error *err);

typedef struct {
    const vf_directory *top;
    const vf_stored_jobs *stored;
    const json_t *failures;
    const char *reel; /* its name, or NULL */
} vf_page_content;

/* A table that cannot be read is its job's error in the page. The file keeps its own failure. */
vf_status vf_page_write(vf_file *file, const vf_page_content *content, vf_error *err);

#endif
