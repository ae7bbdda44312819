/* A libtiff handle that reads from a descriptor, and keeps the true cause of a failure. */
#ifndef VF_IO_INPUT_IMAGE_TIFF_HANDLE_H
#define VF_IO_INPUT_IMAGE_TIFF_HANDLE_H

#include <tiffio.h>

#include "core/status.h"

/* Starts with the first two members, and must not move. Several may share a descriptor. */
typedef struct {
    int fd;
    uint64_t size;

    TIFF *tiff;
    uint64_t position;
    uint64_t shift;    /* is added to the position of each read */
    int read_error;    /* an errno, or 0 */
    bool past_end;     /* a read has asked for more than the file holds */
    bool concealed;    /* a codec has made up pixels for data that it could not decode */
    char message[200]; /* libtiff's first error */
} vf_tiff_handle;

/* Opens the file at the directory with this offset, or at the first for 0. The handle is closed
 * even after a failure. */
vf_status vf_tiff_handle_open(vf_tiff_handle *handle, uint64_t directory, vf_error *err);
void vf_tiff_handle_close(vf_tiff_handle *handle);

/* Call this before a call of libtiff whose failure is to be explained. */
void vf_tiff_clear_errors(vf_tiff_handle *handle);
vf_status vf_fail_tiff(const vf_tiff_handle *handle, vf_error *err);

/* A tag of that type in the current directory, or else its default, or else 0. */
uint16_t vf_tiff_short(TIFF *tiff, uint32_t tag);
uint32_t vf_tiff_long(TIFF *tiff, uint32_t tag);

#endif
