/* Where a destination's results go, and the one file that an output may span a job in. */
#ifndef VF_IO_WRITE_TARGET_H
#define VF_IO_WRITE_TARGET_H

#include "io/store/folder.h"
#include "io/write/files.h"
#include "io/write/records.h"

typedef struct {
    vf_folder *folder; /* NULL for standard output */
    vf_records *records;
} vf_target;

/* Registers a series of files with the folder. */
vf_status vf_folder_add_spec(vf_folder *folder, const vf_write_job *job, const vf_file_spec *spec,
                             vf_numbers expected, vf_files **files, vf_error *err);

/* A table, stack, video or plot. It appears when the job ends, but a live source's rows cannot be
 * made again, so they are added to their table as they come. Its other such files cannot be added
 * to, so each run after the first has its own, as in motion-002.png. */
typedef struct {
    vf_files *files; /* NULL if it is not wanted */
    int64_t number;
    const vf_file_spec *spec;
    const vf_settings *settings;
    bool grows;
    bool is_open;
    vf_temporary temporary; /* only its file, if it grows */
} vf_job_file;

/* Registers it with the folder. `name` may be NULL for the usual one. */
vf_status vf_job_file_init(vf_job_file *file, vf_folder *folder, const vf_write_job *job,
                           const vf_file_spec *spec, const vf_name *name, vf_error *err);
/* Whether it is wanted, and --resume has not kept it. */
bool vf_job_file_is_due(const vf_job_file *file);
/* Does nothing if it is open. A table begins with its head. */
vf_status vf_job_file_open(vf_job_file *file, vf_error *err);
/* These two open it if need be. */
vf_status vf_job_file_add_rows(vf_job_file *file, const char *rows, vf_error *err);
vf_status vf_job_file_publish(vf_job_file *file, vf_error *err);
/* Discards it unless it is published. */
void vf_job_file_close(vf_job_file *file);

#endif
