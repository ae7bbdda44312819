/* Counts the flow values that --bound clips when they are quantised to bytes. */
#ifndef VF_IO_FORMATS_CLIPPING_H
#define VF_IO_FORMATS_CLIPPING_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "core/status.h"

/* Starts all zero. Any thread may add to it. */
typedef struct {
    _Atomic int64_t clipped, values;
} vf_clipping;

void vf_clipping_add(vf_clipping *clipping, int64_t clipped, size_t values);

/* False if nothing was clipped. */
bool vf_clipping_warning(const vf_clipping *clipping, double bound, vf_error *warning);

#endif
