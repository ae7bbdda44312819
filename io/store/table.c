#include "io/store/table.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "io/name.h"
#include "io/store/intact.h"

/* The header that the file has, or else the newest. */
static const char *header_of(const vf_row_file *rows, const char *const *headers)
{
    for (const char *const *header = headers; header && *header; header++)
        if (vf_rows_recognise(rows->file.fd, *header))
            return *header;
    return headers ? *headers : NULL;
}

static vf_status refuse_foreign(const vf_row_file *rows, const char *header,
                                const vf_store_request *request, bool *is_usable, vf_error *err)
{
    *is_usable = vf_rows_recognise(rows->file.fd, header);
    if (*is_usable || request->overwrite || vf_is_blank(rows->file.fd))
        return VF_OK;
    return vf_fail(
        err, VF_ERR_OUTPUT,
        "%s: exists, and is not a %s of vflow's; choose another name, or replace it with "
        "--overwrite",
        rows->path, header ? "table" : "file of records");
}

/* In a directory that cannot be written, a table can do without its sidecar until it is to be
 * resumed. */
static vf_status open_records(vf_table *table, const vf_store_request *request, vf_error *err)
{
    const vf_path parent = vf_path_parent(table->rows.real_path);
    const vf_name name = vf_sidecar_name(vf_path_last(table->rows.real_path));
    table->records_path = vf_path_in(parent.text, name.text);
    if (!request->resume && access(parent.text, W_OK) != 0)
        return VF_OK;
    return vf_row_file_open(&table->records, table->records_path.text, err);
}

vf_status vf_table_open(vf_table *table, const char *path, const char *const *headers,
                        const vf_store_request *request, vf_error *err)
{
    *table = (vf_table){ 0 };
    table->header = table->newest_header = headers ? *headers : NULL;
    VF_TRY(vf_row_file_open(&table->rows, path, err));
    if (!table->rows.real_path)
        return VF_OK;
    const char *header = header_of(&table->rows, headers);
    bool is_usable;
    VF_TRY(refuse_foreign(&table->rows, header, request, &is_usable, err));
    if (header)
        VF_TRY(open_records(table, request, err));
    table->has_earlier =
        lseek(table->rows.file.fd, 0, SEEK_END) > 0 ||
        (table->records.real_path && lseek(table->records.file.fd, 0, SEEK_END) > 0);
    if (!is_usable || (request->overwrite && !request->resume))
        return VF_OK;
    table->header = table->earlier_header = header;
    table->has_header = true;
    table->index = vf_index_open(path, header, request);
    return table->index ? VF_OK : vf_fail_memory(err);
}

static vf_status read_rows(const vf_row_file *rows, const char *header, vf_row_visitor *visit,
                           void *context, vf_error *err)
{
    return rows->real_path ? vf_rows_read(rows->file.fd, rows->path, header, visit, context, err)
                           : VF_OK;
}

vf_status vf_table_read(vf_table *table, const vf_table *other, const vf_identity *inputs,
                        size_t count, vf_error *err)
{
    vf_table_index *index = table->index;
    if (!index)
        return VF_OK;
    VF_TRY(vf_index_list_jobs(index, inputs, count, err));
    VF_TRY(read_rows(&table->records, NULL, vf_index_add_record, index, err));
    VF_TRY(read_rows(&table->rows, table->header, vf_index_add_row, index, err));
    if (other->index && vf_index_lacks_records(index))
        VF_TRY(read_rows(&other->rows, NULL, vf_index_add_missing_record, index, err));
    return VF_OK;
}

void vf_table_choose_header(vf_table *table)
{
    if (table->index && vf_index_rows_kept(table->index) == VF_KEEPS_NONE)
        table->header = table->newest_header;
}

typedef struct {
    const vf_table_index *index;
    vf_row_file *rows;
    const char *header, *new_header; /* of the rows as they are read, and as they are written */
    FILE *out;
} copy_context;

static vf_status copy_row(void *context, const vf_table_row *row, vf_error *err)
{
    (void)err;
    const copy_context *c = context;
    if (c->header && row->type == VF_ROW_UNKNOWN)
        fputs(c->new_header, c->out);
    else if (vf_index_keeps(c->index, row))
        fwrite(row->text, 1, row->bytes, c->out);
    return VF_OK;
}

