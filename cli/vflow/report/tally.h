/* What has come of a run's jobs. */
#ifndef VF_CLI_VFLOW_REPORT_TALLY_H
#define VF_CLI_VFLOW_REPORT_TALLY_H

#include "cli/vflow/job.h"

typedef enum {
    VF_FATE_DONE,
    VF_FATE_PARTIAL,
    VF_FATE_FAILED,
    VF_FATE_SKIPPED,
    VF_FATE_INTERRUPTED,
    VF_FATES
} vf_fate;

enum { VF_NAMED_FAILURES = 20 };

/* Starts with only `jobs` set. */
typedef struct {
    size_t jobs, fates[VF_FATES];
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
} vf_tally;

void vf_tally_add(vf_tally *tally, const vf_listed_job *job, vf_fate fate,
                  const vf_job_result *result);
/* Keeps the first failure. Takes VF_OK. */
void vf_tally_abort(vf_tally *tally, const char *input, vf_status status, const vf_error *err);

size_t vf_tally_ended(const vf_tally *tally);

#endif
