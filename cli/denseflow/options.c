#include "cli/denseflow/options.h"

#include <limits.h>
#include <stdlib.h>
#include <strings.h>

#include "cli/args/help.h"
#include "cli/args/parser.h"
#include "cli/cpus.h"
#include "core/analyses/flow/flow.h"
#include "core/analyses/list.h"
#include "core/options/scan.h"
#include "core/options/types.h"
#include "io/denseflow/h5.h"
#include "io/name.h"

static vf_status parse_switch(const vf_option *option, const char *text, void *value, vf_error *err)
{
    bool *on = value;
    *on = !text || strcasecmp(text, "true") == 0 || strcmp(text, "1") == 0;
    if (*on || strcasecmp(text, "false") == 0 || strcmp(text, "0") == 0)
        return VF_OK;
    return vf_expected(option, text, err, "true, false, 1 or 0");
}

static vf_status parse_step(const vf_option *option, const char *text, void *value, vf_error *err)
{
    const char *rest = text;
    int *step = value;
    const bool backward = !vf_scan_mark(&rest, '+') && vf_scan_mark(&rest, '-');
    if (!vf_scan_integer(&rest, 0, VF_MAX_STEP, step) || *rest)
        return vf_expected(option, text, err, "a whole number from -%d to %d", VF_MAX_STEP,
                           VF_MAX_STEP);
    *step = backward ? -*step : *step;
    return VF_OK;
}

static const vf_option_type switch_type = { .parse = parse_switch };
static const vf_option_type step_type = { .parse = parse_step };

static const char *const save_types[] = {
    [VF_SAVE_JPG] = "jpg", [VF_SAVE_PNG] = "png", [VF_SAVE_H5] = "h5", NULL
};

#define VALUE(name, member) .type = &name##_type, .offset = offsetof(vf_denseflow_config, member)
#define SIDE(member) VALUE(vf_integer, run.settings.framing.member), .max = VF_MAX_SIDE

#define DENSEFLOW "denseflow's options, each with one dash or two"
#define VFLOW "vflow's options"

/* A value whose name starts with = must be given so. */
/* clang-format off */
const vf_option vf_denseflow_options[] = {
    { "-o", "=DIR", VALUE(vf_path, tree.root), .alias = "--outputDir", .default_text = ".",
      .group = DENSEFLOW, .help = "where each video gets its folder" },
    { "-a", "=NAME", VALUE(vf_path, algorithm), .alias = "--algorithm", .default_text = "tvl1",
      .group = DENSEFLOW, .help = "the flow algorithm: only tvl1" },
    { "-s", "=N", VALUE(step, tree.step), .alias = "--step", .default_text = "0",
      .group = DENSEFLOW, .help = "flow from frame i to i+N; 0 writes frames" },
    { "-b", "=PX", VALUE(vf_integer, tree.bound), .alias = "--bound", .default_text = "32",
      .min = 1, .max = INT_MAX,
      .group = DENSEFLOW, .help = "the flow that jpg stores as 255" },
    { "-nw", "=PX", SIDE(size.width), .alias = "--newWidth",
      .group = DENSEFLOW, .help = "resize to this width" },
    { "-nh", "=PX", SIDE(size.height), .alias = "--newHeight",
      .group = DENSEFLOW, .help = "resize to this height; either alone keeps the aspect" },
    { "-ns", "=PX", SIDE(short_side), .alias = "--newShort",
      .group = DENSEFLOW, .help = "shrink until the shorter side is this long" },
    { "-cf", VALUE(switch, class_folders), .alias = "--classFolder",
      .group = DENSEFLOW, .help = "in a list, keep each input's parent folder as its class" },
    { "-if", VALUE(switch, frame_folders), .alias = "--inputFrames",
      .group = DENSEFLOW, .help = "the inputs are folders of *.jpg" },
    { "-st", "=TYPE", VALUE(vf_choice, tree.type), .alias = "--saveType", .choices = save_types,
      .default_text = "jpg", .group = DENSEFLOW, .help = "save flow as" },
    { "-f", VALUE(switch, force), .alias = "--force",
      .group = DENSEFLOW, .help = "also do the listed videos that are marked as done" },
    { "-v", VALUE(switch, run.verbose), .alias = "--verbose",
      .group = DENSEFLOW, .help = "say what is read, on which device, and what was written" },
    { "-h", VALUE(switch, run.help), .alias = "--help",
      .group = DENSEFLOW, .help = "show this" },

    { "--device", "NAME", VALUE(vf_device_list, run.device), .default_text = "auto",
      .group = VFLOW, .help = "auto, cpu, cuda or cuda:N,N,..." },
    { "--threads", "N", VALUE(vf_integer, run.threads),
      .default_rule = "all that the process may use", .min = 1, .max = VF_MAX_CPUS,
      .group = VFLOW, .help = "CPUs to use" },
    { "--jobs", "N", VALUE(vf_integer, run.jobs),
      .default_rule = "as many as keep the machine busy", .min = 1, .max = VF_MAX_CPUS,
      .group = VFLOW, .help = "videos to do at once" },
    { "--ca-file", "FILE", VALUE(vf_path, run.trust.ca_file),
      .group = VFLOW, .help = "trust the certificates in FILE, such as a server's own" },
    { "--insecure", VALUE(switch, run.trust.insecure),
      .group = VFLOW, .help = "do not verify any server" },
    { "--stats", VALUE(switch, run.stats),
      .group = VFLOW, .help = "print the time of each step and name the bottleneck" },
    { "--version", VALUE(switch, run.version),
      .group = VFLOW, .help = "show the version, and whether it can write h5" },
    { 0 },
};
/* clang-format on */