static vf_status copy_rows(void *context, FILE *out, vf_error *err)
{
    copy_context *c = context;
    c->out = out;
    return read_rows(c->rows, c->header, copy_row, c, err);
}

/* The rows are dropped before their records. Records that a kill leaves behind then fail their
 * checksums. */
static vf_status drop_earlier(vf_table *table, vf_error *err)
{
    const vf_rows_kept kept = table->index ? vf_index_rows_kept(table->index) : VF_KEEPS_NONE;
    if (kept == VF_KEEPS_ALL)
        return VF_OK;
    table->has_header = kept == VF_KEEPS_SOME || vf_index_awaits_results(table->index);
    vf_rewriter *write = table->has_header ? copy_rows : NULL;
    VF_TRY(vf_row_file_rewrite(
        &table->rows, write,
        &(copy_context){ table->index, &table->rows, table->earlier_header, table->header, NULL },
        err));
    return table->records.real_path
               ? vf_row_file_rewrite(
                     &table->records, write,
                     &(copy_context){ table->index, &table->records, NULL, NULL, NULL }, err)
               : VF_OK;
}

static int count_commas(const char *text)
{
    int count = 0;
    for (; *text; text++)
        count += *text == ',';
    return count;
}

static vf_status restore_row(void *context, const vf_table_row *row, vf_error *err)
{
    const copy_context *c = context;
    if (!vf_index_restores(c->index, row))
        return VF_OK;
    if (c->header == c->new_header)
        return vf_row_file_write(c->rows, row->text, err);
    char *widened;
    const int added = count_commas(c->new_header) - count_commas(c->header);
    if (asprintf(&widened, "%.*s%*s\n", (int)row->bytes - 1, row->text, added, "") < 0)
        return vf_fail_memory(err);
    memset(widened + row->bytes - 1, ',', (size_t)added);
    const vf_status status = vf_row_file_write(c->rows, widened, err);
    free(widened);
    return status;
}

/* One rewrite drops the rows of all expected jobs, so those that then had no result get theirs
 * back from the file that it replaced. */
static vf_status restore(const vf_table *table, vf_row_file *rows, const char *header,
                         vf_error *err)
{
    if (!rows->is_rewritten || rows->file.error || !vf_index_awaits_results(table->index))
        return VF_OK;
    return vf_rows_read(
        rows->replaced.fd, rows->path, header, restore_row,
        &(copy_context){ table->index, rows, header, header ? table->header : NULL, NULL }, err);
}

static vf_status append(vf_table *table, vf_row_type type, const char *text, vf_error *err)
{
    const bool is_record = type == VF_ROW_START || type == VF_ROW_END;
    if (table->header && !table->has_header) {
        table->has_header = true;
        VF_TRY(vf_row_file_write(&table->rows, table->header, err));
    }
    return vf_row_file_write(table->header && is_record ? &table->records : &table->rows, text,
                             err);
}

vf_status vf_table_add(vf_table *table, vf_row_type type, const char *text, bool is_result,
                       vf_error *err)
{
    if (!is_result && (table->has_earlier || (table->header && !table->has_header))) {
        if (type != VF_ROW_START)
            return VF_OK;
        table->start = strdup(text);
        return table->start ? VF_OK : vf_fail_memory(err);
    }
    if (table->has_earlier)
        VF_TRY(drop_earlier(table, err));
    table->has_earlier = false;
    const vf_status status = table->start ? append(table, VF_ROW_START, table->start, err) : VF_OK;
    free(table->start);
    table->start = NULL;
    return status == VF_OK ? append(table, type, text, err) : status;
}

/* Losing the hidden records costs only a resume, so that is no failure. */
vf_status vf_table_close(vf_table *table, vf_error *err)
{
    vf_error later;
    const vf_status status = restore(table, &table->rows, table->earlier_header, err);
    restore(table, &table->records, NULL, &later);
    free(table->start);
    vf_index_close(table->index);
    vf_row_file_close(&table->records, &later);
    const vf_status closed = vf_row_file_close(&table->rows, status == VF_OK ? err : &later);
    return status == VF_OK ? closed : status;
}
