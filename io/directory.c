#include "io/directory.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define DRAFT_SUFFIX ".vflow-part"
/* NFS passes on the locks of files that are open for writing, but not those of directories. */
#define LOCK_NAME ".lock" DRAFT_SUFFIX

typedef struct {
    char text[NAME_MAX + 1];
} draft_name;

static draft_name draft_of(const char *name)
{
    draft_name draft;
    snprintf(draft.text, sizeof draft.text, ".%s" DRAFT_SUFFIX, name);
    return draft;
}

bool vf_is_draft(const char *entry)
{
    return fnmatch(".*" DRAFT_SUFFIX, entry, 0) == 0;
}

/* Whether the first length bytes of path name the directory or one of its parents. */
static bool cut_path(const char *path, size_t length, char part[PATH_MAX])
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
        if (!cut_path(path, length, part) || access(part, F_OK) == 0)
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

static int enter(vf_directory *directory, const char *path, bool exclusive)
{
    if (!vf_directory_peek(directory, path))
        return errno;
    int error = access(path, W_OK) == 0 ? 0 : errno;
    if (!error && exclusive) {
        const vf_file lock = vf_file_open_locked(directory->fd, LOCK_NAME, O_NOFOLLOW | O_NONBLOCK);
        directory->lock = lock.fd;
        directory->locked = !lock.error;
        error = lock.error;
    }
    if (error)
        vf_directory_close(directory);
    return error;
}

static vf_status make_and_enter(vf_directory *directory, const char *path, bool exclusive,
                                size_t shared, vf_error *err)
{
    /* Until the lock is in it, another job may remove it or a parent for being empty. */
    enum { ATTEMPTS = 1000 };
    *directory = (vf_directory){ .fd = -1 };
    size_t made = 0;
    int error = ENOENT;
    for (int i = 0; i < ATTEMPTS && (error == ENOENT || error == ESTALE); i++) {
        error = make_path(path, &made);
        if (!error)
            error = enter(directory, path, exclusive);
    }
    directory->path = path;
    directory->removable = shared ? shared + 1 : made;
    if (error)
        vf_directory_close(directory);
    return vf_file_status(path, error, err);
}

vf_status vf_directory_open(vf_directory *directory, const char *path, vf_error *err)
{
    return make_and_enter(directory, path, false, 0, err);
}

vf_status vf_directory_lock(vf_directory *directory, const char *path, size_t shared, vf_error *err)
{
    return make_and_enter(directory, path, true, shared, err);
}

void vf_directory_close(vf_directory *directory)
{
    if (directory->locked) {
        unlinkat(directory->fd, LOCK_NAME, 0);
        close(directory->lock);
    }
    if (directory->fd >= 0)
        close(directory->fd);
    char part[PATH_MAX];
    if (directory->removable)
        for (size_t length = strlen(directory->path); length >= directory->removable; length--)
            if (cut_path(directory->path, length, part))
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
        if (!directory->locked || strcmp(entry->d_name, LOCK_NAME) != 0)
            status = visit(context, entry->d_name, err);
    }
    closedir(entries);
    return status;
}

vf_file vf_draft_open(const vf_directory *directory, const char *name)
{
    const draft_name draft = draft_of(name);
    const int fd =
        openat(directory->fd, draft.text, O_WRONLY | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0666);
    return (vf_file){ .fd = fd, .error = fd < 0 ? errno : 0, .positioned = true };
}

vf_file vf_draft_lock(const vf_directory *directory, const char *name)
{
    const draft_name draft = draft_of(name);
    return vf_file_open_locked(directory->fd, draft.text, O_NOFOLLOW | O_NONBLOCK);
}

vf_path vf_draft_path(const vf_directory *directory, const char *name)
{
    const draft_name draft = draft_of(name);
    return vf_directory_path(directory, draft.text);
}

vf_status vf_draft_close(const vf_directory *directory, const char *name, vf_file *file,
                         vf_error *err)
{
    return vf_directory_status(directory, name, vf_file_close(file), err);
}

vf_status vf_draft_publish(const vf_directory *directory, const char *name, vf_error *err)
{
    const draft_name draft = draft_of(name);
    if (renameat(directory->fd, draft.text, directory->fd, name) != 0)
        return vf_directory_status(directory, name, errno, err);
    return VF_OK;
}

void vf_draft_discard(const vf_directory *directory, const char *name)
{
    const draft_name draft = draft_of(name);
    unlinkat(directory->fd, draft.text, 0);
}
