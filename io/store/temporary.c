#include "io/store/temporary.h"

#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <string.h>
#include <unistd.h>

#define SUFFIX ".vflow-part"

vf_name vf_temporary_name(const char *name)
{
    vf_name hidden;
    snprintf(hidden.text, sizeof hidden.text, ".%.240s" SUFFIX, name);
    return hidden;
}

bool vf_is_temporary(const char *entry, vf_name *name)
{
    if (fnmatch(".*" SUFFIX, entry, 0) != 0)
        return false;
    snprintf(name->text, sizeof name->text, "%.*s", (int)(strlen(entry) - sizeof SUFFIX),
             entry + 1);
    return true;
}

vf_temporary vf_temporary_open(const vf_directory *directory, const char *name)
{
    const vf_name hidden = vf_temporary_name(name);
    const int fd = openat(directory->fd, hidden.text,
                          O_WRONLY | O_CREAT | O_TRUNC | O_NOFOLLOW | O_CLOEXEC, 0666);
    const vf_file file = { .fd = fd, .error = fd < 0 ? errno : 0, .positioned = true };
    return (vf_temporary){ directory, vf_name_of(name), file, false };
}

vf_temporary vf_temporary_lock(const vf_directory *directory, const char *name)
{
    const vf_name hidden = vf_temporary_name(name);
    vf_file file = vf_file_open_locked(directory->fd, hidden.text,
                                       O_WRONLY | O_APPEND | O_NOFOLLOW | O_NONBLOCK);
    const bool locked = !file.error;
    vf_file_truncate(&file, 0);
    return (vf_temporary){ locked ? directory : NULL, vf_name_of(name), file, locked };
}

vf_temporary vf_temporary_await(const vf_directory *directory, const char *name)
{
    enum { PAUSE_MICROSECONDS = 10000, ATTEMPTS = 6000 };
    vf_temporary temporary = vf_temporary_lock(directory, name);
    for (int i = 0;
         i < ATTEMPTS && temporary.file.error == EWOULDBLOCK && usleep(PAUSE_MICROSECONDS) == 0;
         i++)
        temporary = vf_temporary_lock(directory, name);
    return temporary;
}

vf_status vf_temporary_close(vf_temporary *temporary, vf_error *err)
{
    return vf_directory_status(temporary->directory, temporary->name.text,
                               vf_file_close(&temporary->file), err);
}

vf_status vf_temporary_publish(vf_temporary *temporary, bool sync, vf_error *err)
{
    const vf_directory *directory = temporary->directory;
    const vf_name hidden = vf_temporary_name(temporary->name.text);
    vf_file *file = &temporary->file;
    if (sync)
        vf_file_sync(file);
    if (!temporary->locked)
        vf_file_close(file);
    if (!file->error &&
        renameat(directory->fd, hidden.text, directory->fd, temporary->name.text) != 0)
        vf_file_fail(file, errno);
    const int error = file->error;
    if (error)
        vf_temporary_discard(temporary);
    else if (sync)
        fsync(directory->fd);
    temporary->directory = NULL;
    return vf_directory_status(directory, temporary->name.text, error, err);
}

void vf_temporary_discard(vf_temporary *temporary)
{
    if (!temporary->directory)
        return;
    const vf_name hidden = vf_temporary_name(temporary->name.text);
    unlinkat(temporary->directory->fd, hidden.text, 0);
    vf_file_close(&temporary->file);
    temporary->directory = NULL;
}
