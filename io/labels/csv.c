/* A row for each box, as labelling tools and spreadsheets save them. */
#include <csv.h>
#include <libavutil/avstring.h>
#include <limits.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "io/labels/annotations.h"
#include "io/labels/columns.h"

#define EXPECTED_HEADER "expected a header such as image,x,y,w,h or filename,xmin,ymin,xmax,ymax"

typedef struct {
    int line;
    int cells, filled;
    int width; /* up to the last cell that is filled */
} row_shape;

typedef struct {
    vf_annotations *labels;
    char separator;
    int line;
    row_shape header, row; /* the header is all zero until it has been found */
    json_t *names;         /* the current row's cells, until the header is found */
    vf_columns columns;
    /* The current row's values, with room for one byte more than a name may have. */
    char values[VF_COLUMNS][PATH_MAX + 1];
    bool other_mark_is_decimal;
    int most_named; /* required columns that the header, or the row taken for it, names */
    vf_status status;
    vf_error *err;
} table;

/* Numbers. */

/* A decimal comma goes with semicolons and a point with the rest, but people use either. The
 * unexpected mark may also be a thousands separator. */
static bool is_ambiguous(table *t, const char *text)
{
    const char *mark = strchr(text, t->separator == ';' ? '.' : ',');
    if (!mark || t->other_mark_is_decimal)
        return false;
    const long thousands = strtol(text, NULL, 10);
    t->other_mark_is_decimal =
        thousands < 1 || thousands > VF_MAX_SIDE / 1000 || strlen(mark + 1) != 3;
    return !t->other_mark_is_decimal;
}

static vf_status read_number(table *t, int column, double *number)
{
    const char *text = t->values[column];
    char copy[64], *end;
    snprintf(copy, sizeof copy, "%.63s", text);
    char *comma = strchr(copy, ',');
    if (comma)
        *comma = '.';
    *number = strtod(copy, &end);
    if (!*text || text[end - copy] || text[strspn(text, "0123456789+-.,eE")])
        return vf_refuse(t->err, t->labels->name, t->row.line, "%s: expected a number, got '%.40s'",
                         t->columns.names[column], text);
    if (is_ambiguous(t, text))
        return vf_refuse(t->err, t->labels->name, t->row.line,
                         "%s: '%s' may be %g or %g; save numbers without thousands separators",
                         t->columns.names[column], text, *number, *number * 1000);
    return VF_OK;
}

/* Rows. */

static bool has_box(const table *t)
{
    bool has = false;
    for (int i = 0; i < 4; i++)
        has |= *t->values[VF_COLUMN_BOX + i] != '\0';
    return has;
}

/* As x, y, width and height. */
static vf_status read_box(table *t, double box[4])
{
    for (int i = 0; i < 4; i++)
        VF_TRY(read_number(t, VF_COLUMN_BOX + i, &box[i]));
    for (int axis = 0; axis < 2; axis++)
        if (t->columns.format == VF_TWO_CORNERS)
            box[2 + axis] -= box[axis];
        else if (t->columns.format == VF_CENTRE_AND_SIZE)
            box[axis] -= box[2 + axis] / 2;
    return VF_OK;
}

/* Fractions under x, y, w and h are refused, since those may be YOLO's centre or COCO's corner. */
static unsigned flags_of(const table *t, const double box[4])
{
    const char *crowd = t->values[VF_COLUMN_CROWD];
    const bool is_crowd = strtod(crowd, NULL) > 0 || av_match_name(crowd, "true,yes");
    const bool in_fractions = t->columns.format != VF_CORNER_AND_SIZE && vf_are_fractions(box);
    return (is_crowd ? VF_BOX_CROWD : 0) | (in_fractions ? VF_BOX_FRACTIONS : 0);
}

/* The columns width and height may instead repeat the box's, give or take a pixel. */
static void note_image_size(const table *t, const double box[4], vf_annotated_image *image)
{
    const double width = strtod(t->values[VF_COLUMN_IMAGE_WIDTH], NULL);
    const double height = strtod(t->values[VF_COLUMN_IMAGE_HEIGHT], NULL);
    if (width >= 2 && height >= 2 && fmax(width, height) <= VF_MAX_SIDE &&
        fmax(fabs(width - box[2]), fabs(height - box[3])) >= 2)
        image->stated = (vf_size){ (int)width, (int)height };
}

