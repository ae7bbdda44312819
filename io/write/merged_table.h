/* A table of the events of all jobs below a batch's directory. When the
 * batch ends, the jobs' own tables take the place of their earlier rows in it. So it depends
 * neither on the order in which they ran nor on how many runs that took, and it keeps the rows of
 * other batches. */
#ifndef VF_IO_WRITE_MERGED_TABLE_H
#define VF_IO_WRITE_MERGED_TABLE_H

#include "io/write/files.h"

typedef struct {
    const char *directory; /* NULL unless the run is a batch with folders */
    bool is_wanted;        /* otherwise the jobs' earlier rows only go */
    const vf_listing *listing;
    const vf_file_spec *spec; /* of the jobs' own tables */
    const vf_settings *settings;
    vf_name name;
    bool *is_current; /* for each job, whether its folder has the results that were asked for */
} vf_merged_table;

/* Without overwrite, refuses a file that is in the way or is a single job's table. */
vf_status vf_merged_table_open(vf_merged_table *merged, const vf_file_spec *spec,
                               const vf_settings *settings, bool overwrite,
                               const vf_listing *listing, vf_error *err);

/* The name of a job's own table, which is hidden if the batch's lies in the same folder. */
vf_name vf_merged_table_source(const vf_merged_table *merged, const vf_listed_job *job);
/* Says that a job's folder is current. Each job's thread may call. */
void vf_merged_table_add(vf_merged_table *merged, const vf_listed_job *job);

/* If every job has failed, nothing is written. */
vf_status vf_merged_table_write(const vf_merged_table *merged, vf_error *err);
void vf_merged_table_free(vf_merged_table *merged);

#endif
