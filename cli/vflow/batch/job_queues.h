/* The jobs that have yet to start. A live input may never end and cannot wait, so jobs queue apart
 * by how likely they are to be live, each queue in the listing's order. A job that follows
 * another in a recording runs with that one, and is in no queue. Not thread-safe. */
#ifndef VF_CLI_VFLOW_BATCH_JOB_QUEUES_H
#define VF_CLI_VFLOW_BATCH_JOB_QUEUES_H

#include <stdint.h>

#include "io/input/liveness.h"
#include "io/listing/listing.h"

typedef struct {
    uint8_t *queue_of; /* a vf_liveness for each job */
    size_t waiting[VF_LIVENESSES], next[VF_LIVENESSES];
    size_t guessed[VF_LIVENESSES]; /* all jobs, whichever queue they are in */
    size_t local_files;            /* jobs that cannot turn out to be live, as any URL can */
} vf_job_queues;

/* With one_queue, all jobs queue as VF_LIKELY_FILE. */
vf_status vf_job_queues_make(const vf_listing *listing, bool one_queue, vf_job_queues *queues,
                             vf_error *err);
void vf_job_queues_free(vf_job_queues *queues);

/* Gives a job's index in the listing, or returns false if the queue is empty. */
bool vf_job_queues_take(vf_job_queues *queues, vf_liveness queue, size_t *index);

/* In all the queues. */
size_t vf_job_queues_size(const vf_job_queues *queues);

#endif
