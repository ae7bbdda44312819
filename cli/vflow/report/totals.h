/* What has come of a run's jobs. */
#ifndef VF_CLI_VFLOW_REPORT_TOTALS_H
#define VF_CLI_VFLOW_REPORT_TOTALS_H

#include "cli/vflow/job.h"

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
    size_t jobs, fates[VF_JOB_ENDS];
    /* The earliest in the listing, in its order. */
    const vf_listed_job *failures[VF_NAMED_FAILURES];

    vf_decoding decoding;
    vf_job_report report; /* summed, except that the sizes are those of the largest job */
    vf_written written[VF_DESTINATIONS];
    vf_finds finds;
    double seconds; /* of the whole run */
    int most_at_once;
    const char *device_kind; /* NULL if no job got as far as a back end */
    char device_name[sizeof((vf_backend *)0)->name];

    /* The failure that ended the run, if there was one, and its input or NULL. */
    vf_status status;
    vf_error err;
    const char *input;
} vf_run_totals;

void vf_run_totals_add(vf_run_totals *tally, const vf_listed_job *job, vf_job_end fate,
                       const vf_job_result *result);
/* Keeps the first failure. Takes VF_OK. */
void vf_run_totals_abort(vf_run_totals *tally, const char *input, vf_status status,
                         const vf_error *err);

size_t vf_run_totals_ended(const vf_run_totals *tally);

#endif
