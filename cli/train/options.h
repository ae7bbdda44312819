/* What a command line asks of vflow-train. */
#ifndef VF_CLI_TRAIN_OPTIONS_H
#define VF_CLI_TRAIN_OPTIONS_H

#include <stdio.h>

#include "core/options/option.h"
#include "core/train/train.h"

typedef struct {
    const char *labels, *negatives, *output; /* all or none */
    const char *test, *model;
    const char *label, *category, *images;
    vf_size box;
    vf_train_settings settings;
    bool no_mirror;
    int seed, threads;
    bool overwrite, quiet, help, version;
} vf_train_config;

/* Its offsets are into a vf_train_config. */
extern const vf_option vf_train_options[];

/* Reads the arguments as vf_args_parse() does. Unless they ask for help or the version, it then
 * completes the settings, and refuses what cannot be done with VF_ERR_USAGE. */
vf_status vf_train_config_parse(const char **argv, vf_train_config *config, vf_error *err);

void vf_print_train_help(FILE *out);

#endif
