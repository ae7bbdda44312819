#include "io/write/rows.h"

#include <inttypes.h>
#include <libavutil/bprint.h>
#include <math.h>

#include "io/text.h"
#include "io/write/format.h"

static json_t *json_of_texts(const char *const *texts)
{
    json_t *list = json_array();
    int failed = 0;
    for (; *texts; texts++)
        failed |= json_array_append_new(list, vf_json_text(*texts));
    return vf_json_unless(failed, list);
}

static bool is_missing(vf_column_type type, const void *cell)
{
    if (type == VF_COLUMN_TEXT || type == VF_COLUMN_FILE)
        return !*(const char *const *)cell;
    if (type == VF_COLUMN_DATE)
        return !((const vf_date *)cell)->is_known;
    return (type == VF_COLUMN_DOUBLE && isnan(*(const double *)cell)) ||
           (type == VF_COLUMN_COUNT && *(const int64_t *)cell < 0);
}

static json_t *json_of(vf_column_type type, const void *cell)
{
    switch (type) {
    case VF_COLUMN_DOUBLE:
    case VF_COLUMN_TIME:
        return json_real(vf_as_written(*(const double *)cell));
    case VF_COLUMN_INT:
        return json_integer(*(const int *)cell);
    case VF_COLUMN_INT64:
    case VF_COLUMN_COUNT:
    case VF_COLUMN_FRAME:
        return json_integer(*(const int64_t *)cell);
    case VF_COLUMN_DATE:
        return json_string(vf_date_iso(*(const vf_date *)cell).text);
    case VF_COLUMN_BOOL:
        return json_boolean(*(const bool *)cell);
    case VF_COLUMN_TEXTS:
        return json_of_texts(cell);
    default:
        return vf_json_text(*(const char *const *)cell);
    }
}

static const void *cell_of(const vf_column *column, const void *row, const char *const **files)
{
    return column->type == VF_COLUMN_FILE ? (const void *)(*files)++
                                          : (const char *)row + column->offset;
}

int vf_json_set_columns(json_t *object, const vf_column *columns, const void *row,
                        const char *const *files)
{
    int failed = 0;
    for (const vf_column *c = columns; c->name; c++) {
        const void *cell = row ? cell_of(c, row, &files) : NULL;
        if (cell && !is_missing(c->type, cell))
            failed |= json_object_set_new(object, c->name, json_of(c->type, cell));
        else if (!c->is_optional)
            failed |= json_object_set_new(object, c->name, json_null());
    }
    return failed;
}

static bool put_texts(FILE *out, const char *const *texts)
{
    AVBPrint joined;
    av_bprint_init(&joined, 0, AV_BPRINT_SIZE_UNLIMITED);
    for (int i = 0; texts[i]; i++)
        av_bprintf(&joined, "%s%s", i ? ";" : "", texts[i]);
    const bool whole = av_bprint_is_complete(&joined) && (!*texts || vf_csv_text(out, joined.str));
    av_bprint_finalize(&joined, NULL);
    return whole;
}

static bool put_cell(FILE *out, vf_column_type type, const void *cell)
{
    if (is_missing(type, cell))
        return true;
    switch (type) {
    case VF_COLUMN_DOUBLE:
    case VF_COLUMN_TIME:
        return fprintf(out, "%.6f", vf_as_written(*(const double *)cell)) > 0;
    case VF_COLUMN_INT:
        return fprintf(out, "%d", *(const int *)cell) > 0;
    case VF_COLUMN_INT64:
    case VF_COLUMN_COUNT:
    case VF_COLUMN_FRAME:
        return fprintf(out, "%" PRId64, *(const int64_t *)cell) > 0;
    case VF_COLUMN_DATE:
        return fputs(vf_date_iso(*(const vf_date *)cell).text, out) != EOF;
    case VF_COLUMN_BOOL:
        return fprintf(out, "%d", *(const bool *)cell) > 0;
    case VF_COLUMN_TEXTS:
        return put_texts(out, cell);
    default:
        return vf_csv_text(out, *(const char *const *)cell);
    }
}

bool vf_csv_columns(FILE *out, const vf_column *columns, const void *row, const char *const *files)
{
    bool whole = true;
    for (const vf_column *c = columns; c->name; c++)
        whole &=
            fputc(',', out) != EOF && (!row || put_cell(out, c->type, cell_of(c, row, &files)));
    return whole;
}

bool vf_csv_stamp(FILE *out, const vf_stamp *stamp)
{
    return vf_csv_text(out, stamp->input) &&
           fprintf(out, ",%" PRId64 ",%.6f", stamp->number, vf_as_written(stamp->time)) > 0;
}

/* For the rows of frames. Those of events have a writer of their own, which knows their files. */
static bool write_row(FILE *out, const vf_write_context *c, size_t row)
{
    const vf_output *output = c->value.output;
    return vf_csv_stamp(out, &c->result->stamp) &&
           vf_csv_columns(out, output->columns, vf_struct_at(c->value, row), NULL) &&
           fputc('\n', out) != EOF;
}

const vf_format vf_rows_format = { "csv", 1 << VF_ROWS, "csv", .is_usual = true,
                                   .table = &(const vf_table_format){ NULL, "", "", write_row,
                                                                      .streams = true } };
