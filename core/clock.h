#ifndef VF_CORE_CLOCK_H
#define VF_CORE_CLOCK_H

#include <time.h>

/* The origin is arbitrary, so use only differences. */
static inline double vf_seconds_on(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

static inline double vf_now(void)
{
    return vf_seconds_on(CLOCK_MONOTONIC);
}

#endif
