#include "io/document.h"

#include <errno.h>
#include <libavutil/avstring.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unicode/ucnv.h>
#include <unicode/ustring.h>

/* Returns an errno, EFBIG past the limit. */
static int read_all(FILE *file, size_t limit, vf_document *document)
{
    struct stat about;
    if (fstat(fileno(file), &about) != 0)
        return errno;
    if ((size_t)about.st_size > limit)
        return EFBIG;
    for (size_t capacity = (size_t)about.st_size + BUFSIZ; document->size <= limit; capacity *= 2) {
        capacity = capacity <= limit ? capacity : limit + 1;
        char *larger = realloc((char *)document->text, capacity);
        if (!larger)
            return ENOMEM;
        document->text = larger;
        document->size += fread(larger + document->size, 1, capacity - document->size, file);
        if (document->size < capacity) {
            larger[document->size] = '\0';
            return ferror(file) ? errno : 0;
        }
    }
    return EFBIG;
}

/* Leaves a document without a byte order mark as it is. ICU's calls do nothing once `code` has
 * failed, and the text decoded before an invalid byte gives the error's line. */
static vf_status decode(vf_document *document, vf_error *err)
{
    UErrorCode code = U_ZERO_ERROR;
    int32_t mark, size = (int32_t)document->size;
    const char *encoding = ucnv_detectUnicodeSignature(document->text, size, &mark, &code);
    if (!encoding)
        return VF_OK;
    UChar *units = malloc((size_t)size * sizeof *units);
    UConverter *converter = ucnv_open(encoding, &code);
    ucnv_setToUCallBack(converter, UCNV_TO_U_CALLBACK_STOP, NULL, NULL, NULL, &code);
    const int32_t count =
        ucnv_toUChars(converter, units, size, document->text + mark, size - mark, &code);
    ucnv_close(converter);
    char *text = units && code != U_MEMORY_ALLOCATION_ERROR ? malloc(3 * (size_t)count + 1) : NULL;
    if (text)
        u_strToUTF8(text, 3 * count + 1, &size, units, count, &(UErrorCode){ U_ZERO_ERROR });
    free(units);
    if (!text)
        return vf_fail_memory(err);
    vf_document_free(document);
    *document = (vf_document){ document->name, text, (size_t)size };
    if (U_FAILURE(code))
        return vf_refuse(err, document->name, vf_document_line(*document, document->size),
                         "this is not %s, as the file's byte order mark says", encoding);
    return VF_OK;
}

static vf_status read_bytes(FILE *file, const char *name, int mebibytes, vf_document *document,
                            vf_error *err)
{
    *document = (vf_document){ .name = name };
    const int error = read_all(file, (size_t)mebibytes << 20, document);
    if (error == ENOMEM)
        return vf_fail_memory(err);
    if (error == EFBIG)
        return vf_refuse(err, name, 0, "the file is larger than the limit of %d MiB", mebibytes);
    if (error)
        return vf_refuse(err, name, 0, "%s", strerror(error));
    return VF_OK;
}

vf_status vf_document_read(FILE *file, const char *name, int mebibytes, vf_document *document,
                           vf_error *err)
{
    VF_TRY(read_bytes(file, name, mebibytes, document, err));
    return decode(document, err);
}

vf_status vf_document_load_bytes(const char *path, int mebibytes, vf_document *document,
                                 vf_error *err)
{
    *document = (vf_document){ .name = path };
    FILE *file = fopen(path, "re");
    if (!file)
        return vf_refuse(err, path, 0, "%s", strerror(errno));
    const vf_status status = read_bytes(file, path, mebibytes, document, err);
    fclose(file);
    return status;
}

vf_status vf_document_load(const char *path, int mebibytes, vf_document *document, vf_error *err)
{
    VF_TRY(vf_document_load_bytes(path, mebibytes, document, err));
    return decode(document, err);
}

void vf_document_free(vf_document *document)
{
    free((char *)document->text);
}

char vf_document_first_byte(vf_document document)
{
    for (size_t i = 0; i < document.size; i++)
        if (!av_isspace(document.text[i]))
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
