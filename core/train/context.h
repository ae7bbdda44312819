/* What every step of training needs: the threads, the interrupt flag and a progress callback. */
#ifndef VF_CORE_TRAIN_CONTEXT_H
#define VF_CORE_TRAIN_CONTEXT_H

#include <stdatomic.h>

#include "core/pool.h"

typedef struct {
    vf_pool *pool;
    const atomic_int *interrupt; /* non-zero ends the work with VF_ERR_INTERRUPTED; may be NULL */
    /* `done` of the step's `total` parts are done. One thread calls at a time. May be NULL. */
    void (*progress)(void *user, const char *step, int done, int total);
    void *user;
} vf_train_context;

/* Reports progress, and fails if the work has been interrupted. */
vf_status vf_train_progress(const vf_train_context *context, const char *step, int done, int total,
                            vf_error *err);

#endif
