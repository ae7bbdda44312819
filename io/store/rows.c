#include "io/store/rows.h"

#include <csv.h>
#include <errno.h>
#include <fcntl.h>
#include <isa-l/crc.h>
#include <libavutil/avstring.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "io/file.h"
#include "io/store/json.h"

/* A row of CSV spans lines where a name has a line break. One longer than this is not vflow's. */
enum { MAX_ROW_BYTES = 1 << 18 };

typedef struct {
    const char *name;
    vf_row_visitor *visit;
    void *context;
    struct csv_parser parser;
    /* The row of CSV so far: as it is written, and its cells with a NUL after each. */
    vf_table_row row;
    char text[MAX_ROW_BYTES], cells[MAX_ROW_BYTES];
    size_t cell_bytes;
    int cell_count;
    int missing; /* columns */
    bool ended;
} row_reader;

uint32_t vf_rows_crc32(uint32_t crc32, const char *rows, size_t bytes)
{
    return crc32_gzip_refl(crc32, (const unsigned char *)rows, bytes);
}

bool vf_rows_recognise(int fd, const char *header)
{
    char start[1024] = "", type[8];
    if (pread(fd, start, sizeof start - 1, 0) <= 0)
        return false;
    if (header)
        return av_strstart(start, header, NULL);
    return sscanf(start, "{ \"type\" : \"%7[a-z]\"", type) == 1 &&
           av_match_name(type, "start,frame,event,shot,summary,end,lost") &&
           strstr(start, "\"input\"");
}

int vf_rows_missing_columns(int fd, const char *header)
{
    enum { FEWEST_COLUMNS = 8 };
    char start[4096] = "";
    if (pread(fd, start, sizeof start - 1, 0) <= 0)
        return -1;
    const size_t length = strcspn(start, "\n");
    if (start[length] != '\n' || strncmp(start, header, length) != 0 ||
        (header[length] != ',' && header[length] != '\n'))
        return -1;
    int columns = 1, missing = 0;
    for (size_t i = 0; header[i]; i++)
        *(i < length ? &columns : &missing) += header[i] == ',';
    return missing == 0 || columns >= FEWEST_COLUMNS ? missing : -1;
}

static vf_row_type type_named(const char *name)
{
    return av_strstart(name, "frame\"", NULL)   ? VF_ROW_FRAME
           : av_strstart(name, "start\"", NULL) ? VF_ROW_START
           : av_strstart(name, "end\"", NULL)   ? VF_ROW_END
                                                : VF_ROW_OTHER;
}

/* Only the name is parsed of a line that is spelt as vflow spells it, which is far quicker. */
static vf_status visit_record(row_reader *r, const char *line, size_t bytes, vf_error *err)
{
    static const char input_key[] = ",\"input\":";
    const char *type = "", *input = strstr(line, input_key);
    json_t *value = NULL;
    if (input && av_strstart(line, "{\"type\":\"", &type) && line[bytes - 2] == '}' &&
        !strstr(input, "\"input_base64\""))
        value =
            json_loads(input + strlen(input_key), JSON_DECODE_ANY | JSON_DISABLE_EOF_CHECK, NULL);
    vf_table_row row = { VF_ROW_UNKNOWN, line, bytes, json_string_value(value), { NULL } };
    char *name = NULL, quoted[16];
    if (!row.input) {
        json_decref(value);
        value = json_loadb(line, bytes, 0, NULL);
        row.input = name = vf_json_get_name(value, "input");
        snprintf(quoted, sizeof quoted, "%.14s\"", vf_json_string(value, "type"));
        type = quoted;
    }
    if (row.input)
        row.type = type_named(type);
    else
        row.input = "";
    const vf_status status =
        !*row.input && errno == ENOMEM ? vf_fail_memory(err) : r->visit(r->context, &row, err);
    free(name);
    json_decref(value);
    return status;
}

static void take_cell(void *cell, size_t bytes, void *context)
{
    row_reader *r = context;
    if (r->cell_count == VF_ROW_CELLS)
        return;
    char *copy = r->cells + r->cell_bytes;
    memcpy(copy, bytes ? cell : "", bytes);
    copy[bytes] = '\0';
    r->cell_bytes += bytes + 1;
    r->row.cells[r->cell_count++] = copy;
}

