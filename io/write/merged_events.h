/* The table of all the events below a batch's directory, or of all the rejected ones. When the
 * batch ends, the jobs' own tables take the place of their earlier rows in it. So it depends
 * neither on the order in which they ran nor on how many runs that took, and it keeps the rows of
 * other batches. */
#ifndef VF_IO_WRITE_MERGED_EVENTS_H
#define VF_IO_WRITE_MERGED_EVENTS_H

#include "io/store/series.h"
#include "io/write/job.h"

typedef struct {
    const char *directory; /* NULL unless the run is a batch with folders for motion */
    bool is_wanted;        /* otherwise the jobs' earlier rows only go */
    const vf_listing *listing;
    const char *stem; /* of its name, and of the jobs' own tables' */
    vf_name name;
    bool *is_current; /* for each job, whether its folder has the results that were asked for */
} vf_merged_events;

/* Without overwrite, refuses a file that is in the way or is a single job's table. */
vf_status vf_merged_events_open(vf_merged_events *merged, const char *stem, bool is_wanted,
                                const vf_write_settings *settings, const vf_listing *listing,
                                vf_error *err);

/* The name of a job's own table, which is hidden if the batch's lies in the same folder. */
vf_name vf_merged_events_source(const vf_merged_events *merged, const vf_listed_job *job);
/* Says that a job's folder is current. Each job's thread may call. */
void vf_merged_events_add(vf_merged_events *merged, const vf_listed_job *job);

/* If every job has failed, nothing is written. */
vf_status vf_merged_events_write(const vf_merged_events *merged, vf_error *err);
void vf_merged_events_free(vf_merged_events *merged);

#endif
