/* What the pipeline is asked to do, and what it reports. */
#ifndef VF_CORE_GRAPH_JOB_H
#define VF_CORE_GRAPH_JOB_H

#include <stdatomic.h>

#include "core/frame/geometry.h"
#include "core/graph/sink.h"
#include "core/maths.h"

/* A job's part of the budgets for all jobs. Both fractions are above 0 and at most 1. */
typedef struct {
    double host;   /* of the CPUs and their memory */
    double device; /* of one GPU's memory */
    /* Under a limit on the host's memory, in bytes; 0 without one. */
    double headroom; /* what the job may have beyond its minimum, for all budgets together */
    double most;     /* a plan that needs more is refused */
} vf_share;

static inline int vf_share_cpus(vf_share share, int cpus)
{
    return vf_max((int)lround(share.host * cpus), 1);
}

typedef struct {
    const vf_settings *settings;
    vf_geometry geometry; /* for frames of the source's size */
    vf_source *source;
    vf_sink *const *sinks;
    int sink_count;
    vf_share share;
    int largest_batch; /* 0 leaves it to the budgets */
    /* The job stops soon after this turns non-zero, even within a batch. May be NULL. */
    const atomic_int *interrupt;
} vf_job;

typedef enum {
    VF_STEP_READ,
    VF_STEP_INGEST,
    VF_STEP_ANALYSE,
    VF_STEP_COLLECT,
    VF_STEP_ENCODE,
    VF_STEP_COMMIT,
    VF_STEPS
} vf_step;

typedef struct {
    int64_t frames, pairs; /* committed */
    double seconds;
    /* Seconds at work, not waiting for another step. The steps overlap. Encoding is summed over
     * the pool's threads; analysis is timed on the device. */
    double busy[VF_STEPS];
    int batch;                       /* frames in a full batch */
    size_t device_bytes, host_bytes; /* planned for the analyses and their results */
} vf_job_report;

#endif
