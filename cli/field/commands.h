/* The two commands. Each fills in the batch's lists, for the caller to free, and its counts. */
#ifndef VF_CLI_FIELD_COMMANDS_H
#define VF_CLI_FIELD_COMMANDS_H

#include "cli/field/batch.h"

vf_status vf_convert_fields(vf_field_batch *batch, vf_error *err);
vf_status vf_compare_fields(vf_field_batch *batch, vf_error *err);

#endif
