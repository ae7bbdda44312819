#include "core/graph/queue.h"

void vf_queue_init(vf_queue *queue, size_t budget)
{
    *queue = (vf_queue){ .budget = budget };
    pthread_mutex_init(&queue->lock, NULL);
    pthread_cond_init(&queue->changed, NULL);
}

void vf_queue_destroy(vf_queue *queue)
{
    pthread_cond_destroy(&queue->changed);
    pthread_mutex_destroy(&queue->lock);
}

static bool has_room(const vf_queue *queue, size_t bytes)
{
    return queue->count == 0 ||
           (queue->count < VF_QUEUE_CAPACITY && queue->bytes + bytes <= queue->budget);
}

bool vf_queue_push(vf_queue *queue, vf_item item, size_t bytes)
{
    pthread_mutex_lock(&queue->lock);
    while (!queue->closed && !has_room(queue, bytes))
        pthread_cond_wait(&queue->changed, &queue->lock);
    const bool open = !queue->closed;
    if (open) {
        const int at = (queue->oldest + queue->count++) % VF_QUEUE_CAPACITY;
        queue->entries[at].item = item;
        queue->entries[at].bytes = bytes;
        queue->bytes += bytes;
        pthread_cond_broadcast(&queue->changed);
    }
    pthread_mutex_unlock(&queue->lock);
    return open;
}

bool vf_queue_pop(vf_queue *queue, vf_item *item)
{
    pthread_mutex_lock(&queue->lock);
    while (!queue->closed && queue->count == 0)
        pthread_cond_wait(&queue->changed, &queue->lock);
    const bool any = queue->count > 0;
    if (any) {
        *item = queue->entries[queue->oldest].item;
        queue->bytes -= queue->entries[queue->oldest].bytes;
        queue->oldest = (queue->oldest + 1) % VF_QUEUE_CAPACITY;
        queue->count--;
        pthread_cond_broadcast(&queue->changed);
    }
    pthread_mutex_unlock(&queue->lock);
    return any;
}

bool vf_queue_is_empty(vf_queue *queue)
{
    pthread_mutex_lock(&queue->lock);
    const bool empty = queue->count == 0;
    pthread_mutex_unlock(&queue->lock);
    return empty;
}

void vf_queue_close(vf_queue *queue)
{
    pthread_mutex_lock(&queue->lock);
    queue->closed = true;
    pthread_cond_broadcast(&queue->changed);
    pthread_mutex_unlock(&queue->lock);
}
