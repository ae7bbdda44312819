/* The settings that results are recorded with, and which outputs each can affect. */
#ifndef VF_CLI_VFLOW_RECORDED_SETTINGS_H
#define VF_CLI_VFLOW_RECORDED_SETTINGS_H

#include "cli/vflow/config.h"

/* Its values lack the defaults that follow from a frame's size. It needs freeing even after a
 * failure. */
vf_status vf_describe_command(const vf_config *config, vf_recorded_settings *recorded,
                              vf_error *err);
void vf_recorded_settings_free(vf_recorded_settings *recorded);

/* A new object of the values for analysed frames of this size; NULL without memory. */
json_t *vf_describe_job(const vf_config *config, vf_size size);

#endif
