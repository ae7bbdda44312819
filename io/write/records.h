/* What the jobs of a command share: --json, --csv, --summary, a table on standard output, and the
 * table of a batch's events. Any thread may write. */
#ifndef VF_IO_WRITE_RECORDS_H
#define VF_IO_WRITE_RECORDS_H

#include <stdatomic.h>

#include "io/store/table.h"
#include "io/write/continuation.h"
#include "io/write/inputs.h"
#include "io/write/lines.h"
#include "io/write/merged_table.h"

enum { VF_MAX_EVENT_TABLES = 12 };

/* What is known of a job before any runs. */
typedef struct {
    bool is_finished;  /* so --resume skips it */
    bool was_finished; /* even if the files that it is joined to have it done again */
    char *damage;      /* of such a job's input; may be NULL */
    vf_counts counts;  /* of a live source's rows in the tables, or after its last connection */
    vf_continuation joined; /* as its folder records it, if it was finished */
} vf_job_plan;

typedef struct {
    const vf_settings *settings;
    const vf_write_settings *output;
    const vf_listing *listing;
    const vf_recorded_settings *recorded;
    vf_digest streamed;       /* as in a vf_store_request, but empty for NULL */
    vf_store_request request; /* of the tables */
    vf_job_plan *plans;       /* for each job */
    vf_input_files inputs;
    vf_merged_table merged[VF_MAX_EVENT_TABLES];
    int merged_count;
    pthread_mutex_t merging; /* over those */
    atomic_bool told_of_no_clips;
    atomic_bool has_news; /* for vf_records_refresh(), whose caller clears it */

    pthread_mutex_t lock; /* over the rest */
    vf_table json, csv, summary;
    vf_row_file stream;
    const char *stream_head; /* NULL once it is out */
} vf_records;

/* Refuses a file that is one of the inputs or their list, which may be NULL, and all that
 * vf_table_open() refuses. Takes settings that ask for neither file. The arguments must outlast the
 * records. */
vf_status vf_records_open(const vf_settings *settings, const vf_write_settings *output,
                          const vf_recorded_settings *recorded, const vf_listing *listing,
                          const char *list, vf_records **records, vf_error *err);
/* Says that a job's folders have the results that were asked for. Each job's thread may call. */
void vf_records_merge(vf_records *records, const vf_listed_job *job);
/* Writes the merged tables as they stand, while jobs run. */
vf_status vf_records_refresh(vf_records *records, vf_error *err);
/* Writes the merged tables if the jobs have run, and frees the records even if it fails. */
vf_status vf_records_close(vf_records *records, bool have_run, vf_error *err);

/* What the command asks of a destination. */
vf_store_request vf_records_request(const vf_records *records, vf_destination to);
/* A new record of completion for one of a job's outputs, as yet without a state; NULL without
 * memory. */
json_t *vf_records_completion(const vf_records *records, const vf_write_job *job);

/* Whether there is any file for the frames' records. */
bool vf_records_wanted(const vf_records *records);

vf_status vf_records_start(vf_records *records, const vf_write_job *job, vf_error *err);
/* Adds the frame's rows to the job's checksum. */
vf_status vf_records_frame(vf_records *records, const vf_write_job *job, const vf_result *result,
                           uint32_t *csv_crc32, vf_error *err);
vf_status vf_records_event(vf_records *records, const vf_write_job *job,
                           const vf_event_with_files *with_files, vf_error *err);
/* Of a live source under --watch. */
vf_status vf_records_lost(vf_records *records, const char *input, const char *cause, vf_error *err);
vf_status vf_records_back(vf_records *records, const char *input, double seconds_lost,
                          vf_error *err);
/* Also serves a job that failed before it had an output. One that was skipped is left out of a
 * file, which has its records. */
vf_status vf_records_end(vf_records *records, const char *input, const vf_job_outcome *outcome,
                         vf_error *err);
/* Comes before the end of a job that was not skipped. `job` and `last`, the result with its
 * numbers, are NULL if it failed before it had an output. */
vf_status vf_records_summary(vf_records *records, const vf_listed_job *listed,
                             const vf_write_job *job, const vf_result *last,
                             const vf_job_outcome *outcome, vf_error *err);

/* Writes rows, which may be none, of the table on standard output. The first call adds its head. */
vf_status vf_records_stream(vf_records *records, const char *rows, vf_error *err);

/* Does for a run without jobs what a first result would: the files exist, with their heads. */
vf_status vf_records_none(vf_records *records, vf_error *err);

#endif
