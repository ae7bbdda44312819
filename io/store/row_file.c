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

static vf_status status_of(const vf_row_file *rows, int error, vf_error *err)
{
    const vf_status status = vf_file_status(vf_output_label(rows->path), error, err);
    if (error)
        err->ends_batch = true;
    return status;
}

bool vf_path_is_stdout(const char *path)
{
    return vf_is_standard_stream(path) || vf_same_file(path, "/dev/stdout");
}

/* The shell has decided whether standard output and error are appended to, so they are never opened
 * again. */
static int inherited_descriptor(const char *path)
{
    if (vf_path_is_stdout(path))
        return STDOUT_FILENO;
    return vf_same_file(path, "/dev/stderr") ? STDERR_FILENO : -1;
}

/* A pipe that was opened for reading too would never tell that its reader has gone. */
static void open_by_name(vf_row_file *rows)
{
    struct stat file;
    rows->created = stat(rows->path, &file) != 0;
    const bool is_regular = rows->created || S_ISREG(file.st_mode);
    rows->file =
        vf_file_open_locked(AT_FDCWD, rows->path, O_APPEND | (is_regular ? O_RDWR : O_WRONLY));
    if (rows->file.error || !is_regular)
        return;
    rows->real_path = realpath(rows->path, NULL);
    if (!rows->real_path) {
        vf_file_fail(&rows->file, errno);
        return;
    }
    const vf_path parent = vf_path_parent(rows->real_path);
    const vf_name stale = vf_temporary_name(vf_path_last(rows->real_path));
    const vf_path path = vf_path_in(parent.text, stale.text);
    unlink(path.text);
}

vf_status vf_row_file_open(vf_row_file *rows, const char *path, vf_error *err)
{
    *rows = (vf_row_file){ .path = path };
    const int inherited = inherited_descriptor(path);
    if (inherited < 0) {
        open_by_name(rows);
    } else {
        rows->file.fd = fcntl(inherited, F_DUPFD_CLOEXEC, 3);
        rows->file.error = rows->file.fd < 0 ? errno : 0;
    }
    rows->terminal = isatty(rows->file.fd);
    return status_of(rows, rows->file.error, err);
}

vf_status vf_row_file_write(vf_row_file *rows, const char *text, vf_error *err)
{
    if (!rows->path)
        return VF_OK;
    char *escaped = rows->terminal ? vf_escape_controls(text) : NULL;
    if (rows->terminal && !escaped)
        vf_file_fail(&rows->file, ENOMEM);
    vf_file_append(&rows->file, escaped ? escaped : text);
    free(escaped);
    rows->created &= rows->file.error != 0;
    return status_of(rows, rows->file.error, err);
}

static vf_status fill(const vf_row_file *rows, vf_file *file, vf_rewriter *write, void *context,
                      vf_error *err)
{
    FILE *out = vf_file_stream(file);
    if (!out)
        return vf_fail_memory(err);
    const vf_status status = write(context, out, err);
    fclose(out);
    struct stat earlier;
    if (fstat(rows->file.fd, &earlier) == 0)
        fchmod(file->fd, earlier.st_mode);
    return status;
}

/* It is synced, since it takes the place of rows that may have been on the disk for weeks. */
vf_status vf_row_file_rewrite(vf_row_file *rows, vf_rewriter *write, void *context, vf_error *err)
{
    if (!write) {
        vf_file_truncate(&rows->file, 0);
        return status_of(rows, rows->file.error, err);
    }
    const vf_path parent = vf_path_parent(rows->real_path);
    vf_directory directory;
    vf_temporary copy = { .file.fd = -1 };
    vf_status status = vf_directory_open(&directory, parent.text, err);
    if (status == VF_OK) {
        copy = vf_temporary_lock(&directory, vf_path_last(rows->real_path));
        status = status_of(rows, copy.file.error, err);
    }
    if (status == VF_OK)
        status = fill(rows, &copy.file, write, context, err);
    if (status == VF_OK)
        status = vf_temporary_publish(&copy, true, err);
    vf_temporary_discard(&copy);
    vf_directory_close(&directory);
    if (status == VF_OK) {
        rows->is_rewritten = true;
        rows->replaced = rows->file;
        rows->file = copy.file;
    }
    err->ends_batch = status != VF_OK;
    return status;
}

/* Rows that went to a file which has since been removed are lost, which is an error. */
vf_status vf_row_file_close(vf_row_file *rows, vf_error *err)
{
    if (!rows->path)
        return VF_OK;
    const bool reported = rows->file.error != 0;
    struct stat file;
    if (rows->real_path && fstat(rows->file.fd, &file) == 0) {
        if (rows->created && file.st_size == 0)
            unlink(rows->real_path);
        else if (file.st_nlink == 0)
            vf_file_fail(&rows->file, ENOENT);
    }
    free(rows->real_path);
    if (rows->is_rewritten)
        vf_file_close(&rows->replaced);
    const int error = vf_file_close(&rows->file);
    return status_of(rows, reported ? 0 : error, err);
}
