/* The sink that keeps the user informed while a job runs. It goes after the job's other sinks, so
 * that it counts only what has been written. */
#ifndef VF_CLI_VFLOW_PROGRESS_SINK_H
#define VF_CLI_VFLOW_PROGRESS_SINK_H

#include "cli/vflow/job_order.h"

typedef struct {
    vf_sink sink;
    vf_notices *notices; /* to release with the first result, or NULL */
    bool needs_pair;     /* a frame alone is no result */
    vf_progress *progress;
    vf_outputs outputs;
    int64_t *counts; /* of their rows */
} vf_progress_sink;

vf_progress_sink vf_progress_sink_begin(const vf_config *config, const vf_source *source,
                                        const vf_job_order *order, int64_t *counts);

/* Whether the console is to have a progress bar. */
bool vf_shows_progress(const vf_config *config);

#endif
