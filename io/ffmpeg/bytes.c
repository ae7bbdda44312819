#include "io/ffmpeg/bytes.h"

#include <errno.h>
#include <fcntl.h>
#include <libavutil/common.h>
#include <libavutil/error.h>
#include <libavutil/mem.h>
#include <poll.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "core/clock.h"
#include "io/name.h"

enum { BUFFER_BYTES = 1 << 16, PIPE_BYTES = 1 << 20, POLL_MILLISECONDS = 50 };
enum { KEPT_BYTES = 8 << 20 };

struct vf_kept_read {
    vf_kept_read *earlier;
    int64_t position, size;
    double time;
    uint8_t data[];
};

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
        if (count > 0)
            return (int)count;
        if (count == 0) /* a file that has shrunk meanwhile was not read to its end */
            return bytes->position < bytes->size ? AVERROR(EIO) : AVERROR_EOF;
        if (errno != EINTR && errno != EAGAIN)
            return AVERROR(errno);
    }
    return AVERROR_EXIT;
}

/* Returns an FFmpeg code. */
static int keep_read(vf_bytes *bytes, const uint8_t *data, int size)
{
    const size_t needed = sizeof(vf_kept_read) + (size_t)size;
    if (needed > bytes->room_to_keep)
        return size;
    vf_kept_read *kept = av_malloc(needed);
    if (!kept)
        return AVERROR(ENOMEM);
    *kept = (vf_kept_read){ bytes->kept, bytes->position, size, vf_now() };
    memcpy(kept->data, data, (size_t)size);
    bytes->kept = kept;
    bytes->room_to_keep -= needed;
    return size;
}

static int read_bytes(void *opaque, uint8_t *buffer, int size)
{
    vf_bytes *bytes = opaque;
    if (bytes->error)
        return bytes->error;
    vf_wait_begin(&bytes->wait);
    int count = bytes->remote ? vf_remote_read(bytes->remote, bytes->position, buffer, size)
                              : read_local(bytes, buffer, size);
    if (count > 0)
        count = keep_read(bytes, buffer, count);
    if (count < 0 && count != AVERROR_EOF)
        bytes->error = count;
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
    for (int i = FFMAX(count - (int)sizeof bytes->tail, 0); i < count; i++)
        bytes->tail = bytes->tail << 8 | buffer[i];
    return count;
}

/* The next read does the work, since demuxers take a seek that fails for damage. */
static int64_t seek_bytes(void *opaque, int64_t offset, int whence)
{
    vf_bytes *bytes = opaque;
    if (whence == AVSEEK_SIZE)
        return bytes->size;
    if (whence != SEEK_SET || offset < 0)
        return AVERROR(EINVAL);
    return bytes->position = offset;
}

static vf_status open_remote(vf_bytes *bytes, const char *url, vf_error *err)
{
    VF_TRY(vf_remote_open(url, &bytes->wait, &bytes->remote, err));
    const int64_t size = bytes->remote->size;
    bytes->live = &bytes->sender;
    if (size >= 0)
        bytes->sender = (vf_sender){ VF_SOURCE_DOWNLOAD, size };
    bytes->seekable = bytes->remote->seekable;
    if (bytes->seekable)
        bytes->size = size;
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
    bytes->live = bytes->seekable ? NULL : &bytes->sender;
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
    return (vf_bytes){ .size = -1, .wait.stop = stop, .sender.type = VF_SOURCE_LIVE, .fd = -1 };
}

void vf_bytes_leave_to_format(vf_bytes *bytes, const vf_stop *stop)
{
    *bytes = unopened(stop);
    bytes->live = &bytes->sender;
    vf_wait_begin(&bytes->wait);
}

vf_status vf_bytes_open(vf_bytes *bytes, const char *name, const vf_stop *stop, vf_error *err)
{
    *bytes = unopened(stop);
    VF_TRY(vf_is_url(name) ? open_remote(bytes, name, err) : open_local(bytes, name, err));
    bytes->room_to_keep = bytes->live ? KEPT_BYTES : 0;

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
    vf_bytes_forget(bytes);
    vf_remote_close(bytes->remote);
    if (bytes->wait.stop && bytes->fd >= 0)
        close(bytes->fd);
    *bytes = (vf_bytes){ 0 };
}

void vf_bytes_forget(vf_bytes *bytes)
{
    while (bytes->kept) {
        vf_kept_read *earlier = bytes->kept->earlier;
        av_free(bytes->kept);
        bytes->kept = earlier;
    }
    bytes->room_to_keep = 0;
}

static const vf_kept_read *kept_at(const vf_bytes *bytes, int64_t offset)
{
    const vf_kept_read *kept = bytes->kept;
    while (kept && (offset < kept->position || offset - kept->position >= kept->size))
        kept = kept->earlier;
    return kept;
}

double vf_bytes_arrival(const vf_bytes *bytes, int64_t offset)
{
    const vf_kept_read *kept = kept_at(bytes, offset);
    return kept ? kept->time : vf_now();
}

static bool read_kept(const vf_bytes *bytes, int64_t offset, uint8_t *buffer, size_t size)
{
    for (; size; size--, offset++) {
        const vf_kept_read *kept = kept_at(bytes, offset);
        if (!kept)
            return false;
        *buffer++ = kept->data[offset - kept->position];
    }
    return true;
}

bool vf_bytes_read_at(const vf_bytes *bytes, int64_t offset, uint8_t *buffer, size_t size)
{
    if (bytes->live)
        return read_kept(bytes, offset, buffer, size);
    return offset >= 0 && offset <= bytes->size &&
           pread(bytes->fd, buffer, size, bytes->origin + offset) == (ssize_t)size;
}
