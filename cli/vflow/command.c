#include "cli/vflow/command.h"

#include "cli/vflow/recorded_settings.h"
#include "core/analyses/detect/detect.h"
#include "core/analyses/motion/motion.h"
#include "io/name.h"
#include "io/write/resume.h"

static vf_status open_report(vf_command *command, vf_error *err)
{
    const vf_config *config = command->config;
    const vf_settings *settings = &config->settings;
    const char *detections = vf_analysis_in(settings, &vf_detect_analysis)->destination;
    const vf_report_request request = {
        .directory = vf_analysis_in(settings, &vf_motion_analysis)->destination,
        .detections = vf_is_standard_stream(detections) ? NULL : detections,
        .listing = command->listing,
        .list = config->inputs.from,
        .wants_page = vf_writes_format(settings, &vf_motion_analysis, "report"),
        .wants_reel = vf_writes_format(settings, &vf_motion_analysis, "reel"),
        .resume = config->output.resume,
        .overwrite = config->output.overwrite,
    };
    return request.directory && !vf_is_standard_stream(request.directory)
               ? vf_report_open(&request, &command->report, err)
               : VF_OK;
}

static vf_status plan(vf_command *command, vf_error *err)
{
    const vf_config *config = command->config;
    VF_TRY(vf_describe_command(config, &command->recorded, err));
    VF_TRY(open_report(command, err));
    VF_TRY(vf_records_open(&config->settings, &config->output, &command->recorded, command->listing,
                           config->inputs.from, &command->records, err));
    VF_TRY(vf_plan_jobs(command->records, err));
    for (size_t i = 0; i < command->listing->count; i++)
        command->has_work |= !command->records->plans[i].is_finished;
    if (!command->listing->count)
        return vf_records_none(command->records, err);
    return config->watch
               ? vf_refresher_start(command->records, command->report, &command->refresher, err)
               : VF_OK;
}

vf_status vf_command_open(vf_command *command, vf_error *err)
{
    const vf_status status = plan(command, err);
    if (status != VF_OK && command->records)
        vf_records_close(command->records, false, &(vf_error){ 0 });
    if (status != VF_OK) {
        vf_report_close(command->report);
        vf_recorded_settings_free(&command->recorded);
    }
    return status;
}

vf_status vf_command_close(vf_command *command, vf_error *err)
{
    vf_refresher_stop(command->refresher);
    vf_failures f = { .first = err };
    vf_note(&f, vf_records_close(command->records, true, vf_next_error(&f)));
    vf_note(&f, vf_report_finish(command->report, command->has_work, command->interrupt,
                                 vf_next_error(&f)));
    vf_report_close(command->report);
    vf_recorded_settings_free(&command->recorded);
    return f.status;
}
