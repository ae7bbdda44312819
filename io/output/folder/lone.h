/* A video file that stands alone, with no vflow.json beside it. It is written as .NAME.vflow-new,
 * which is also its lock. With --resume, .NAME.vflow then says what vflow.json would. */
#ifndef VF_IO_OUTPUT_FOLDER_LONE_H
#define VF_IO_OUTPUT_FOLDER_LONE_H

#include "io/output/folder/manifest.h"
#include "io/output/inputs.h"

typedef struct vf_lone vf_lone;

/* Makes the file's directory if need be. Refuses a file that is an input or is being written, and
 * without overwrite one that vflow did not write. */
vf_status vf_lone_open(const vf_output_job *job, vf_destination to, vf_input_files *inputs,
                       vf_lone **lone, vf_error *err);

/* Whether --resume keeps the file, as an earlier run of the same job finished it. */
bool vf_lone_is_kept(const vf_lone *lone);

/* It starts empty. */
vf_file *vf_lone_draft(vf_lone *lone);
/* Puts the draft in the place of any earlier file. */
vf_status vf_lone_publish(vf_lone *lone, vf_error *err);

/* Records the outcome, which is NULL if the job never started, and frees all even if it fails. */
vf_status vf_lone_close(vf_lone *lone, const vf_job_outcome *outcome, vf_written *written,
                        vf_error *err);

/* Loads the manifest of the file at this path, if it has one and has not changed since. */
bool vf_lone_recall(const char *path, vf_manifest *manifest);

#endif
