#include "cli/vflow/batch/batch.h"

#include <limits.h>
#include <math.h>
#include <semaphore.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <sys/resource.h>

#include "cli/console.h"
#include "cli/signals.h"
#include "cli/vflow/estimate.h"
#include "cli/vflow/progress_sink.h"
#include "cli/vflow/recording.h"
#include "core/clock.h"
#include "core/thread.h"
#include "io/name.h"
#include "io/units.h"

enum { REDRAW_NANOSECONDS = 100000000, SECOND = 1000000000 };
/* Open files: a job's input and clips; a folder, its lock, and the tables and stacks that span
 * the job; an encoder's; the records' and CUDA's. */
enum { FILES_PER_JOB = 6, FILES_PER_FOLDER = 5, FILES_PER_CPU = 2, OTHER_FILES = 128 };
/* The limit on open URLs that are not yet known to be live. Cameras that are down hold up the rest
 * only if there are this many, and a list of downloads does not flood its server. */
enum { MAX_UNCONFIRMED_URLS = 16 };
enum { MAX_JOBS = 4096 };
/* Fewer could not be joined. */
enum { MIN_OPEN_INPUTS = 2 };

typedef struct batch batch;

/* A thread that runs jobs from one queue. It ends after a live job, since another worker was
 * started to replace it. */
typedef struct {
    batch *b;
    pthread_t thread;
    vf_liveness queue;
    bool running; /* started and not yet joined; only the supervisor uses this */
    atomic_bool live, ended;
    vf_progress progress; /* of its job */
} worker;

struct batch {
    const vf_command *command;
    vf_job_runner *run;
    const vf_listing *listing;
    vf_context_pool *contexts;
    double began;
    sem_t worker_ended;
    vf_concurrency concurrency;
    worker *workers; /* concurrency.total of them */
    int running;
    bool warned;

    pthread_mutex_t lock; /* guards the members below */
    vf_job_queues *queues;
    vf_run_totals *totals;
};

static double raise_open_file_limit(void)
{
    struct rlimit limit;
    if (getrlimit(RLIMIT_NOFILE, &limit) != 0)
        return INFINITY;
    const struct rlimit raised = { limit.rlim_max, limit.rlim_max };
    return (double)(setrlimit(RLIMIT_NOFILE, &raised) == 0 ? limit.rlim_max : limit.rlim_cur);
}

vf_concurrency vf_batch_concurrency(const vf_config *config, const vf_job_queues *queues)
{
    const double files = raise_open_file_limit() - OTHER_FILES - FILES_PER_CPU * config->threads;
    const int per_job =
        FILES_PER_JOB + FILES_PER_FOLDER * vf_count_routes(&config->settings, VF_ROUTE_FOLDERS);
    const size_t jobs = vf_job_queues_size(queues);
    const int units = config->jobs ? config->jobs : MAX(config->threads, config->device.count);
    const size_t wanted = (size_t)units + (config->jobs ? 0 : jobs - queues->local_files);
    const int most = (int)fmax(fmin((double)MIN(MIN(wanted, jobs), MAX_JOBS), files / per_job), 1);
    const size_t maybe_live = jobs - queues->guessed[VF_LIKELY_FILE];
    return (vf_concurrency){
        .files = MIN(MIN(units, most), vf_max_opening_jobs(config)),
        .live = (int)MIN(maybe_live, (size_t)most),
        .total = most,
        .inputs = (int)fmax(fmin(files / per_job / most, INT_MAX), MIN_OPEN_INPUTS),
        .is_mixed = most > 1 && maybe_live > 0 && queues->guessed[VF_SURELY_LIVE] < jobs,
    };
}

static bool ends_the_run(const batch *b, const vf_job_result *result)
{
    return !b->listing->is_batch || result->err.ends_batch || result->status == VF_ERR_DEVICE;
}

static vf_job_end end_of(const batch *b, const vf_job_result *result)
{
    if (result->status == VF_OK && !result->damaged)
        return result->skipped ? VF_ENDED_SKIPPED : VF_ENDED_DONE;
    /* Ctrl-C also ends the other programs of a shell pipeline, so a failure after it is no fault of
     * the job. */
    if (*b->command->interrupt)
        return VF_ENDED_INTERRUPTED;
    return result->status == VF_OK ? VF_ENDED_PARTIAL : VF_ENDED_FAILED;
}

