#include "io/report/report.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "io/report/page.h"
#include "io/report/reel.h"
#include "io/store/save.h"
#include "io/store/temporary.h"
#include "io/write/inputs.h"

typedef struct {
    bool has_ended, has_failed;
    char *error; /* NULL also for lack of memory */
} job_note;

struct vf_report {
    vf_report_request request;
    vf_input_files inputs;
    pthread_mutex_t writing;    /* some file systems have no locks */
    pthread_mutex_t notes_lock; /* a job's end does not wait for the page */
    job_note *notes;            /* for each listed job */
};

bool vf_is_report_name(const char *name)
{
    return strcmp(name, VF_PAGE_NAME) == 0 || vf_is_reel_name(name);
}

static vf_status check_place(vf_report *report, const char *name, vf_error *err)
{
    const vf_path path = vf_path_in(report->request.directory, name);
    const bool is_reel = vf_is_reel_name(name);
    const vf_occupant there = is_reel ? vf_reel_occupant(path.text) : vf_page_occupant(path.text);
    if (there == VF_NO_OCCUPANT || (there == VF_OWN_OCCUPANT && !is_reel))
        return VF_OK;
    if (there == VF_SPECIAL_OCCUPANT)
        return vf_fail(err, VF_ERR_OUTPUT, "%s: is in the way, and is not a plain file", path.text);
    if (vf_input_files_hold(&report->inputs, path.text))
        return vf_fail(err, VF_ERR_OUTPUT, "%s: is an input, and would be replaced", path.text);
    if (there == VF_OWN_OCCUPANT || report->request.overwrite)
        return VF_OK;
    return vf_fail(err, VF_ERR_OUTPUT,
                   "%s: is in the way, and is not a %s of vflow's; choose another folder, or "
                   "replace it with --resume --overwrite",
                   path.text, is_reel ? "reel" : "report");
}

static vf_status check_reels(vf_report *report, vf_error *err)
{
    for (const char *const *name = vf_reel_names; *name; name++)
        VF_TRY(check_place(report, *name, err));
    return VF_OK;
}

vf_status vf_report_open(const vf_report_request *request, vf_report **report, vf_error *err)
{
    vf_report *r = malloc(sizeof *r);
    if (!r)
        return vf_fail_memory(err);
    *r = (vf_report){ .request = *request,
                      .writing = PTHREAD_MUTEX_INITIALIZER,
                      .notes_lock = PTHREAD_MUTEX_INITIALIZER,
                      .notes = calloc(request->listing->count + 1, sizeof(job_note)) };
    vf_input_files_init(&r->inputs, request->listing, request->list);
    vf_status status = r->notes ? VF_OK : vf_fail_memory(err);
    if (status == VF_OK && request->wants_page)
        status = check_place(r, VF_PAGE_NAME, err);
    if (status == VF_OK && request->wants_reel)
        status = check_reels(r, err);
    if (status == VF_OK)
        *report = r;
    else
        vf_report_close(r);
    return status;
}

void vf_report_close(vf_report *report)
{
    if (!report)
        return;
    for (size_t i = 0; report->notes && i < report->request.listing->count; i++)
        free(report->notes[i].error);
    free(report->notes);
    vf_input_files_free(&report->inputs);
    free(report);
}

void vf_report_note(vf_report *report, const vf_listed_job *job, const char *error)
{
    if (!report)
        return;
    job_note *note = &report->notes[job - report->request.listing->jobs];
    pthread_mutex_lock(&report->notes_lock);
    free(note->error);
    *note = (job_note){ true, error, error ? strdup(error) : NULL };
    pthread_mutex_unlock(&report->notes_lock);
}

/* A single job's failure is no news to the page: it has either left no folder, or recorded it. */
static vf_status add_notes(vf_report *report, json_t *failures, vf_error *err)
{
    const vf_listing *listing = report->request.listing;
    vf_status status = VF_OK;
    pthread_mutex_lock(&report->notes_lock);
    for (size_t i = 0; status == VF_OK && i < listing->count && vf_fills_tree(listing); i++) {
        const job_note *note = &report->notes[i];
        if (note->has_ended)
            status = vf_page_set_failure(failures, &listing->jobs[i], note->error, err);
    }
    pthread_mutex_unlock(&report->notes_lock);
    return status;
}

static const char *stored_reel(const char *directory)
{
    for (const char *const *name = vf_reel_names; *name; name++) {
        const vf_path path = vf_path_in(directory, *name);
        if (vf_reel_occupant(path.text) == VF_OWN_OCCUPANT)
            return *name;
    }
    return NULL;
}

static bool is_unchanged(const vf_temporary *page)
{
    const vf_name hidden = vf_temporary_name(page->name.text);
    const int flags = O_RDONLY | O_NONBLOCK | O_CLOEXEC;
    vf_file before = { .fd = openat(page->directory->fd, page->name.text, flags) };
    vf_file now = { .fd = openat(page->directory->fd, hidden.text, flags) };
    const bool same = !page->file.error && vf_have_same_bytes(before.fd, now.fd);
    vf_file_close(&before);
    vf_file_close(&now);
    return same;
}

static vf_status replace_page(vf_report *report, const vf_stored_jobs *stored, vf_temporary *page,
                              vf_error *err)
{
    const vf_directory *top = page->directory;
    const vf_path path = vf_directory_path(top, VF_PAGE_NAME);
    if (stored->count == 0 && vf_page_occupant(path.text) != VF_OWN_OCCUPANT)
        return VF_OK;
    VF_TRY(check_place(report, VF_PAGE_NAME, err));
    json_t *failures = vf_page_read_failures(path.text);
    vf_status status = failures ? add_notes(report, failures, err) : vf_fail_memory(err);
    if (status == VF_OK)
        status = vf_page_write(
            &page->file, &(vf_page_content){ top, stored, failures, stored_reel(top->path) }, err);
    json_decref(failures);
    return status != VF_OK || is_unchanged(page) ? status : vf_temporary_publish(page, false, err);
}

