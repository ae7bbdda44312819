/* GNU-style arguments, except that options are never abbreviated: a later option would change
 * what an abbreviation means. */
#ifndef VF_CLI_ARGS_PARSER_H
#define VF_CLI_ARGS_PARSER_H

#include "core/options/option.h"

enum { VF_MAX_OPTIONS = 128 };

typedef struct {
    const vf_option *options;
    bool given[VF_MAX_OPTIONS]; /* by row */
    const char *const *operands;
    int operand_count;
} vf_args;

/* Fills config, which starts all zero, with the defaults and then the options of argv, which ends
 * with NULL and leaves out the program's name. The operands are gathered at the front of argv.
 * Values point into its strings, and need vf_options_release() even after a failure. */
vf_status vf_args_parse(const vf_option *options, const char **argv, void *config, vf_args *args,
                        vf_error *err);

/* The defaults alone. */
vf_status vf_args_set_defaults(const vf_option *options, void *config, vf_error *err);

/* Whether the user gave the option, which must be in the table. */
bool vf_args_given(const vf_args *args, const char *name);

/* Refuses options that exclude each other, and those whose needs config does not meet. */
vf_status vf_args_check(const vf_args *args, const void *config, vf_error *err);

#endif
