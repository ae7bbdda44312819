/* The --json and --csv files and a streamed table, which all jobs share, from any thread. */
#ifndef VF_IO_OUTPUT_RECORDS_RECORDS_H
#define VF_IO_OUTPUT_RECORDS_RECORDS_H

#include "io/listing/listing.h"
#include "io/output/destination.h"

typedef struct vf_records vf_records;

/* Refuses a file that another process is writing, or that is one of the inputs or their list, which
 * may be NULL. Takes settings that ask for neither file. The arguments must outlast the records. */
vf_status vf_records_open(const vf_output_settings *settings, const vf_listing *listing,
                          const char *list, vf_records **records, vf_error *err);
/* Once a batch has ended, writes the table of all its events, if it has one: those of the jobs that
 * wrote theirs, and of each job i for which skipped[i] is set. */
vf_status vf_records_gather(vf_records *records, const bool *skipped, vf_error *err);
/* Frees the records even if it fails. */
vf_status vf_records_close(vf_records *records, vf_error *err);

/* Writes the end record of a job that failed before it had an output. */
vf_status vf_records_fail(vf_records *records, const char *input, const char *error, vf_error *err);
/* Says that a job was skipped, unless the records go to a file, which has those of the job. */
vf_status vf_records_skip(vf_records *records, const char *input, vf_error *err);
/* Does for a run without jobs what a first result would: the files exist, without earlier records.
 */
vf_status vf_records_none(vf_records *records, vf_error *err);

#endif
