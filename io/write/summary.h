/* The row and the record that sum up a job: how it ended, what its input is, and the numbers that
 * the analyses have for a whole job. The caller frees the texts; NULL means out of memory. */
#ifndef VF_IO_WRITE_SUMMARY_H
#define VF_IO_WRITE_SUMMARY_H

#include "io/write/job.h"

typedef struct {
    const char *input;
    const vf_job_outcome *outcome;
    const vf_source *source; /* NULL if the job has failed */
    const vf_result *last;   /* with the job's numbers; NULL likewise */
} vf_job_summary;

bool vf_is_in_summary(const vf_output *output);

/* As vf_csv_headers(). */
const char *const *vf_summary_headers(void);
char *vf_csv_summary(const vf_job_summary *summary);
/* A new object, or NULL without memory. */
json_t *vf_summary_record(const vf_job_summary *summary);

#endif