static const char *key_of(const char *word)
{
    return word + 1 + (word[1] == '-');
}

static bool names(const char *word, const char *name)
{
    const char *key = key_of(word);
    const size_t length = strcspn(key, "=");
    return name && strlen(key_of(name)) == length && strncmp(key_of(name), key, length) == 0;
}

static bool is_option(const char *word)
{
    return *word == '-' && word[1];
}

static const vf_option *option_named(const char *word)
{
    for (const vf_option *option = vf_denseflow_options; option->name; option++)
        if (names(word, option->name) || names(word, option->alias))
            return option;
    return NULL;
}

bool vf_denseflow_ignores(const char *word)
{
    return is_option(word) && !option_named(word);
}

/* Takes the option at **cursor, and leaves the cursor on the last argument that it used. */
static vf_status take_option(const char *const **cursor, vf_denseflow_config *config, vf_error *err)
{
    const char *word = **cursor, *next = (*cursor)[1];
    const vf_option *option = option_named(word);
    if (!option)
        return VF_OK;
    const char *equals = strchr(word, '='), *text = equals ? equals + 1 : NULL;
    if (option->metavar && !text) {
        const bool joined = vf_option_is_joined(option);
        if (joined || !next)
            return vf_fail(err, VF_ERR_USAGE, "%s takes its value after an equals sign: %s=%s",
                           word, word, option->metavar + joined);
        text = *++*cursor;
    }
    return option->type->parse(option, text, vf_option_value(option, config), err);
}

static vf_status take_input(const char *word, vf_denseflow_config *config, vf_error *err)
{
    if (config->input)
        return vf_fail(
            err, VF_ERR_USAGE,
            "there can be only one input, not '%s' and '%s'; list several in a .txt file",
            config->input, word);
    config->input = word;
    return VF_OK;
}

static vf_status check_algorithm(const char *name, vf_error *err)
{
    if (strcmp(name, "tvl1") == 0)
        return VF_OK;
    const bool known = !strcmp(name, "farn") || !strcmp(name, "brox") || !strcmp(name, "nv");
    return vf_fail(err, VF_ERR_USAGE,
                   "-a=%s is %s; use -a=tvl1, or for faster flow of another kind "
                   "'vflow INPUT --flow DIR --flow-format xy'",
                   name, known ? "not part of vflow" : "an unknown algorithm");
}

