#include "io/whole.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "io/directory.h"
#include "io/name.h"

/* Without a filler, this only tries the draft. */
static vf_status write_draft(const char *folder, const char *name, vf_filler *fill,
                             const void *content, vf_error *err)
{
    vf_directory directory;
    VF_TRY(vf_directory_open(&directory, folder, err));
    vf_draft_discard(&directory, name);
    vf_file file = vf_draft_open(&directory, name);
    if (fill)
        fill(&file, content);
    vf_status status = vf_draft_close(&directory, name, &file, err);
    if (status == VF_OK && fill)
        status = vf_draft_publish(&directory, name, err);
    if (status != VF_OK || !fill)
        vf_draft_discard(&directory, name);
    vf_directory_close(&directory);
    return status;
}

/* A device or a pipe must not be replaced. */
static vf_status write_through(const char *path, vf_filler *fill, const void *content,
                               vf_error *err)
{
    vf_file file = vf_file_open_locked(AT_FDCWD, path, 0);
    fill(&file, content);
    return vf_file_status(path, vf_file_close(&file), err);
}

static vf_status write_file(const char *path, vf_filler *fill, const void *content, vf_error *err)
{
    struct stat about;
    char linked[PATH_MAX];
    if (lstat(path, &about) == 0 && S_ISLNK(about.st_mode) && realpath(path, linked))
        path = linked;
    const vf_path folder = vf_path_parent(path);
    return write_draft(folder.text, vf_path_last(path), fill, content, err);
}

vf_status vf_whole_check(const char *path, vf_error *err)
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

vf_status vf_whole_write(const char *path, vf_filler *fill, const void *content, vf_error *err)
{
    struct stat about;
    if (stat(path, &about) == 0 && !S_ISREG(about.st_mode))
        return write_through(path, fill, content, err);
    return write_file(path, fill, content, err);
}
