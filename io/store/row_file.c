#include "io/store/row_file.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "io/name.h"
#include "io/store/temporary.h"
#include "io/text.h"

static vf_status status_of(const vf_row_file *log, int error, vf_error *err)
{
    const vf_status status = vf_file_status(vf_output_label(log->path), error, err);
    if (error)
        err->ends_batch = true;
    return status;
}

bool vf_path_is_stdout(const char *path)
{
    return vf_is_standard_stream(path) || vf_same_file(path, "/dev/stdout");
}

/* The shell has settled whether these are appended to, so they are never opened again. */
static int inherited_descriptor(const char *path)
{
    if (vf_path_is_stdout(path))
        return STDOUT_FILENO;
    return vf_same_file(path, "/dev/stderr") ? STDERR_FILENO : -1;
}

/* A pipe that was opened for reading too would never tell that its reader has gone. */
static void open_by_name(vf_row_file *log)
{
    struct stat file;
    log->made = stat(log->path, &file) != 0;
    const bool is_plain = log->made || S_ISREG(file.st_mode);
    log->file = vf_file_open_locked(AT_FDCWD, log->path, O_APPEND | (is_plain ? O_RDWR : O_WRONLY));
    if (log->file.error || !is_plain)
        return;
    log->plain = realpath(log->path, NULL);
    if (!log->plain) {
        vf_file_fail(&log->file, errno);
        return;
    }
    const vf_path parent = vf_path_parent(log->plain);
    const vf_name abandoned = vf_temporary_name(vf_path_last(log->plain));
    const vf_path path = vf_path_in(parent.text, abandoned.text);
    unlink(path.text);
}

vf_status vf_row_file_open(vf_row_file *log, const char *path, vf_error *err)
{
    *log = (vf_row_file){ .path = path };
    const int inherited = inherited_descriptor(path);
    if (inherited < 0) {
        open_by_name(log);
    } else {
        log->file.fd = fcntl(inherited, F_DUPFD_CLOEXEC, 3);
        log->file.error = log->file.fd < 0 ? errno : 0;
    }
    log->terminal = isatty(log->file.fd);
    return status_of(log, log->file.error, err);
}

vf_status vf_row_file_write(vf_row_file *log, const char *text, vf_error *err)
{
    if (!log->path)
        return VF_OK;
    char *escaped = log->terminal ? vf_escape_controls(text) : NULL;
    if (log->terminal && !escaped)
        vf_file_fail(&log->file, ENOMEM);
    vf_file_append(&log->file, escaped ? escaped : text);
    free(escaped);
    log->made &= log->file.error != 0;
    return status_of(log, log->file.error, err);
}

static vf_status fill(const vf_row_file *log, vf_file *file, vf_rewriter *write, void *context,
                      vf_error *err)
{
    FILE *out = vf_file_stream(file);
    if (!out)
        return vf_fail_memory(err);
    const vf_status status = write(context, out, err);
    fclose(out);
    struct stat earlier;
    if (fstat(log->file.fd, &earlier) == 0)
        fchmod(file->fd, earlier.st_mode);
    return status;
}

/* It is synced, since it takes the place of rows that may have been on the disk for weeks. */
vf_status vf_row_file_rewrite(vf_row_file *log, vf_rewriter *write, void *context, vf_error *err)
{
    if (!write) {
        vf_file_truncate(&log->file, 0);
        return status_of(log, log->file.error, err);
    }
    const vf_path parent = vf_path_parent(log->plain);
    vf_directory directory;
    vf_temporary copy = { .file.fd = -1 };
    vf_status status = vf_directory_open(&directory, parent.text, err);
    if (status == VF_OK) {
        copy = vf_temporary_lock(&directory, vf_path_last(log->plain));
        status = status_of(log, copy.file.error, err);
    }
    if (status == VF_OK)
        status = fill(log, &copy.file, write, context, err);
    if (status == VF_OK)
        status = vf_temporary_publish(&copy, true, err);
    vf_temporary_discard(&copy);
    vf_directory_close(&directory);
    if (status == VF_OK) {
        log->is_rewritten = true;
        log->replaced = log->file;
        log->file = copy.file;
    }
    err->ends_batch = status != VF_OK;
    return status;
}

/* Rows that went to a file which has since been removed are lost, which is no success. */
vf_status vf_row_file_close(vf_row_file *log, vf_error *err)
{
    if (!log->path)
        return VF_OK;
    const bool reported = log->file.error != 0;
    struct stat file;
    if (log->plain && fstat(log->file.fd, &file) == 0) {
        if (log->made && file.st_size == 0)
            unlink(log->plain);
        else if (file.st_nlink == 0)
            vf_file_fail(&log->file, ENOENT);
    }
    free(log->plain);
    if (log->is_rewritten)
        vf_file_close(&log->replaced);
    const int error = vf_file_close(&log->file);
    return status_of(log, reported ? 0 : error, err);
}
