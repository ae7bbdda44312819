/* How large a job's batches are: as large as suits the device, and fits the job's share of memory.
 */
#ifndef VF_CORE_RUN_BUDGET_H
#define VF_CORE_RUN_BUDGET_H

#include "core/run/job.h"
#include "core/run/plan.h"

typedef struct {
    size_t host, device; /* bytes; all are the host's where that is the device */
} vf_footprint;

/* The memory that a job with `cpus` of its own needs for batches of one frame, whatever its share.
 * A detector counts as searching one scale at a time, though it takes several on a large device.
 * All zero if there is not even the memory to work that out. */
vf_footprint vf_least_footprint(const vf_settings *settings, const vf_geometry *geometry,
                                unsigned products, int cpus, bool host_is_device);

/* The batch that would keep the device busy. */
int vf_ideal_batch(const vf_job *job, const vf_backend *be);

/* Halves the batch until it fits the job's share and the device's `available` bytes, reserves the
 * back end's blocks and lays the plan out in them. *arena then tells their sizes. */
vf_status vf_fit_plan(vf_plan *plan, int batch, const vf_job *job, vf_backend *be, size_t available,
                      vf_arena *arena, vf_error *err);

#endif
