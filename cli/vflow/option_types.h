/* The types of value that vflow adds to those of args/, each beside the C type that it fills. */
#ifndef VF_CLI_VFLOW_OPTION_TYPES_H
#define VF_CLI_VFLOW_OPTION_TYPES_H

#include "core/options/option.h"
#include "core/settings.h"

typedef struct {
    const char *paths[VF_MAX_REGIONS];
    int count;
} vf_region_files;

extern const vf_option_type vf_region_files_type; /* each use adds a path */
extern const vf_option_type vf_device_list_type;  /* vf_device_list */
extern const vf_option_type vf_clock_type;        /* vf_clock_choice */
extern const vf_option_type vf_shard_type;        /* vf_shard */

#endif
