/* Rows of image, x, y, w and h, as spreadsheets save them. */
#include <csv.h>
#include <libavutil/avstring.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include "io/labels/sheet.h"

enum { IMAGE, X, Y, W, H, COLUMNS };
static const char *const NAMES[COLUMNS] = { "image", "x", "y", "w", "h" };

typedef struct {
    int line;
    int cells, filled;
    int width;               /* up to the last cell that is filled */
    int positions[COLUMNS];  /* of the cells that hold NAMES, from 1 */
    const char *named_twice; /* one of NAMES */
} row;

typedef struct {
    vf_sheet *sheet;
    char separator;
    int line;
    row header, row; /* the header is all zero until it has been found */
    /* Of the row, with room for one byte more than a name may have. */
    char values[COLUMNS][PATH_MAX + 1];
    bool odd_mark_is_decimal;
    int most_named; /* by a row before the header */
    vf_status status;
    vf_error *err;
} table;

/* Numbers. */

/* A decimal comma goes with semicolons and a point with the rest, but people use either. The odd
 * one may also group thousands. */
static bool is_ambiguous(table *t, const char *text)
{
    const char *mark = strchr(text, t->separator == ';' ? '.' : ',');
    if (!mark || t->odd_mark_is_decimal)
        return false;
    const long thousands = strtol(text, NULL, 10);
    t->odd_mark_is_decimal =
        thousands < 1 || thousands > VF_MAX_SIDE / 1000 || strlen(mark + 1) != 3;
    return !t->odd_mark_is_decimal;
}

static vf_status read_number(table *t, int column, double *number)
{
    const char *text = t->values[column];
    char plain[64], *end;
    snprintf(plain, sizeof plain, "%.63s", text);
    char *comma = strchr(plain, ',');
    if (comma)
        *comma = '.';
    *number = strtod(plain, &end);
    if (!*text || text[end - plain] || text[strspn(text, "0123456789+-.,eE")])
        return vf_refuse(t->err, t->sheet->name, t->row.line, "%s: expected a number, got '%.40s'",
                         NAMES[column], text);
    if (is_ambiguous(t, text))
        return vf_refuse(t->err, t->sheet->name, t->row.line,
                         "%s: '%s' may be %g or %g; save numbers without thousands separators",
                         NAMES[column], text, *number, *number * 1000);
    return VF_OK;
}

/* Rows. */

static vf_status take_labels(table *t)
{
    const vf_spot spot = { .number = t->row.line };
    if (t->row.width > t->header.cells)
        return vf_sheet_refuse(t->sheet, spot, t->err, "the row has %d cells, and the header %d",
                               t->row.width, t->header.cells);
    int index;
    VF_TRY(vf_sheet_mention(t->sheet, t->values[IMAGE], spot, &index, t->err));
    if (!*t->values[X] && !*t->values[Y] && !*t->values[W] && !*t->values[H])
        return VF_OK;
    double box[4];
    for (int column = X; column <= H; column++)
        VF_TRY(read_number(t, column, &box[column - X]));
    return vf_sheet_add_box(t->sheet, index, box, spot, t->err);
}

/* Rows that are too narrow to be labels may come first, as a title does. */
static vf_status seek_header(table *t)
{
    int named = 0;
    const char *missing = NULL;
    for (int column = COLUMNS - 1; column >= 0; column--) {
        named += t->row.positions[column] > 0;
        missing = t->row.positions[column] ? missing : NAMES[column];
    }
    if (named < 2 && t->row.filled < COLUMNS)
        return VF_OK;
    t->most_named = named;
    if (missing)
        return vf_refuse(
            t->err, t->sheet->name, t->row.line,
            "expected a header with the columns image, x, y, w and h, but %s is missing", missing);
    if (t->row.named_twice)
        return vf_refuse(t->err, t->sheet->name, t->row.line, "two columns are named %s",
                         t->row.named_twice);
    t->header = t->row;
    return VF_OK;
}

static void on_row(int terminator, void *context)
{
    (void)terminator;
    table *t = context;
    if (t->status == VF_OK && t->row.filled)
        t->status = t->header.cells ? take_labels(t) : seek_header(t);
    t->row = (row){ .line = t->line + 1 };
    for (int column = 0; column < COLUMNS; column++)
        *t->values[column] = '\0';
}

static void on_cell(void *bytes, size_t length, void *context)
{
    table *t = context;
    const char *text = bytes;
    for (; length && *text == ' '; length--)
        text++;
    while (length && text[length - 1] == ' ')
        length--;
    const int position = ++t->row.cells;
    if (!length)
        return;
    t->row.filled++;
    t->row.width = position;
    for (int column = 0; column < COLUMNS; column++) {
        if (position == t->header.positions[column])
            *(char *)mempcpy(t->values[column], text, length < PATH_MAX ? length : PATH_MAX) = '\0';
        if (length == strlen(NAMES[column]) && av_strncasecmp(text, NAMES[column], length) == 0) {
            t->row.named_twice = t->row.positions[column] ? NAMES[column] : t->row.named_twice;
            t->row.positions[column] = position;
        }
    }
}

/* Files. */

/* With its line break. */
static size_t line_length(const char *text, size_t size)
{
    size_t length = 1;
    while (length < size && !vf_line_breaks(text + length - 1, 1, size - length + 1))
        length++;
    return length;
}

/* libcsv counts no lines, so it gets one at a time. */
static vf_status feed(table *t, struct csv_parser *parser, vf_document document)
{
    for (size_t at = 0, length; at < document.size && t->status == VF_OK; at += length) {
        length = line_length(document.text + at, document.size - at);
        t->line++;
        if (csv_parse(parser, document.text + at, length, on_cell, on_row, t) < length &&
            t->status == VF_OK)
            return csv_error(parser) == CSV_EPARSE
                       ? vf_refuse(t->err, document.name, t->row.line, "a quote is out of place")
                       : vf_fail_memory(t->err);
    }
    if (t->status == VF_OK && csv_fini(parser, on_cell, on_row, t) != 0)
        return vf_refuse(t->err, document.name, t->row.line, "a quote is never closed");
    if (t->status == VF_OK && !t->header.cells)
        return vf_refuse(t->err, document.name, 1,
                         "expected a header with the columns image, x, y, w and h");
    return t->status;
}

static vf_status read_table(table *t, vf_document document)
{
    struct csv_parser parser;
    csv_init(&parser, CSV_STRICT | CSV_STRICT_FINI | CSV_REPALL_NL);
    csv_set_delim(&parser, (unsigned char)t->separator);
    csv_set_blk_size(&parser, 1 << 16);
    const vf_status status = feed(t, &parser, document);
    csv_free(&parser);
    return status;
}

/* The separator is the one that gives a header. If none does, the nearest explains why. */
vf_status vf_sheet_csv(vf_document document, vf_sheet *sheet, vf_error *err)
{
    vf_status status = VF_OK;
    int most_named = -1;
    for (const char *separator = ",;\t"; *separator && most_named < COLUMNS; separator++) {
        vf_error why = { 0 };
        table t = { .sheet = sheet, .separator = *separator, .row.line = 1, .err = &why };
        const vf_status result = read_table(&t, document);
        if (t.most_named > most_named) {
            most_named = t.most_named;
            status = result;
            *err = why;
        }
    }
    return status;
}
