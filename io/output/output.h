/* All that one job writes: files in its folders, a stream on standard output, and records. */
#ifndef VF_IO_OUTPUT_OUTPUT_H
#define VF_IO_OUTPUT_OUTPUT_H

#include "core/run/sink.h"
#include "io/listing/listing.h"
#include "io/output/destination.h"
#include "io/output/origin.h"

/* The --json and --csv files and a streamed table, which all jobs of a run share, from any thread.
 */
typedef struct vf_records vf_records;

/* Refuses a file that another process is writing, or that is one of the inputs or their list, which
 * may be NULL. Takes settings that ask for neither file. The arguments must outlast the records. */
vf_status vf_records_open(const vf_output_settings *settings, const vf_listing *listing,
                          const char *list, vf_records **records, vf_error *err);
/* Once a batch has ended, writes the table of all its events, if it has one: those of the jobs that
 * wrote theirs, and of each job i for which skipped[i] is set. */
vf_status vf_records_gather(vf_records *records, const bool *skipped, vf_error *err);
/* Frees the records even if it fails. */
vf_status vf_records_close(vf_records *records, vf_error *err);

typedef struct {
    const vf_listed_job *listed;
    /* The inputs as they were before they were opened, so that any later edit shows. */
    json_t *origin;
    vf_fingerprint fingerprint;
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

/* Where a job's files go, below the directory that the command names: a new string, or NULL without
 * memory. */
char *vf_output_folder(const char *directory, const vf_listed_job *listed);

/* The most that the sinks of a job with these settings ask for. */
unsigned vf_output_products(const vf_output_settings *output, const vf_settings *settings);

typedef struct vf_output vf_output;

/* Locks the job's folders and writes the start record. What vflow wrote in each before goes when
 * it gets its first result, except, with resume, the whole files that this job would write again.
 * Fails with VF_ERR_OUTPUT, having changed nothing, if a folder is locked, the output cannot fit
 * on the disk, a folder was made from another input, or a file that is not vflow's is in the way.
 * All that the job points to must outlast the output. */
vf_status vf_output_open(const vf_output_job *job, vf_records *records, vf_output **output,
                         vf_error *err);

/* Puts the job's sinks, fewer than VF_MAX_SINKS, into sinks and returns their number. */
int vf_output_sinks(vf_output *output, vf_sink **sinks);

/* Whether all that is wanted of this frame is there already, and no later result depends on its
 * being analysed. Any thread may ask. */
bool vf_output_has_frame(const vf_output *output, int64_t number);

/* To be told before the pipeline hears of it. A job that needs a pair and has too few frames for
 * one will fail, so its frames then replace no files. */
void vf_output_source_ends(vf_output *output, int64_t frames);

/* Completes the files that span frames, records the outcome in vflow.json and in the end record,
 * and frees the output even if it fails. A folder that destinations share counts for the first. */
vf_status vf_output_close(vf_output *output, const vf_job_outcome *outcome,
                          vf_written written[VF_DESTINATIONS], vf_error *err);

/* Writes the end record of a job that failed before it had an output. */
vf_status vf_records_fail(vf_records *records, const char *input, const char *error, vf_error *err);
/* Says that a job was skipped, unless the records go to a file, which has those of the job. */
vf_status vf_records_skip(vf_records *records, const char *input, vf_error *err);
/* Does for a run without jobs what a first result would: the files exist, without earlier records.
 */
vf_status vf_records_none(vf_records *records, vf_error *err);

#endif
