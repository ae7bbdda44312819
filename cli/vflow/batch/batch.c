#include "cli/vflow/batch/batch.h"

#include <math.h>
#include <semaphore.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <sys/resource.h>

#include "cli/console.h"
#include "cli/signals.h"
#include "cli/vflow/report/watcher.h"
#include "core/clock.h"
#include "core/thread.h"
#include "io/name.h"

enum { REDRAW_NANOSECONDS = 100000000, SECOND = 1000000000 };
/* Open files: a job's input and drafts; a folder and its lock; an encoder's; the records' and
 * CUDA's. */
enum { FILES_PER_JOB = 6, FILES_PER_FOLDER = 2, FILES_PER_CPU = 2, OTHER_FILES = 128 };

typedef struct batch batch;

typedef struct {
    batch *b;
    pthread_t thread;
    vf_progress progress; /* of its job */
} worker;

struct batch {
    const vf_command *command;
    vf_job_runner *run;
    const vf_listing *listing;
    vf_lanes *lanes;
    double began;
    atomic_size_t next;
    sem_t worker_ended;
    worker *workers;
    int worker_count;

    pthread_mutex_t lock; /* of the tally */
    vf_tally *tally;
};

static double most_open_files(void)
{
    struct rlimit limit;
    if (getrlimit(RLIMIT_NOFILE, &limit) != 0)
        return INFINITY;
    const struct rlimit raised = { limit.rlim_max, limit.rlim_max };
    return (double)(setrlimit(RLIMIT_NOFILE, &raised) == 0 ? limit.rlim_max : limit.rlim_cur);
}

int vf_batch_width(const vf_config *config, size_t jobs)
{
    const int wanted = config->jobs ? config->jobs : MAX(config->threads, config->device.count);
    const double files = most_open_files() - OTHER_FILES - FILES_PER_CPU * config->threads;
    const int per_job =
        FILES_PER_JOB + FILES_PER_FOLDER * vf_count_routes(&config->output, VF_ROUTE_FOLDERS);
    return (int)fmax(fmin(fmin(wanted, (double)jobs), files / per_job), 1);
}

static bool ends_the_run(const batch *b, const vf_job_result *result)
{
    return !b->listing->is_batch || result->err.lasting || result->status == VF_ERR_DEVICE;
}

static vf_fate fate_of(const batch *b, const vf_job_result *result)
{
    if (result->status == VF_OK && !result->damaged)
        return result->skipped ? VF_FATE_SKIPPED : VF_FATE_DONE;
    /* Ctrl-C also ends our neighbours in a pipeline, which can be the first that we hear of it. */
    if (*b->command->interrupt)
        return VF_FATE_INTERRUPTED;
    return result->status == VF_OK ? VF_FATE_PARTIAL : VF_FATE_FAILED;
}

/* A job that fails says one line, and any other says its warnings. */
static void settle(worker *w, const vf_job_order *order, const vf_job_result *result)
{
    batch *b = w->b;
    const char *input = vf_input_label(order->listed->name);
    pthread_mutex_lock(&b->lock);
    const vf_fate fate = fate_of(b, result);
    vf_tally_add(b->tally, order->listed, fate, result);
    vf_progress_begin(&w->progress, 0);
    const bool fatal = fate == VF_FATE_FAILED && ends_the_run(b, result);
    if (fatal) {
        vf_tally_abort(b->tally, input, result->status, &result->err);
        vf_give_up();
    }
    pthread_mutex_unlock(&b->lock);

    if (fate == VF_FATE_FAILED && !fatal)
        vf_say("%s: %s", input, result->err.message);
    else if (fate != VF_FATE_FAILED && *b->command->interrupt != VF_GIVING_UP)
        vf_notices_release(order->notices);
}

static void run_job(worker *w, size_t index)
{
    const batch *b = w->b;
    vf_notices notices;
    vf_notices_init(&notices);
    vf_claim claim = { .lanes = b->lanes, .later = b->listing->count - 1 - index };
    const vf_job_order order = { .listed = &b->listing->jobs[index],
                                 .claim = &claim,
                                 .notices = &notices,
                                 .progress = &w->progress };
    vf_job_result result;
    b->run(b->command, &order, &result);
    settle(w, &order, &result);
    vf_claim_release(&claim);
    vf_notices_free(&notices);
}

