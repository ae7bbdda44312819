/* A bounded queue from one step of the pipeline to the next. All calls are thread-safe. */
#ifndef VF_CORE_GRAPH_QUEUE_H
#define VF_CORE_GRAPH_QUEUE_H

#include <pthread.h>
#include <stdbool.h>

#include "core/graph/source.h"

enum { VF_QUEUE_CAPACITY = 128 };

/* A queue carries either frames or slots. */
typedef union {
    vf_frame frame;
    int slot;
} vf_item;

typedef struct {
    pthread_mutex_t lock;
    pthread_cond_t changed;
    struct {
        vf_item item;
        size_t bytes;
    } entries[VF_QUEUE_CAPACITY];
    int oldest, count;
    size_t bytes, budget;
    bool closed;
} vf_queue;

/* The queue holds items of at most `budget` bytes between them, but always has room for one. */
void vf_queue_init(vf_queue *queue, size_t budget);
void vf_queue_destroy(vf_queue *queue);

/* Waits for room. False if the queue is closed, and the item stays with the caller. */
bool vf_queue_push(vf_queue *queue, vf_item item, size_t bytes);
/* Waits for an item. False once the queue is closed and empty. */
bool vf_queue_pop(vf_queue *queue, vf_item *item);
bool vf_queue_is_empty(vf_queue *queue);
void vf_queue_close(vf_queue *queue);

#endif
