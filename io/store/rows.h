/* Reads a table back, one row at a time: JSON Lines, or CSV whose first cell names the input. */
#ifndef VF_IO_STORE_ROWS_H
#define VF_IO_STORE_ROWS_H

#include <jansson.h>
#include <stdbool.h>
#include <stdint.h>

#include "core/status.h"

typedef enum {
    VF_ROW_FRAME, /* a frame's record, or any row of CSV */
    VF_ROW_START,
    VF_ROW_END,
    VF_ROW_OTHER,   /* any other record, such as an event's */
    VF_ROW_UNKNOWN, /* a line that is no record, or the header of CSV */
    VF_ROW_TORN,    /* by a kill or a power cut */
} vf_row_type;

enum { VF_ROW_CELLS = 32 };

typedef struct {
    vf_row_type type;
    const char *text; /* with its line break, and a NUL after that */
    size_t bytes;
    const char *input; /* the name's own bytes from JSON, and the cell's text from CSV; or "" */
    const char *cells[VF_ROW_CELLS]; /* the first few of CSV, and then NULL */
} vf_table_row;

/* Calls visit for each row of an open file, from its start, until a call fails. `header` is that of
 * CSV, and NULL for JSON Lines. The name is for messages. */
typedef vf_status vf_row_visitor(void *context, const vf_table_row *row, vf_error *err);
vf_status vf_rows_read(int fd, const char *name, const char *header, vf_row_visitor *visit,
                       void *context, vf_error *err);

/* Whether the file begins as such a table does. */
bool vf_rows_recognise(int fd, const char *header);

/* Tables of events gain columns at their end. This gives how many of them the file's header lacks,
 * or -1 if it is not such a header. */
int vf_rows_missing_columns(int fd, const char *header);
/* As vf_rows_read(), but the rows come with an empty cell for each of those columns. */
vf_status vf_rows_read_widened(int fd, const char *name, const char *header, vf_row_visitor *visit,
                               void *context, vf_error *err);

/* The checksum of a job's rows, from 0, with these added. */
uint32_t vf_rows_crc32(uint32_t crc32, const char *rows, size_t bytes);

#endif
