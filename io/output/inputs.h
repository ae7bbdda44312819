/* The files that a command reads, which no output may replace. */
#ifndef VF_IO_OUTPUT_INPUTS_H
#define VF_IO_OUTPUT_INPUTS_H

#include <pthread.h>

#include "io/file_set.h"
#include "io/input/image/pattern.h"
#include "io/listing/listing.h"

/* They are looked up at the first question, which a run into new places never asks. */
typedef struct {
    const vf_listing *listing;
    size_t job_count;
    const char *list;
    pthread_mutex_t lock;
    bool gathered, incomplete;
    vf_file_set set;
} vf_input_files;

/* The files of the listing's first job_count jobs, and the list that named them, which may be NULL.
 * Both must outlast files. */
void vf_input_files_init(vf_input_files *files, const vf_listing *listing, size_t job_count,
                         const char *list);
void vf_input_files_free(vf_input_files *files);

/* Whether the path leads to one of them. Any thread may ask. Without memory every file counts. */
bool vf_input_files_hold(vf_input_files *files, const char *path);

/* What one job reads, in order: its inputs, or what their pattern gives. */
typedef struct {
    const char *const *names;
    int count;
    vf_numbered_files numbered;
} vf_job_files;

vf_job_files vf_job_files_of(const vf_listed_job *job);
void vf_job_files_free(vf_job_files *files);

#endif
