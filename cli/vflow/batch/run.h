/* Runs a command: opens the threads and devices, runs the jobs, and prints the summary. */
#ifndef VF_CLI_VFLOW_BATCH_RUN_H
#define VF_CLI_VFLOW_BATCH_RUN_H

#include "cli/vflow/job_order.h"

/* How a program runs its jobs: vflow and vflow-denseflow each have one. */
typedef struct {
    /* Sets has_work, and readies what the jobs share. A failure's message names the file. */
    vf_status (*open)(vf_command *command, vf_error *err);
    vf_job_runner *run;
    vf_status (*close)(vf_command *command, vf_error *err); /* may be NULL */
    int max_per_gpu; /* jobs at once on each GPU, unless this is 0 or the user has chosen */
} vf_job_type;

/* The command starts with its config and its listing. Gives the exit status. */
int vf_run_command(vf_command *command, const vf_job_type *type);

#endif
