#include "io/output/records/readback.h"

#include <csv.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "io/file.h"
#include "io/output/json.h"
#include "io/output/records/lines.h"

typedef struct {
    FILE *file;
    char *line;
    size_t capacity, bytes;
} reader;

/* A last line without its break is torn. */
static bool next_line(reader *r)
{
    const ssize_t bytes = getline(&r->line, &r->capacity, r->file);
    r->bytes = (size_t)bytes;
    return bytes > 0 && r->line[bytes - 1] == '\n';
}

static vf_status finish(reader *r, const char *path, vf_status status, vf_error *err)
{
    const int error = ferror(r->file) ? errno : 0;
    fclose(r->file);
    free(r->line);
    return status != VF_OK ? status : vf_file_status(path, error, err);
}

/* Nearly all lines are frame records, so of those only the name is parsed where that can be. */
static json_t *parse_frame_name(const reader *r)
{
    static const char start[] = "{\"type\":\"frame\",\"input\":";
    const size_t length = sizeof start - 1;
    if (strncmp(r->line, start, length) != 0 || !strstr(r->line, "}\n") ||
        strstr(r->line, "\"input_base64\""))
        return NULL;
    return json_loads(r->line + length, JSON_DECODE_ANY | JSON_DISABLE_EOF_CHECK, NULL);
}

static vf_status visit_json(const reader *r, vf_record_visitor *visit, void *context, vf_error *err)
{
    json_t *name = parse_frame_name(r);
    json_t *fields = name ? NULL : json_loadb(r->line, r->bytes, 0, NULL);
    char *raw = fields ? vf_json_get_name(fields, "input") : NULL;
    const vf_record record = { r->line, r->bytes, name ? json_string_value(name) : raw,
                               vf_json_has(fields, "type", "frame") ? NULL : fields };
    const vf_status status = record.input ? visit(context, &record, err) : VF_OK;
    free(raw);
    json_decref(fields);
    json_decref(name);
    return status;
}

vf_status vf_read_json(const char *path, vf_record_visitor *visit, void *context, vf_error *err)
{
    reader r = { .file = fopen(path, "re") };
    if (!r.file)
        return vf_file_status(path, errno, err);
    vf_status status = VF_OK;
    while (status == VF_OK && next_line(&r))
        status = visit_json(&r, visit, context, err);
    return finish(&r, path, status, err);
}

/* A row spans lines where a name has a line break. One that is longer than this is not ours. */
enum { MAX_ROW_BYTES = 1 << 18 };

typedef struct {
    char text[MAX_ROW_BYTES], input[MAX_ROW_BYTES];
    size_t bytes;
    int cells;
    bool ended;
} csv_row;

static void take_cell(void *cell, size_t bytes, void *context)
{
    csv_row *row = context;
    if (row->cells++ == 0)
        snprintf(row->input, sizeof row->input, "%.*s", (int)bytes, bytes ? (char *)cell : "");
}

static void end_row(int terminator, void *row)
{
    (void)terminator;
    ((csv_row *)row)->ended = true;
}

static vf_status visit_rows(reader *r, struct csv_parser *parser, csv_row *row,
                            vf_record_visitor *visit, void *context, vf_error *err)
{
    while (next_line(r) && row->bytes + r->bytes < MAX_ROW_BYTES) {
        memcpy(row->text + row->bytes, r->line, r->bytes);
        row->bytes += r->bytes;
        if (csv_parse(parser, r->line, r->bytes, take_cell, end_row, row) != r->bytes)
            return vf_fail_memory(err);
        if (!row->ended)
            continue;
        VF_TRY(visit(context, &(vf_record){ row->text, row->bytes, row->input, NULL }, err));
        row->bytes = 0;
        row->cells = 0;
        row->ended = false;
    }
    return VF_OK;
}

static vf_status read_table(const char *path, const char *header, vf_record_visitor *visit,
                            void *context, vf_error *err)
{
    reader r = { .file = fopen(path, "re") };
    if (!r.file)
        return vf_file_status(path, errno, err);
    if (!next_line(&r) || strcmp(r.line, header) != 0)
        return finish(&r, path, VF_OK, err);
    struct csv_parser parser;
    csv_init(&parser, 0);
    csv_row *row = calloc(1, sizeof *row);
    const vf_status status =
        row ? visit_rows(&r, &parser, row, visit, context, err) : vf_fail_memory(err);
    free(row);
    csv_free(&parser);
    return finish(&r, path, status, err);
}

vf_status vf_read_csv(const char *path, vf_record_visitor *visit, void *context, vf_error *err)
{
    return read_table(path, vf_csv_header, visit, context, err);
}

vf_status vf_read_events(const char *path, vf_record_visitor *visit, void *context, vf_error *err)
{
    return read_table(path, vf_events_header, visit, context, err);
}
