/* What all the jobs of a command share. */
#ifndef VF_CLI_VFLOW_COMMAND_H
#define VF_CLI_VFLOW_COMMAND_H

#include <stdatomic.h>

#include "cli/vflow/config.h"
#include "cli/vflow/refresher.h"
#include "core/pool.h"
#include "io/report/report.h"
#include "io/write/job_writer.h"

typedef struct {
    const vf_config *config;
    const vf_listing *listing; /* the jobs that it runs are elements of this */
    vf_pool *pool;
    const atomic_int *interrupt;
    bool has_work; /* some job is not skipped */

    vf_recorded_settings recorded;
    vf_records *records;
    vf_refresher *refresher; /* under --watch */
    vf_report *report;       /* NULL unless --motion names a directory */
} vf_command;

/* Fills in has_work and what follows it, for vflow's own jobs. A failure names its file. */
vf_status vf_command_open(vf_command *command, vf_error *err);
vf_status vf_command_close(vf_command *command, vf_error *err);

#endif
