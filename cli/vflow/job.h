/* Runs one job from its input's name to its files. It keeps no state, so jobs may run on several
 * threads. */
#ifndef VF_CLI_VFLOW_JOB_H
#define VF_CLI_VFLOW_JOB_H

#include "cli/vflow/job_base.h"

/* vflow's own type of job. */
vf_job_runner vf_job_run;

/* The rest are its steps, in their order, for the jobs of a recording, which share a pipeline. */

/* A job under way, and what it has opened so far. */
typedef struct {
    vf_job_base base;
    const vf_config *config;
    const vf_listed_job *listed;

    /* These may be changed before the source is opened. */
    vf_clock_choice clock;
    double start;
    /* And these before the output is. They are as in a vf_write_job. */
    const vf_joined_source *joined;
    int file;
    const vf_continuation *continuation;

    vf_identity input;
    json_t *recorded;
    vf_job_writer *output;
} vf_job_state;

vf_job_state vf_job_begin(const vf_command *command, const vf_job_order *order,
                          vf_job_result *result);
vf_status vf_job_open_source(vf_job_state *job, vf_error *err);
vf_status vf_job_open_output(vf_job_state *job, vf_error *err);
/* Takes the status in the job's result, closes its output, and changes that status if it fails. */
void vf_job_record_outcome(vf_job_state *job);
void vf_job_close(vf_job_state *job);

#endif