/* A failed job prints one error line. Any other job prints its warnings. */
static void finish_job(void *context, const vf_job_order *order, const vf_job_result *result)
{
    worker *w = context;
    batch *b = w->b;
    const char *input = vf_input_label(order->listed->name);
    pthread_mutex_lock(&b->lock);
    const vf_job_end end = end_of(b, result);
    vf_run_totals_add(b->totals, order->listed, end, result);
    if (end != VF_ENDED_INTERRUPTED)
        vf_report_note(b->command->report, order->listed,
                       end == VF_ENDED_FAILED ? result->err.message : NULL);
    vf_progress_begin(&w->progress, 0);
    const bool fatal = end == VF_ENDED_FAILED && ends_the_run(b, result);
    if (fatal) {
        vf_run_totals_abort(b->totals, input, result->status, &result->err);
        vf_abort_jobs();
    }
    pthread_mutex_unlock(&b->lock);

    if (end == VF_ENDED_FAILED && !fatal)
        vf_say("%s: %s", input, result->err.message);
    else if (end != VF_ENDED_FAILED && *b->command->interrupt != VF_ABORTED)
        vf_notices_release(order->notices);
}

static void run_job(worker *w, size_t index, size_t later)
{
    const batch *b = w->b;
    vf_notices notices;
    vf_notices_init(&notices);
    vf_reservation reservation = { .contexts = b->contexts,
                                   .later = later,
                                   .has_no_quota = w->queue != VF_LIKELY_FILE,
                                   .is_live = &w->live };
    const vf_job_order order = { .listed = &b->listing->jobs[index],
                                 .reservation = &reservation,
                                 .notices = &notices,
                                 .progress = &w->progress,
                                 .most_open_inputs = b->concurrency.inputs };
    vf_job_result result;
    if (order.listed->is_joined) {
        vf_recording_run(b->command, &order, finish_job, w);
    } else {
        b->run(b->command, &order, &result);
        finish_job(w, &order, &result);
    }
    vf_reservation_release(&reservation);
    vf_notices_free(&notices);
}

static bool run_next_job(worker *w)
{
    batch *b = w->b;
    size_t index;
    pthread_mutex_lock(&b->lock);
    const bool taken = vf_job_queues_take(b->queues, w->queue, &index);
    const size_t later = vf_job_queues_size(b->queues);
    pthread_mutex_unlock(&b->lock);
    if (taken)
        run_job(w, index, later);
    return taken;
}

static void *work(void *argument)
{
    worker *w = argument;
    while (!*w->b->command->interrupt && !w->live && run_next_job(w))
        continue;
    w->ended = true;
    sem_post(&w->b->worker_ended);
    return NULL;
}

static vf_batch_progress progress_of(batch *b)
{
    pthread_mutex_lock(&b->lock);
    const vf_run_totals *totals = b->totals;
    vf_batch_progress progress = { .total = totals->jobs,
                                   .ended = vf_run_totals_ended(totals),
                                   .skipped = totals->ends[VF_ENDED_SKIPPED],
                                   .failed = totals->ends[VF_ENDED_FAILED],
                                   .frames = totals->report.frames,
                                   .began = b->began };
    for (int i = 0; i < b->concurrency.total; i++)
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
    } else if (b->workers[0].progress.done > 0 || b->workers[0].progress.skipped > 0) {
        vf_progress_line(&b->workers[0].progress, vf_now(), width, line);
    }
    vf_console_status(line);
}

/* False if the time to redraw comes first, or a signal. */
static bool wait_for_a_worker(batch *b)
{
    struct timespec deadline;
    clock_gettime(CLOCK_REALTIME, &deadline);
    deadline.tv_nsec += REDRAW_NANOSECONDS;
    deadline.tv_sec += deadline.tv_nsec / SECOND;
    deadline.tv_nsec %= SECOND;
    return sem_timedwait(&b->worker_ended, &deadline) == 0;
}

