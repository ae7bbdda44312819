#include "io/write/region_columns.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "io/store/rows.h"
#include "io/text.h"
#include "io/write/rows.h"

/* Quotes are only for names that need them, as the other columns have none. */
static bool put_name(FILE *out, const char *prefix, const char *region)
{
    char *name;
    if (asprintf(&name, "%s%s", prefix, region) < 0)
        return false;
    const bool whole =
        fputc(',', out) != EOF &&
        (strpbrk(name, ",\"\r\n") ? vf_csv_text(out, name) : fputs(name, out) != EOF);
    free(name);
    return whole;
}

char *vf_table_head(const vf_file_spec *spec, const vf_settings *settings)
{
    const char *prefix = spec->set->output->region_prefix;
    if (!prefix)
        return strdup(spec->head);
    char *text = NULL;
    size_t bytes;
    FILE *out = open_memstream(&text, &bytes);
    if (!out)
        return NULL;
    bool whole = fwrite(spec->head, strlen(spec->head) - 1, 1, out) == 1;
    for (int i = 0; i < settings->regions.count; i++)
        whole &= put_name(out, prefix, settings->regions.items[i].name);
    return vf_close_memstream(out, &text, whole && fputc('\n', out) != EOF);
}

bool vf_csv_region_cells(FILE *out, const vf_output *output, const void *row)
{
    static const vf_column cell[] = { { "", .type = VF_COLUMN_DOUBLE }, { 0 } };
    const vf_region_numbers *numbers = (const void *)((const char *)row + output->region_offset);
    bool whole = true;
    for (int i = 0; output->region_prefix && i < numbers->count; i++)
        whole &= vf_csv_columns(out, cell, &numbers->values[i], NULL);
    return whole;
}

bool vf_is_region_head(const char *text, const vf_file_spec *spec)
{
    const size_t length = strlen(spec->head) - 1;
    return spec->set->output->region_prefix && strncmp(text, spec->head, length) == 0 &&
           (text[length] == ',' || text[length] == '\n');
}

bool vf_file_has_region_head(int fd, const vf_file_spec *spec)
{
    char start[sizeof spec->head] = "";
    return pread(fd, start, sizeof start - 1, 0) > 0 && vf_is_region_head(start, spec);
}

vf_status vf_check_region_head(const vf_directory *directory, const char *name,
                               const vf_file_spec *spec, const vf_settings *settings, vf_error *err)
{
    char *head = vf_table_head(spec, settings);
    if (!head)
        return vf_fail_memory(err);
    const int fd = openat(directory->fd, name, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    const bool differs =
        fd >= 0 && vf_file_has_region_head(fd, spec) && vf_rows_missing_columns(fd, head) < 0;
    if (fd >= 0)
        close(fd);
    free(head);
    return differs ? vf_directory_fail(
                         directory, name,
                         "has the columns of other regions; move it away, or choose another folder",
                         err)
                   : VF_OK;
}

void vf_copy_without_regions(FILE *out, const char *text, const vf_file_spec *spec, int regions)
{
    const vf_column *column = spec->set->output->columns;
    for (bool is_quoted = false; *text; fputc(*text++, out)) {
        is_quoted ^= *text == '"';
        if (!is_quoted && (*text == '\n' || (*text == ',' && !column++->name)))
            break;
    }
    while (regions-- > 0)
        fputc(',', out);
    fputc('\n', out);
}
