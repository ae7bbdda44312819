/* Runs a listing's jobs, several at once, and keeps the user informed meanwhile. A job that was
 * named directly is a batch of one, except that any failure of it is the run's. */
#ifndef VF_CLI_VFLOW_BATCH_BATCH_H
#define VF_CLI_VFLOW_BATCH_BATCH_H

#include "cli/vflow/batch/job_queues.h"
#include "cli/vflow/report/totals.h"

/* How many of the jobs may run at once. It raises the limit on open files as far as it may, and
 * stays within that. */
vf_concurrency vf_batch_concurrency(const vf_config *config, const vf_job_queues *queues);

/* Runs the queued jobs until none is left, a signal comes, or one meets a failure that the rest
 * would meet too. That failure is stored in the totals, and not printed. The context pool must have
 * been opened for at least this concurrency, and signals must be caught. */
void vf_batch_run(const vf_command *command, vf_job_runner *run, vf_job_queues *queues,
                  vf_context_pool *contexts, vf_concurrency concurrency, vf_run_totals *totals);

#endif