static vf_status take_labels(table *t)
{
    const vf_source_location where = { .number = t->row.line };
    if (t->row.width > t->header.cells)
        return vf_refuse_at(t->labels, where, t->err, "the row has %d cells, and the header %d",
                            t->row.width, t->header.cells);
    int index;
    VF_TRY(vf_annotations_add_image(t->labels, t->values[VF_COLUMN_IMAGE], where, &index, t->err));
    if (!has_box(t))
        return VF_OK;
    double box[4];
    VF_TRY(read_box(t, box));
    note_image_size(t, box, &t->labels->images[index]);
    const char *class = t->values[VF_COLUMN_CLASS];
    bool wanted = true;
    if (t->columns.positions[VF_COLUMN_CLASS])
        VF_TRY(vf_category_select_loosely(t->labels, *class ? class : "object", &wanted, t->err));
    return wanted ? vf_annotations_add_box(t->labels, index, box, flags_of(t, box), where, t->err)
                  : VF_OK;
}

/* Rows that are too narrow to be labels may come first, as a title does. */
static vf_status seek_header(table *t)
{
    const vf_columns columns = vf_columns_of(t->names);
    int named = 0;
    const char *missing = NULL;
    for (int column = VF_REQUIRED_COLUMNS - 1; column >= 0; column--) {
        named += columns.positions[column] > 0;
        missing = columns.positions[column] ? missing : columns.names[column];
    }
    if (named < 2 && t->row.filled < VF_REQUIRED_COLUMNS)
        return VF_OK;
    t->most_named = named;
    if (missing)
        return vf_refuse(t->err, t->labels->name, t->row.line,
                         EXPECTED_HEADER ", but %s is missing", missing);
    if (columns.named_twice)
        return vf_refuse(t->err, t->labels->name, t->row.line, "two columns are named %s",
                         columns.named_twice);
    t->header = t->row;
    t->columns = columns;
    return VF_OK;
}

static void on_row(int terminator, void *context)
{
    (void)terminator;
    table *t = context;
    if (t->status == VF_OK && t->row.filled)
        t->status = t->header.cells ? take_labels(t) : seek_header(t);
    t->row = (row_shape){ .line = t->line + 1 };
    json_object_clear(t->names);
    for (int column = 0; column < VF_COLUMNS; column++)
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
    if (!t->header.cells && !vf_header_add(t->names, text, length, position) && t->status == VF_OK)
        t->status = vf_fail_memory(t->err);
    for (int column = 0; column < VF_COLUMNS; column++)
        if (position == t->columns.positions[column])
            *(char *)mempcpy(t->values[column], text, length < PATH_MAX ? length : PATH_MAX) = '\0';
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
        return vf_refuse(t->err, document.name, 1, EXPECTED_HEADER);
    return t->status;
}

static vf_status read_table(table *t, vf_document document)
{
    struct csv_parser parser;
    csv_init(&parser, CSV_STRICT | CSV_STRICT_FINI | CSV_REPALL_NL);
    csv_set_delim(&parser, (unsigned char)t->separator);
    csv_set_blk_size(&parser, 1 << 16);
    t->names = json_object();
    const vf_status status = feed(t, &parser, document);
    json_decref(t->names);
    csv_free(&parser);
    return status;
}

/* The separator is the one that gives a header. If none does, the error is that of the one that
 * came nearest. */
vf_status vf_read_csv_labels(vf_document document, vf_annotations *labels, vf_error *err)
{
    vf_status status = VF_OK;
    int most_named = -1;
    for (const char *separator = ",;\t"; *separator && most_named < VF_REQUIRED_COLUMNS;
         separator++) {
        vf_error why = { 0 };
        table t = { .labels = labels, .separator = *separator, .row.line = 1, .err = &why };
        const vf_status result = read_table(&t, document);
        if (t.most_named > most_named) {
            most_named = t.most_named;
            status = result;
            *err = why;
        }
    }
    return status;
}
