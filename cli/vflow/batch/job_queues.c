#include "cli/vflow/batch/job_queues.h"

#include <stdlib.h>
#include <string.h>

vf_status vf_job_queues_make(const vf_listing *listing, bool one_queue, vf_job_queues *backlog,
                             vf_error *err)
{
    *backlog = (vf_job_queues){ .queue_of = malloc(listing->count + 1) };
    if (!backlog->queue_of)
        return vf_fail_memory(err);
    for (size_t i = 0; i < listing->count; i++) {
        const char *name = listing->jobs[i].inputs[0];
        const vf_liveness guess = vf_guess_liveness(name);
        const vf_liveness queue = one_queue ? VF_LIKELY_FILE : guess;
        backlog->guessed[guess]++;
        backlog->local_files += queue == VF_LIKELY_FILE && !strstr(name, "://");
        backlog->queue_of[i] = (uint8_t)queue;
        backlog->waiting[queue]++;
    }
    return VF_OK;
}

void vf_job_queues_free(vf_job_queues *backlog)
{
    free(backlog->queue_of);
}

bool vf_job_queues_take(vf_job_queues *backlog, vf_liveness queue, size_t *index)
{
    if (!backlog->waiting[queue])
        return false;
    backlog->waiting[queue]--;
    do
        *index = backlog->next[queue]++;
    while (backlog->queue_of[*index] != queue);
    return true;
}

size_t vf_job_queues_size(const vf_job_queues *backlog)
{
    size_t size = 0;
    for (vf_liveness queue = 0; queue < VF_LIVENESSES; queue++)
        size += backlog->waiting[queue];
    return size;
}
