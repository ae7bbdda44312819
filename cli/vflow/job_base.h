/* The steps that every type of job takes, whatever it writes, in their order. */
#ifndef VF_CLI_VFLOW_JOB_BASE_H
#define VF_CLI_VFLOW_JOB_BASE_H

#include "cli/vflow/job_order.h"
#include "io/input/input.h"

/* Starts with the first three members. */
typedef struct {
    const vf_command *command;
    const vf_job_order *order;
    vf_job_result *result;

    vf_source *source; /* the job closes it */
    vf_geometry geometry;
    vf_backend *backend;
    vf_share share;
    int largest_batch;                  /* the job may set it, as in a vf_job */
    vf_counts earlier;                  /* and this, for a live source */
    double events_from[VF_MAX_REGIONS]; /* and this, as in the settings */
} vf_job_base;

/* Adds a warning to a vf_notices. */
void vf_job_warn(void *notices, const char *file, const char *message);

/* Asks for the listed inputs, with the command's selection and limits. */
vf_input_request vf_job_request(const vf_job_base *job);
vf_status vf_job_open_input(vf_job_base *job, const vf_input_request *request, vf_error *err);
vf_status vf_job_take_context(vf_job_base *job, vf_error *err);

/* The source is the job's or stands in for it. The array must have room for one more sink. */
vf_status vf_job_run_pipeline(vf_job_base *job, vf_source *source, vf_sink **sinks, int count,
                              vf_error *err);

/* Takes the pipeline's status. An input whose own bytes are bad is damaged if anything came of it.
 * All other errors stay failures, since another try may get further. */
vf_status vf_job_final_status(vf_job_base *job, vf_status status, vf_error *err);
bool vf_job_has_results(const vf_job_base *job);
/* Of too few frames for a pair. The damage may be NULL. */
vf_status vf_refuse_too_few(const vf_settings *settings, int64_t frames, const char *damage,
                            vf_error *err);

#endif