static void *work(void *argument)
{
    worker *w = argument;
    batch *b = w->b;
    for (size_t index; !*b->command->interrupt && (index = b->next++) < b->listing->count;)
        run_job(w, index);
    sem_post(&b->worker_ended);
    return NULL;
}

static vf_batch_progress progress_of(batch *b)
{
    pthread_mutex_lock(&b->lock);
    const vf_tally *tally = b->tally;
    vf_batch_progress progress = { .total = tally->jobs,
                                   .ended = vf_tally_ended(tally),
                                   .skipped = tally->fates[VF_FATE_SKIPPED],
                                   .failed = tally->fates[VF_FATE_FAILED],
                                   .frames = tally->report.frames,
                                   .began = b->began };
    for (int i = 0; i < b->worker_count; i++)
        vf_batch_progress_add(&progress, &b->workers[i].progress);
    pthread_mutex_unlock(&b->lock);
    return progress;
}

static void draw(batch *b)
{
    const int width = vf_console_width();
    char line[VF_PROGRESS_SIZE] = "";
    if (width <= 0)
        return;
    if (b->listing->is_batch) {
        const vf_batch_progress progress = progress_of(b);
        vf_batch_progress_line(&progress, vf_now(), width, line);
    } else if (b->workers[0].progress.done > 0 || b->workers[0].progress.passed > 0) {
        vf_progress_line(&b->workers[0].progress, vf_now(), width, line);
    }
    vf_console_status(line);
}

/* Returns false if a moment passes first, or a signal comes. */
static bool a_worker_ends(batch *b)
{
    struct timespec deadline;
    clock_gettime(CLOCK_REALTIME, &deadline);
    deadline.tv_nsec += REDRAW_NANOSECONDS;
    deadline.tv_sec += deadline.tv_nsec / SECOND;
    deadline.tv_nsec %= SECOND;
    return sem_timedwait(&b->worker_ended, &deadline) == 0;
}

static void supervise(batch *b)
{
    const bool drawing = vf_shows_progress(b->command->config);
    for (int working = b->worker_count; working;) {
        if (a_worker_ends(b))
            working--;
        else if (drawing)
            draw(b);
        if (vf_nudge_is_due())
            for (int i = 0; i < b->worker_count; i++)
                vf_nudge(b->workers[i].thread);
    }
    for (int i = 0; i < b->worker_count; i++)
        pthread_join(b->workers[i].thread, NULL);
    vf_console_status("");
}

/* Any that start can do all the work. */
static vf_status start_workers(batch *b, int width, vf_error *err)
{
    b->workers = calloc((size_t)width, sizeof *b->workers);
    if (!b->workers)
        return vf_fail_memory(err);
    for (int code = 0; !code && b->worker_count < width; b->worker_count += !code) {
        worker *w = &b->workers[b->worker_count];
        w->b = b;
        code = vf_thread_start(&w->thread, work, w);
        if (code && !b->worker_count)
            return vf_fail(err, VF_ERR_MEMORY, "cannot start a thread: %s", strerror(code));
    }
    return VF_OK;
}

void vf_batch_run(const vf_command *command, vf_job_runner *run, vf_lanes *lanes, int width,
                  vf_tally *tally)
{
    const vf_listing *listing = command->listing;
    batch b = { .command = command,
                .run = run,
                .listing = listing,
                .lanes = lanes,
                .began = vf_now(),
                .lock = PTHREAD_MUTEX_INITIALIZER,
                .tally = tally };
    sem_init(&b.worker_ended, 0, 0);
    vf_error err;
    const vf_status status = start_workers(&b, width, &err);
    if (status == VF_OK)
        supervise(&b);
    else
        vf_tally_abort(tally, NULL, status, &err);
    tally->seconds = listing->is_batch ? vf_now() - b.began : tally->report.seconds;
    tally->most_at_once = vf_lanes_peak(lanes);
    sem_destroy(&b.worker_ended);
    free(b.workers);
}
