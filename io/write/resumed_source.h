/* A source as it follows on from earlier runs. Leading frames whose results are there already are
 * decoded, which keeps the numbers and the warnings of an unbroken run, but not analysed. The
 * frames of a live source are numbered on. */
#ifndef VF_IO_WRITE_RESUMED_SOURCE_H
#define VF_IO_WRITE_RESUMED_SOURCE_H

#include <stdatomic.h>

#include "io/write/job_writer.h"

typedef struct {
    vf_source source;
    vf_source *whole;
    vf_job_writer *output;
    const atomic_int *interrupt;
    int64_t given;            /* frames */
    _Atomic int64_t *skipped; /* starts at 0; the progress bar reads it too */
} vf_resumed_source;

vf_resumed_source vf_resumed_source_of(vf_source *whole, vf_job_writer *output,
                                       const atomic_int *interrupt, _Atomic int64_t *skipped);

#endif
