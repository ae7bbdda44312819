#include "io/ffmpeg/bytes.h"

#include <errno.h>
#include <fcntl.h>
#include <libavutil/avstring.h>
#include <libavutil/common.h>
#include <libavutil/error.h>
#include <libavutil/mem.h>
#include <libavutil/opt.h>
#include <poll.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "io/name.h"

enum { BUFFER_BYTES = 1 << 16, PIPE_BYTES = 1 << 20, POLL_MILLISECONDS = 50 };

bool vf_is_url(const char *name)
{
    const size_t scheme = strspn(name, "abcdefghijklmnopqrstuvwxyz0123456789");
    return scheme && !strncmp(name + scheme, "://", 3) && access(name, F_OK);
}

static int read_local(vf_bytes *bytes, uint8_t *buffer, int size)
{
    while (!vf_stop_wanted(bytes->wait.stop)) {
        struct pollfd sender = { .fd = bytes->fd, .events = POLLIN };
        if (bytes->live && poll(&sender, 1, POLL_MILLISECONDS) <= 0) {
            if (vf_wait_is_over(&bytes->wait))
                break;
            continue;
        }
        const ssize_t count =
            bytes->live ? read(bytes->fd, buffer, (size_t)size)
                        : pread(bytes->fd, buffer, (size_t)size, bytes->origin + bytes->position);
        if (count >= 0)
            return count ? (int)count : AVERROR_EOF;
        if (errno != EINTR && errno != EAGAIN)
            return AVERROR(errno);
    }
    return AVERROR_EXIT;
}

/* FFmpeg takes it for an error when a server ends a reply of no stated length by hanging up. What
 * was promised tells better whether anything is missing. */
static int read_remote(vf_bytes *bytes, uint8_t *buffer, int size)
{
    const int count = avio_read_partial(bytes->remote, buffer, size);
    const bool hung_up = !count || count == AVERROR_EOF || count == AVERROR(EIO);
    if (!hung_up)
        return count;
    return bytes->position < bytes->promised ? AVERROR(ECONNRESET) : AVERROR_EOF;
}

static int read_bytes(void *opaque, uint8_t *buffer, int size)
{
    vf_bytes *bytes = opaque;
    if (bytes->wait.stalled)
        return AVERROR_EXIT;
    vf_wait_begin(&bytes->wait);
    const int count =
        bytes->remote ? read_remote(bytes, buffer, size) : read_local(bytes, buffer, size);
    if (count == AVERROR_EOF && bytes->size < 0)
        bytes->size = bytes->position;
    if (count < 0)
        return count;

    if (bytes->position == (int64_t)bytes->head_size) {
        const size_t kept = FFMIN((size_t)count, sizeof bytes->head - bytes->head_size);
        memcpy(bytes->head + bytes->head_size, buffer, kept);
        bytes->head_size += kept;
    }
    bytes->position += count;
    bytes->last_byte = buffer[count - 1];
    return count;
}

static int64_t seek_bytes(void *opaque, int64_t offset, int whence)
{
    vf_bytes *bytes = opaque;
    if (whence == AVSEEK_SIZE)
        return bytes->size;
    if (whence != SEEK_SET || offset < 0)
        return AVERROR(EINVAL);
    vf_wait_begin(&bytes->wait);
    const int64_t reached = bytes->remote ? avio_seek(bytes->remote, offset, SEEK_SET) : offset;
    if (reached >= 0)
        bytes->position = reached;
    return reached;
}

static vf_status open_remote(vf_bytes *bytes, const char *url, vf_error *err)
{
    const AVIOInterruptCB interrupt = vf_wait_callback(&bytes->wait);
    vf_wait_begin(&bytes->wait);
    const int code = avio_open2(&bytes->remote, url, AVIO_FLAG_READ, &interrupt, NULL);
    if (code < 0)
        return vf_fail_connecting(err, code, url);
    bytes->live = true;
    bytes->promised = FFMAX(avio_size(bytes->remote), -1);
    bytes->seekable = bytes->remote->seekable & AVIO_SEEKABLE_NORMAL;
    if (bytes->seekable)
        bytes->size = bytes->promised;
    return VF_OK;
}

static vf_status open_local(vf_bytes *bytes, const char *name, vf_error *err)
{
    /* Without O_NONBLOCK, nothing could end the wait for a named pipe's writer. */
    bytes->fd = !vf_is_standard_stream(name) ? open(name, O_RDONLY | O_NONBLOCK | O_CLOEXEC)
                                             : fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0);
    struct stat file;
    if (bytes->fd < 0 || fstat(bytes->fd, &file))
        return vf_fail_av(err, AVERROR(errno), "cannot open");
    if (S_ISDIR(file.st_mode))
        return vf_fail(err, VF_ERR_INPUT, "is a directory, not a video");
    bytes->seekable = S_ISREG(file.st_mode);
    bytes->live = !bytes->seekable;
    if (bytes->seekable) {
        bytes->origin = lseek(bytes->fd, 0, SEEK_CUR);
        bytes->size = file.st_size - bytes->origin;
    } else if (isatty(bytes->fd)) {
        return vf_fail(err, VF_ERR_INPUT, "is a terminal, not a video");
    } else {
        fcntl(bytes->fd, F_SETPIPE_SZ, PIPE_BYTES); /* a quick sender need not wait so often */
    }
    return VF_OK;
}

static vf_bytes unopened(const vf_stop *stop)
{
    return (vf_bytes){ .size = -1, .promised = -1, .wait.stop = stop, .fd = -1 };
}

void vf_bytes_leave_to_format(vf_bytes *bytes, const vf_stop *stop)
{
    *bytes = unopened(stop);
    bytes->live = true;
    vf_wait_begin(&bytes->wait);
}

vf_status vf_bytes_open(vf_bytes *bytes, const char *name, const vf_stop *stop, vf_error *err)
{
    *bytes = unopened(stop);
    VF_TRY(vf_is_url(name) ? open_remote(bytes, name, err) : open_local(bytes, name, err));

    uint8_t *buffer = av_malloc(BUFFER_BYTES);
    if (buffer)
        bytes->io = avio_alloc_context(buffer, BUFFER_BYTES, 0, bytes, read_bytes, NULL,
                                       bytes->seekable ? seek_bytes : NULL);
    if (bytes->io)
        return VF_OK;
    av_free(buffer);
    return vf_fail_memory(err);
}

void vf_bytes_close(vf_bytes *bytes)
{
    if (bytes->io)
        av_freep(&bytes->io->buffer);
    avio_context_free(&bytes->io);
    avio_closep(&bytes->remote);
    if (bytes->wait.stop && bytes->fd >= 0)
        close(bytes->fd);
    *bytes = (vf_bytes){ 0 };
}

bool vf_bytes_read_at(const vf_bytes *bytes, int64_t offset, uint8_t *buffer, size_t size)
{
    return !bytes->live && offset >= 0 && offset <= bytes->size &&
           pread(bytes->fd, buffer, size, bytes->origin + offset) == (ssize_t)size;
}

bool vf_bytes_are_multipart(const vf_bytes *bytes)
{
    uint8_t *type = NULL;
    av_opt_get(bytes->remote, "mime_type", AV_OPT_SEARCH_CHILDREN, &type);
    const bool multipart = type && av_stristart((char *)type, "multipart/x-mixed-replace", NULL);
    av_free(type);
    return multipart;
}
