/* A job as the output side knows it. */
#ifndef VF_IO_WRITE_JOB_H
#define VF_IO_WRITE_JOB_H

#include "core/graph/sink.h"
#include "io/formats/clipping.h"
#include "io/input/joined_source.h"
#include "io/store/completion.h"
#include "io/write/continuation.h"
#include "io/write/settings.h"

/* The options that affect results, as in a vf_wanted_settings. */
typedef struct {
    json_t *values, *given;
    json_t *of_destination[VF_MAX_ANALYSES], *of_records; /* the relevant keys */
} vf_recorded_settings;

typedef struct {
    const vf_listed_job *listed;
    /* As it was before it was opened, so that any later edit shows. */
    const vf_identity *input;
    vf_source *source;
    vf_size size;       /* of the first analysed frame */
    const char *device; /* the back end's type */
    const vf_settings *settings;
    const vf_write_settings *output;
    json_t *recorded; /* the values of the vf_recorded_settings, for frames of this size */
    /* Who hears that there are no clips, or that flow was clipped. */
    void (*warn)(void *context, const char *file, const char *message);
    void *context;

    /* With --join: the source that it is a file of, its index there, and how it ends. Its earlier
     * results are replaced, and its start record waits for vf_job_writer_start(). */
    const vf_joined_source *joined;
    int file;
    const vf_continuation *continuation;

    /* The caller leaves these zero. */
    vf_counts earlier; /* what a live source is numbered on from */
    vf_clipping *clipping;
    bool is_too_short; /* see vf_job_writer_source_ends() */
} vf_write_job;

#endif
