/* Runs one job: read, ingest, analyse, collect, encode, commit. */
#ifndef VF_CORE_GRAPH_PIPELINE_H
#define VF_CORE_GRAPH_PIPELINE_H

#include "core/backend.h"
#include "core/graph/job.h"
#include "core/pool.h"

/* Runs the job on a back end that nothing else is using, and fills in the report whatever happens.
 * The back end keeps its memory for the next job.
 *
 * If the source fails, all that it gave before is committed, and its error is returned. After any
 * other failure, or VF_ERR_INTERRUPTED, the committed frames are an unbroken run from the first. */
vf_status vf_run(const vf_job *job, vf_backend *be, vf_pool *pool, vf_job_report *report,
                 vf_error *err);

#endif
