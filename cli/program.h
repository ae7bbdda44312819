/* How each of the project's programs begins and ends. */
#ifndef VF_CLI_PROGRAM_H
#define VF_CLI_PROGRAM_H

#include <stdio.h>

#include "core/status.h"

#define VF_VERSION "0.1.0"

enum { VF_EXIT_DONE, VF_EXIT_FAILED, VF_EXIT_USAGE, VF_EXIT_PARTIAL, VF_EXIT_SIGNAL = 128 };

/* Readies the standard streams, on which the program goes by this name. */
void vf_program_begin(const char *name);

/* The rest give the exit status. */

int vf_flush_stdout(void);
/* Prints to standard output. */
int vf_print_to_stdout(void (*print)(FILE *out));
/* Says the one line of a failure. The input may be NULL. */
int vf_say_failure(const char *input, vf_status status, const vf_error *err);

#endif
