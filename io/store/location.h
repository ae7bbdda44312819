/* Where an output's files and their manifest lie. An output that is a single file counts as a
 * folder too, with .NAME.vflow beside it in place of vflow.json. */
#ifndef VF_IO_STORE_LOCATION_H
#define VF_IO_STORE_LOCATION_H

#include "io/store/manifest.h"

typedef struct {
    vf_path given, directory;
    bool is_file;
    vf_name file, manifest, lock; /* the first is "" for a folder */
} vf_location;

/* A link to a single file is followed, so that it stays a link. */
void vf_location_init(vf_location *location, const char *path, bool is_file);

/* As vf_manifest_load(). */
vf_status vf_location_load(const vf_location *location, const vf_directory *directory,
                           vf_manifest *manifest, vf_error *err);

/* Adds what is recorded of an output there to the state, without locking it. Fails only if the
 * output was begun with other settings; the job itself reports any other fault. Gives the output's
 * record, to be freed, if that is of this input, and otherwise NULL. */
vf_status vf_location_check_resume(const vf_location *location, const char *output,
                                   const vf_identity *input, const vf_store_request *request,
                                   vf_resume_state *state, json_t **record, vf_error *err);

#endif
