#include "cli/vflow/command.h"

#include <stdlib.h>

#include "io/output/resume/resume.h"

static json_t *describe_settings(const void *config, vf_size size)
{
    return vf_config_describe(config, size);
}

static vf_status find_finished(vf_command *command, vf_error *err)
{
    const vf_config *config = command->config;
    const size_t count = command->listing->count;
    command->finished = calloc(count + 1, sizeof *command->finished);
    if (!command->finished)
        return vf_fail_memory(err);
    const vf_resume_request request = { command->listing, &config->output, describe_settings,
                                        config };
    if (config->output.resume)
        VF_TRY(vf_resume(&request, command->records, command->finished, err));
    for (size_t i = 0; i < count; i++)
        command->has_work |= !command->finished[i];
    return VF_OK;
}

vf_status vf_command_open(vf_command *command, vf_error *err)
{
    const vf_config *config = command->config;
    const vf_listing *listing = command->listing;
    VF_TRY(vf_records_open(&config->output, listing, config->inputs.from, &command->records, err));
    vf_status status = find_finished(command, err);
    if (status == VF_OK && !listing->count)
        status = vf_records_none(command->records, err);
    if (status != VF_OK) {
        free(command->finished);
        vf_records_close(command->records, &(vf_error){ 0 });
    }
    return status;
}

vf_status vf_command_close(vf_command *command, vf_error *err)
{
    const vf_status gathered = vf_records_gather(command->records, command->finished, err);
    free(command->finished);
    const vf_status closed =
        vf_records_close(command->records, gathered == VF_OK ? err : &(vf_error){ 0 });
    return gathered != VF_OK ? gathered : closed;
}
