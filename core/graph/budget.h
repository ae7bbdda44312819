/* The budgets for all memory that makes jobs faster without changing their results, and the size of
 * a job's batches within them. */
#ifndef VF_CORE_GRAPH_BUDGET_H
#define VF_CORE_GRAPH_BUDGET_H

#include "core/graph/job.h"
#include "core/graph/plan.h"

typedef enum {
    VF_BUDGET_MINIMUM,         /* what the jobs that run at once may need at their smallest */
    VF_BUDGET_BATCHES,         /* a plan with its slots */
    VF_BUDGET_QUEUE,           /* frames that wait for a batch */
    VF_BUDGET_DECODER_THREADS, /* the frames of a decoder's further threads */
    VF_BUDGET_DECODING_AHEAD,  /* the frames of parallel decoders */
    VF_BUDGETS
} vf_budget;

/* A job's share of a budget in bytes, if the process has so many CPUs and the memory to match. */
double vf_host_budget(vf_budget budget, vf_share share, int cpus);
double vf_device_budget(vf_budget budget, vf_share share);
/* The part of the share's headroom that goes to a budget. Infinite without a limit. */
double vf_headroom_for(vf_budget budget, vf_share share);
/* The host's budget, or that part if it is less. */
size_t vf_limited_budget(vf_budget budget, vf_share share, int cpus);

typedef struct {
    size_t host, device; /* bytes; all are the host's where that is the device */
} vf_footprint;

/* The memory that a job needs for so many slots of one frame, whatever its share.
 * A detector counts as searching one scale at a time, though it takes several on a large device.
 * All zero if there is not even the memory to work that out. */
vf_footprint vf_least_footprint(const vf_settings *settings, const vf_geometry *geometry,
                                const vf_inputs *wanted, int slots, bool host_is_device);

/* The slots that keep a job's own CPUs busy. */
int vf_slots_for(int batch, int cpus);

/* The batch that would keep the device busy. */
int vf_ideal_batch(const vf_job *job, const vf_backend *be);

/* Shrinks the plan until it fits the job's share and the device's `available` bytes, reserves the
 * back end's blocks and lays the plan out in them. *arena then tells their sizes. The batch shrinks
 * first, and under a limit also the detector's passes and, unless `slots` fixes them, the slots. */
vf_status vf_fit_plan(vf_plan *plan, int batch, int slots, const vf_job *job, vf_backend *be,
                      size_t available, vf_arena *arena, vf_error *err);

#endif
