/* A job's folder. It sees to it that vflow.json lists every file of vflow's, and no other. */
#ifndef VF_IO_OUTPUT_FOLDER_FOLDER_H
#define VF_IO_OUTPUT_FOLDER_FOLDER_H

#include "io/directory.h"
#include "io/output/folder/series.h"
#include "io/output/inputs.h"
#include "io/output/job.h"

/* The calls come in the order given here. The folder is locked from open to close, and nothing
 * else in it changes before vf_folder_take. */
typedef struct vf_folder vf_folder;

vf_status vf_folder_open(const vf_output_job *job, vf_destination to, vf_input_files *inputs,
                         vf_folder **folder, vf_error *err);
const vf_directory *vf_folder_directory(const vf_folder *folder);

/* Says that the folder is this destination's too, even if the job has no files for it. */
void vf_folder_serve(vf_folder *folder, vf_destination to);

/* Announces files that the job may write, and returns the index of their series.
 * If they are numbered, those of the foreseen numbers are sure to come. */
int vf_folder_add(vf_folder *folder, const vf_name *pattern, vf_numbers foreseen);

/* Refuses a folder made from another input, one in which an input would be replaced, and one with
 * a stranger's file in the way. Gives the bytes that replacing the earlier results will free. */
vf_status vf_folder_check(vf_folder *folder, int64_t *freed, vf_error *err);

/* Whether --resume keeps the file of this name, as an earlier run of the same job wrote it. Any
 * thread may ask. */
bool vf_folder_keeps(const vf_folder *folder, const char *name);

/* Removes the other earlier results, the first time. Any thread calls it before it writes a draft.
 */
vf_status vf_folder_take(vf_folder *folder, vf_error *err);

/* Gives a draft its final name, or else discards it. */
vf_status vf_folder_publish(vf_folder *folder, int series, int64_t number, vf_error *err);

/* Records the outcome, which is NULL if the job never started, and frees the folder even
 * if it fails. A folder that the job made, and left unfinished with no files, is removed. */
vf_status vf_folder_close(vf_folder *folder, const vf_job_outcome *outcome, vf_written *written,
                          vf_error *err);

#endif
