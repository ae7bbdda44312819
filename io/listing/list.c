#include "io/listing/list.h"

#include <errno.h>
#include <iconv.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "io/listing/names.h"
#include "io/name.h"

enum { CHUNK = 1 << 16, MOST_MEGABYTES = 128 };

#define UTF8_MARK "\xef\xbb\xbf"

static bool starts_with(const vf_list *list, const char *mark)
{
    return list->size >= strlen(mark) && memcmp(list->text, mark, strlen(mark)) == 0;
}

static bool is_utf16(const vf_list *list)
{
    return starts_with(list, "\xff\xfe") || starts_with(list, "\xfe\xff");
}

/* Even where NUL separates names, only binary data has long runs of it. */
static vf_status refuse_binary(const vf_list *list, size_t from, const char *title, vf_error *err)
{
    static const char nuls[8];
    if (is_utf16(list) ||
        !memmem(list->text + from, list->size - from, nuls, list->nul_separated ? sizeof nuls : 1))
        return VF_OK;
    return vf_fail(err, VF_ERR_INPUT, "%s: is not a list of names: it holds %s", title,
                   list->nul_separated
                       ? "binary data"
                       : "NUL bytes (only --from with -0 takes those; save other text as UTF-8)");
}

static vf_status read_bytes(vf_list *list, FILE *file, const char *title, vf_error *err)
{
    while (!feof(file)) {
        char *larger = realloc(list->text, list->size + CHUNK + 1);
        if (!larger)
            return vf_fail_memory(err);
        list->text = larger;
        const size_t from = list->size;
        list->size += fread(list->text + from, 1, CHUNK, file);
        list->text[list->size] = '\0';
        if (ferror(file))
            return vf_fail(err, VF_ERR_INPUT, "%s: cannot read: %s", title, strerror(errno));
        if (list->size > (size_t)MOST_MEGABYTES << 20)
            return vf_fail(err, VF_ERR_INPUT, "%s: a list of names may be up to %d MB", title,
                           MOST_MEGABYTES);
        VF_TRY(refuse_binary(list, from, title, err));
    }
    return VF_OK;
}

static vf_status decode_utf16(vf_list *list, const char *title, vf_error *err)
{
    size_t left = list->size, room = 2 * list->size;
    char *text = calloc(room + 1, 1), *in = list->text, *out = text;
    if (!text)
        return vf_fail_memory(err);
    iconv_t converter = iconv_open("UTF-8", "UTF-16");
    const bool opened = (intptr_t)converter != -1;
    const int error = opened && iconv(converter, &in, &left, &out, &room) != (size_t)-1 ? 0 : errno;
    if (opened)
        iconv_close(converter);
    free(list->text);
    list->text = text;
    list->size = (size_t)(out - text);
    if (error)
        return vf_fail(err, VF_ERR_INPUT, "%s: cannot read it as UTF-16: %s", title,
                       strerror(error));
    return refuse_binary(list, 0, title, err);
}

vf_status vf_list_read(vf_list *list, const char *path, bool nul_separated, vf_error *err)
{
    *list = (vf_list){ .nul_separated = nul_separated };
    const char *title = vf_input_label(path);
    if (vf_media_by_name(path) != VF_MEDIA_NONE)
        return vf_fail(err, VF_ERR_INPUT,
                       "%s: is a video or an image, not a list of names; give it without --from",
                       title);
    FILE *file = vf_is_standard_stream(path) ? stdin : fopen(path, "re");
    if (!file)
        return vf_fail(err, VF_ERR_INPUT, "%s: cannot open: %s", title, strerror(errno));
    const vf_status status = read_bytes(list, file, title, err);
    if (file != stdin)
        fclose(file);
    VF_TRY(status);
    if (starts_with(list, UTF8_MARK))
        list->next = strlen(UTF8_MARK);
    return is_utf16(list) ? decode_utf16(list, title, err) : VF_OK;
}

/* Windows Explorer's "Copy as path" puts each path in double quotes. */
static char *name_on(char *line)
{
    const size_t length = strlen(line);
    if (strspn(line, " \t") == length)
        return line + length;
    if (length < 2 || line[0] != '"' || line[length - 1] != '"')
        return line;
    line[length - 1] = '\0';
    return line + 1;
}

const char *vf_list_next(vf_list *list)
{
    while (list->next < list->size) {
        char *line = list->text + list->next;
        const size_t length = strcspn(line, list->nul_separated ? "" : "\r\n");
        line[length] = '\0';
        list->next += length + 1;
        const char *name = list->nul_separated ? line : name_on(line);
        if (*name)
            return name;
    }
    return NULL;
}
