/* What a command line asks of vflow-field. */
#ifndef VF_CLI_FIELD_OPTIONS_H
#define VF_CLI_FIELD_OPTIONS_H

#include <stdio.h>

#include "core/options/option.h"

typedef enum {
    VF_FIELD_FLO,
    VF_FIELD_COLOR,
    VF_FIELD_KITTI,
    VF_FIELD_NPY,
    VF_FIELD_PFM
} vf_field_format;

extern const char *const vf_field_extensions[];

typedef struct {
    bool compares;    /* or else it converts */
    const char *flow; /* IN or FLOW */
    const char *truth;
    const char *output;                    /* OUT or --errors, which may be NULL */
    bool output_is_folder, output_is_file; /* neither, if its name leaves that open */
    vf_field_format format;                /* of the output; error pictures count as colour */
    bool format_is_given;
    double max_flow;
    bool json, overwrite, quiet, help, version;
} vf_field_config;

/* Its offsets are into a vf_field_config. */
extern const vf_option vf_field_options[];

/* Reads the arguments as vf_args_parse() does. Unless they ask for help or the version, it then
 * resolves the format, and refuses what cannot be done with VF_ERR_USAGE. */
vf_status vf_field_config_parse(const char **argv, vf_field_config *config, vf_error *err);

void vf_print_field_help(FILE *out);

#endif
