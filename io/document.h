/* A text file that the user gives, read whole, and refusals that point into it. */
#ifndef VF_IO_DOCUMENT_H
#define VF_IO_DOCUMENT_H

#include <stddef.h>

#include "core/status.h"

typedef struct {
    const char *name;
    const char *text; /* any bytes, with no NUL after them */
    size_t size;
} vf_document;

/* Reads a file or a pipe of at most `mebibytes`. *bytes is the caller's to free, even after a
 * failure. */
vf_status vf_document_load(const char *path, int mebibytes, char **bytes, size_t *size,
                           vf_error *err);

/* Leaves out a UTF-8 byte order mark. */
vf_document vf_document_of(const char *name, const void *bytes, size_t size);

/* The first byte that is not white space, which tells one syntax from another; 0 if there is none.
 */
char vf_document_opening(vf_document document);

/* The line that holds a byte, from 1. */
int vf_document_line(vf_document document, size_t offset);

/* The line breaks (LF, CRLF or CR) that end within the first `length` of `size` bytes. */
int vf_line_breaks(const char *text, size_t length, size_t size);

/* Fails with VF_ERR_INPUT and "NAME:LINE: cause", or "NAME: cause" if line is 0. The arguments may
 * include err->message. */
vf_status vf_refuse(vf_error *err, const char *name, int line, const char *format, ...)
    __attribute__((format(printf, 4, 5), warn_unused_result));

#endif
