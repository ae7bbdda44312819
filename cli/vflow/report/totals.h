/* Sums up the results of a run's jobs, for the summary and the exit status. */
#ifndef VF_CLI_VFLOW_REPORT_TOTALS_H
#define VF_CLI_VFLOW_REPORT_TOTALS_H

#include "cli/vflow/job_order.h"

typedef enum {
    VF_ENDED_DONE,
    VF_ENDED_PARTIAL,
    VF_ENDED_FAILED,
    VF_ENDED_SKIPPED,
    VF_ENDED_INTERRUPTED,
    VF_JOB_ENDS
} vf_job_end;

enum { VF_NAMED_FAILURES = 20 };

/* Starts with only `jobs` set. */
typedef struct {
    size_t jobs, ends[VF_JOB_ENDS];
    /* The first failed jobs, in the listing's order. */
    const vf_listed_job *failures[VF_NAMED_FAILURES];

    vf_decoding decoding;
    vf_job_report report; /* summed, except that the sizes are those of the largest job */
    vf_written written[VF_MAX_ANALYSES];
    int64_t counts[VF_MAX_OUTPUTS];
    double seconds; /* of the whole run */
    int most_at_once;
    const char *device_type; /* NULL if no job got as far as a back end */
    char device_name[sizeof((vf_backend *)0)->name];

    /* The failure that ended the run, if there was one, and its input or NULL. */
    vf_status status;
    vf_error err;
    const char *input;
} vf_run_totals;

void vf_run_totals_add(vf_run_totals *totals, const vf_listed_job *job, vf_job_end end,
                       const vf_job_result *result);
/* Records a failure that ends the run, unless the status is VF_OK or one is recorded already. */
void vf_run_totals_abort(vf_run_totals *totals, const char *input, vf_status status,
                         const vf_error *err);

size_t vf_run_totals_ended(const vf_run_totals *totals);

#endif