static bool has_live_job(const vf_report *report, const vf_stored_jobs *stored)
{
    const vf_listing *listing = report->request.listing;
    for (size_t i = 0; i < listing->count; i++) {
        const vf_stored_job *job = vf_stored_job_in(stored, listing->jobs[i].folder);
        if (job && json_is_true(json_object_get(job->record, "live")))
            return true;
    }
    return false;
}

static vf_status replace_reel(vf_report *report, const vf_stored_jobs *stored,
                              const vf_directory *top, const atomic_int *interrupt, vf_error *err)
{
    if (*interrupt && !has_live_job(report, stored))
        return VF_OK;
    VF_TRY(check_reels(report, err));
    return vf_reel_write(top, stored, report->request.resume, *interrupt ? NULL : interrupt, err);
}

static bool holds_other_jobs(const vf_report *report, const vf_stored_jobs *stored)
{
    const vf_listing *listing = report->request.listing;
    size_t own = 0;
    for (size_t i = 0; i < listing->count; i++)
        own += report->notes[i].has_ended && !report->notes[i].has_failed &&
               vf_stored_job_in(stored, listing->jobs[i].folder);
    return own < stored->count;
}

/* A page that also shows other jobs stays, and so has to be current. */
static vf_status remove_unwanted(vf_report *report, const vf_stored_jobs *stored,
                                 vf_temporary *page, vf_error *err)
{
    const vf_report_request *request = &report->request;
    const vf_directory *top = page->directory;
    const vf_path path = vf_directory_path(top, VF_PAGE_NAME);
    const bool is_shared = holds_other_jobs(report, stored);
    if (!request->wants_reel && !is_shared && check_reels(report, err) == VF_OK)
        VF_TRY(vf_reel_remove(top, NULL, err));
    if (request->wants_page || vf_page_occupant(path.text) != VF_OWN_OCCUPANT)
        return VF_OK;
    return is_shared ? replace_page(report, stored, page, err)
                     : vf_file_status(path.text, unlink(path.text) ? errno : 0, err);
}

typedef enum { WRITE_PAGE, WRITE_REEL, REMOVE_UNWANTED } step;

/* The jobs are read under the lock, so the last process to write has seen them all. The reel has a
 * lock of its own, since it takes long. */
static vf_status take_step(vf_report *report, step what, const atomic_int *interrupt, vf_error *err)
{
    const vf_report_request *request = &report->request;
    vf_directory top;
    if (!vf_directory_peek(&top, request->directory))
        return VF_OK;
    const char *name = what == WRITE_REEL ? "reel" : VF_PAGE_NAME;
    pthread_mutex_lock(&report->writing);
    vf_temporary locked = vf_temporary_await(&top, name);
    while (what == WRITE_REEL && locked.file.error == EWOULDBLOCK && !*interrupt)
        locked = vf_temporary_await(&top, name);
    vf_stored_jobs stored = { 0 };
    vf_status status = vf_directory_status(&top, name, locked.file.error, err);
    if (status == VF_OK)
        status = vf_stored_jobs_find(&stored, request->directory, request->listing, err);
    if (status == VF_OK && what == WRITE_PAGE && request->detections)
        status = vf_stored_jobs_find_crossings(&stored, request->detections, err);
    if (status == VF_OK)
        status = what == WRITE_PAGE   ? replace_page(report, &stored, &locked, err)
                 : what == WRITE_REEL ? replace_reel(report, &stored, &top, interrupt, err)
                                      : remove_unwanted(report, &stored, &locked, err);
    vf_stored_jobs_free(&stored);
    vf_temporary_discard(&locked);
    const int error = vf_file_close(&locked.file);
    pthread_mutex_unlock(&report->writing);
    if (status == VF_OK)
        status = vf_directory_status(&top, name, error, err);
    vf_directory_close(&top);
    return status;
}

vf_status vf_report_write(vf_report *report, vf_error *err)
{
    return report && report->request.wants_page ? take_step(report, WRITE_PAGE, NULL, err) : VF_OK;
}

static bool has_unwanted(const vf_report_request *request, bool has_page)
{
    return (has_page && !request->wants_page) ||
           (!request->wants_reel && stored_reel(request->directory));
}

static bool have_all_failed(const vf_report *report)
{
    const size_t count = report->request.listing->count;
    size_t failed = 0;
    for (size_t i = 0; i < count; i++)
        failed += report->notes[i].has_failed;
    return failed == count && count > 0;
}

vf_status vf_report_finish(vf_report *report, bool has_worked, const atomic_int *interrupt,
                           vf_error *err)
{
    /* Finished results may be on a disk that is now only read. */
    if (!report || access(report->request.directory, W_OK) != 0)
        return VF_OK;
    const vf_report_request *request = &report->request;
    const vf_path page = vf_path_in(request->directory, VF_PAGE_NAME);
    const bool has_page = vf_page_occupant(page.text) == VF_OWN_OCCUPANT;
    /* A command that was refused leaves nothing new behind. */
    if (have_all_failed(report) && !*interrupt)
        return has_page ? vf_report_write(report, err) : VF_OK;
    vf_failures f = { .first = err };
    if (has_worked && has_unwanted(request, has_page))
        vf_note(&f, take_step(report, REMOVE_UNWANTED, NULL, vf_next_error(&f)));
    if (request->wants_reel)
        vf_note(&f, take_step(report, WRITE_REEL, interrupt, vf_next_error(&f)));
    vf_note(&f, vf_report_write(report, vf_next_error(&f)));
    return f.status;
}
