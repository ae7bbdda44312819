/* vflow.json: the record of completion of each output in a folder, and the files that it owns. */
#ifndef VF_IO_STORE_MANIFEST_H
#define VF_IO_STORE_MANIFEST_H

#include "io/directory.h"
#include "io/store/completion.h"
#include "io/store/series.h"

#define VF_MANIFEST_NAME "vflow.json"

enum { VF_MAX_SERIES = 64 };

typedef enum {
    VF_MANIFEST_READ, /* or there is none */
    VF_MANIFEST_LOST, /* blank or cut short, as by a power cut */
    VF_MANIFEST_FOREIGN,
} vf_manifest_condition;

typedef struct {
    json_t *inputs;  /* the files of the input; NULL if there is no manifest */
    json_t *outputs; /* the records, by the output's name, from the oldest to the newest */
    json_t *foreign; /* its keys are names in the series that are not vflow's */
    vf_series files[VF_MAX_SERIES];
    int count;
    vf_manifest_condition condition; /* the manifest is empty unless this is VF_MANIFEST_READ */
} vf_manifest;

/* Fails if the file cannot be read, or is of a newer format. It needs freeing even then. */
vf_status vf_manifest_load(vf_manifest *manifest, const vf_directory *directory, const char *name,
                           vf_error *err);
/* Replaces the file in one step, or removes it if there is no output. */
vf_status vf_manifest_save(const vf_manifest *manifest, const vf_directory *directory,
                           const char *name, bool sync, vf_error *err);
void vf_manifest_free(vf_manifest *manifest);

/* The series that owns a file, or NULL. */
const vf_series *vf_manifest_owner(const vf_manifest *manifest, const char *name);
/* Forgets all outputs. */
void vf_manifest_clear(vf_manifest *manifest);
/* Forgets an output's series. */
void vf_manifest_drop_files(vf_manifest *manifest, const char *output);
/* Whether the output is recorded as finished, and has all of its files intact. */
bool vf_manifest_is_complete(const vf_manifest *manifest, const vf_directory *directory,
                             const char *output);

#endif
