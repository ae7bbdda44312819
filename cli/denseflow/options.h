/* What a command line asks of vflow-denseflow. */
#ifndef VF_CLI_DENSEFLOW_OPTIONS_H
#define VF_CLI_DENSEFLOW_OPTIONS_H

#include <stdio.h>

#include "cli/vflow/config.h"
#include "io/denseflow/tree.h"

typedef struct {
    vf_config run; /* the nearest command of vflow, by which jobs are run, sized and summed up */
    const char *input, *algorithm;
    vf_file_tree_settings tree;
    bool class_folders, frame_folders, force;
} vf_denseflow_config;

/* Its offsets are into a vf_denseflow_config. */
extern const vf_option vf_denseflow_options[];

/* Reads argv, which ends with NULL and leaves out the program's name, as OpenCV's parser does.
 * Where that would let a typo silently change the results, fails with VF_ERR_USAGE. */
vf_status vf_denseflow_parse(const char *const *argv, vf_denseflow_config *config, vf_error *err);
/* Whether an argument is an unknown option. */
bool vf_denseflow_ignores(const char *word);

void vf_print_denseflow_help(FILE *out);

#endif
