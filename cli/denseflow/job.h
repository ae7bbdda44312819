/* vflow-denseflow's job type: one video or folder of frames into denseflow's tree. */
#ifndef VF_CLI_DENSEFLOW_JOB_H
#define VF_CLI_DENSEFLOW_JOB_H

#include "cli/vflow/batch/run.h"

/* The command's config must be that within a vf_denseflow_config. */
extern const vf_job_type vf_denseflow_jobs;

#endif
