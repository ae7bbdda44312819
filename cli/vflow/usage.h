/* What vflow says about itself. */
#ifndef VF_CLI_VFLOW_USAGE_H
#define VF_CLI_VFLOW_USAGE_H

#include <stdio.h>

/* Fits a screen of 80 by 24. */
void vf_print_short_help(FILE *out);
void vf_print_help(FILE *out);
void vf_print_maps(FILE *out);
void vf_print_version(FILE *out);

#endif
