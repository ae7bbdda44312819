/* Start-up and exit statuses, shared by all the programs. */
#ifndef VF_CLI_PROGRAM_H
#define VF_CLI_PROGRAM_H

#include <stdio.h>

#include "cli/signals.h"
#include "core/status.h"

#define VF_VERSION "0.1.0"

enum { VF_EXIT_DONE, VF_EXIT_FAILED, VF_EXIT_USAGE, VF_EXIT_PARTIAL };

/* Sets up the standard streams and the signals. Messages will begin with this name. */
void vf_program_begin(const char *name);

/* Since then. */
double vf_program_seconds(void);

/* The rest return the exit status. */

int vf_flush_stdout(void);

int vf_print_to_stdout(void (*print)(FILE *out));
/* Prints a failure as one line. The input may be NULL. */
int vf_say_failure(const char *input, vf_status status, const vf_error *err);

#endif
