/* The inside of the records, and the calls by which a job's output adds its part. */
#ifndef VF_IO_OUTPUT_RECORDS_SHARED_H
#define VF_IO_OUTPUT_RECORDS_SHARED_H

#include <stdatomic.h>

#include "io/output/inputs.h"
#include "io/output/records/gathering.h"
#include "io/output/records/lines.h"
#include "io/output/records/log.h"
#include "io/output/records/records.h"

struct vf_records {
    vf_input_files inputs;
    vf_gathering gathering;
    atomic_bool told_of_no_clips;
    pthread_mutex_t lock; /* over the rest */
    vf_log json, csv;
    /* Start and end records, hidden beside a table that nothing else says how to resume. */
    vf_log ledger;
    vf_path ledger_path;
    bool has_header;
    vf_log stream;           /* a table on standard output */
    const char *stream_head; /* NULL once it is out */
};

/* Whether there is any file to write to. */
bool vf_records_wanted(const vf_records *records);

vf_status vf_records_start(vf_records *records, const vf_output_job *job, vf_error *err);
/* Adds the frame's rows to the job's checksum. */
vf_status vf_records_frame(vf_records *records, const vf_output_job *job, const vf_result *result,
                           uint32_t *csv_crc32, vf_error *err);
vf_status vf_records_event(vf_records *records, const vf_output_job *job,
                           const vf_filed_event *filed, vf_error *err);
vf_status vf_records_end(vf_records *records, const char *input, const vf_job_outcome *outcome,
                         vf_error *err);

/* Writes rows, which may be none, of the table on standard output. The first call adds its head. */
vf_status vf_records_stream(vf_records *records, const char *rows, vf_error *err);

#endif
