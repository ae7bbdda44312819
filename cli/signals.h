#ifndef VF_CLI_SIGNALS_H
#define VF_CLI_SIGNALS_H

#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>

enum { VF_EXIT_SIGNAL = 128 }; /* plus the signal's number */

/* For work that needs no clean-up. From now on SIGINT, SIGTERM or SIGHUP ends the process at
 * once with VF_EXIT_SIGNAL, as does one that has been caught already. Unless quiet,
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

/* Waking a thread makes the system call that it is blocked in fail with EINTR. After a signal the
 * main thread is woken a few times a second, and must then wake the threads that write.
 */
bool vf_wakeup_is_due(void);
void vf_wake_thread(pthread_t thread);

#endif
