#include "io/directory.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* Copies the first `length` bytes of path, if they name the directory or one of its parents. */
static bool copy_prefix(const char *path, size_t length, char part[PATH_MAX])
{
    if (length >= PATH_MAX || (path[length] != '/' && path[length] != '\0'))
        return false;
    memcpy(part, path, length);
    part[length] = '\0';
    return true;
}

/* Lowers *made, unless it is 0, to the length of the shortest part of path that it creates. */
static int make_path(const char *path, size_t *made)
{
    char part[PATH_MAX];
    for (size_t length = 1; length <= strlen(path); length++) {
        if (!copy_prefix(path, length, part) || access(part, F_OK) == 0)
            continue;
        if (mkdir(part, 0777) == 0)
            *made = *made && *made < length ? *made : length;
        else if (errno != EEXIST)
            return errno;
    }
    return 0;
}

bool vf_directory_peek(vf_directory *directory, const char *path)
{
    const int fd = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    *directory = (vf_directory){ .path = path, .fd = fd };
    return fd >= 0;
}

static int open_existing(vf_directory *directory, const char *path, const char *lock)
{
    if (!vf_directory_peek(directory, path))
        return errno;
    int error = access(path, W_OK) == 0 ? 0 : errno;
    if (!error && lock) {
        const vf_file file =
            vf_file_open_locked(directory->fd, lock, O_WRONLY | O_NOFOLLOW | O_NONBLOCK);
        directory->lock = file.fd;
        directory->lock_name = file.error ? NULL : lock;
        error = file.error;
    }
    if (error)
        vf_directory_close(directory);
    return error;
}

static int make_and_open(vf_directory *directory, const char *path, const char *lock, size_t shared)
{
    /* Until the lock is in it, another job may remove it or a parent for being empty. */
    enum { ATTEMPTS = 1000 };
    *directory = (vf_directory){ .fd = -1 };
    size_t made = 0;
    int error = ENOENT;
    for (int i = 0; i < ATTEMPTS && (error == ENOENT || error == ESTALE); i++) {
        error = make_path(path, &made);
        if (!error)
            error = open_existing(directory, path, lock);
    }
    directory->path = path;
    directory->removable = shared ? shared + 1 : made;
    if (error)
        vf_directory_close(directory);
    return error;
}

vf_status vf_directory_open(vf_directory *directory, const char *path, vf_error *err)
{
    return vf_file_status(path, make_and_open(directory, path, NULL, 0), err);
}

vf_status vf_directory_lock(vf_directory *directory, const char *path, const char *lock,
                            size_t shared, const char *label, vf_error *err)
{
    return vf_file_status(label, make_and_open(directory, path, lock, shared), err);
}

void vf_directory_close(vf_directory *directory)
{
    if (directory->lock_name) {
        unlinkat(directory->fd, directory->lock_name, 0);
        close(directory->lock);
    }
    if (directory->fd >= 0)
        close(directory->fd);
    char part[PATH_MAX];
    if (directory->removable)
        for (size_t length = strlen(directory->path); length >= directory->removable; length--)
            if (copy_prefix(directory->path, length, part))
                rmdir(part);
    *directory = (vf_directory){ .fd = -1 };
}

vf_path vf_directory_path(const vf_directory *directory, const char *name)
{
    return vf_path_in(directory->path, name);
}

vf_status vf_directory_status(const vf_directory *directory, const char *name, int error,
                              vf_error *err)
{
    if (!error)
        return VF_OK;
    const vf_path path = vf_directory_path(directory, name);
    return vf_file_status(path.text, error, err);
}

vf_status vf_directory_fail(const vf_directory *directory, const char *name, const char *reason,
                            vf_error *err)
{
    const vf_path path = vf_directory_path(directory, name);
    return vf_fail(err, VF_ERR_OUTPUT, "%s: %s", path.text, reason);
}

vf_status vf_directory_visit(const vf_directory *directory, vf_visitor *visit, void *context,
                             vf_error *err)
{
    DIR *entries = opendir(directory->path);
    if (!entries)
        return vf_file_status(directory->path, errno, err);
    vf_status status = VF_OK;
    while (status == VF_OK) {
        errno = 0;
        const struct dirent *entry = readdir(entries);
        if (!entry) {
            status = vf_file_status(directory->path, errno, err);
            break;
        }
        status = visit(context, entry->d_name, err);
    }
    closedir(entries);
    return status;
}
