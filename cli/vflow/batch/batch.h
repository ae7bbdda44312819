/* Runs a listing's jobs, several at once, and keeps the user informed meanwhile. A job that was
 * named directly is a batch of one, except that any failure of it is the run's. */
#ifndef VF_CLI_VFLOW_BATCH_BATCH_H
#define VF_CLI_VFLOW_BATCH_BATCH_H

#include "cli/vflow/report/tally.h"

/* How many of so many jobs may run at once: at least 1. It raises the limit on open files as far as
 * it may, and stays within that. */
int vf_batch_width(const vf_config *config, size_t jobs);

/* Runs jobs in the listing's order, `width` at a time at most, until none is left, a signal comes,
 * or one meets a failure that the rest would meet too. That one is left in the tally unsaid. There
 * must be at least `width` lanes, and signals must be caught. */
void vf_batch_run(const vf_command *command, vf_job_runner *run, vf_lanes *lanes, int width,
                  vf_tally *tally);

#endif
