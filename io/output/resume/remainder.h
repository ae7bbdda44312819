/* A source less its leading frames whose results are there already. They are decoded, which keeps
 * the numbers and the warnings of an unbroken run, but not analysed. */
#ifndef VF_IO_OUTPUT_RESUME_REMAINDER_H
#define VF_IO_OUTPUT_RESUME_REMAINDER_H

#include <stdatomic.h>

#include "io/output/output.h"

typedef struct {
    vf_source source;
    vf_source *whole;
    vf_output *output;
    const atomic_int *interrupt;
    int64_t given, passed;  /* frames */
    _Atomic int64_t *shown; /* follows that, for other threads */
} vf_remainder;

vf_remainder vf_remainder_of(vf_source *whole, vf_output *output, const atomic_int *interrupt,
                             _Atomic int64_t *shown);

#endif
