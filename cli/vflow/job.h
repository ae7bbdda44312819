/* Runs one job from its input's name to its files. It keeps no state, so jobs may run on several
 * threads. */
#ifndef VF_CLI_VFLOW_JOB_H
#define VF_CLI_VFLOW_JOB_H

#include "cli/vflow/job_order.h"

/* vflow's own type of job. */
vf_job_runner vf_job_run;

#endif
