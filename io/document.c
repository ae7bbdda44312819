#include "io/document.h"

#include <ctype.h>
#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

/* Returns an errno, EFBIG past the limit. */
static int read_all(FILE *file, size_t limit, char **bytes, size_t *size)
{
    struct stat about;
    if (fstat(fileno(file), &about) != 0)
        return errno;
    if ((size_t)about.st_size > limit)
        return EFBIG;
    for (size_t room = (size_t)about.st_size + BUFSIZ; *size <= limit; room *= 2) {
        room = room <= limit ? room : limit + 1;
        char *larger = realloc(*bytes, room);
        if (!larger)
            return ENOMEM;
        *bytes = larger;
        *size += fread(larger + *size, 1, room - *size, file);
        if (*size < room)
            return ferror(file) ? errno : 0;
    }
    return EFBIG;
}

vf_status vf_document_load(const char *path, int mebibytes, char **bytes, size_t *size,
                           vf_error *err)
{
    *bytes = NULL;
    *size = 0;
    FILE *file = fopen(path, "rbe");
    if (!file)
        return vf_refuse(err, path, 0, "%s", strerror(errno));
    const int error = read_all(file, (size_t)mebibytes << 20, bytes, size);
    fclose(file);
    if (error == ENOMEM)
        return vf_fail_memory(err);
    if (error == EFBIG)
        return vf_refuse(err, path, 0, "the file is larger than the limit of %d MiB", mebibytes);
    return error ? vf_refuse(err, path, 0, "%s", strerror(error)) : VF_OK;
}

vf_document vf_document_of(const char *name, const void *bytes, size_t size)
{
    const size_t mark = size >= 3 && memcmp(bytes, "\xef\xbb\xbf", 3) == 0 ? 3 : 0;
    return (vf_document){ name, (const char *)bytes + mark, size - mark };
}

char vf_document_opening(vf_document document)
{
    for (size_t i = 0; i < document.size; i++)
        if (!isspace((unsigned char)document.text[i]))
            return document.text[i];
    return 0;
}

int vf_document_line(vf_document document, size_t offset)
{
    return 1 + vf_line_breaks(document.text, offset, document.size);
}

int vf_line_breaks(const char *text, size_t length, size_t size)
{
    int breaks = 0;
    for (size_t i = 0; i < length && i < size; i++)
        breaks += text[i] == '\n' || (text[i] == '\r' && (i + 1 == size || text[i + 1] != '\n'));
    return breaks;
}

vf_status vf_refuse(vf_error *err, const char *name, int line, const char *format, ...)
{
    char cause[sizeof err->message];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(cause, sizeof cause, format, arguments);
    va_end(arguments);
    return line ? vf_fail(err, VF_ERR_INPUT, "%s:%d: %s", name, line, cause)
                : vf_fail(err, VF_ERR_INPUT, "%s: %s", name, cause);
}
