/* Runs the jobs of one recording, for --join. Files that follow each other without a long gap go
 * through one pipeline, and each keeps its own folder, records and outcome. */
#ifndef VF_CLI_VFLOW_RECORDING_H
#define VF_CLI_VFLOW_RECORDING_H

#include "cli/vflow/job_order.h"

/* Is told of each job's end, in order. */
typedef void vf_job_listener(void *context, const vf_job_order *order, const vf_job_result *result);

/* The order is that of the first job, and the others are those that follow it in the listing. Each
 * gets notices of its own. */
void vf_recording_run(const vf_command *command, const vf_job_order *order, vf_job_listener *ended,
                      void *context);

#endif
