#include "cli/vflow/batch/job_queues.h"

#include <stdlib.h>
#include <string.h>

vf_status vf_job_queues_make(const vf_listing *listing, bool one_queue, vf_job_queues *queues,
                             vf_error *err)
{
    *queues = (vf_job_queues){ .queue_of = malloc(listing->count + 1) };
    if (!queues->queue_of)
        return vf_fail_memory(err);
    for (size_t i = 0; i < listing->count; i++) {
        if (listing->jobs[i].follows) {
            queues->queue_of[i] = VF_LIVENESSES;
            continue;
        }
        const char *name = listing->jobs[i].inputs[0];
        const vf_liveness guess = vf_guess_liveness(name);
        const vf_liveness queue = one_queue ? VF_LIKELY_FILE : guess;
        queues->guessed[guess]++;
        queues->local_files += queue == VF_LIKELY_FILE && !strstr(name, "://");
        queues->queue_of[i] = (uint8_t)queue;
        queues->waiting[queue]++;
    }
    return VF_OK;
}

void vf_job_queues_free(vf_job_queues *queues)
{
    free(queues->queue_of);
}

bool vf_job_queues_take(vf_job_queues *queues, vf_liveness queue, size_t *index)
{
    if (!queues->waiting[queue])
        return false;
    queues->waiting[queue]--;
    do
        *index = queues->next[queue]++;
    while (queues->queue_of[*index] != queue);
    return true;
}

size_t vf_job_queues_size(const vf_job_queues *queues)
{
    size_t size = 0;
    for (vf_liveness queue = 0; queue < VF_LIVENESSES; queue++)
        size += queues->waiting[queue];
    return size;
}
