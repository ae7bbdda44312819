/* vflow's option table: its own rows, and those of each analysis. A new option is a row here or in
 * an analysis, and a paragraph in man/vflow.1. */
#include <assert.h>
#include <limits.h>
#include <pthread.h>
#include <stdio.h>

#include "cli/args/shape_types.h"
#include "cli/cpus.h"
#include "cli/vflow/config.h"
#include "core/analyses/flow/flow.h"
#include "core/analyses/list.h"
#include "core/analyses/track/track.h"
#include "core/options/types.h"

static bool runs_on_pairs(const void *settings, const void *unused)
{
    (void)unused;
    return vf_runs_any(settings, vf_takes_pairs);
}

static bool has_numbers(const void *settings, const void *unused)
{
    (void)unused;
    return vf_runs_any(settings, vf_is_measurable);
}

static bool reads_list(const void *config, const void *unused)
{
    (void)unused;
    return ((const vf_config *)config)->inputs.from != NULL;
}

static bool writes_flow_as(const void *settings, const void *choice)
{
    return vf_writes_format(settings, &vf_flow_analysis, choice);
}

static bool writes_bytes(const void *config, const void *unused)
{
    (void)unused;
    return writes_flow_as(config, "xy") ||
           ((const vf_config *)config)->output.field_dtype == VF_DTYPE_U8;
}

/* The steps towards files that can be stacked. */
typedef enum { HAS_DESTINATION, HAS_FOLDER, IS_WANTED } stacking_step;

static bool could_stack(const void *settings, const void *step)
{
    const vf_file_specs all = vf_all_files();
    for (const vf_file_spec *const *spec = all.items; *spec; spec++) {
        const vf_route route = vf_route_of(settings, (*spec)->to);
        const bool reached[] = { route != VF_ROUTE_NONE, route == VF_ROUTE_FOLDERS,
                                 route == VF_ROUTE_FOLDERS && vf_spec_is_wanted(*spec, settings) };
        if ((*spec)->format->stacking && reached[*(const stacking_step *)step])
            return true;
    }
    return false;
}

static const vf_need name_list = { "--from LIST", .met = reads_list };
static const vf_need pairs = { "--flow, --diff, or --measure with either", .met = runs_on_pairs };
static const vf_need analysis = { "an analysis with numbers, such as --measure flow",
                                  .met = has_numbers };
static const vf_need fields = VF_NEED_FILES(flow);
static const vf_need npy = { "npy in --flow-format", writes_flow_as, &fields, "npy" };
static const vf_need bytes = { "xy in --flow-format, or --flow-dtype u8", writes_bytes,
                               .within = &fields };
static const vf_need arrays = { "--flow DIR or --tensor DIR", could_stack, NULL,
                                &(const stacking_step){ HAS_DESTINATION } };
static const vf_need array_folder = { "a directory for --flow or --tensor, not -", could_stack,
                                      &arrays, &(const stacking_step){ HAS_FOLDER } };
static const vf_need npy_files = { "npy in --flow-format", could_stack, &array_folder,
                                   &(const stacking_step){ IS_WANTED } };

static const char *measurable[VF_MAX_ANALYSES];
static const char *const dtypes[] = {
    [VF_DTYPE_F32] = "f32", [VF_DTYPE_F16] = "f16", [VF_DTYPE_U8] = "u8", NULL
};
static const char *const decoders[] = { [VF_DECODER_AUTO] = "auto",
                                        [VF_DECODER_SOFTWARE] = "software",
                                        [VF_DECODER_NVDEC] = "nvdec",
                                        NULL };

#define VALUE(name, member) .type = &name##_type, .offset = offsetof(vf_config, member)
#define SETTING(name, member) VF_SETTING(name, vf_config, member)

/* clang-format off */
static const vf_option output_options[] = {
    { "--measure", "LIST", VALUE(vf_set, measure), .choices = measurable,
      .common = true,
      .help = "print numbers of" },
    { "--json", "FILE", VALUE(vf_path, output.json),
      .help = "write a JSON record for each frame to FILE, or to -" },
    { "--csv", "FILE", VALUE(vf_path, output.csv),
      .help = "write the same numbers as a table" },
    { "--summary", "FILE", VALUE(vf_path, output.summary),
      .help = "write a row for each video, with how much moves in it" },
    { "--overwrite", VALUE(vf_flag, output.overwrite),
      .help = "replace other results and files that are in the way" },
    { "--resume", VALUE(vf_flag, output.resume), .common = true,
      .help = "skip the jobs that are done, and finish the others" },
    { 0 },
};

