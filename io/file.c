#include "io/file.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

void vf_file_write(vf_file *file, const void *data, size_t bytes)
{
    const char *next = data;
    /* Only a signal and the wake-ups that follow it interrupt a write. Two in a row mean a stalled
     * reader. */
    int interruptions = 0;
    while (bytes > 0 && !file->error) {
        const ssize_t done = file->positioned ? pwrite(file->fd, next, bytes, file->offset)
                                              : write(file->fd, next, bytes);
        if (done >= 0) {
            next += done;
            bytes -= (size_t)done;
            file->offset += done;
            interruptions = 0;
        } else if (errno == EAGAIN) {
            /* Whoever started us may have left standard output non-blocking. */
            if (poll(&(struct pollfd){ .fd = file->fd, .events = POLLOUT }, 1, -1) < 0 &&
                ++interruptions > 1)
                file->error = errno;
        } else if (errno != EINTR || ++interruptions > 1) {
            file->error = errno;
        }
    }
}

void vf_file_fail(vf_file *file, int error)
{
    if (!file->error)
        file->error = error;
}

void vf_file_truncate(vf_file *file, off_t bytes)
{
    if (!file->error && ftruncate(file->fd, bytes) != 0)
        vf_file_fail(file, errno);
}

void vf_file_append(vf_file *file, const char *rows)
{
    const off_t before = file->offset;
    vf_file_write(file, rows, strlen(rows));
    const off_t torn = file->error ? file->offset - before : 0;
    const off_t end = !torn ? 0 : file->positioned ? file->offset : lseek(file->fd, 0, SEEK_CUR);
    if (torn > 0 && ftruncate(file->fd, end - torn) == 0)
        file->offset = before;
}

void vf_file_sync(vf_file *file)
{
    if (!file->error && fdatasync(file->fd) != 0 && errno != EINVAL)
        vf_file_fail(file, errno);
}

static ssize_t write_to(void *file, const char *data, size_t bytes)
{
    vf_file_write(file, data, bytes);
    return (ssize_t)bytes;
}

FILE *vf_file_stream(vf_file *file)
{
    return fopencookie(file, "w", (cookie_io_functions_t){ .write = write_to });
}

int vf_file_close(vf_file *file)
{
    if (file->fd >= 0 && close(file->fd) != 0)
        vf_file_fail(file, errno);
    file->fd = -1;
    return file->error;
}

/* Returns an errno: ESTALE if the last holder has removed or replaced the file since it was opened.
 * SMB reports a held lock as EACCES. */
static int lock(int fd, int directory, const char *path)
{
    struct stat opened, named;
    if (fstat(fd, &opened) != 0 || !S_ISREG(opened.st_mode))
        return 0;
    if (flock(fd, LOCK_EX | LOCK_NB) != 0)
        return errno == EWOULDBLOCK || errno == EACCES ? EWOULDBLOCK : errno == ESTALE ? ESTALE : 0;
    return fstatat(directory, path, &named, 0) == 0 && named.st_ino == opened.st_ino ? 0 : ESTALE;
}

vf_file vf_file_open_locked(int directory, const char *path, int flags)
{
    enum { ATTEMPTS = 100 };
    vf_file file = { .fd = -1, .error = ESTALE };
    for (int i = 0; i < ATTEMPTS && file.error == ESTALE; i++) {
        file.fd = openat(directory, path, flags | O_CREAT | O_NOCTTY | O_CLOEXEC, 0666);
        file.error = file.fd < 0 ? errno : lock(file.fd, directory, path);
        if (file.error)
            vf_file_close(&file);
    }
    return file;
}

vf_status vf_file_status(const char *name, int error, vf_error *err)
{
    if (!error)
        return VF_OK;
    const char *cause = error == EWOULDBLOCK ? "another vflow is writing there" : strerror(error);
    const vf_status status =
        vf_fail(err, error == EPIPE ? VF_ERR_CLOSED_PIPE : VF_ERR_OUTPUT, "%s: %s", name, cause);
    err->ends_batch = error == EPIPE || error == ENOSPC || error == EDQUOT || error == EROFS;
    return status;
}

bool vf_is_directory(const char *path)
{
    struct stat about;
    return stat(path, &about) == 0 && S_ISDIR(about.st_mode);
}

bool vf_same_file(const char *a, const char *b)
{
    struct stat first, second;
    return stat(a, &first) == 0 && stat(b, &second) == 0 && first.st_dev == second.st_dev &&
           first.st_ino == second.st_ino;
}
