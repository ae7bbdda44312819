/* The text of records, newline included. The caller frees it; NULL means out of memory. */
#ifndef VF_IO_OUTPUT_LINES_H
#define VF_IO_OUTPUT_LINES_H

#include "io/output/fields.h"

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

#endif
