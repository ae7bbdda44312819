/* The flow analysis's options and files. */
#include <stdlib.h>
#include <string.h>

#include "core/analyses/flow/flow.h"
#include "core/options/types.h"

enum { HS_LEVELS = 5, HS_WARPS = 3, HS_ITERATIONS = 500 };

static const char *const algorithms[] = {
    [VF_ALGO_DIS] = "dis", [VF_ALGO_HS] = "hs", [VF_ALGO_TVL1] = "tvl1", [VF_ALGO_NET] = "net", NULL
};
static const char *const presets[] = {
    [VF_PRESET_FAST] = "fast", [VF_PRESET_BALANCED] = "balanced", [VF_PRESET_BEST] = "best", NULL
};

static vf_status parse_model(const vf_option *option, const char *text, void *value, vf_error *err)
{
    return vf_path_type.parse(option, text, (void *)&((vf_flow_model *)value)->path, err);
}

static json_t *describe_model(const vf_option *option, const void *value)
{
    (void)option;
    return json_sprintf("crc32:%08x", (unsigned)((const vf_flow_model *)value)->crc32);
}

static void release_model(void *value)
{
    free(((vf_flow_model *)value)->weights);
}

static const vf_option_type model_type = { .parse = parse_model,
                                           .describe = describe_model,
                                           .release = release_model };

/* Results from before --confidence existed do not record it. */
static json_t *describe_if_set(const vf_option *option, const void *value)
{
    (void)option;
    return *(const bool *)value ? json_true() : NULL;
}

static vf_status parse_flag(const vf_option *option, const char *text, void *value, vf_error *err)
{
    return vf_flag_type.parse(option, text, value, err);
}

static const vf_option_type new_flag_type = { .parse = parse_flag, .describe = describe_if_set };

static bool runs_one_of(const void *settings, const void *names)
{
    return strstr(names, algorithms[VF_SETTINGS_OF(settings, flow)->algo]);
}

static bool writes_format(const void *settings, const void *choice)
{
    return vf_writes_format(settings, &vf_flow_analysis, choice);
}

static bool writes_folder(const void *settings, const void *analysis)
{
    const char *destination = vf_analysis_in(settings, analysis)->destination;
    return !destination || strcmp(destination, "-") != 0;
}

static const vf_need runs = VF_NEED_RUNNING(flow), writes = VF_NEED_FILES(flow);
static const vf_need dis_or_net = { "--algo dis or net", runs_one_of, &runs, "dis,net" };
static const vf_need net = { "--algo net", runs_one_of, &runs, "net" };
static const vf_need hs = { "--algo hs", runs_one_of, &runs, "hs" };
static const vf_need solver = { "--algo hs or tvl1", runs_one_of, &runs, "hs,tvl1" };
static const vf_need colour = { "color in --flow-format", writes_format, &writes, "color" };
static const vf_need folder = { "a directory for --flow, not -", writes_folder, &writes,
                                &vf_flow_analysis };
static const vf_need confident = { "--algo dis or net", runs_one_of, &folder, "dis,net" };

#define SETTING(name, member) VF_SETTING(name, vf_flow_settings, member)

/* clang-format off */
const vf_option vf_flow_options[] = {
    { "--max-flow", "PX", SETTING(vf_number, max_flow),
      .default_rule = "a hundredth of the diagonal, at least 4", .min = 0.001, .max = VF_MAX_SIDE,
      .needs = &colour, .group = "Flow files",
      .help = "the flow that is drawn in full colour" },
    { "--backward", SETTING(vf_flag, backward), .needs = &folder,
      .help = "also write the flow from the second frame to the first" },
    { "--occlusion", SETTING(vf_flag, occlusion), .needs = &folder,
      .help = "also write masks of the pixels that become hidden" },
    { "--confidence", SETTING(new_flag, confidence), .needs = &confident,
      .help = "also write how far each vector can be trusted" },

    { "--algo", "NAME", SETTING(vf_choice, algo),
      .choices = algorithms, .default_text = "dis", .needs = &runs, .group = "Flow algorithm",
      .help = "dense inverse search, Horn-Schunck, TV-L1 or learned:" },
    { "--preset", "NAME", SETTING(vf_choice, preset),
      .choices = presets, .default_text = "balanced", .needs = &dis_or_net,
      .help = "effort of dis and net:" },
    { "--flow-model", "FILE", SETTING(model, model), .default_rule = "built in", .needs = &net,
      .help = "the weights of net" },
    { "--alpha", "A", SETTING(vf_number, alpha),
      .default_text = "0.2", .min = 1e-6, .max = 1e6, .needs = &hs,
      .help = "smoothness of hs" },
    { "--levels", "N", SETTING(vf_integer, levels),
      .default_rule = "5", .min = 1, .max = VF_MAX_LEVELS, .needs = &solver,
      .help = "pyramid levels of hs and tvl1" },
    { "--warps", "N", SETTING(vf_integer, warps),
      .default_rule = "3 for hs, 5 for tvl1", .min = 1, .max = 100, .needs = &solver,
      .help = "warps on each level" },
    { "--iterations", "N", SETTING(vf_integer, iterations),
      .default_rule = "500 for hs, 300 for tvl1", .min = 1, .max = 100000, .needs = &solver,
      .help = "iterations for each warp" },
    { 0 },
};
/* clang-format on */

void vf_flow_configure(vf_settings *settings)
{
    vf_flow_settings *flow = VF_SETTINGS_OF(settings, flow);
    const bool tvl1 = flow->algo == VF_ALGO_TVL1;
    if (!flow->levels)
        flow->levels = tvl1 ? VF_TVL1_LEVELS : HS_LEVELS;
    if (!flow->warps)
        flow->warps = tvl1 ? VF_TVL1_WARPS : HS_WARPS;
    if (!flow->iterations)
        flow->iterations = tvl1 ? VF_TVL1_ITERATIONS : HS_ITERATIONS;
}

void vf_flow_resolve(vf_settings *settings, vf_size size)
{
    vf_flow_settings *flow = VF_SETTINGS_OF(settings, flow);
    flow->max_flow = vf_flow_colour_scale(flow, size);
}

static bool wants_backward(const vf_settings *settings)
{
    return VF_SETTINGS_OF(settings, flow)->backward;
}

static bool wants_occlusion(const vf_settings *settings)
{
    return VF_SETTINGS_OF(settings, flow)->occlusion;
}

static bool wants_confidence(const vf_settings *settings)
{
    return VF_SETTINGS_OF(settings, flow)->confidence;
}

const vf_output_files vf_flow_files[] = {
    { &vf_field_outputs[VF_FORWARD], "flow", .streams = true },
    { &vf_field_outputs[VF_BACKWARD], "backward", NULL, wants_backward, .prefix = "backward_" },
    { &vf_colour_outputs[VF_FORWARD], "flow", "color", .streams = true, .png_bytes = 0.2 },
    { &vf_colour_outputs[VF_BACKWARD], "backward", "color", wants_backward, .png_bytes = 0.2 },
    { &vf_occlusion_output, "occlusion", "", wants_occlusion, .png_bytes = 0.02 },
    { &vf_confidence_output, "confidence", "", wants_confidence, .png_bytes = 0.2 },
    { 0 },
};