/* Of the formats of fields. */
static const vf_option field_options[] = {
    { "--flow-dtype", "TYPE", SETTING(vf_choice, output.field_dtype),
      .choices = dtypes, .default_text = "f32", .needs = &npy,
      .help = "the type of npy values:" },
    { "--stack", SETTING(vf_flag, output.stack), .needs = &npy_files,
      .help = "write one flow.npy or tensor.npy for the whole video" },
    { "--bound", "PX", SETTING(vf_number, output.bound),
      .default_text = "20", .min = 0.001, .max = VF_MAX_SIDE, .needs = &bytes,
      .help = "the flow that xy and u8 store as 255" },
    { 0 },
};

static const vf_option other_options[] = {
    { "--list-maps", VALUE(vf_flag, list_maps), .group = "Tensors",
      .help = "show each activation with its formula" },

    { "--region", "[NAME=]X,Y,X,Y,...", SETTING(vf_region, settings.regions),
      .needs = &analysis, .group = "Areas, in source pixels",
      .help = "a polygon or WxH+X+Y with its own numbers; repeatable" },
    { "--region-file", "FILE", VALUE(vf_region_files, region_files),
      .needs = &analysis,
      .help = "regions from a file, as DVR-Scan saves; repeatable" },
    { "--ignore", "X,Y,X,Y,...", SETTING(vf_polygon, settings.ignored),
      .needs = &analysis,
      .help = "a polygon or WxH+X+Y left out of all numbers; repeatable" },
    { "--line", "[NAME=]X1,Y1,X2,Y2", SETTING(vf_line, settings.lines),
      .needs = &vf_track_need,
      .help = "count the tracks that cross it; repeatable" },

    { "--start", "T", SETTING(vf_time, settings.selection.start), .max = 1e9,
      .group = "Which frames",
      .help = "begin at T, in seconds or [HH:]MM:SS[.ms]" },
    { "--end", "T", SETTING(vf_time, settings.selection.end), .max = 1e9,
      .help = "stop before T" },
    { "--every", "N", SETTING(vf_integer, settings.selection.every),
      .default_text = "1", .min = 1, .max = INT_MAX,
      .help = "take every Nth frame" },
    { "--fps", "R", SETTING(vf_rate, settings.selection.fps),
      .min = 1e-6, .max = 1e6, .excludes = "--every",
      .help = "take at most R frames a second" },
    { "--frames", "N", SETTING(vf_integer, settings.selection.frames), .min = 1, .max = INT_MAX,
      .help = "take at most N frames" },
    { "--step", "N", SETTING(vf_integer, settings.step),
      .default_text = "1", .min = 1, .max = VF_MAX_STEP, .needs = &pairs,
      .help = "pair each frame taken with the Nth after it" },
    { "--input-fps", "R", SETTING(vf_rate, settings.selection.input_fps),
      .min = 1e-6, .max = 1e6,
      .help = "replace the input's timestamps with R frames a second" },
    { "--clock", "TIME", SETTING(vf_clock, clock), .default_text = "auto",
      .help = "when the input began: auto, none or 2024-05-17T14:30:05" },

    { "--crop", "WxH+X+Y", SETTING(vf_rect, settings.framing.crop), .group = "Which pixels",
      .help = "keep only this rectangle of the source" },
    { "--size", "WxH", SETTING(vf_size, settings.framing.size),
      .help = "resize, after any crop" },
    { "--short-side", "N", SETTING(vf_integer, settings.framing.short_side),
      .min = 1, .max = VF_MAX_SIDE, .excludes = "--size",
      .help = "resize so that the shorter side is N pixels" },
    { "--input-range", "LO:HI", SETTING(vf_range, settings.framing.input_range),
      .min = -VF_MAX_SAMPLE, .max = VF_MAX_SAMPLE,
      .help = "the sample values of black and white, such as 0:4095" },

    { "--from", "LIST", VALUE(vf_path, inputs.from), .group = "Many inputs",
      .help = "read more inputs from LIST, one a line, or from -" },
    { "-0", VALUE(vf_flag, inputs.nul_separated), .needs = &name_list,
      .help = "the names in LIST end with NUL, as from find -print0" },
    { "--root", "DIR", VALUE(vf_path, inputs.root),
      .help = "name each job's folder by its path below DIR" },
    { "--join", VALUE(vf_flag, settings.is_joined),
      .help = "take the videos of each folder as one recording" },
    { "--shard", "K/N", VALUE(vf_shard, inputs.shard), .default_text = "0/1",
      .help = "do only part K of N, counted from 0" },
    { "--jobs", "N", VALUE(vf_integer, jobs),
      .default_rule = "as many as keep the machine busy", .min = 1, .max = VF_MAX_CPUS,
      .help = "jobs to run at once" },
    { "--dry-run", VALUE(vf_flag, dry_run),
      .help = "list each job and its folders, and do nothing" },

    { "--device", "NAME", VALUE(vf_device_list, device), .default_text = "auto",
      .group = "Running", .common = true,
      .help = "auto, cpu, cuda or cuda:N,N,..." },
    { "--list-devices", VALUE(vf_flag, list_devices),
      .help = "show the CPU and the GPUs, or why there are none" },
    { "--decoder", "NAME", VALUE(vf_choice, decoder), .choices = decoders, .default_text = "auto",
      .help = "what decodes video:" },
    { "--threads", "N", VALUE(vf_integer, threads),
      .default_rule = "all that the process may use", .min = 1, .max = VF_MAX_CPUS,
      .help = "CPUs to use" },
    { "--watch", VALUE(vf_flag, watch),
      .help = "keep live inputs running until a signal, and reconnect" },
    { "--timeout", "T", VALUE(vf_time, timeout),
      .default_rule = "30 for a URL, 0 for a pipe", .max = 1e9,
      .help = "give up when a URL or pipe is silent for T; 0 never does" },
    { "--ca-file", "FILE", VALUE(vf_path, trust.ca_file),
      .help = "trust the certificates in FILE, such as a camera's own" },
    { "--insecure", VALUE(vf_flag, trust.insecure), .excludes = "--ca-file",
      .help = "connect to https and rtsps servers unverified" },
    { "--quiet", VALUE(vf_flag, quiet),
      .help = "print only warnings and errors" },
    { "--verbose", VALUE(vf_flag, verbose), .excludes = "--quiet",
      .help = "say what is read, on which device, and what was written" },
    { "--stats", VALUE(vf_flag, stats),
      .help = "print the time of each step and name the bottleneck" },
    { "-h", VALUE(vf_flag, short_help),
      .help = "show the common options" },
    { "--help", VALUE(vf_flag, help), .common = true,
      .help = "show all options, and more examples" },
    { "--version", VALUE(vf_flag, version),
      .help = "show the versions of vflow, FFmpeg and CUDA" },
    { 0 },
};
/* clang-format on */

