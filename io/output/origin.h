/* A job's inputs as the output side knows them: to name them, and to know them again. */
#ifndef VF_IO_OUTPUT_ORIGIN_H
#define VF_IO_OUTPUT_ORIGIN_H

#include <jansson.h>
#include <time.h>

#include "io/output/inputs.h"

/* What tells one state of a file from the next. */
typedef struct {
    bool is_plain; /* nothing is known of a pipe, a URL or a missing file */
    off_t size;
    struct timespec modified;
} vf_version;

vf_version vf_version_of(const char *path);
/* A new object; NULL unless the file is plain, or without memory. */
json_t *vf_version_json(vf_version version);

/* One look at a job's files, from which both vflow.json and the start record are made. */
typedef struct {
    vf_job_files files;
    vf_version *versions;
    json_t *inputs; /* once they have been asked for */
} vf_origin;

/* The origin is to be freed even after a failure, as one that is all zero may be. */
vf_status vf_origin_take(vf_origin *origin, const vf_listed_job *job, vf_error *err);
void vf_origin_free(vf_origin *origin);

/* A start record's digest of the names and versions. Empty unless all are plain files. */
typedef struct {
    char text[33];
} vf_fingerprint;

vf_fingerprint vf_origin_fingerprint(const vf_origin *origin);

/* The "inputs" array of vflow.json, which stays the origin's; NULL without memory. */
json_t *vf_origin_inputs(vf_origin *origin);

/* Whether two such arrays stand for the same input, which may have been edited or moved. Sequences
 * of images do if most of the shorter one is in the other, in the same order. */
bool vf_origin_matches(const json_t *a, const json_t *b);
/* Whether they are the same plain files, and none has been edited. */
bool vf_origin_unchanged(const json_t *a, const json_t *b);

/* The path of the first input in such an array, for messages. */
const char *vf_origin_path(const json_t *inputs);

#endif
