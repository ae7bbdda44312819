/* A job as the output side knows it: what it is, and how it ended. */
#ifndef VF_IO_OUTPUT_JOB_H
#define VF_IO_OUTPUT_JOB_H

#include "core/run/sink.h"
#include "io/output/destination.h"
#include "io/output/origin.h"

typedef struct {
    const vf_listed_job *listed;
    /* The inputs as they were before they were opened, so that any later edit shows. */
    vf_origin *origin;
    vf_source *source;
    vf_size size;       /* of the first analysed frame */
    const char *device; /* its kind */
    const vf_settings *settings;
    const vf_output_settings *output;
    /* The options that affect results, for vflow.json and the start record: a JSON object. */
    const json_t *described;
    /* With motion: where events are counted, and who hears of a clip that could not be cut. */
    int64_t *events;
    void (*warn)(void *context, const char *file, const char *message);
    void *context;
    bool is_futile; /* left false by the caller; see vf_output_source_ends() */
} vf_output_job;

typedef enum {
    VF_JOB_OK,
    VF_JOB_PARTIAL,     /* its input is damaged, and all the rest is done */
    VF_JOB_INTERRUPTED, /* by a signal, after some results */
    VF_JOB_FAILED,
    VF_JOB_SKIPPED,
} vf_job_status;

typedef struct {
    vf_job_status status;
    int64_t frames;
    const char *error;         /* NULL if it is ok or skipped */
    const uint32_t *csv_crc32; /* left NULL by the caller */
} vf_job_outcome;

/* What a job wrote to one place, vflow.json aside. */
typedef struct {
    int64_t files, bytes;
} vf_written;

#endif
