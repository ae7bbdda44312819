/* A job's warnings and remarks. They are held back at first, so that a job that fails prints only
 * its error. Any thread may add or release. */
#ifndef VF_CLI_VFLOW_NOTICES_H
#define VF_CLI_VFLOW_NOTICES_H

#include <pthread.h>
#include <stdbool.h>

enum { VF_MAX_HELD_NOTICES = 32 };

typedef struct {
    pthread_mutex_t lock;
    char *held[VF_MAX_HELD_NOTICES];
    int count;
    bool released;
} vf_notices;

void vf_notices_init(vf_notices *notices);
void vf_notices_add(vf_notices *notices, const char *format, ...)
    __attribute__((format(printf, 2, 3)));
/* Prints the held notices, and from then on each as it comes. */
void vf_notices_release(vf_notices *notices);
/* Discards the notices that are still held. */
void vf_notices_free(vf_notices *notices);

#endif
