#include "io/output/records/log.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "io/name.h"
#include "io/text.h"

static vf_status status_of(const vf_log *log, int error, vf_error *err)
{
    const vf_status status = vf_file_status(vf_output_label(log->path), error, err);
    if (error)
        err->lasting = true;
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

vf_path vf_log_beside(const vf_log *log, const char *extension)
{
    vf_path path;
    const char *name = basename(log->plain);
    snprintf(path.text, sizeof path.text, "%.*s.%.240s.%s", (int)(name - log->plain), log->plain,
             name, extension);
    return path;
}

/* Where a plain file is rewritten. It is not named like a folder's drafts, which any job removes.
 */
static vf_path draft_of(const vf_log *log)
{
    return vf_log_beside(log, "vflow-new");
}

static void open_by_name(vf_log *log)
{
    log->made = access(log->path, F_OK) != 0;
    log->file = vf_file_open_locked(AT_FDCWD, log->path, O_APPEND);
    struct stat file;
    if (log->file.error || fstat(log->file.fd, &file) != 0 || !S_ISREG(file.st_mode))
        return;
    log->holds_earlier = file.st_size > 0;
    log->plain = realpath(log->path, NULL);
    if (log->plain) {
        const vf_path draft = draft_of(log);
        unlink(draft.text);
    }
}

vf_status vf_log_open(vf_log *log, const char *path, vf_error *err)
{
    *log = (vf_log){ .path = path };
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

static void keep_waiting(vf_log *log, const char *text, size_t bytes)
{
    char *grown = realloc(log->waiting, log->waiting_bytes + bytes);
    if (!grown) {
        vf_file_fail(&log->file, ENOMEM);
        return;
    }
    memcpy(grown + log->waiting_bytes, text, bytes);
    log->waiting = grown;
    log->waiting_bytes += bytes;
}

/* A write that a full disk cuts short is taken back, so that the file ends with a whole record. */
static void append(vf_file *file, const char *text, size_t bytes)
{
    const off_t before = file->offset;
    vf_file_write(file, text, bytes);
    const off_t torn = file->error ? file->offset - before : 0;
    if (torn > 0 && ftruncate(file->fd, lseek(file->fd, 0, SEEK_CUR) - torn) != 0)
        vf_file_fail(file, errno);
}

static void show(vf_file *terminal, const char *text)
{
    char *escaped = vf_escape_controls(text);
    if (escaped)
        vf_file_write(terminal, escaped, strlen(escaped));
    else
        vf_file_fail(terminal, ENOMEM);
    free(escaped);
}

static void replace_earlier(vf_log *log)
{
    log->holds_earlier = false;
    if (ftruncate(log->file.fd, 0) != 0)
        vf_file_fail(&log->file, errno);
    append(&log->file, log->waiting, log->waiting_bytes);
}

vf_status vf_log_write(vf_log *log, const char *text, bool is_result, vf_error *err)
{
    vf_file *file = &log->file;
    if (!log->path)
        return VF_OK;
    if (log->holds_earlier && is_result)
        replace_earlier(log);
    if (log->holds_earlier)
        keep_waiting(log, text, strlen(text));
    else if (log->terminal)
        show(file, text);
    else
        append(file, text, strlen(text));
    log->made &= !is_result || file->error;
    return status_of(log, file->error, err);
}

bool vf_log_keep_if(vf_log *log, off_t bytes)
{
    log->holds_earlier = lseek(log->file.fd, 0, SEEK_END) != bytes;
    return !log->holds_earlier;
}

/* Synced, since it takes the place of records that may have been on the disk for weeks. */
static vf_status fill(const vf_log *log, vf_file *draft, vf_rewriter *write, void *context,
                      vf_error *err)
{
    FILE *out = vf_file_stream(draft);
    if (!out)
        return vf_fail_memory(err);
    const vf_status status = write(context, out, err);
    fclose(out);
    struct stat earlier;
    if (fstat(log->file.fd, &earlier) == 0)
        fchmod(draft->fd, earlier.st_mode);
    if (fdatasync(draft->fd) != 0)
        vf_file_fail(draft, errno);
    return status != VF_OK ? status : status_of(log, draft->error, err);
}

vf_status vf_log_rewrite(vf_log *log, vf_rewriter *write, void *context, vf_error *err)
{
    const vf_path path = draft_of(log);
    vf_file draft = vf_file_open_locked(AT_FDCWD, path.text, O_APPEND | O_EXCL);
    VF_TRY(vf_file_status(path.text, draft.error, err));
    vf_status status = fill(log, &draft, write, context, err);
    if (status == VF_OK && rename(path.text, log->plain) != 0)
        status = status_of(log, errno, err);
    if (status != VF_OK) {
        unlink(path.text);
        vf_file_close(&draft);
        return status;
    }
    vf_file_close(&log->file);
    log->file = draft;
    log->holds_earlier = false;
    return VF_OK;
}

vf_status vf_log_close(vf_log *log, vf_error *err)
{
    if (!log->path)
        return VF_OK;
    if (log->plain && log->made && lseek(log->file.fd, 0, SEEK_END) == 0)
        unlink(log->plain);
    free(log->plain);
    free(log->waiting);
    const bool reported = log->file.error != 0;
    const int error = vf_file_close(&log->file);
    return status_of(log, reported ? 0 : error, err);
}
