#ifndef VF_CLI_VFLOW_REPORT_DRY_RUN_H
#define VF_CLI_VFLOW_REPORT_DRY_RUN_H

#include <stdio.h>

#include "cli/vflow/config.h"

/* A line for each job: its name and, if it has a folder, a tab and that. A job that could not start
 * is also named on the console. Fails only without memory. */
vf_status vf_print_dry_run(FILE *out, const vf_config *config, const vf_listing *listing,
                           vf_error *err);

#endif
