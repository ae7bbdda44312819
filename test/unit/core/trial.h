/* Runs a job between a source, sinks and a back end that misbehave on request, and checks what
 * holds for every job: frames are committed once, in order and with the flow of their own pair, and
 * every frame and every piece of work is given back. */
#ifndef VF_TEST_UNIT_CORE_TRIAL_H
#define VF_TEST_UNIT_CORE_TRIAL_H

#include "core/graph/pipeline.h"

/* The first and last sinks encode. Faults strike the last, so the others are ahead of it. */
enum { TRIAL_SINKS = 3 };

typedef enum {
    FAULT_NONE,
    FAULT_READ,
    FAULT_DEVICE, /* at a batch, where the others are at a frame */
    FAULT_ENCODE,
    FAULT_COMMIT,
    FAULT_INTERRUPT, /* during that frame's commit */
} trial_fault;

typedef struct {
    int length, step, batch, cpus;
    int expected_frames;
    bool without_flow;
    bool live; /* each frame is sent only when all results that are due have been committed */
    bool slow_sink;
    size_t frame_bytes; /* what frames claim to hold */
    size_t available;   /* memory that the back end reports, unless 0 */
    size_t reservable;  /* memory that it can really give, unless 0 */
    double headroom;    /* as in a vf_share */
    trial_fault fault;
    int fault_at;
} trial_plan;

typedef struct {
    vf_status status;
    vf_error err;
    vf_job_report report;
    int read;
    int most_held;  /* frames read and not yet released */
    int most_ahead; /* frames read and not yet committed */
} trial_outcome;

trial_outcome trial_run(trial_plan plan);

#endif
