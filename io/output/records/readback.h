/* Reads a --json or --csv file back, one record at a time. */
#ifndef VF_IO_OUTPUT_RECORDS_READBACK_H
#define VF_IO_OUTPUT_RECORDS_READBACK_H

#include <jansson.h>

#include "core/status.h"

typedef struct {
    const char *text; /* with its line break */
    size_t bytes;
    const char *input;    /* the name's own bytes from JSON, and the cell's text from CSV */
    const json_t *fields; /* NULL for a frame record or a row */
} vf_record;

typedef vf_status vf_record_visitor(void *context, const vf_record *record, vf_error *err);

/* These call visit for each whole record, until a call fails, and pass over all else. A table that
 * does not begin with vflow's header has no records. */
typedef vf_status vf_record_reader(const char *path, vf_record_visitor *visit, void *context,
                                   vf_error *err);
vf_record_reader vf_read_json, vf_read_csv;
/* The same for a table of events. */
vf_record_reader vf_read_events;

#endif
