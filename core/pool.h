/* A thread pool with a CPU limit. Its workers, and outside threads between vf_pool_enter() and
 * vf_pool_leave(), together use no more CPUs than the user allowed. Thread-safe. */
#ifndef VF_CORE_POOL_H
#define VF_CORE_POOL_H

#include "core/status.h"

typedef struct vf_pool vf_pool;

/* Belongs to its submitter, who keeps it alive until run is called. */
typedef struct vf_task vf_task;
struct vf_task {
    void (*run)(vf_task *task);
    vf_task *next;
};

vf_status vf_pool_open(int cpus, vf_pool **opened, vf_error *err);
/* No task may be waiting. Takes NULL. */
void vf_pool_close(vf_pool *pool);
int vf_pool_cpus(const vf_pool *pool);

/* An outside thread holds one of the CPUs between these two calls, and must not wait for a task
 * meanwhile. It has priority over queued tasks. */
void vf_pool_enter(vf_pool *pool);
void vf_pool_leave(vf_pool *pool);

/* Runs the task on a worker. Tasks start in the order given. */
void vf_pool_submit(vf_pool *pool, vf_task *task);

/* Calls body for each index below count, on this thread and on any CPUs that are free, and returns
 * when all calls have. */
void vf_pool_for(vf_pool *pool, int count, void (*body)(void *context, int index), void *context);

#endif
