/* The lanes that jobs run in, each a back end that is kept from one job to the next. A job takes
 * seats as soon as its size is known, waiting in turn if too few are free, and then a lane.
 * A live input can neither wait nor be waited for, so its job takes a lane and no seats.
 * Thread-safe. */
#ifndef VF_CLI_VFLOW_CONTEXT_POOL_H
#define VF_CLI_VFLOW_CONTEXT_POOL_H

#include "cli/vflow/config.h"
#include "core/graph/pipeline.h"

typedef struct vf_context_pool vf_context_pool;

/* How many jobs may run at once. */
typedef struct {
    int seated;    /* of those that take seats: at least 1 */
    int live;      /* the live inputs that are expected, which share one machine's budgets */
    int most;      /* of all kinds: at least as many as either */
    bool is_mixed; /* live inputs may run beside files */
} vf_concurrency;

/* The first back end starts in the background. Unless the device is needed, it is the CPU's. */
vf_status vf_context_pool_open(const vf_config *config, bool needs_device, vf_pool *pool,
                               vf_concurrency width, vf_context_pool **opened, vf_error *err);
/* Returns as vf_device_close() does. */
bool vf_context_pool_close(vf_context_pool *contexts);

/* Waits until every listed device has been tried. Unless there is one lane,
 * the first call comes before any job starts. *fallback is as from vf_device_get(). */
vf_status vf_context_pool_wait(vf_context_pool *contexts, const char **fallback, vf_error *err);

/* The different GPUs in use, once they are settled. */
int vf_context_pool_gpus(const vf_context_pool *contexts);

/* The most jobs that have had a lane at once. */
int vf_context_pool_peak(vf_context_pool *contexts);

/* What one job holds. It starts with only the first four members set. */
typedef struct {
    vf_context_pool *contexts;
    size_t later;         /* jobs that start after this one */
    bool seatless;        /* the input is live, or is taken to be until it is open */
    atomic_bool *is_live; /* is set when the input proves live; may be NULL */
    int seats;
    struct vf_device_context *lane;
} vf_reservation;

/* Takes seats for frames of this size, and returns the CPUs that their decoder may use. It
 * serves as vf_input_request's admit, with a vf_reservation for its gate. */
int vf_reserve_quota(void *gate, vf_size source, vf_source_kind kind);
/* Serves as vf_input_request's check_memory. */
vf_status vf_reservation_check_memory(void *gate, vf_size source, size_t decoder_bytes,
                                      vf_error *err);
/* Takes seats likewise, and then one of the lanes, which must be settled. */
vf_status vf_reserve_context(vf_reservation *reservation, vf_size source, vf_backend **be,
                             vf_share *share, vf_error *err);
void vf_reservation_release(vf_reservation *reservation);

#endif
