/* A file with rows by job, which the jobs of a command share. A job's rows replace those of the
 * same input, and all others stay.
 *
 * JSON Lines hold each job's record of completion themselves, as its start and end records. CSV has
 * no place for them, so they go to .NAME.vflow beside it. */
#ifndef VF_IO_STORE_TABLE_H
#define VF_IO_STORE_TABLE_H

#include "io/path.h"
#include "io/store/row_file.h"
#include "io/store/table_index.h"

/* One that is all zero takes no rows, and can be closed. One thread uses it at a time. */
typedef struct {
    const char *header; /* of CSV, which new rows must suit; NULL for JSON Lines */
    const char *newest_header, *earlier_header; /* the second is that of the earlier rows */
    vf_row_file rows, records;
    vf_path records_path;
    vf_table_index *index; /* of the earlier rows, unless they are all to go */
    bool has_earlier;      /* the earlier rows are untouched, since no result has come yet */
    bool has_header;
    char *start; /* a record that waits for the first result */
} vf_table;

/* Refuses a file that another process is writing and, without overwrite, one that is no such table.
 * With overwrite and without resume, the table starts afresh. It needs closing even if this fails.
 * `headers` lists those that CSV may have, from the newest up to a NULL. JSON Lines have no list.
 */
vf_status vf_table_open(vf_table *table, const char *path, const char *const *headers,
                        const vf_store_request *request, vf_error *err);

/* Makes the table's index if it has one, for jobs with these inputs. A table that lacks records
 * takes them from the other, which may be all zero. */
vf_status vf_table_read(vf_table *table, const vf_table *other, const vf_identity *inputs,
                        size_t count, vf_error *err);

/* Call it once the index knows which earlier rows stay. The table keeps their header, so that they
 * and their checksums stay as they are. If none stay, it takes the newest, and rows that it gets
 * back after a failure get an empty cell for each new column. */
void vf_table_choose_header(vf_table *table);

/* Adds rows, or a start or end record. The earlier rows stay as they are until the first result,
 * and of what comes before that only a start record is kept. */
vf_status vf_table_add(vf_table *table, vf_row_type type, const char *text, bool is_result,
                       vf_error *err);

/* Puts back the earlier rows of the jobs that had no result. */
vf_status vf_table_close(vf_table *table, vf_error *err);

#endif
