/* The options as a table for people, 80 columns wide. */
#ifndef VF_CLI_ARGS_HELP_H
#define VF_CLI_ARGS_HELP_H

#include <stdio.h>

#include "core/options/option.h"

/* The common options alone. */
void vf_help_common(FILE *out, const vf_option *options);
/* Every option, under the heading of its group. */
void vf_help_all(FILE *out, const vf_option *options);

#endif
