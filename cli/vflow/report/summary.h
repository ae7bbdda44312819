/* The summary and the statistics that are printed at the end of a run. */
#ifndef VF_CLI_VFLOW_REPORT_SUMMARY_H
#define VF_CLI_VFLOW_REPORT_SUMMARY_H

#include <stdio.h>

#include "cli/vflow/report/totals.h"

/* One line, unless nothing was done: how much was analysed, and what was written where. */
void vf_say_summary(const vf_config *config, const vf_run_totals *totals);

/* The names of the failures, that line, and last a count of the jobs by how they ended. */
void vf_say_batch_summary(const vf_config *config, const vf_run_totals *totals);

/* The table of --stats. A job must have got as far as its back end. */
void vf_print_stats(FILE *out, const vf_config *config, const vf_run_totals *totals);

#endif
