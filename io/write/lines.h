/* The text of records and of --csv, newline included. The caller frees it; NULL means out of
 * memory. */
#ifndef VF_IO_WRITE_LINES_H
#define VF_IO_WRITE_LINES_H

#include "io/write/summary.h"

/* Adds the outputs that a frame's record and rows show. */
void vf_lines_connect(const vf_settings *settings, vf_inputs *inputs);

/* Takes over the record of completion, which may be NULL for want of memory. */
char *vf_json_start(json_t *completion, double fps);
char *vf_json_frame(const vf_settings *settings, const vf_result *result);
char *vf_json_summary(const vf_job_summary *summary);
char *vf_json_end(const char *input, const vf_job_outcome *outcome);
/* These two have the system's time. */
char *vf_json_lost(const char *input, const char *cause);
char *vf_json_back(const char *input, double seconds_lost);

/* The headers that --csv may have, from the newest up to a NULL. Columns are only ever added at the
 * end, and a table that is continued keeps those that it has. */
const char *const *vf_csv_headers(void);
/* One row for the whole frame, and one for each region. */
char *vf_csv_frame(const char *header, const vf_settings *settings, const vf_result *result);

/* An event's row, with the names of its files or NULL. */
typedef struct {
    const vf_output *output;
    const void *row;
    const char *const *files;
} vf_event_with_files;

char *vf_json_event(const char *input, const vf_event_with_files *event);
char *vf_csv_event(const char *input, const vf_event_with_files *event);

#endif
