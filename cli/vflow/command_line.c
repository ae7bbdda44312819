#include "cli/vflow/command_line.h"

#include "cli/cpus.h"
#include "cli/vflow/destinations.h"
#include "cli/vflow/models.h"
#include "core/analyses/flow/flow.h"
#include "core/analyses/list.h"
#include "core/analyses/motion/motion.h"
#include "core/analyses/shots/shots.h"
#include "core/analyses/summary/summary.h"
#include "io/model/flow_model.h"
#include "io/regions.h"

/* Scores need neither every frame nor every pixel, and agree best at one rate and size. */
static void sample_for_summary(vf_config *config)
{
    vf_settings *s = &config->settings;
    if (!vf_args_given(&config->args, "--fps") && !vf_args_given(&config->args, "--every") &&
        !vf_args_given(&config->args, "--step")) {
        s->selection.fps = VF_SUMMARY_FPS;
        s->step = VF_SUMMARY_STEP;
        s->pair_seconds = (VF_SUMMARY_STEP - 0.3) / VF_SUMMARY_FPS;
    }
    if (!vf_args_given(&config->args, "--size") && !vf_args_given(&config->args, "--short-side")) {
        s->framing.short_side = VF_SUMMARY_SHORT_SIDE;
        s->framing.never_enlarges = true;
    }
}

static void fill_in_defaults(vf_config *config)
{
    vf_write_settings *output = &config->output;
    vf_summary_settings *summary = VF_SETTINGS_OF(&config->settings, summary);
    summary->is_wanted = output->summary;
    output->needs_pair = vf_choose_analyses(&config->settings, config->measure);
    if (summary->is_alone)
        sample_for_summary(config);
    vf_destinations_fill_in(config);
    if (config->measure && !output->json && !output->csv && !output->summary)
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

/* Each connection has a first frame and an end of its own, and folders are not watched. */
static vf_status check_watch(const vf_config *config, vf_error *err)
{
    static const char *const excluded[] = { "--start", "--end", "--frames", "--join" };
    const char *other = config->clock.date.is_known ? "--clock TIME" : NULL;
    for (size_t i = 0; i < sizeof excluded / sizeof *excluded; i++)
        other = vf_args_given(&config->args, excluded[i]) ? excluded[i] : other;
    return config->watch && other
               ? vf_fail(err, VF_ERR_USAGE, "--watch cannot be used with %s", other)
               : VF_OK;
}

/* A recording has no one end, nor one first frame, and its files are done again one by one. */
static vf_status check_join(const vf_config *config, vf_error *err)
{
    static const char *const excluded[] = { "--start", "--end", "--frames", "--summary",
                                            "--shots" };
    const vf_settings *settings = &config->settings;
    const char *other = config->decoder == VF_DECODER_NVDEC           ? "--decoder nvdec"
                        : vf_is_enabled(settings, &vf_shots_analysis) ? "shots"
                        : vf_writes_format(settings, &vf_motion_analysis, "heatmap") ? "a heatmap"
                                                                                     : NULL;
    for (size_t i = 0; i < sizeof excluded / sizeof *excluded; i++)
        other = vf_args_given(&config->args, excluded[i]) ? excluded[i] : other;
    return settings->is_joined && other
               ? vf_fail(err, VF_ERR_USAGE, "--join cannot be used with %s", other)
               : VF_OK;
}

/* Files that the options name are read before any output is opened. */
static vf_status check_not_overwritten(const char *const *paths, int count,
                                       const vf_write_settings *output, vf_error *err)
{
    const char *const records[] = { output->json, output->csv, output->summary };
    for (int r = 0; r < 3; r++)
        for (int i = 0; records[r] && i < count; i++)
            if (vf_same_file(paths[i], records[r]))
                return vf_fail(err, VF_ERR_OUTPUT, "%s: is an input, and would be overwritten",
                               records[r]);
    return VF_OK;
}

/* The analyses read no files. */
static vf_status load_models(vf_config *config, vf_error *err)
{
    vf_detect_settings *detect = VF_SETTINGS_OF(&config->settings, detect);
    if (!vf_is_enabled(config, &vf_detect_analysis))
        return VF_OK;
    VF_TRY(check_not_overwritten(detect->models.paths, detect->models.count, &config->output, err));
    VF_TRY(check_not_overwritten(&detect->labels, detect->labels != NULL, &config->output, err));
    return vf_load_detectors(detect, vf_args_given(&config->args, "--threshold"), err);
}

static vf_status load_flow_model(vf_config *config, vf_error *err)
{
    vf_flow_settings *flow = VF_SETTINGS_OF(&config->settings, flow);
    if (flow->algo != VF_ALGO_NET)
        return VF_OK;
    if (!flow->model.path)
        return vf_flow_model_built_in(&flow->model, err);
    VF_TRY(check_not_overwritten(&flow->model.path, 1, &config->output, err));
    return vf_flow_model_read(&flow->model, err);
}

static vf_status read_region_files(vf_config *config, vf_error *err)
{
    const vf_region_files *files = &config->region_files;
    VF_TRY(check_not_overwritten(files->paths, files->count, &config->output, err));
    for (int i = 0; i < files->count; i++)
        VF_TRY(vf_regions_read(files->paths[i], &config->settings.regions, err));
    return VF_OK;
}

vf_status vf_config_parse(const char **argv, bool stdout_is_terminal, vf_config *config,
                          vf_error *err)
{
    *config = (vf_config){ 0 };
    vf_settings_init(&config->settings, vf_analyses);
    vf_args *args = &config->args;
    VF_TRY(vf_args_parse(vf_options(), argv, config, args, err));
    if (config->short_help || config->help || config->version || config->list_maps ||
        config->list_devices)
        return VF_OK;
    config->inputs.names = args->operands;
    config->inputs.count = args->operand_count;
    config->inputs.joins = config->settings.is_joined;
    if (!vf_args_given(args, "--timeout"))
        config->timeout = -1;
    VF_SETTINGS_OF(&config->settings, motion)->min_event_is_given =
        vf_args_given(args, "--min-event");
    fill_in_defaults(config);

    VF_TRY(check_inputs(config, err));
    VF_TRY(vf_args_check(args, config, err));
    VF_TRY(check_watch(config, err));
    VF_TRY(check_join(config, err));
    const char *json_option = vf_args_given(args, "--json") ? "json" : "measure";
    VF_TRY(vf_destinations_check(config, json_option, stdout_is_terminal, err));
    const vf_selection *selection = &config->settings.selection;
    if (vf_args_given(args, "--end") && selection->end <= selection->start)
        return vf_fail(err, VF_ERR_USAGE, "--end (%g s) must be later than --start (%g s)",
                       selection->end, selection->start);
    VF_TRY(read_region_files(config, err));
    VF_TRY(check_not_overwritten(&config->trust.ca_file, config->trust.ca_file != NULL,
                                 &config->output, err));
    VF_TRY(vf_trust_set(config->trust, err));
    VF_TRY(load_models(config, err));
    VF_TRY(load_flow_model(config, err));
    VF_FOR_EACH_ANALYSIS (a, &config->settings)
        if (a->enabled && a->analysis->check)
            VF_TRY(a->analysis->check(&config->settings, err));
    return VF_OK;
}

void vf_config_free(vf_config *config)
{
    vf_options_release(vf_options(), config);
}
