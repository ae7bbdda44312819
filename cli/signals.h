#ifndef VF_CLI_SIGNALS_H
#define VF_CLI_SIGNALS_H

#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>

/* For work that leaves nothing to tidy. From now on SIGINT, SIGTERM or SIGHUP ends the process at
 * once with the status 128 plus its number, as does one that has been caught already. Unless quiet,
 * it says "interrupted". */
void vf_exit_on_signals(bool quiet);

/* From now on the first SIGINT, SIGTERM or SIGHUP only leaves its number in the flag that this
 * returns, and a second kills at once. */
const atomic_int *vf_catch_signals(void);

/* A flag that gets the caught signal's number about a second later. Until then, jobs may finish
 * what would otherwise be lost. */
const atomic_int *vf_signal_deadline(void);

/* Stops the jobs without a signal, by leaving VF_ABORTED in the flag. */
enum { VF_ABORTED = -1 };
void vf_abort_jobs(void);

/* A nudge makes the system call that a thread is blocked in fail with EINTR. After a signal the
 * main thread is nudged a few times a second, and passes each nudge on to the threads that write.
 */
bool vf_wakeup_is_due(void);
void vf_wake_thread(pthread_t thread);

#endif