/* How many more workers the queue should have. Those on live inputs do not count. */
static int workers_wanted(batch *b, vf_liveness queue)
{
    const int limits[] = { [VF_LIKELY_FILE] = b->concurrency.files,
                           [VF_MAYBE_LIVE] = MAX(b->concurrency.files, MAX_UNCONFIRMED_URLS),
                           [VF_SURELY_LIVE] = b->concurrency.total };
    int wanted = limits[queue];
    for (const worker *w = b->workers; w < b->workers + b->concurrency.total; w++)
        wanted -= w->running && w->queue == queue && !w->live;
    pthread_mutex_lock(&b->lock);
    const size_t waiting = b->queues->waiting[queue];
    pthread_mutex_unlock(&b->lock);
    return (int)MIN((size_t)MAX(wanted, 0), waiting);
}

/* Returns 0 or an errno. */
static int start_worker(batch *b, vf_liveness queue)
{
    worker *w = b->workers;
    while (w->running)
        w++;
    w->b = b;
    w->queue = queue;
    w->live = w->ended = false;
    const int code = vf_thread_start(&w->thread, work, w);
    w->running = !code;
    b->running += w->running;
    return code;
}

/* Live inputs come first. Returns 0 or an errno. */
static int start_workers(batch *b)
{
    int code = 0;
    for (vf_liveness queue = VF_LIVENESSES; queue-- > 0 && !*b->command->interrupt;)
        for (int n = workers_wanted(b, queue); n > 0 && !code && b->running < b->concurrency.total;
             n--)
            code = start_worker(b, queue);
    return code;
}

static void join_ended_workers(batch *b)
{
    for (worker *w = b->workers; w < b->workers + b->concurrency.total; w++)
        if (w->running && w->ended) {
            pthread_join(w->thread, NULL);
            w->running = false;
            b->running--;
        }
}

/* Live inputs may never end, so jobs that wait behind them may never start. */
static void warn_if_all_are_live(batch *b)
{
    int live = 0;
    for (const worker *w = b->workers; w < b->workers + b->concurrency.total; w++)
        live += w->running && w->live;
    pthread_mutex_lock(&b->lock);
    const size_t waiting = vf_job_queues_size(b->queues);
    pthread_mutex_unlock(&b->lock);
    if (b->warned || live < b->concurrency.total || !waiting)
        return;
    b->warned = true;
    vf_say("warning: %s must wait until a live input ends, since %s allows only %d at once",
           vf_count_text((int64_t)waiting, "job").text,
           live == b->command->config->jobs ? "--jobs" : "the system", live);
}

/* Any workers that start can do all the work, so only having none is a failure. */
static vf_status supervise(batch *b, vf_error *err)
{
    const bool drawing = vf_shows_progress(b->command->config);
    int code;
    while (code = start_workers(b), b->running) {
        if (!wait_for_a_worker(b)) {
            warn_if_all_are_live(b);
            if (drawing)
                draw(b);
        }
        join_ended_workers(b);
        if (vf_wakeup_is_due())
            for (int i = 0; i < b->concurrency.total; i++)
                if (b->workers[i].running)
                    vf_wake_thread(b->workers[i].thread);
    }
    vf_console_status("");
    return code ? vf_fail(err, VF_ERR_MEMORY, "cannot start a thread: %s", strerror(code)) : VF_OK;
}

void vf_batch_run(const vf_command *command, vf_job_runner *run, vf_job_queues *queues,
                  vf_context_pool *contexts, vf_concurrency concurrency, vf_run_totals *totals)
{
    const vf_listing *listing = command->listing;
    batch b = { .command = command,
                .run = run,
                .listing = listing,
                .contexts = contexts,
                .began = vf_now(),
                .concurrency = concurrency,
                .workers = calloc((size_t)concurrency.total, sizeof(worker)),
                .lock = PTHREAD_MUTEX_INITIALIZER,
                .queues = queues,
                .totals = totals };
    sem_init(&b.worker_ended, 0, 0);
    vf_error err;
    const vf_status status = b.workers ? supervise(&b, &err) : vf_fail_memory(&err);
    if (status != VF_OK)
        vf_run_totals_abort(totals, NULL, status, &err);
    totals->seconds = listing->is_batch ? vf_now() - b.began : totals->report.seconds;
    totals->most_at_once = vf_context_pool_peak(contexts);
    sem_destroy(&b.worker_ended);
    free(b.workers);
}
