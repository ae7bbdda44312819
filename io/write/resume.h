/* Finds out, before any job runs, which are finished and which earlier rows are to be replaced. */
#ifndef VF_IO_WRITE_RESUME_H
#define VF_IO_WRITE_RESUME_H

#include "io/write/records.h"

/* Fills in the records' plans, without changing any file. With --resume, a job
 * is finished if each of its outputs says so.
 *
 * Without --overwrite it fails if a job to be resumed was begun with other settings, or if a table
 * has another input under a job's name. The message names the file. */
vf_status vf_plan_jobs(vf_records *records, vf_error *err);

#endif
