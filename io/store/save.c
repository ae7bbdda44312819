#include "io/store/save.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "io/name.h"
#include "io/store/temporary.h"

/* A device or a pipe must not be replaced. */
static vf_status write_through(const char *path, vf_content_writer *fill, const void *content,
                               vf_error *err)
{
    vf_file file = vf_file_open_locked(AT_FDCWD, path, O_WRONLY);
    fill(&file, content);
    return vf_file_status(path, vf_file_close(&file), err);
}

/* If fill is NULL, this only checks that the temporary file can be made. */
static vf_status write_file(const char *path, vf_content_writer *fill, const void *content,
                            vf_error *err)
{
    struct stat about;
    char linked[PATH_MAX];
    if (lstat(path, &about) == 0 && S_ISLNK(about.st_mode) && realpath(path, linked))
        path = linked;
    const vf_path folder = vf_path_parent(path);
    vf_directory directory;
    VF_TRY(vf_directory_open(&directory, folder.text, err));
    vf_temporary temporary = vf_temporary_open(&directory, vf_path_last(path));
    if (fill)
        fill(&temporary.file, content);
    const vf_status status =
        fill ? vf_temporary_publish(&temporary, false, err) : vf_temporary_close(&temporary, err);
    vf_temporary_discard(&temporary);
    vf_directory_close(&directory);
    return status;
}

bool vf_save_would_replace(const char *path)
{
    struct stat about;
    return stat(path, &about) == 0 && S_ISREG(about.st_mode) && about.st_size > 0;
}

bool vf_have_same_bytes(int a, int b)
{
    char first[BUFSIZ], second[BUFSIZ];
    for (off_t at = 0;; at += BUFSIZ) {
        const ssize_t count = pread(a, first, BUFSIZ, at);
        if (count < 0 || pread(b, second, BUFSIZ, at) != count ||
            memcmp(first, second, (size_t)count) != 0)
            return false;
        if (count == 0)
            return true;
    }
}

bool vf_save_is_identical(const char *path, vf_content_writer *fill, const void *content)
{
    vf_file existing = { .fd = open(path, O_RDONLY | O_CLOEXEC) };
    vf_file wanted = { .fd = memfd_create("vflow", MFD_CLOEXEC) };
    fill(&wanted, content);
    const bool same = !wanted.error && vf_have_same_bytes(existing.fd, wanted.fd);
    vf_file_close(&existing);
    vf_file_close(&wanted);
    return same;
}

vf_status vf_save_check(const char *path, vf_error *err)
{
    struct stat about;
    const bool exists = stat(path, &about) == 0;
    if (!exists && errno != ENOENT)
        return vf_file_status(path, errno, err);
    if (!*vf_path_last(path) || (exists && S_ISDIR(about.st_mode)))
        return vf_file_status(path, EISDIR, err);
    if (exists && !S_ISREG(about.st_mode))
        return vf_file_status(path, access(path, W_OK) == 0 ? 0 : errno, err);
    return write_file(path, NULL, NULL, err);
}

vf_status vf_save_file(const char *path, vf_content_writer *fill, const void *content,
                       vf_error *err)
{
    struct stat about;
    if (stat(path, &about) == 0 && !S_ISREG(about.st_mode))
        return write_through(path, fill, content, err);
    return write_file(path, fill, content, err);
}
