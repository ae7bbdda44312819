/* A job's folder, in which each output owns some files and replaces no others. */
#ifndef VF_IO_STORE_FOLDER_H
#define VF_IO_STORE_FOLDER_H

#include "io/store/location.h"
#include "io/store/temporary.h"

/* The calls come in the order given here. The folder is locked from open to close. */
typedef struct vf_folder vf_folder;

/* Refuses a folder that holds the results of another input. `shared` is as for vf_directory_lock().
 * The input must outlast the folder. */
vf_status vf_folder_open(const vf_location *location, size_t shared, const vf_identity *input,
                         const vf_store_request *request, vf_folder **folder, vf_error *err);
const vf_directory *vf_folder_directory(const vf_folder *folder);

/* Declares that the job writes the named output here, even if it has no files. Takes ownership of
 * the output's new record. */
vf_status vf_folder_add_output(vf_folder *folder, const char *name, json_t *record,
                               const vf_store_request *request, vf_error *err);
/* How far a live source's numbering has got in the outputs that were added. */
vf_counts vf_folder_counts(const vf_folder *folder);

/* The files of one series that the job may write. They last as long as the folder. */
typedef struct vf_files vf_files;

/* Adds a series to the named output. `expected` are the numbers that the job is sure to write. A
 * single-file output ignores the pattern, and keeps its own name.
 */
vf_status vf_folder_add_series(vf_folder *folder, const char *name, const vf_pattern *pattern,
                               vf_numbers expected, vf_files **files, vf_error *err);

/* Refuses to replace an input, or a file that is not the output's. Removes the temporary files that
 * a killed job has left, and gives the bytes that replacing the earlier results will free. */
typedef bool vf_input_test(void *context, const char *path);
vf_status vf_folder_check(vf_folder *folder, vf_input_test *is_input, void *context, int64_t *freed,
                          vf_error *err);

vf_name vf_files_name(const vf_files *files, int64_t number);
vf_path vf_files_path(const vf_files *files, int64_t number);
/* Whether --resume keeps the file, as an earlier run of the same job wrote it, or has found that
 * none is due. Any thread may ask. */
bool vf_files_is_kept(const vf_files *files, int64_t number);
/* Opens a file's temporary file. The first call for a folder, from any thread, removes the earlier
 * results. */
vf_status vf_files_create(vf_files *files, int64_t number, vf_temporary *temporary, vf_error *err);
/* Renames the temporary file, or discards it on failure. Only one thread may call this and the
 * functions below. */
vf_status vf_files_publish(vf_files *files, int64_t number, vf_temporary *temporary, vf_error *err);
/* Opens a live source's table to add rows to it, and first makes it with this head if need be. */
vf_status vf_files_append(vf_files *files, const char *head, vf_file *file, vf_error *err);

/* Records a live source's numbers before they are used, so that no later run uses them again. */
vf_status vf_folder_reserve_numbers(vf_folder *folder, vf_counts counts, vf_error *err);

/* What a job wrote to one place, vflow.json aside. */
typedef struct {
    int64_t files, bytes;
} vf_written;

/* Records the outcome, which is NULL if the job never started, and frees the folder even if it
 * fails. A folder that the job made, and left unfinished with no files, is removed. */
vf_status vf_folder_close(vf_folder *folder, const vf_job_outcome *outcome, vf_written *written,
                          vf_error *err);

#endif
