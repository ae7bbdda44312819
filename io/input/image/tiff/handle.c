#include "io/input/image/tiff/handle.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

static tmsize_t read_bytes(thandle_t opaque, void *buffer, tmsize_t size)
{
    vf_tiff_handle *h = opaque;
    tmsize_t done = 0;
    while (done < size && !h->read_error) {
        const uint64_t at = h->position + h->shift;
        if (at >= h->size) {
            h->past_end = true;
            break;
        }
        const ssize_t count = pread(h->fd, (char *)buffer + done, (size_t)(size - done), (off_t)at);
        if (count > 0) {
            done += count;
            h->position += (uint64_t)count;
        } else if (count == 0 || errno != EINTR) {
            h->read_error = count ? errno : EIO; /* the file has shrunk */
        }
    }
    return done;
}

static tmsize_t write_nothing(thandle_t opaque, void *buffer, tmsize_t size)
{
    (void)opaque, (void)buffer, (void)size;
    return -1;
}

static toff_t seek(thandle_t opaque, toff_t offset, int whence)
{
    vf_tiff_handle *h = opaque;
    const uint64_t origin = whence == SEEK_SET ? 0 : whence == SEEK_CUR ? h->position : h->size;
    return h->position = origin + offset;
}

static int leave_open(thandle_t opaque)
{
    (void)opaque;
    return 0;
}

static toff_t size_of(thandle_t opaque)
{
    return ((const vf_tiff_handle *)opaque)->size;
}

__attribute__((format(printf, 4, 0))) static int
on_error(TIFF *tiff, void *opaque, const char *module, const char *format, va_list arguments)
{
    (void)tiff, (void)module;
    vf_tiff_handle *h = opaque;
    if (!*h->message)
        vsnprintf(h->message, sizeof h->message, format, arguments);
    return true;
}

/* Most warnings are about tags. The JPEG and fax codecs also give them for lost pixels. */
static int on_warning(TIFF *tiff, void *opaque, const char *module, const char *format,
                      va_list arguments)
{
    (void)tiff, (void)format, (void)arguments;
    if (module && (strcmp(module, "JPEGLib") == 0 || strncmp(module, "Fax", 3) == 0))
        ((vf_tiff_handle *)opaque)->concealed = true;
    return true;
}

vf_status vf_tiff_handle_open(vf_tiff_handle *handle, uint64_t directory, vf_error *err)
{
    TIFFOpenOptions *options = TIFFOpenOptionsAlloc();
    if (!options)
        return vf_fail_memory(err);
    TIFFOpenOptionsSetMaxSingleMemAlloc(options, INT32_MAX);
    TIFFOpenOptionsSetErrorHandlerExtR(options, on_error, handle);
    TIFFOpenOptionsSetWarningHandlerExtR(options, on_warning, handle);
    vf_tiff_clear_errors(handle);
    /* "h" skips the first directory, whose description may grow with the number of pages. */
    handle->tiff = TIFFClientOpenExt("TIFF", directory ? "rmh" : "rm", handle, read_bytes,
                                     write_nothing, seek, leave_open, size_of, NULL, NULL, options);
    TIFFOpenOptionsFree(options);
    if (!handle->tiff || (directory && !TIFFSetSubDirectory(handle->tiff, directory)) ||
        handle->read_error)
        return vf_fail_tiff(handle, err);
    return VF_OK;
}

void vf_tiff_handle_close(vf_tiff_handle *handle)
{
    if (handle->tiff)
        TIFFClose(handle->tiff);
    handle->tiff = NULL;
}

void vf_tiff_clear_errors(vf_tiff_handle *handle)
{
    handle->past_end = handle->concealed = false;
    *handle->message = '\0';
    errno = 0;
}

vf_status vf_fail_tiff(const vf_tiff_handle *handle, vf_error *err)
{
    if (handle->read_error)
        return vf_fail(err, VF_ERR_INPUT, "cannot read: %s", strerror(handle->read_error));
    if (errno == ENOMEM)
        return vf_fail_memory(err);
    if (handle->past_end)
        return vf_fail_damaged(err, "is cut short");
    if (!*handle->message)
        return vf_fail_damaged(err, "is damaged");
    return vf_fail_damaged(err, "is damaged (%s)", handle->message);
}

uint16_t vf_tiff_short(TIFF *tiff, uint32_t tag)
{
    uint16_t value = 0;
    TIFFGetFieldDefaulted(tiff, tag, &value);
    return value;
}

uint32_t vf_tiff_long(TIFF *tiff, uint32_t tag)
{
    uint32_t value = 0;
    TIFFGetFieldDefaulted(tiff, tag, &value);
    return value;
}
