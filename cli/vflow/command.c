#include "cli/vflow/command.h"

#include "cli/vflow/recorded_settings.h"
#include "io/write/resume.h"

static vf_status plan(vf_command *command, vf_error *err)
{
    const vf_config *config = command->config;
    VF_TRY(vf_describe_command(config, &command->recorded, err));
    VF_TRY(vf_records_open(&config->settings, &config->output, &command->recorded, command->listing,
                           config->inputs.from, &command->records, err));
    VF_TRY(vf_plan_jobs(command->records, err));
    for (size_t i = 0; i < command->listing->count; i++)
        command->has_work |= !command->records->plans[i].is_finished;
    if (!command->listing->count)
        return vf_records_none(command->records, err);
    return config->watch ? vf_refresher_start(command->records, &command->refresher, err) : VF_OK;
}

vf_status vf_command_open(vf_command *command, vf_error *err)
{
    const vf_status status = plan(command, err);
    if (status != VF_OK && command->records)
        vf_records_close(command->records, false, &(vf_error){ 0 });
    if (status != VF_OK)
        vf_recorded_settings_free(&command->recorded);
    return status;
}

vf_status vf_command_close(vf_command *command, vf_error *err)
{
    vf_refresher_stop(command->refresher);
    const vf_status status = vf_records_close(command->records, true, err);
    vf_recorded_settings_free(&command->recorded);
    return status;
}