static vf_status check(const vf_denseflow_config *config, vf_error *err)
{
    const vf_framing *framing = &config->run.settings.framing;
    if (!config->input || !*config->input)
        return vf_fail(err, VF_ERR_USAGE, "no input given; try 'video.mp4 -s=1 -o=out' or -h");
    VF_TRY(check_algorithm(config->algorithm, err));
    if (framing->short_side && (framing->size.width || framing->size.height))
        return vf_fail(err, VF_ERR_USAGE, "-ns cannot be used together with -nw or -nh");
    if (!vf_size_allowed(framing->size))
        return vf_fail(err, VF_ERR_USAGE, "-nw and -nh may make up to %d pixels", VF_MAX_PIXELS);
    if (config->run.trust.ca_file && config->run.trust.insecure)
        return vf_fail(err, VF_ERR_USAGE, "--insecure cannot be used together with --ca-file");
    if (vf_is_standard_stream(config->tree.root))
        return vf_fail(err, VF_ERR_USAGE, "-o must be a directory, not standard output");
    if (config->tree.type == VF_SAVE_H5 && config->tree.step && !vf_hdf5)
        return vf_fail(err, VF_ERR_USAGE,
                       "-st=h5 needs libhdf5, which this build lacks; use -st=jpg or -st=png, or "
                       "install libhdf5-dev and build again");
    return VF_OK;
}

static void complete_run(vf_config *run, const vf_file_tree_settings *tree)
{
    run->timeout = -1;
    run->threads = run->threads ? run->threads : vf_usable_cpus();
    run->memory = vf_usable_memory();
    run->settings.selection.every = 1;
    run->settings.step = abs(tree->step);
    run->settings.framing.never_enlarges = run->settings.framing.bilinear = true;
    vf_settings_init(&run->settings, vf_analyses);
    vf_analysis_settings *flow = vf_analysis_in(&run->settings, &vf_flow_analysis);
    flow->enabled = tree->step != 0;
    flow->destination = tree->root;
    flow->formats = vf_formats_called((int)(flow - run->settings.analyses), "xy");
    *VF_SETTINGS_OF(&run->settings, flow) = (vf_flow_settings){ .algo = VF_ALGO_TVL1,
                                                                .levels = VF_TVL1_LEVELS,
                                                                .warps = VF_TVL1_WARPS,
                                                                .iterations = VF_TVL1_ITERATIONS };
    run->output.needs_pair = tree->step != 0;
}

vf_status vf_denseflow_parse(const char *const *argv, vf_denseflow_config *config, vf_error *err)
{
    *config = (vf_denseflow_config){ 0 };
    VF_TRY(vf_args_set_defaults(vf_denseflow_options, config, err));
    for (const char *const *cursor = argv; *cursor; cursor++)
        VF_TRY(is_option(*cursor) ? take_option(&cursor, config, err)
                                  : take_input(*cursor, config, err));
    complete_run(&config->run, &config->tree);
    return config->run.help || config->run.version ? VF_OK : check(config, err);
}

void vf_print_denseflow_help(FILE *out)
{
    fputs("Usage: vflow-denseflow INPUT [-KEY=VALUE]...\n"
          "Write denseflow's TV-L1 flow or frames, on a CUDA GPU or on the CPU.\n"
          "\n"
          "Examples:\n"
          "  vflow-denseflow video.mp4 -b=20 -s=1 -o=out    # out/video/flow_x_00000.jpg\n"
          "  vflow-denseflow video.mp4 -ns=256 -o=out       # out/video/img_00000.jpg\n"
          "  vflow-denseflow list.txt -b=20 -s=1 -cf -o=out # safe to repeat\n"
          "\n"
          "INPUT is a video, a folder of frames with -if, or a .txt file that lists them.\n",
          out);
    vf_help_all(out, vf_denseflow_options);
    fputs("\nExit status: 0 done, 1 failed, 2 usage error, 3 damaged input or some videos\n"
          "failed, with all the rest written, 130 or 143 interrupted.\n",
          out);
}
