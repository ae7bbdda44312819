#include "cli/config.h"

#include <string.h>

#include "cli/args/parser.h"
#include "cli/cpus.h"
#include "core/flow/colour_scale.h"
#include "io/name.h"

enum { URL_TIMEOUT = 30 };

static unsigned default_flow_formats(const vf_output_settings *output)
{
    if (output->stack)
        return VF_FLOW_NPY;
    return vf_is_standard_stream(output->flow) ? VF_FLOW_FLO : VF_FLOW_FLO | VF_FLOW_COLOR;
}

static void fill_in_defaults(vf_config *config)
{
    vf_output_settings *output = &config->output;
    config->settings.flow.enabled = output->flow || config->measure & VF_MEASURE_FLOW;
    config->settings.detect.enabled = config->measure & VF_MEASURE_DETECT;
    if (output->flow && !output->flow_formats)
        output->flow_formats = default_flow_formats(output);
    if (config->measure && !output->json && !output->csv)
        output->json = "-";
    if (!vf_is_standard_stream(output->flow))
        config->inputs.output = output->flow;
    if (!config->threads)
        config->threads = vf_usable_cpus();
}

static vf_status check_inputs(const vf_config *config, vf_error *err)
{
    if (config->inputs.count == 0 && !config->inputs.from)
        return vf_fail(err, VF_ERR_USAGE,
                       "no input given; try 'vflow input.mp4 --flow out/' or 'vflow --help'");
    for (int i = 0; i < config->inputs.count; i++)
        if (!*config->inputs.names[i])
            return vf_fail(err, VF_ERR_USAGE, "an input's name is empty");
    return VF_OK;
}

static vf_status check_destinations(const vf_args *args, const vf_output_settings *output,
                                    vf_error *err)
{
    if (!output->flow && !output->json && !output->csv)
        return vf_fail(err, VF_ERR_USAGE,
                       "nothing to do; add --flow DIR, --measure flow, --json FILE or --csv FILE");

    const struct {
        const char *option, *name;
    } claims[] = {
        { "--flow", output->flow },
        { vf_args_given(args, "--json") ? "--json" : "--measure", output->json },
        { "--csv", output->csv },
    };
    for (size_t i = 0; i < sizeof claims / sizeof *claims; i++)
        for (size_t j = 0; j < i; j++)
            if (claims[i].name && claims[j].name && strcmp(claims[i].name, claims[j].name) == 0)
                return vf_fail(err, VF_ERR_USAGE, "%s and %s cannot both write to %s",
                               claims[j].option, claims[i].option,
                               vf_is_standard_stream(claims[i].name) ? "standard output"
                                                                     : claims[i].name);
    return VF_OK;
}

static vf_status check_flow_stream(unsigned formats, bool to_terminal, vf_error *err)
{
    if (formats != VF_FLOW_FLO && formats != VF_FLOW_NPY && formats != VF_FLOW_COLOR)
        return vf_fail(err, VF_ERR_USAGE, "--flow - streams one --flow-format: flo, npy or color");
    if (to_terminal)
        return vf_fail(err, VF_ERR_USAGE,
                       "--flow - would write binary data to a terminal; redirect it or name a "
                       "directory");
    return VF_OK;
}

static vf_status prepare_detector(vf_config *config, vf_error *err)
{
    vf_detect_settings *detect = &config->settings.detect;
    if (detect->max_height && detect->max_height < detect->min_height)
        return vf_fail(err, VF_ERR_USAGE, "--max-height (%d) must be at least --min-height (%d)",
                       detect->max_height, detect->min_height);
    return vf_models_load(&config->models, detect, err);
}

vf_status vf_config_parse(const char **argv, bool stdout_is_terminal, vf_config *config,
                          vf_error *err)
{
    *config = (vf_config){ 0 };
    vf_args args;
    VF_TRY(vf_args_parse(vf_options, argv, config, &args, err));
    if (config->short_help || config->help || config->version)
        return VF_OK;
    config->inputs.names = args.operands;
    config->inputs.count = args.operand_count;
    if (!vf_args_given(&args, "--timeout"))
        config->timeout = -1;
    fill_in_defaults(config);

    VF_TRY(check_inputs(config, err));
    VF_TRY(vf_args_check(&args, config, err));
    VF_TRY(check_destinations(&args, &config->output, err));
    if (vf_is_standard_stream(config->output.flow))
        VF_TRY(check_flow_stream(config->output.flow_formats, stdout_is_terminal, err));
    const vf_selection *selection = &config->settings.selection;
    if (vf_args_given(&args, "--end") && selection->end <= selection->start)
        return vf_fail(err, VF_ERR_USAGE, "--end (%g s) must be later than --start (%g s)",
                       selection->end, selection->start);
    return config->settings.detect.enabled ? prepare_detector(config, err) : VF_OK;
}

void vf_config_free(vf_config *config)
{
    vf_options_release(vf_options, config);
}

bool vf_config_analyses(const vf_config *config)
{
    return config->settings.flow.enabled || config->settings.detect.enabled;
}

bool vf_config_frames_are_independent(const vf_config *config)
{
    const vf_settings *settings = &config->settings;
    return settings->detect.enabled && !settings->detect.track && !settings->flow.enabled;
}

double vf_config_timeout(const vf_config *config, const char *input)
{
    if (config->timeout >= 0)
        return config->timeout;
    return strstr(input, "://") ? URL_TIMEOUT : 0;
}

json_t *vf_config_describe(const vf_config *config, vf_size size)
{
    vf_config resolved = *config;
    resolved.settings.flow.max_flow = vf_flow_colour_scale(&config->settings.flow, size);
    return vf_options_describe(vf_options, &resolved);
}
