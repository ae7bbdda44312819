/* Which job each earlier row of a table belongs to, how far those jobs got, and which rows stay.
 *
 * Readers of a table know an input only by its name, so a table holds one input under each name. */
#ifndef VF_IO_STORE_TABLE_INDEX_H
#define VF_IO_STORE_TABLE_INDEX_H

#include "io/store/completion.h"
#include "io/store/rows.h"

/* The calls come in the order given here. A job is the index of its input. */
typedef struct vf_table_index vf_table_index;

/* The arguments must outlast it. NULL without memory. */
vf_table_index *vf_index_open(const char *path, bool is_csv, const vf_store_request *request);
/* The inputs must last until all jobs are skipped or expected. */
vf_status vf_index_list_jobs(vf_table_index *index, const vf_identity *inputs, size_t count,
                             vf_error *err);

/* Their context is the index. They take the records beside CSV, and then the table's own rows. */
vf_row_visitor vf_index_add_record, vf_index_add_row;

/* Rows that have no record can borrow one from another output of their job, if it has their
 * checksum: from JSON Lines, or from a manifest. */
bool vf_index_lacks_records(const vf_table_index *index);
vf_row_visitor vf_index_add_missing_record;
vf_status vf_index_add_manifest_record(vf_table_index *index, size_t job, const json_t *record,
                                       vf_error *err);

/* As vf_location_check_resume(). Takes NULL for a table with no earlier rows. */
vf_status vf_index_check_resume(const vf_table_index *index, size_t job, vf_resume_state *state,
                                vf_error *err);
/* Declares that a job will run, so that its earlier rows go, unless its input is live or missing.
 * Refuses rows of another input that has its name. Raises the counts to those of a live source's
 * rows. Takes NULL. */
vf_status vf_index_expect(vf_table_index *index, size_t job, vf_counts *counts, vf_error *err);

/* Whether a job has earlier rows that a row about its failure is not to replace, since they are a
 * finished job's or cannot be dropped. Takes NULL. */
bool vf_index_outlasts_failure(const vf_table_index *index, size_t job);

/* Declares that a job whose input is not live has a result. Takes NULL. */
void vf_index_note_result(vf_table_index *index, size_t job);

typedef enum { VF_KEEPS_NONE, VF_KEEPS_SOME, VF_KEEPS_ALL } vf_rows_kept;

vf_rows_kept vf_index_rows_kept(const vf_table_index *index);
bool vf_index_keeps(const vf_table_index *index, const vf_table_row *row);

/* Rows that were dropped for a job that then had no result must be restored. These say whether
 * there are any, and whether this row is one. The first takes NULL. */
bool vf_index_awaits_results(const vf_table_index *index);
bool vf_index_restores(const vf_table_index *index, const vf_table_row *row);

/* Takes NULL. */
void vf_index_close(vf_table_index *index);

#endif
