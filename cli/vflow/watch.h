/* --watch: runs a live source's job again whenever it ends, until a signal. Each connection is a
 * run of its own, which adds to the earlier results and is numbered on from them. */
#ifndef VF_CLI_VFLOW_WATCH_H
#define VF_CLI_VFLOW_WATCH_H

#include "cli/vflow/job_order.h"

/* Refuses a command that has nothing to watch. */
vf_status vf_watch_check(const vf_listing *listing, vf_error *err);

/* An input that cannot be opened again runs once, as does a URL that proves to be a file. */
vf_job_runner vf_watch_run;

#endif
