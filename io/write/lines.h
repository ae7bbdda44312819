/* The text of records, newline included. The caller frees it; NULL means out of memory. */
#ifndef VF_IO_WRITE_LINES_H
#define VF_IO_WRITE_LINES_H

#include "core/analyses/events/segmenter.h"
#include "io/store/json.h"
#include "io/write/job.h"

/* Takes over the record of completion, which may be NULL for want of memory. */
char *vf_json_start(json_t *completion, double fps);
char *vf_json_frame(const vf_settings *settings, const vf_result *result);
char *vf_json_end(const char *input, const vf_job_outcome *outcome);

/* The cells input, frame and time, each with its comma. Returns false if it fails. */
bool vf_csv_stamp(FILE *out, const vf_stamp *stamp);

/* The newest first, then that of version 1's tables, and NULL. */
extern const char *const vf_csv_headers[];
/* One row for the whole frame, and one for each region, with the columns of one of those headers.
 */
char *vf_csv_frame(const char *header, const vf_settings *settings, const vf_result *result);

/* An event with the names of its files, which are NULL where it has none. */
typedef struct {
    vf_event event;
    const char *still, *clip;
} vf_filed_event;

char *vf_json_event(const vf_write_job *job, const vf_filed_event *filed);
extern const char vf_events_header[];
char *vf_csv_event(const vf_write_job *job, const vf_filed_event *filed);
/* The cells still and clip, each after its comma, and the line break. Returns false if it fails. */
bool vf_csv_event_files(FILE *out, const char *still, const char *clip);

#endif
