/* vflow.json: what a folder was made from, which of its files are vflow's, and how far the job got.
 */
#ifndef VF_IO_OUTPUT_FOLDER_MANIFEST_H
#define VF_IO_OUTPUT_FOLDER_MANIFEST_H

#include <jansson.h>

#include "io/directory.h"
#include "io/output/folder/series.h"
#include "io/output/json.h"

#define VF_MANIFEST_NAME "vflow.json"

enum { VF_MAX_SERIES = 64 };

typedef struct {
    json_t *document; /* NULL if there is no manifest */
    vf_series files[VF_MAX_SERIES];
    int count;
    unsigned holds;    /* a bit for each destination whose files these are */
    json_t *strangers; /* its keys are names in those series that are not vflow's; may be NULL */
} vf_manifest;

/* A manifest for the job, with no files yet. */
vf_status vf_manifest_start(vf_manifest *manifest, const vf_output_job *job, vf_error *err);
/* A missing file is no failure. One that is unreadable or of a newer format is. */
vf_status vf_manifest_load(vf_manifest *manifest, const vf_directory *directory, const char *name,
                           vf_error *err);
/* Replaces the file in one step. Without an outcome the state is "running". */
vf_status vf_manifest_save(const vf_manifest *manifest, const vf_directory *directory,
                           const char *name, const vf_job_outcome *outcome, vf_error *err);
void vf_manifest_free(vf_manifest *manifest);

const json_t *vf_manifest_inputs(const vf_manifest *manifest);
bool vf_manifest_owns(const vf_manifest *manifest, const char *name);
int64_t vf_manifest_count_files(const vf_manifest *manifest);
bool vf_manifest_is_finished(const vf_manifest *manifest);
/* Whether the two jobs write the same bytes: same input, settings and kind of device. */
bool vf_manifest_agrees(const vf_manifest *a, const vf_manifest *b);

#endif
