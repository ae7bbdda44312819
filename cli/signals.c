#include "cli/signals.h"

#include <signal.h>
#include <stddef.h>
#include <sys/time.h>
#include <unistd.h>

#include "cli/console.h"
#include "core/clock.h"

/* timeout(1) signals both the process and its group. That is one request, not two. */
static const double DUPLICATE_SECONDS = 0.1;

/* After a signal, a write gives up when it has made no progress between two wake-ups. */
static const struct timeval wakeup_period = { .tv_usec = 300000 };
enum { WAKEUPS_TO_DEADLINE = 3 };

static atomic_int caught, past_deadline, wakeups;
static atomic_bool wakeup_due, exits_quietly;
static _Atomic double caught_at;

static void on_wakeup(int number)
{
    if (number != SIGALRM)
        return;
    wakeup_due = true;
    if (++wakeups == WAKEUPS_TO_DEADLINE)
        past_deadline = caught;
}

static const struct sigaction wakeup = { .sa_handler = on_wakeup };

static void on_signal(int number)
{
    const double now = vf_now();
    if (caught <= 0) {
        caught_at = now;
        caught = number;
        sigaction(SIGALRM, &wakeup, NULL);
        setitimer(ITIMER_REAL, &(struct itimerval){ wakeup_period, wakeup_period }, NULL);
    } else if (now - caught_at > DUPLICATE_SECONDS) {
        signal(number, SIG_DFL);
        raise(number);
    }
}

static void exit_now(int number)
{
    if (!atomic_exchange(&exits_quietly, true))
        vf_say_from_handler("interrupted");
    _exit(VF_EXIT_SIGNAL + number);
}

/* The default action would not do: a container's first process has none, and a script's background
 * jobs inherit an ignored SIGINT. */
static void handle_with(void (*handler)(int))
{
    const struct sigaction action = { .sa_handler = handler };
    struct sigaction hangup;
    sigaction(SIGINT, &action, NULL);
    sigaction(SIGTERM, &action, NULL);
    sigaction(SIGHUP, NULL, &hangup);
    if (hangup.sa_handler != SIG_IGN) /* nohup(1) must still work */
        sigaction(SIGHUP, &action, NULL);
}

void vf_exit_on_signals(bool quiet)
{
    exits_quietly = quiet;
    handle_with(exit_now);
    if (caught > 0)
        exit_now(caught);
}

const atomic_int *vf_catch_signals(void)
{
    handle_with(on_signal);
    sigaction(SIGURG, &wakeup, NULL);
    return &caught;
}

const atomic_int *vf_signal_deadline(void)
{
    return &past_deadline;
}

void vf_abort_jobs(void)
{
    atomic_compare_exchange_strong(&caught, &(int){ 0 }, VF_ABORTED);
}

bool vf_wakeup_is_due(void)
{
    return atomic_exchange(&wakeup_due, false);
}

void vf_wake_thread(pthread_t thread)
{
    pthread_kill(thread, SIGURG);
}
