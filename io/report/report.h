/* The files at the top of --motion's directory that show all events below it: the page and the
 * reel. They are made from what is stored, so they also show skipped jobs, other shards and earlier
 * runs. */
#ifndef VF_IO_REPORT_REPORT_H
#define VF_IO_REPORT_REPORT_H

#include <stdatomic.h>

#include "core/status.h"
#include "io/jobs.h"

typedef struct {
    const char *directory;
    const char *detections; /* the directory of --detect, or NULL */
    const vf_listing *listing;
    const char *list; /* the file that named the inputs, or NULL */
    bool wants_page, wants_reel;
    bool resume, overwrite;
} vf_report_request;

/* The functions that take one do nothing with NULL. */
typedef struct vf_report vf_report;

/* Writes nothing, but refuses files that are in the way. What the request points to must outlast
 * the report. */
vf_status vf_report_open(const vf_report_request *request, vf_report **report, vf_error *err);
void vf_report_close(vf_report *report);

/* Says how a job has ended for now: `error` is NULL unless it has failed. Any thread may call. */
void vf_report_note(vf_report *report, const vf_listed_job *job, const char *error);

/* Brings the page up to date in one step, if it is wanted and any job is stored. Any thread may
 * call at any time, and processes take turns. It reads every job's tables, so a caller that runs
 * for long limits how often. */
vf_status vf_report_write(vf_report *report, vf_error *err);

/* After the last job: writes the reel and the page. A signal leaves out the reel, unless that is
 * how a live source ends. `has_worked` says that not all jobs were skipped: an earlier page or reel
 * that is no longer wanted then goes with the results that it showed. */
vf_status vf_report_finish(vf_report *report, bool has_worked, const atomic_int *interrupt,
                           vf_error *err);

/* Whether one of these files could have the name. */
bool vf_is_report_name(const char *name);

#endif
