#include "cli/vflow/config.h"

#include <stdio.h>
#include <string.h>

#include "cli/cpus.h"
#include "cli/vflow/destinations.h"
#include "core/analyses/events/labels.h"
#include "io/regions.h"

enum { URL_TIMEOUT = 30 };
enum { HS_LEVELS = 5, HS_WARPS = 3, HS_ITERATIONS = 500 };

static void fill_in_solver(vf_flow_settings *flow)
{
    const bool tvl1 = flow->algo == VF_ALGO_TVL1;
    if (!flow->levels)
        flow->levels = tvl1 ? VF_TVL1_LEVELS : HS_LEVELS;
    if (!flow->warps)
        flow->warps = tvl1 ? VF_TVL1_WARPS : HS_WARPS;
    if (!flow->iterations)
        flow->iterations = tvl1 ? VF_TVL1_ITERATIONS : HS_ITERATIONS;
}

static void fill_in_defaults(vf_config *config)
{
    vf_write_settings *output = &config->output;
    vf_choose_analyses(config->measure, output, &config->settings);
    fill_in_solver(&config->settings.flow);
    vf_destinations_fill_in(config);
    config->settings.tensor.half = output->tensor_dtype == VF_DTYPE_F16;
    if (config->measure && !output->json && !output->csv)
        output->json = "-";
    if (!config->threads)
        config->threads = vf_usable_cpus();
    config->memory = vf_usable_memory();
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

/* Files that the options name are read before any output is opened. */
static vf_status spare(const char *const *paths, int count, const vf_write_settings *output,
                       vf_error *err)
{
    const char *const records[] = { output->json, output->csv };
    for (int r = 0; r < 2; r++)
        for (int i = 0; records[r] && i < count; i++)
            if (vf_same_file(paths[i], records[r]))
                return vf_fail(err, VF_ERR_OUTPUT, "%s: is an input, and would be overwritten",
                               records[r]);
    return VF_OK;
}

static vf_status check_required_label(const vf_settings *settings, vf_error *err)
{
    const char *label = settings->motion.require;
    if (!label || vf_label_bit(&settings->detect, label))
        return VF_OK;
    char known[256] = "";
    for (int i = 0; i < settings->detect.model_count; i++) {
        const size_t used = strlen(known);
        snprintf(known + used, sizeof known - used, "%s'%s'", i ? ", " : "",
                 settings->detect.models[i].label);
    }
    return vf_fail(err, VF_ERR_USAGE,
                   "--require: no model finds '%s', only %s; add one with --model", label, known);
}

static vf_status prepare_detector(vf_config *config, vf_error *err)
{
    vf_detect_settings *detect = &config->settings.detect;
    if (detect->max_height && detect->max_height < detect->min_height)
        return vf_fail(err, VF_ERR_USAGE, "--max-height (%d) must be at least --min-height (%d)",
                       detect->max_height, detect->min_height);
    VF_TRY(spare(config->models.paths, config->models.count, &config->output, err));
    VF_TRY(vf_models_load(&config->models, detect, err));
    return check_required_label(&config->settings, err);
}

static vf_status read_region_files(vf_config *config, vf_error *err)
{
    const vf_region_files *files = &config->region_files;
    VF_TRY(spare(files->paths, files->count, &config->output, err));
    for (int i = 0; i < files->count; i++)
        VF_TRY(vf_regions_read(files->paths[i], &config->settings.regions, err));
    return VF_OK;
}

static vf_status check_tensor(const vf_tensor_settings *tensor, vf_error *err)
{
    for (int i = 1; tensor->order == VF_ORDER_GREY && i < 3; i++)
        if (tensor->offset[i] != tensor->offset[0] || tensor->scale[i] != tensor->scale[0])
            return vf_fail(err, VF_ERR_USAGE,
                           "--channels gray takes one --offset and one --scale, not three");
    return VF_OK;
}

vf_status vf_config_parse(const char **argv, bool stdout_is_terminal, vf_config *config,
                          vf_error *err)
{
    *config = (vf_config){ .settings.diff.threshold = -1 };
    vf_args *args = &config->args;
    VF_TRY(vf_args_parse(vf_options, argv, config, args, err));
    if (config->short_help || config->help || config->version || config->list_maps ||
        config->list_devices)
        return VF_OK;
    config->inputs.names = args->operands;
    config->inputs.count = args->operand_count;
    if (!vf_args_given(args, "--timeout"))
        config->timeout = -1;
    fill_in_defaults(config);

    VF_TRY(check_inputs(config, err));
    VF_TRY(vf_args_check(args, config, err));
    const char *json_option = vf_args_given(args, "--json") ? "json" : "measure";
    VF_TRY(vf_destinations_check(&config->output, json_option, stdout_is_terminal, err));
    const vf_selection *selection = &config->settings.selection;
    if (vf_args_given(args, "--end") && selection->end <= selection->start)
        return vf_fail(err, VF_ERR_USAGE, "--end (%g s) must be later than --start (%g s)",
                       selection->end, selection->start);
    VF_TRY(check_tensor(&config->settings.tensor, err));
    VF_TRY(read_region_files(config, err));
    VF_TRY(spare(&config->trust.ca_file, config->trust.ca_file != NULL, &config->output, err));
    VF_TRY(vf_trust_set(config->trust, err));
    return config->settings.detect.enabled ? prepare_detector(config, err) : VF_OK;
}

void vf_config_free(vf_config *config)
{
    vf_options_release(vf_options, config);
}

bool vf_config_frames_are_independent(const vf_config *config)
{
    const vf_settings *s = &config->settings;
    const bool has_video = config->output.formats[VF_TO_ANNOTATE] & ~(unsigned)VF_ANNOTATE_PNG;
    const bool relates = vf_runs_analysis(s, VF_RELATES_FRAMES) || s->detect.track;
    return vf_runs_analysis(s, VF_ANY_ANALYSIS) && !relates && !has_video && !config->output.stack;
}

double vf_config_timeout(const vf_config *config, const char *input)
{
    if (config->timeout >= 0)
        return config->timeout;
    return strstr(input, "://") ? URL_TIMEOUT : 0;
}