static void end_row(int terminator, void *r)
{
    ((row_reader *)r)->ended = terminator == '\n';
}

static void forget_row(row_reader *r)
{
    csv_fini(&r->parser, NULL, NULL, NULL);
    r->row = (vf_table_row){ VF_ROW_FRAME, r->text, 0, r->cells, { NULL } };
    r->cell_bytes = 0;
    r->cell_count = 0;
    *r->cells = '\0';
    r->ended = false;
}

static vf_status visit_cells(row_reader *r, const char *line, size_t bytes, vf_error *err)
{
    if (r->row.bytes + bytes + (size_t)r->missing >= MAX_ROW_BYTES)
        return vf_fail(err, VF_ERR_OUTPUT,
                       "%s: has a row without an end, which vflow did not write", r->name);
    memcpy(r->text + r->row.bytes, line, bytes + 1);
    r->row.bytes += bytes;
    if (csv_parse(&r->parser, line, bytes, take_cell, end_row, r) != bytes)
        return vf_fail_memory(err);
    if (!r->ended)
        return VF_OK;
    for (int i = 0; i < r->missing; i++) {
        memcpy(r->text + r->row.bytes++ - 1, ",\n", sizeof ",\n");
        take_cell(NULL, 0, r);
    }
    VF_TRY(r->visit(r->context, &r->row, err));
    forget_row(r);
    return VF_OK;
}

static vf_status visit_lines(row_reader *r, FILE *file, const char *header, vf_error *err)
{
    static const vf_table_row torn = { .type = VF_ROW_TORN, .text = "", .input = "" };
    char *line = NULL;
    size_t capacity = 0;
    vf_status status = VF_OK;
    for (ssize_t got; status == VF_OK && (errno = 0, got = getline(&line, &capacity, file)) > 0;) {
        const size_t bytes = (size_t)got;
        if (line[bytes - 1] != '\n' || strlen(line) != bytes) {
            status = r->visit(r->context, &torn, err);
            forget_row(r);
        } else if (header && r->row.bytes == 0 &&
                   strncmp(line, header, r->missing ? bytes - 1 : bytes) == 0) {
            status = r->visit(r->context,
                              &(vf_table_row){ VF_ROW_UNKNOWN, line, bytes, "", { NULL } }, err);
        } else {
            status = (header ? visit_cells : visit_record)(r, line, bytes, err);
        }
    }
    const int error = feof(file) ? 0 : errno;
    free(line);
    if (status == VF_OK && r->row.bytes > 0)
        status = r->visit(r->context, &torn, err);
    return status != VF_OK ? status : vf_file_status(r->name, error, err);
}

static vf_status read_rows(int fd, const char *name, const char *header, int missing,
                           vf_row_visitor *visit, void *context, vf_error *err)
{
    const int copy = lseek(fd, 0, SEEK_SET) == 0 ? fcntl(fd, F_DUPFD_CLOEXEC, 3) : -1;
    if (copy < 0)
        return vf_file_status(name, errno, err);
    FILE *file = fdopen(copy, "r");
    row_reader *r = calloc(1, sizeof *r);
    vf_status status = VF_OK;
    if (file && r) {
        r->name = name;
        r->missing = missing;
        r->visit = visit;
        r->context = context;
        csv_init(&r->parser, CSV_REPALL_NL);
        forget_row(r);
        status = visit_lines(r, file, header, err);
        csv_free(&r->parser);
    } else {
        status = vf_fail_memory(err);
    }
    free(r);
    if (file)
        fclose(file);
    else
        close(copy);
    return status;
}

vf_status vf_rows_read(int fd, const char *name, const char *header, vf_row_visitor *visit,
                       void *context, vf_error *err)
{
    return read_rows(fd, name, header, 0, visit, context, err);
}

vf_status vf_rows_read_widened(int fd, const char *name, const char *header, vf_row_visitor *visit,
                               void *context, vf_error *err)
{
    const int missing = vf_rows_missing_columns(fd, header);
    return read_rows(fd, name, header, missing > 0 ? missing : 0, visit, context, err);
}
