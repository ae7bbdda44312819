/* A text file that the user gives, read whole, and error messages that name its lines. */
#ifndef VF_IO_DOCUMENT_H
#define VF_IO_DOCUMENT_H

#include <stdio.h>

#include "core/status.h"

typedef struct {
    const char *name;
    const char *text; /* any bytes; a reader may not count on a NUL after them */
    size_t size;
} vf_document;

/* These read a file or a pipe of at most `mebibytes`, up to 512, and put a NUL after it. What has a
 * byte order mark becomes UTF-8 without one. No encoding is guessed: other bytes stay as they are,
 * since names of files need not be text. Free the document even after a failure. */
vf_status vf_document_load(const char *path, int mebibytes, vf_document *document, vf_error *err);
vf_status vf_document_read(FILE *file, const char *name, int mebibytes, vf_document *document,
                           vf_error *err);
/* The same for a file of any size that is no text, and so stays as it is. */
vf_status vf_document_load_bytes(const char *path, int mebibytes, vf_document *document,
                                 vf_error *err);
void vf_document_free(vf_document *document);

/* The first byte that is not white space, or 0. It tells JSON, XML and other text apart. */
char vf_document_first_byte(vf_document document);

/* The line that holds a byte, from 1. */
int vf_document_line(vf_document document, size_t offset);

/* The line breaks (LF, CRLF or CR) that end within the first `length` of `size` bytes. */
int vf_line_breaks(const char *text, size_t length, size_t size);

/* Fails with VF_ERR_INPUT and "NAME:LINE: cause", or "NAME: cause" if line is 0. The arguments may
 * include err->message. */
vf_status vf_refuse(vf_error *err, const char *name, int line, const char *format, ...)
    __attribute__((format(printf, 4, 5), warn_unused_result));

#endif
