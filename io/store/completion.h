/* The record of completion that each output of a job has: which input it was made from, with what
 * settings, and how far the job got. It is a JSON object. A folder keeps it in vflow.json, and a
 * table as the job's start and end records. */
#ifndef VF_IO_STORE_COMPLETION_H
#define VF_IO_STORE_COMPLETION_H

#include <stdint.h>

#include "io/path.h"
#include "io/store/identity.h"
#include "io/store/settings.h"

/* The version of the records and of vflow.json. */
enum { VF_STORE_FORMAT = 2 };
#define VF_NEWER_FORMAT "written by a newer vflow; use that one, or choose another"

/* From the best to the worst. */
typedef enum {
    VF_JOB_OK,
    VF_JOB_PARTIAL,     /* its input is damaged, and all the rest is done */
    VF_JOB_INTERRUPTED, /* by a signal, after some results */
    VF_JOB_FAILED,
    VF_JOB_RUNNING,
    VF_JOB_SKIPPED, /* never stored */
} vf_job_status;

typedef struct {
    vf_job_status status;
    int64_t frames;
    const char *error;         /* NULL if all is well */
    const uint32_t *csv_crc32; /* of its rows in the --csv table, if it has finished them */
    json_t *details;           /* more members for the records of folders; may be NULL */
} vf_job_outcome;

const char *vf_job_status_name(vf_job_status status);
/* Whether a job that ended so has used all of its input that can be used. */
bool vf_job_is_finished(vf_job_status status);

/* .NAME.vflow, the sidecar file of an output that cannot hold its own records. */
vf_name vf_sidecar_name(const char *name);

/* The record's `state`. One that is missing or unknown counts as running. */
vf_job_status vf_completion_state(const json_t *record);
bool vf_completion_is_finished(const json_t *record);
/* Sets the outcome's frames and details, and its status under the key. Returns 0, or -1 without
 * memory. */
int vf_completion_end(json_t *record, const char *key, const vf_job_outcome *outcome);

/* How far a live source's numbering has got: the next frame has the number
 * `frames`, and the next event, track, run, rejected event and shot are one more than theirs. */
typedef struct {
    int64_t frames, events, tracks, runs, rejected, shots;
} vf_counts;

#define VF_MAX_COUNT (1LL << 40)

vf_counts vf_counts_max(vf_counts a, vf_counts b);
/* The record's `counts`. Setting them returns 0, or -1 without memory. */
vf_counts vf_completion_counts(const json_t *record);
int vf_completion_set_counts(json_t *record, vf_counts counts);

/* Lists when a live source's earlier runs began and how long they were, up to a limit. Returns 0,
 * or -1 without memory. */
int vf_completion_add_connections(json_t *record, const json_t *earlier);

/* The settings and the --resume and --overwrite flags that a command has for one output. */
typedef struct {
    vf_wanted_settings settings;
    /* A digest of what the command also streams, or NULL. A stream keeps no record of its own, so
     * the job's other outputs record that it was written. */
    const char *streamed;
    bool resume, overwrite;
} vf_store_request;

/* What --resume learns of a job. It starts as finished, and each of the job's outputs adds to it.
 */
typedef struct {
    bool finished;
    bool streamed; /* some output records that the stream was written */
    char *damage;  /* the input's damage as some output records it, to be freed; may be NULL */
} vf_resume_state;

/* How a record of the same input compares with the job that is asked for now. */
typedef struct {
    bool current; /* the input is unchanged, and the same was asked */
    vf_difference settings;
    bool streamed;
} vf_record_match;

vf_record_match vf_completion_match(const json_t *record, const vf_identity *input,
                                    const vf_store_request *request, vf_change *change);

/* Fails with a message that names the changed setting, if the request is to resume without
 * overwriting. */
vf_status vf_check_settings(const vf_store_request *request, const char *path, const char *change,
                            vf_error *err);
/* Adds what one output knows. `damage` is "" if there is none. */
vf_status vf_resume_state_add(vf_resume_state *state, bool finished, bool streamed,
                              const char *damage, vf_error *err);

#endif
