#include "cli/vflow/watch.h"

#include <math.h>
#include <string.h>
#include <unistd.h>

#include "cli/console.h"
#include "cli/vflow/job.h"
#include "core/clock.h"
#include "io/input/liveness.h"
#include "io/units.h"

/* In seconds. The pause doubles until a connection gives so much footage. */
static const double FIRST_PAUSE = 0.1, LONGEST_PAUSE = 5, STEADY_FOOTAGE = 1;
enum { POLL_MICROSECONDS = 50000 };

typedef struct {
    vf_connection connection; /* first, since its accept is given its address */
    const vf_command *command;
    const vf_listed_job *listed;
    bool is_file;
    double fps; /* of the selected frames */

    bool is_lost;
    double lost_at;
    vf_error cause; /* the last that the user was told */
} watched_source;

vf_status vf_watch_check(const vf_listing *listing, vf_error *err)
{
    const size_t count = listing->count + listing->others;
    for (const vf_listed_job *job = listing->jobs; job < listing->jobs + count; job++)
        if (vf_can_reconnect(job->inputs[0]) || vf_guess_liveness(job->inputs[0]) != VF_LIKELY_FILE)
            return VF_OK;
    return vf_fail(err, VF_ERR_USAGE,
                   "--watch needs a camera's URL or a pipe; to take in a folder's new files, run "
                   "again with --resume");
}

/* The page lists a source among the failed inputs for as long as it is lost. */
static void note_in_report(const watched_source *w, const char *cause)
{
    vf_report_note(w->command->report, w->listed, cause);
    w->command->records->has_news = true;
}

static vf_status report_back(watched_source *w, vf_error *err)
{
    const double seconds = vf_now() - w->lost_at;
    w->is_lost = false;
    if (!w->command->config->quiet)
        vf_say("%s: back after %s s", w->listed->name, vf_rounded_text(seconds).text);
    return vf_records_back(w->command->records, w->listed->name, seconds, err);
}

/* One record for each loss, but a line for each new cause. */
static vf_status report_lost(watched_source *w, const char *cause, bool is_final, vf_error *err)
{
    if (w->is_lost && strcmp(cause, w->cause.message) == 0)
        return VF_OK;
    if (!is_final)
        vf_say("%s: warning: lost, and trying again: %s", w->listed->name, cause);
    note_in_report(w, cause);
    snprintf(w->cause.message, sizeof w->cause.message, "%s", cause);
    if (w->is_lost)
        return VF_OK;
    w->is_lost = true;
    w->lost_at = vf_now();
    return vf_records_lost(w->command->records, w->listed->name, cause, err);
}

/* A file in place of the stream, such as a picture that says "offline", is another input, whose
 * results must not replace the camera's. Only a URL that is named like a recording is meant as one.
 */
static vf_status accept_source(vf_connection *connection, const vf_source *source, vf_error *err)
{
    watched_source *w = (watched_source *)connection;
    const bool is_live = source->type == VF_SOURCE_LIVE;
    const bool may_be_file = !vf_area(connection->earlier_size) &&
                             vf_guess_liveness(w->listed->inputs[0]) == VF_LIKELY_FILE;
    if (!is_live && !may_be_file)
        return vf_fail(err, VF_ERR_INPUT, "the server sends a file in place of its live stream");
    connection->is_made = true;
    note_in_report(w, NULL);
    w->is_file = !is_live;
    w->fps = source->selected_fps;
    if (!vf_area(connection->earlier_size))
        connection->earlier_size = source->size;
    return w->is_lost ? report_back(w, err) : VF_OK;
}

/* Whether another connection may go further. It cannot mend an output, or options that do not fit
 * the frame. */
static bool is_worth_retrying(const watched_source *w, const vf_job_result *result)
{
    const bool has_run = result->report.seconds > 0;
    return result->status == VF_OK ||
           (result->status == VF_ERR_INPUT && (!w->connection.is_made || has_run));
}

/* False if a signal comes first. */
static bool pause_for(double seconds, const atomic_int *interrupt)
{
    for (const double end = vf_now() + seconds; !*interrupt && vf_now() < end;)
        usleep(POLL_MICROSECONDS);
    return !*interrupt;
}

/* The sum ends as the later connection does. */
static void add_result(vf_job_result *sum, vf_job_result later)
{
    vf_job_result_add_to(sum, &later.report, &later.decoding, later.written, later.counts);
    if (!later.backend)
        later.backend = sum->backend;
    *sum = later;
}

/* Returns what has ended the watch. The result sums up all connections. */
static vf_status reconnect(watched_source *w, const vf_job_order *order, vf_job_result *result)
{
    const atomic_int *interrupt = w->command->interrupt;
    double pause = 0;
    do {
        vf_job_result last;
        w->connection.is_made = false;
        vf_job_run(w->command, order, &last);
        add_result(result, last);
        if (w->is_file || last.skipped)
            return last.status;
        if (*interrupt)
            break;
        /* A source that is down holds up no other job. */
        vf_reserve_quota(order->reservation, w->connection.earlier_size, VF_SOURCE_LIVE);
        if (!is_worth_retrying(w, &last)) {
            report_lost(w, last.err.message, true, &(vf_error){ 0 });
            return last.status;
        }
        VF_TRY(report_lost(w, last.ending ? last.ending : last.err.message, false, &result->err));
        const bool was_steady =
            w->connection.is_made && (double)last.report.frames >= STEADY_FOOTAGE * w->fps;
        pause = was_steady ? FIRST_PAUSE : fmin(fmax(2 * pause, FIRST_PAUSE), LONGEST_PAUSE);
    } while (pause_for(pause, interrupt));
    return vf_fail(&result->err, VF_ERR_INTERRUPTED, "interrupted");
}

/* Attempts that fail leave no records, but every job has an end. */
static void record_never_connected(const watched_source *w, const vf_job_result *result)
{
    const vf_job_outcome outcome = { .status = VF_JOB_FAILED,
                                     .error = w->is_lost ? w->cause.message : result->err.message };
    vf_records *records = w->command->records;
    vf_records_summary(records, w->listed, NULL, NULL, &outcome, &(vf_error){ 0 });
    vf_records_end(records, w->listed->name, &outcome, &(vf_error){ 0 });
}

void vf_watch_run(const vf_command *command, const vf_job_order *order, vf_job_result *result)
{
    if (!vf_can_reconnect(order->listed->inputs[0])) {
        vf_job_run(command, order, result);
        return;
    }
    watched_source w = { .connection.accept = accept_source,
                         .command = command,
                         .listed = order->listed };
    vf_job_order each = *order;
    each.connection = &w.connection;
    *result = (vf_job_result){ 0 };
    result->status = reconnect(&w, &each, result);
    if (w.is_file)
        vf_notices_add(order->notices,
                       "%s: warning: is a file, not a live stream, and was read once",
                       order->listed->name);
    else if (!vf_area(w.connection.earlier_size) && !result->skipped)
        record_never_connected(&w, result);
}
