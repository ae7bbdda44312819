/* The text of records, newline included. The caller frees it; NULL means out of memory. */
#ifndef VF_IO_OUTPUT_RECORDS_LINES_H
#define VF_IO_OUTPUT_RECORDS_LINES_H

#include "core/motion/events.h"
#include "io/output/json.h"

enum { VF_RECORDS_FORMAT = 1 };

char *vf_json_start(const vf_output_job *job);
char *vf_json_frame(const vf_settings *settings, const vf_result *result);
char *vf_json_end(const char *input, const vf_job_outcome *outcome);

/* The cells input, frame and time, each with its comma. Returns false if it fails. */
bool vf_csv_stamp(FILE *out, const vf_stamp *stamp);

extern const char vf_csv_header[];
/* One row for the whole frame, and one for each region. */
char *vf_csv_frame(const vf_settings *settings, const vf_result *result);
/* The checksum of a job's rows, from 0, with these added. */
uint32_t vf_csv_crc32(uint32_t crc32, const char *rows, size_t bytes);

/* An event with the names of its files, which are NULL where it has none. */
typedef struct {
    vf_event event;
    const char *still, *clip;
} vf_filed_event;

char *vf_json_event(const vf_output_job *job, const vf_filed_event *filed);
extern const char vf_events_header[];
char *vf_csv_event(const vf_output_job *job, const vf_filed_event *filed);
/* The cells still and clip, each after its comma, and the line break. Returns false if it fails. */
bool vf_csv_event_files(FILE *out, const char *still, const char *clip);

#endif
