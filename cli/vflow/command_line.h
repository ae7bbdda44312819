/* From the arguments to a checked configuration. */
#ifndef VF_CLI_VFLOW_COMMAND_LINE_H
#define VF_CLI_VFLOW_COMMAND_LINE_H

#include "cli/vflow/config.h"

/* Reads the arguments as vf_args_parse() does. Unless they ask for help, the version or a list,
 * it then works out the defaults that depend on others, refuses what cannot be done with
 * VF_ERR_USAGE, loads the models and region files, and sets which servers are trusted. The
 * configuration stays at its address, and needs vf_config_free() even after a failure. */
vf_status vf_config_parse(const char **argv, bool stdout_is_terminal, vf_config *config,
                          vf_error *err);
void vf_config_free(vf_config *config);

#endif
