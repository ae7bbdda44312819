/* The files that a command reads, which no output may replace. */
#ifndef VF_IO_WRITE_INPUTS_H
#define VF_IO_WRITE_INPUTS_H

#include <pthread.h>

#include "io/file_set.h"
#include "io/jobs.h"

/* They are looked up at the first question, which a run into new places never asks. */
typedef struct {
    const vf_listing *listing;
    const char *list;
    pthread_mutex_t lock;
    bool is_looked_up, incomplete;
    vf_file_set set;
} vf_input_files;

/* The files of the jobs of all shards, and the list that named them, which may be NULL.
 * Both must outlast files. */
void vf_input_files_init(vf_input_files *files, const vf_listing *listing, const char *list);
void vf_input_files_free(vf_input_files *files);

/* Whether the path leads to one of them. Any thread may ask. Without memory every file counts. */
bool vf_input_files_hold(void *input_files, const char *path);

#endif