/* Made once. The texts are those of each analysis's --NAME and --NAME-format. */
static struct {
    vf_option rows[VF_MAX_OPTIONS];
    int count;
    struct {
        char name[32], format[40], needs[40];
        vf_need need;
    } texts[VF_MAX_ANALYSES];
} table;

static void add_rows(const vf_option *rows, size_t offset)
{
    for (; rows && rows->name; rows++) {
        assert(table.count < VF_MAX_OPTIONS - 1);
        vf_option *row = &table.rows[table.count++];
        *row = *rows;
        row->offset += offset;
    }
}

static size_t offset_of(vf_destination to)
{
    return offsetof(vf_config, settings.analyses) + (size_t)to * sizeof(vf_analysis_settings);
}

static void add_destination(const vf_analysis *a, vf_destination to)
{
    snprintf(table.texts[to].name, sizeof table.texts[to].name, "--%s", a->name);
    const vf_option rows[2] = { { table.texts[to].name, vf_offers_video(to) ? "DEST" : "DIR",
                                  &vf_path_type, offsetof(vf_analysis_settings, destination),
                                  .group = "What to write", .help = a->help, .common = true } };
    add_rows(rows, offset_of(to));
}

static void add_format(const vf_analysis *a, vf_destination to)
{
    snprintf(table.texts[to].format, sizeof table.texts[to].format, "--%s-format", a->name);
    snprintf(table.texts[to].needs, sizeof table.texts[to].needs, "--%s DIR", a->name);
    table.texts[to].need = (vf_need){ table.texts[to].needs, vf_has_destination, .argument = a };
    const vf_option rows[2] = {
        { table.texts[to].format, "LIST", VF_SETTING(vf_set, vf_analysis_settings, formats),
          .choices = vf_format_names(to), .default_rule = a->default_formats,
          .needs = &table.texts[to].need, .group = a->options ? a->options->group : NULL,
          .help = "any of" }
    };
    add_rows(rows, offset_of(to));
}

static void make_table(void)
{
    static vf_settings settings;
    vf_settings_init(&settings, vf_analyses);
    for (int to = 0, count = 0; vf_analyses[to]; to++) {
        if (vf_analyses[to]->help)
            add_destination(vf_analyses[to], to);
        if (vf_is_measurable(vf_analyses[to]))
            measurable[count++] = vf_analyses[to]->name;
    }
    add_rows(output_options, 0);
    for (vf_destination to = 0; vf_analyses[to]; to++) {
        if (*vf_format_names(to) && !vf_offers_video(to))
            add_format(vf_analyses[to], to);
        if (vf_analyses[to] == &vf_flow_analysis)
            add_rows(field_options, 0);
        add_rows(vf_analyses[to]->options,
                 offsetof(vf_config, settings.own) + settings.analyses[to].offset);
    }
    add_rows(other_options, 0);
}

const vf_option *vf_options(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, make_table);
    return table.rows;
}
