#include "cli/vflow/refresher.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "cli/console.h"
#include "core/clock.h"
#include "core/thread.h"

/* The files are written whole, so the pause grows with them, and bounds their share of a CPU. */
static const double LEAST_PAUSE_SECONDS = 1, CPU_SHARE = 0.02;
enum { POLL_MICROSECONDS = 100000 };

struct vf_refresher {
    vf_records *records;
    vf_report *report;
    pthread_t thread;
    atomic_bool is_stopped;
};

/* These files can be made again, so a failure is no reason to stop watching. */
static void *refresh(void *argument)
{
    vf_refresher *self = argument;
    bool has_failed = false;
    for (double due = 0; !self->is_stopped; usleep(POLL_MICROSECONDS)) {
        if (vf_now() < due || !(atomic_exchange(&self->records->has_news, false) || has_failed))
            continue;
        const double began = vf_seconds_on(CLOCK_THREAD_CPUTIME_ID);
        vf_error err;
        const bool failed = vf_records_refresh(self->records, &err) != VF_OK ||
                            vf_report_write(self->report, &err) != VF_OK;
        if (failed && !has_failed)
            vf_say("warning: %s", err.message);
        has_failed = failed;
        const double cost = vf_seconds_on(CLOCK_THREAD_CPUTIME_ID) - began;
        due = vf_now() + fmax(LEAST_PAUSE_SECONDS, cost / CPU_SHARE);
    }
    return NULL;
}

vf_status vf_refresher_start(vf_records *records, vf_report *report, vf_refresher **refresher,
                             vf_error *err)
{
    vf_refresher *self = calloc(1, sizeof *self);
    if (!self)
        return vf_fail_memory(err);
    self->records = records;
    self->report = report;
    const int code = vf_thread_start(&self->thread, refresh, self);
    if (code) {
        free(self);
        return vf_fail(err, VF_ERR_MEMORY, "cannot start a thread: %s", strerror(code));
    }
    *refresher = self;
    return VF_OK;
}

void vf_refresher_stop(vf_refresher *refresher)
{
    if (!refresher)
        return;
    refresher->is_stopped = true;
    pthread_join(refresher->thread, NULL);
    free(refresher);
}
