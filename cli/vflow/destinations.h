/* Settles where a command's results go. */
#ifndef VF_CLI_VFLOW_DESTINATIONS_H
#define VF_CLI_VFLOW_DESTINATIONS_H

#include "cli/vflow/config.h"

/* Works out the default formats, and the directories that the listing must know of. */
void vf_destinations_fill_in(vf_config *config);

/* Refuses with VF_ERR_USAGE what cannot be written. json_option is the one that asked for records.
 */
vf_status vf_destinations_check(const vf_config *config, const char *json_option,
                                bool stdout_is_terminal, vf_error *err);

/* Once the jobs are known: if they have folders of their own, a video's name gives way to a
 * directory. Refuses with VF_ERR_USAGE a stream that they cannot share. */
vf_status vf_destinations_fit(vf_config *config, const vf_listing *listing, vf_error *err);

#endif
