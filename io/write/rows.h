/* Numbers and rows as JSON and CSV, by their columns. */
#ifndef VF_IO_WRITE_ROWS_H
#define VF_IO_WRITE_ROWS_H

#include <stdio.h>

#include "core/graph/result.h"
#include "io/store/json.h"

/* In these two, `files` has the texts of the VF_COLUMN_FILE columns, and NULL where there is none.
 * A row that is NULL has no values. The first returns 0, or -1 without memory. */
int vf_json_set_columns(json_t *object, const vf_column *columns, const void *row,
                        const char *const *files);
/* Each cell after a comma. Returns false if it fails. */
bool vf_csv_columns(FILE *out, const vf_column *columns, const void *row, const char *const *files);

/* The cells input, frame and time. Returns false if it fails. */
bool vf_csv_stamp(FILE *out, const vf_stamp *stamp);

#endif
