/* Runs one job from its input's name to its files. It keeps no state, so jobs may run on several
 * threads. */
#ifndef VF_CLI_VFLOW_JOB_H
#define VF_CLI_VFLOW_JOB_H

#include "cli/progress.h"
#include "cli/vflow/command.h"
#include "cli/vflow/context_pool.h"
#include "cli/vflow/notices.h"
#include "core/graph/pipeline.h"

typedef struct {
    const vf_listed_job *listed;
    vf_reservation *reservation; /* the job fills it, and whoever gave the order releases it */
    vf_notices *notices;   /* receives the warnings; they may still be held when the job ends */
    vf_progress *progress; /* counts its frames */
} vf_job_order;

typedef struct {
    int64_t detections, tracks, events, rejected;
} vf_finds;

typedef struct {
    vf_status status; /* VF_OK if the job has used all of its input that can be used */
    vf_error err;     /* with any other status, and with damage */
    bool skipped;     /* --resume found it done */
    bool damaged;     /* a warning has said how */
    const vf_backend *backend;
    vf_job_report report;
    vf_decoding decoding;
    vf_written written[VF_DESTINATIONS];
    vf_finds finds;
} vf_job_result;

typedef void vf_job_runner(const vf_command *command, const vf_job_order *order,
                           vf_job_result *result);

/* vflow's own kind of job. */
vf_job_runner vf_job_run;

#endif
