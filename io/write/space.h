/* Whether a job's files can fit on the disk. */
#ifndef VF_IO_WRITE_SPACE_H
#define VF_IO_WRITE_SPACE_H

#include "io/directory.h"
#include "io/write/job.h"

/* Where a destination's files go, and the bytes that replacing its earlier ones frees. */
typedef struct {
    const vf_directory *directory; /* NULL if it has no folder */
    int64_t freed;
} vf_output_space;

/* Fails with VF_ERR_OUTPUT, naming smaller formats, if the files for some disk could not fit in its
 * free space and the freed bytes however well they compressed. A source of unknown length passes.
 */
vf_status vf_space_check(const vf_write_job *job, const vf_output_space spaces[VF_MAX_ANALYSES],
                         vf_error *err);

#endif
