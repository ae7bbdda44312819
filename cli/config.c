#include "cli/config.h"

#include <string.h>

#include "cli/args/parser.h"
#include "cli/cpus.h"
#include "cli/destinations.h"
#include "core/flow/colour_scale.h"

enum { URL_TIMEOUT = 30 };

/* An analysis runs if its destination or --measure asks for it. If none does, --annotate runs all.
 */
static void choose_analyses(vf_config *config)
{
    vf_output_settings *output = &config->output;
    const struct {
        vf_destination to;
        unsigned measure;
        bool *enabled, needs_pair;
    } analyses[] = {
        { VF_TO_FLOW, VF_MEASURE_FLOW, &config->settings.flow.enabled, true },
        { VF_TO_DETECT, VF_MEASURE_DETECT, &config->settings.detect.enabled, false },
        { VF_TO_MOTION, VF_MEASURE_MOTION, &config->settings.motion.enabled, false },
    };
    enum { ANALYSES = sizeof analyses / sizeof *analyses };
    for (int i = 0; i < ANALYSES; i++) {
        *analyses[i].enabled = output->to[analyses[i].to] || config->measure & analyses[i].measure;
        output->needs_pair |= *analyses[i].enabled && analyses[i].needs_pair;
    }
    vf_settings *settings = &config->settings;
    settings->diff.enabled = config->measure & VF_MEASURE_DIFF;
    settings->diff.threshold = -1;
    output->needs_pair |= settings->diff.enabled;
    if (output->to[VF_TO_ANNOTATE] && !vf_config_analyses(config))
        settings->flow.enabled = settings->detect.enabled = true;
}

static void fill_in_defaults(vf_config *config)
{
    vf_output_settings *output = &config->output;
    choose_analyses(config);
    vf_destinations_fill_in(config);
    if (config->measure && !output->json && !output->csv)
        output->json = "-";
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

static vf_status spare_models(const vf_models *models, const char *records, vf_error *err)
{
    for (int i = 0; records && i < models->count; i++)
        if (vf_same_file(models->paths[i], records))
            return vf_fail(err, VF_ERR_OUTPUT, "%s: is an input, and would be overwritten",
                           records);
    return VF_OK;
}

static vf_status prepare_detector(vf_config *config, vf_error *err)
{
    vf_detect_settings *detect = &config->settings.detect;
    if (detect->max_height && detect->max_height < detect->min_height)
        return vf_fail(err, VF_ERR_USAGE, "--max-height (%d) must be at least --min-height (%d)",
                       detect->max_height, detect->min_height);
    VF_TRY(spare_models(&config->models, config->output.json, err));
    VF_TRY(spare_models(&config->models, config->output.csv, err));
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
    const char *json_option = vf_args_given(&args, "--json") ? "json" : "measure";
    VF_TRY(vf_destinations_check(&config->output, json_option, stdout_is_terminal, err));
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
    const vf_settings *s = &config->settings;
    return s->flow.enabled || s->detect.enabled || s->diff.enabled || s->motion.enabled;
}

bool vf_config_frames_are_independent(const vf_config *config)
{
    const vf_settings *settings = &config->settings;
    const bool has_video = config->output.formats[VF_TO_ANNOTATE] & ~(unsigned)VF_ANNOTATE_PNG;
    return settings->detect.enabled && !settings->detect.track && !settings->flow.enabled &&
           !settings->diff.enabled && !settings->motion.enabled && !settings->tensor.enabled &&
           !has_video;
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
    json_t *described = vf_options_describe(vf_options, &resolved);
    /* It has no option of its own: the destination's name chooses it. */
    const unsigned annotate = config->output.formats[VF_TO_ANNOTATE];
    if (!annotate ||
        json_object_set_new(described, "annotate",
                            json_string(vf_annotate_format_names[__builtin_ctz(annotate)])) == 0)
        return described;
    json_decref(described);
    return NULL;
}
