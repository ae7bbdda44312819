/* The table of all of a batch's events. It is made from the jobs' own tables when the batch ends,
 * so it depends neither on the order in which they ran nor on how many runs that took. */
#ifndef VF_IO_OUTPUT_RECORDS_GATHERING_H
#define VF_IO_OUTPUT_RECORDS_GATHERING_H

#include "io/output/folder/series.h"
#include "io/output/job.h"

typedef struct {
    const char *directory; /* NULL unless the run is a batch with folders for motion */
    bool is_wanted;        /* otherwise an earlier table only goes, with the events that it lists */
    const vf_listing *listing;
    vf_name name;
    bool *is_current; /* for each job, whether its folder has the results that were asked for */
} vf_gathering;

/* Refuses a file that is in the way. A batch's table and a single job's replace each other only
 * with overwrite. */
vf_status vf_gathering_open(vf_gathering *gathering, const vf_output_settings *settings,
                            const vf_listing *listing, vf_error *err);
void vf_gathering_free(vf_gathering *gathering);

/* The name of a job's own table, which is hidden if the batch's lies in the same folder. */
vf_name vf_gathering_job_table(const vf_gathering *gathering, const vf_listed_job *job);
/* Says that a job's folder is current. Each job's thread may call. */
void vf_gathering_add(vf_gathering *gathering, const vf_listed_job *job);

/* As vf_records_gather(). If every job has failed, an earlier table stays. */
vf_status vf_gathering_write(vf_gathering *gathering, const bool *skipped, vf_error *err);

#endif
