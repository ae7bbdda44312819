#include "io/report/page.h"

#include <libavutil/avstring.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "io/name.h"
#include "io/store/json.h"
#include "io/text.h"

#define EMBED(name, files)                                                                         \
    __asm__(".pushsection .rodata\n" #name ":\n" files ".byte 0\n.popsection");                    \
    extern const char name[] __attribute__((visibility("hidden"))) /* NOLINT */
#define FILE_OF(name) ".incbin \"io/report/web/" name "\"\n"

EMBED(vf_page_html, FILE_OF("page.html"));
EMBED(vf_page_style, FILE_OF("page.css"));
/* clang-format off */
EMBED(vf_page_script, FILE_OF("format.js") FILE_OF("data.js") FILE_OF("filters.js")
                      FILE_OF("rows.js") FILE_OF("timeline.js") FILE_OF("grid.js")
                      FILE_OF("player.js") FILE_OF("counts.js") FILE_OF("inputs.js")
                      FILE_OF("main.js"));
/* clang-format on */

/* Pages of all versions begin with the first, and have a line that begins with the second. */
static const char SIGNATURE[] = "<!DOCTYPE html>\n<!-- Written by vflow.";
static const char FAILURES_TAG[] = "<script id=\"failures\" type=\"application/json\">";

/* They stand for themselves in a URL's path, and in JSON. */
#define PLAIN_CHARACTERS "/-._0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz"

/* data.js takes the cells in this order. */
static const char *const EVENT_COLUMNS[] = { "input",  "id",       "region", "start",
                                             "end",    "start_at", "end_at", "peak",
                                             "labels", "still",    "clip",   NULL };
static const char *const CROSSING_COLUMNS[] = { "line", "direction", "label", "time", "at", NULL };

static bool is_page(int fd)
{
    char start[sizeof SIGNATURE - 1];
    return pread(fd, start, sizeof start, 0) == sizeof start &&
           !memcmp(start, SIGNATURE, sizeof start);
}

vf_occupant vf_page_occupant(const char *path)
{
    return vf_occupant_of(path, is_page);
}

/* The folder as a relative URL, in which any byte may be. NULL without memory. */
static json_t *link_to(const char *folder)
{
    char *text = malloc(3 * strlen(folder) + 2), *out = text;
    if (!text)
        return NULL;
    for (const char *c = folder; *c; c++)
        out += sprintf(out, strchr(PLAIN_CHARACTERS, *c) ? "%c" : "%%%02X", (unsigned char)*c);
    if (*folder)
        *out++ = '/';
    json_t *link = json_stringn(text, (size_t)(out - text));
    free(text);
    return link;
}

json_t *vf_page_read_failures(const char *path)
{
    FILE *page = vf_page_occupant(path) == VF_OWN_OCCUPANT ? fopen(path, "re") : NULL;
    json_t *failures = NULL;
    char *line = NULL;
    size_t capacity = 0;
    for (const char *data; page && !failures && getline(&line, &capacity, page) > 0;)
        if (av_strstart(line, FAILURES_TAG, &data))
            failures = json_loads(data, JSON_DISABLE_EOF_CHECK, NULL);
    free(line);
    if (page)
        fclose(page);
    if (json_is_object(failures))
        return failures;
    json_decref(failures);
    return json_object();
}

vf_status vf_page_set_failure(json_t *failures, const vf_listed_job *job, const char *error,
                              vf_error *err)
{
    json_t *link = link_to(job->folder);
    int failed = !link;
    if (link && error)
        failed = json_object_set_new(
            failures, json_string_value(link),
            json_pack("{so so}", "input", vf_json_text(job->name), "error", vf_json_text(error)));
    else if (link)
        json_object_del(failures, json_string_value(link));
    json_decref(link);
    return failed ? vf_fail_memory(err) : VF_OK;
}

/* Without a <, nothing in a string can end the script element or open a comment. */
static int put_escaped(const char *text, size_t bytes, void *out)
{
    for (size_t i = 0; i < bytes; i++)
        if (text[i] == '<')
            fputs_unlocked("\\u003c", out);
        else
            putc_unlocked(text[i], out);
    return 0;
}

/* Takes over the value, which may be NULL for lack of memory. */
static vf_status put_json(FILE *out, json_t *value, size_t flags, vf_error *err)
{
    const int failed =
        !value || json_dump_callback(value, put_escaped, out,
                                     flags | JSON_COMPACT | JSON_ENCODE_ANY | VF_JSON_DIGITS);
    json_decref(value);
    return failed ? vf_fail_memory(err) : VF_OK;
}

typedef struct {
    FILE *out;
    const char *const *columns;
    size_t rows;
} table_writer;

/* Nearly all cells have nothing to hide or escape, and copying them is several times as quick. */
static vf_status put_cell(FILE *out, const char *cell, vf_error *err)
{
    if (cell[strspn(cell, PLAIN_CHARACTERS ":+ ")] || strstr(cell, "://"))
        return put_json(out, vf_json_text(cell), 0, err);
    fprintf(out, "\"%s\"", cell);
    return VF_OK;
}

static vf_status put_row(void *context, const char *const *cells, vf_error *err)
{
    table_writer *table = context;
    fputs(table->rows++ ? ",\n[" : "\n[", table->out);
    for (int i = 0; table->columns[i]; i++) {
        fputs(i ? "," : "", table->out);
        VF_TRY(put_cell(table->out, cells[i], err));
    }
    fputc(']', table->out);
    return VF_OK;
}

static json_t *describe(const vf_stored_job *job, const char *error)
{
    json_t *about =
        json_pack("{so so}", "folder", link_to(job->folder), "camera", vf_json_text(job->camera));
    int failed = json_object_update(about, job->record);
    failed |= json_object_set_new(
        about, "input", vf_json_text(vf_input_label(vf_json_string(job->record, "input"))));
    if (error)
        failed |= json_object_update_new(
            about, json_pack("{ss so}", "state", "failed", "error", vf_json_text(error)));
    return vf_json_unless(failed, about);
}

static vf_status put_job(FILE *out, const vf_directory *top, const vf_stored_job *job,
                         vf_error *err)
{
    vf_error unread;
    vf_failures f = { .first = &unread };
    fputc('{', out);
    for (vf_stored_table t = 0; t < VF_STORED_TABLES; t++) {
        if (!*job->tables[t])
            continue;
        table_writer table = { out, t == VF_CROSSINGS_TABLE ? CROSSING_COLUMNS : EVENT_COLUMNS, 0 };
        fprintf(out, "\"%s\":[", vf_stored_table_stems[t]);
        const vf_status status =
            vf_stored_table_read(top, job, t, table.columns, put_row, &table, vf_next_error(&f));
        if (status == VF_ERR_MEMORY)
            return vf_fail_memory(err);
        vf_note(&f, status);
        fputs("],", out);
    }
    VF_TRY(
        put_json(out, describe(job, f.status == VF_OK ? NULL : unread.message), JSON_EMBED, err));
    fputc('}', out);
    return VF_OK;
}

static vf_status put_data(FILE *out, const vf_page_content *content, vf_error *err)
{
    fputs(FAILURES_TAG, out);
    VF_TRY(put_json(out, json_incref((json_t *)content->failures), JSON_SORT_KEYS, err));
    fputs("</script>\n<script id=\"results\" type=\"application/json\">{", out);
    if (content->reel)
        fprintf(out, "\"reel\":\"%s\",", content->reel);
    fputs("\"jobs\":[", out);
    for (size_t i = 0; i < content->stored->count; i++) {
        fputs(i ? ",\n" : "\n", out);
        VF_TRY(put_job(out, content->top, &content->stored->jobs[i], err));
    }
    fputs("]}</script>", out);
    return VF_OK;
}

/* Copies the template up to a placeholder, and returns what follows that. */
static const char *copy_until(FILE *out, const char *template, const char *placeholder)
{
    const char *found = strstr(template, placeholder);
    fwrite(template, 1, (size_t)(found - template), out);
    return found + strlen(placeholder);
}

vf_status vf_page_write(vf_file *file, const vf_page_content *content, vf_error *err)
{
    FILE *out = vf_file_stream(file);
    if (!out)
        return vf_fail_memory(err);
    const char *rest = copy_until(out, vf_page_html, "<!-- style -->");
    fprintf(out, "<style>\n%s</style>", vf_page_style);
    rest = copy_until(out, rest, "<!-- data -->");
    const vf_status status = put_data(out, content, err);
    rest = copy_until(out, rest, "<!-- script -->");
    fprintf(out, "<script>\n\"use strict\";\n%s</script>%s", vf_page_script, rest);
    fclose(out);
    return status;
}
