/* vflow's option table. A new option is a row here and a paragraph in man/vflow.1. */
#include <limits.h>

#include "cli/args/parser.h"
#include "cli/args/shape_types.h"
#include "cli/cpus.h"
#include "cli/vflow/config.h"
#include "core/options/types.h"
#include "io/name.h"

static const vf_settings *settings_of(const void *config)
{
    return &((const vf_config *)config)->settings;
}

static const vf_write_settings *output_of(const void *config)
{
    return &((const vf_config *)config)->output;
}

static bool runs_flow(const void *config)
{
    return settings_of(config)->flow.enabled;
}

static bool runs_detect(const void *config)
{
    return settings_of(config)->detect.enabled;
}

static bool runs_motion(const void *config)
{
    return settings_of(config)->motion.enabled;
}

static bool runs_diff(const void *config)
{
    return settings_of(config)->diff.enabled;
}

static bool runs_on_pairs(const void *config)
{
    return vf_runs_analysis(settings_of(config), VF_TAKES_PAIRS);
}

static bool runs_analysis(const void *config)
{
    return vf_runs_analysis(settings_of(config), VF_HAS_NUMBERS);
}

static bool runs_dis(const void *config)
{
    return settings_of(config)->flow.algo == VF_ALGO_DIS;
}

static bool runs_hs(const void *config)
{
    return settings_of(config)->flow.algo == VF_ALGO_HS;
}

static bool runs_solver(const void *config)
{
    return !runs_dis(config);
}

static bool writes_flow(const void *config)
{
    return output_of(config)->to[VF_TO_FLOW] != NULL;
}

static bool writes_folder(const void *config)
{
    return !vf_is_standard_stream(output_of(config)->to[VF_TO_FLOW]);
}

static bool writes_npy(const void *config)
{
    return output_of(config)->formats[VF_TO_FLOW] & VF_FLOW_NPY;
}

static bool writes_colour(const void *config)
{
    return output_of(config)->formats[VF_TO_FLOW] & VF_FLOW_COLOR;
}

static bool writes_bytes(const void *config)
{
    const vf_write_settings *output = output_of(config);
    return output->formats[VF_TO_FLOW] & VF_FLOW_XY || output->flow_dtype == VF_DTYPE_U8;
}

static bool writes_detections(const void *config)
{
    return output_of(config)->to[VF_TO_DETECT] != NULL;
}

static bool writes_motion(const void *config)
{
    return output_of(config)->to[VF_TO_MOTION] != NULL;
}

static bool writes_clips(const void *config)
{
    return output_of(config)->formats[VF_TO_MOTION] & VF_MOTION_CLIPS;
}

static bool writes_diff(const void *config)
{
    return output_of(config)->to[VF_TO_DIFF] != NULL;
}

static bool writes_tensors(const void *config)
{
    return output_of(config)->to[VF_TO_TENSOR] != NULL;
}

static bool writes_arrays(const void *config)
{
    return writes_flow(config) || writes_tensors(config);
}

static bool has_folders(const void *config, vf_destination to)
{
    return vf_route_of(output_of(config), to) == VF_ROUTE_FOLDERS;
}

static bool writes_array_folder(const void *config)
{
    return has_folders(config, VF_TO_FLOW) || has_folders(config, VF_TO_TENSOR);
}

static bool writes_npy_files(const void *config)
{
    return writes_npy(config) || has_folders(config, VF_TO_TENSOR);
}

static bool reads_list(const void *config)
{
    return ((const vf_config *)config)->inputs.from != NULL;
}

static const vf_need name_list = { "--from LIST", reads_list, NULL };
static const vf_need flow = { "--flow DIR or --measure flow", runs_flow, NULL };
static const vf_need detect = { "--detect DIR or --measure detect", runs_detect, NULL };
static const vf_need motion = { "--motion DIR or --measure motion", runs_motion, NULL };
static const vf_need motion_files = { "--motion DIR", writes_motion, NULL };
static const vf_need clips = { "clips in --motion-format", writes_clips, &motion_files };
static const vf_need diff = { "--diff DIR or --measure diff", runs_diff, NULL };
static const vf_need diff_files = { "--diff DIR", writes_diff, NULL };
static const vf_need pairs = { "--flow, --diff, or --measure with either", runs_on_pairs, NULL };
static const vf_need tensors = { "--tensor DIR", writes_tensors, NULL };
static const vf_need analysis = { "an analysis with numbers, such as --measure flow", runs_analysis,
                                  NULL };
static const vf_need dis = { "--algo dis", runs_dis, &flow };
static const vf_need hs = { "--algo hs", runs_hs, &flow };
static const vf_need solver = { "--algo hs or tvl1", runs_solver, &flow };
static const vf_need fields = { "--flow DIR", writes_flow, NULL };
static const vf_need detections = { "--detect DIR", writes_detections, NULL };
static const vf_need folder = { "a directory for --flow, not -", writes_folder, &fields };
static const vf_need npy = { "npy in --flow-format", writes_npy, &fields };
static const vf_need arrays = { "--flow DIR or --tensor DIR", writes_arrays, NULL };
static const vf_need array_folder = { "a directory for --flow or --tensor, not -",
                                      writes_array_folder, &arrays };
static const vf_need npy_files = { "npy in --flow-format", writes_npy_files, &array_folder };
static const vf_need colour = { "color in --flow-format", writes_colour, &fields };
static const vf_need bytes = { "xy in --flow-format, or --flow-dtype u8", writes_bytes, &fields };

static const char *const algorithms[] = {
    [VF_ALGO_DIS] = "dis", [VF_ALGO_HS] = "hs", [VF_ALGO_TVL1] = "tvl1", NULL
};
static const char *const orders[] = {
    [VF_ORDER_RGB] = "rgb", [VF_ORDER_BGR] = "bgr", [VF_ORDER_GREY] = "gray", NULL
};
static const char *const floats[] = { [VF_DTYPE_F32] = "f32", [VF_DTYPE_F16] = "f16", NULL };
static const char *const decoders[] = { [VF_DECODER_AUTO] = "auto",
                                        [VF_DECODER_SOFTWARE] = "software",
                                        [VF_DECODER_NVDEC] = "nvdec",
                                        NULL };
static const char *const presets[] = {
    [VF_PRESET_FAST] = "fast", [VF_PRESET_BALANCED] = "balanced", [VF_PRESET_BEST] = "best", NULL
};

#define VALUE(kind, member) .type = &kind##_type, .offset = offsetof(vf_config, member)
#define SETTING(kind, member) VALUE(kind, member), .affects_results = true

#define SPELT(number) #number
#define TEXT(macro) SPELT(macro)

#define OUTPUT "What to write"
#define FILES "Flow files"
#define ALGORITHM "Flow algorithm"
#define DETECTOR "Detector"
#define DIFFERENCES "Differences"
#define MOTION "Motion"
#define TENSORS "Tensors"
#define AREAS "Areas, in source pixels"
#define SELECTION "Which frames"
#define PICTURE "Which pixels"
#define BATCH "Many inputs"
#define RUNNING "Running"

/* clang-format off */
const vf_option vf_options[] = {
    { "--flow", "DIR", VALUE(vf_path, output.to[VF_TO_FLOW]), .group = OUTPUT, .common = true,
      .help = "write optical flow into DIR, or stream it to -" },
    { "--detect", "DIR", VALUE(vf_path, output.to[VF_TO_DETECT]), .group = OUTPUT, .common = true,
      .help = "write the people found into DIR, or as CSV to -" },
    { "--diff", "DIR", VALUE(vf_path, output.to[VF_TO_DIFF]), .group = OUTPUT, .common = true,
      .help = "write frame differences into DIR, or stream them to -" },
    { "--motion", "DIR", VALUE(vf_path, output.to[VF_TO_MOTION]), .group = OUTPUT, .common = true,
      .help = "write motion events into DIR, or as CSV to -" },
    { "--tensor", "DIR", VALUE(vf_path, output.to[VF_TO_TENSOR]), .group = OUTPUT, .common = true,
      .help = "write frames as .npy tensors into DIR, or to -" },
    { "--annotate", "DEST", VALUE(vf_path, output.to[VF_TO_ANNOTATE]),
      .group = OUTPUT, .common = true,
      .help = "draw the analyses: into a directory, .mp4, .mkv or -" },
    { "--measure", "LIST", VALUE(vf_set, measure), .choices = vf_measure_names,
      .group = OUTPUT, .common = true,
      .help = "print numbers of" },
    { "--json", "FILE", VALUE(vf_path, output.json), .group = OUTPUT,
      .help = "write a JSON record for each frame to FILE, or to -" },
    { "--csv", "FILE", VALUE(vf_path, output.csv), .group = OUTPUT,
      .help = "write the same numbers as a table" },
    { "--overwrite", VALUE(vf_flag, output.overwrite), .group = OUTPUT,
      .help = "replace other results and files that are in the way" },
    { "--resume", VALUE(vf_flag, output.resume), .group = OUTPUT, .common = true,
      .help = "skip the jobs that are done, and finish the others" },

    { "--flow-format", "LIST", SETTING(vf_set, output.formats[VF_TO_FLOW]),
      .choices = vf_flow_format_names, .default_rule = "flo,color",
      .needs = &fields, .group = FILES,
      .help = "any of" },
    { "--flow-dtype", "TYPE", SETTING(vf_choice, output.flow_dtype),
      .choices = vf_dtype_names, .default_text = "f32", .needs = &npy, .group = FILES,
      .help = "the type of npy values:" },
    { "--stack", SETTING(vf_flag, output.stack), .needs = &npy_files, .group = FILES,
      .help = "write one flow.npy or tensor.npy for the whole video" },
    { "--bound", "PX", SETTING(vf_number, output.bound),
      .default_text = "20", .min = 0.001, .max = VF_MAX_SIDE, .needs = &bytes, .group = FILES,
      .help = "the flow that xy and u8 store as 255" },
    { "--max-flow", "PX", SETTING(vf_number, settings.flow.max_flow),
      .default_rule = "a hundredth of the diagonal, at least 4", .min = 0.001, .max = VF_MAX_SIDE,
      .needs = &colour, .group = FILES,
      .help = "the flow that is drawn in full colour" },
    { "--backward", SETTING(vf_flag, output.backward), .needs = &folder, .group = FILES,
      .help = "also write the flow from the second frame to the first" },
    { "--occlusion", SETTING(vf_flag, output.occlusion), .needs = &folder, .group = FILES,
      .help = "also write masks of the pixels that become hidden" },

    { "--algo", "NAME", SETTING(vf_choice, settings.flow.algo),
      .choices = algorithms, .default_text = "dis", .needs = &flow, .group = ALGORITHM,
      .help = "dense inverse search, Horn-Schunck or TV-L1:" },
    { "--preset", "NAME", SETTING(vf_choice, settings.flow.preset),
      .choices = presets, .default_text = "balanced", .needs = &dis,
      .group = ALGORITHM,
      .help = "effort of dis:" },
    { "--alpha", "A", SETTING(vf_number, settings.flow.alpha),
      .default_text = "0.2", .min = 1e-6, .max = 1e6, .needs = &hs, .group = ALGORITHM,
      .help = "smoothness of hs" },
    { "--levels", "N", SETTING(vf_integer, settings.flow.levels),
      .default_rule = "5", .min = 1, .max = VF_MAX_LEVELS, .needs = &solver, .group = ALGORITHM,
      .help = "pyramid levels of hs and tvl1" },
    { "--warps", "N", SETTING(vf_integer, settings.flow.warps),
      .default_rule = "3 for hs, 5 for tvl1", .min = 1, .max = 100, .needs = &solver,
      .group = ALGORITHM,
      .help = "warps on each level" },
    { "--iterations", "N", SETTING(vf_integer, settings.flow.iterations),
      .default_rule = "500 for hs, 300 for tvl1", .min = 1, .max = 100000,
      .needs = &solver, .group = ALGORITHM,
      .help = "iterations for each warp" },

    { "--detect-format", "LIST", SETTING(vf_set, output.formats[VF_TO_DETECT]),
      .choices = vf_detect_format_names, .default_rule = "png,csv",
      .needs = &detections, .group = DETECTOR,
      .help = "any of" },
    { "--model", "FILE", SETTING(vf_models, models),
      .default_rule = "the built-in one, for people", .needs = &detect, .group = DETECTOR,
      .help = "what to look for; repeatable" },
    { "--threshold", "SCORE", SETTING(vf_level, settings.detect.threshold),
      .default_text = "0", .min = -1e6, .max = 1e6, .needs = &detect, .group = DETECTOR,
      .help = "the least score of a detection" },
    { "--window-stride", "PX", SETTING(vf_integer, settings.detect.window_stride),
      .default_rule = "each model's block stride", .min = 1, .max = VF_MAX_WINDOW,
      .needs = &detect, .group = DETECTOR,
      .help = "the distance between windows" },
    { "--scale-step", "RATIO", SETTING(vf_number, settings.detect.scale_step),
      .default_text = TEXT(VF_DEFAULT_SCALE_STEP), .min = 1.01, .max = 2,
      .needs = &detect, .group = DETECTOR,
      .help = "from one size of object to the next" },
    { "--min-height", "PX", SETTING(vf_integer, settings.detect.min_height),
      .default_rule = "the model's", .min = 8, .max = VF_MAX_SIDE,
      .needs = &detect, .group = DETECTOR,
      .help = "the smallest object, in source pixels" },
    { "--max-height", "PX", SETTING(vf_integer, settings.detect.max_height),
      .min = 8, .max = VF_MAX_SIDE, .needs = &detect, .group = DETECTOR,
      .help = "the tallest object, in source pixels" },
    { "--nms", "IOU", SETTING(vf_level, settings.detect.nms),
      .default_text = TEXT(VF_DEFAULT_NMS), .max = 1, .needs = &detect, .group = DETECTOR,
      .help = "drop a box that overlaps a better one by more; 1 never" },
    { "--track", SETTING(vf_flag, settings.detect.track),
      .needs = &detect, .group = DETECTOR, .common = true,
      .help = "number each object, and follow it from frame to frame" },

    { "--diff-threshold", "N", SETTING(vf_cutoff, settings.diff.threshold), .max = 255,
      .needs = &diff, .group = DIFFERENCES,
      .help = "write 255 where the difference exceeds N, and else 0" },
    { "--diff-map", "CHAIN", SETTING(vf_chain, settings.diff.map),
      .needs = &diff_files, .group = DIFFERENCES,
      .help = "activations for the difference, taken as 0 to 1" },

    { "--motion-format", "LIST", SETTING(vf_set, output.formats[VF_TO_MOTION]),
      .choices = vf_motion_format_names, .default_rule = "events,plot,stills,clips",
      .needs = &motion_files, .group = MOTION,
      .help = "any of" },
    { "--sensitivity", "S", SETTING(vf_level, settings.motion.sensitivity),
      .default_text = "0.5", .max = 1, .needs = &motion, .group = MOTION,
      .help = "from 0 to 1: higher finds smaller and fainter movers" },
    { "--min-event", "T", SETTING(vf_time, settings.motion.min_event),
      .default_text = "0.1", .max = 1e9, .needs = &motion, .group = MOTION,
      .help = "the least motion that makes an event" },
    { "--event-gap", "T", SETTING(vf_time, settings.motion.event_gap),
      .default_text = "2", .max = 1e9, .needs = &motion, .group = MOTION,
      .help = "the quiet that ends an event" },
    { "--before", "T", SETTING(vf_time, settings.motion.before),
      .default_text = "1.5", .max = 1e9, .needs = &clips, .group = MOTION,
      .help = "the least that a clip shows before its event" },
    { "--after", "T", SETTING(vf_time, settings.motion.after),
      .default_text = "2", .max = 1e9, .needs = &clips, .group = MOTION,
      .help = "the least that a clip shows after its event" },
    { "--require", "LABEL", SETTING(vf_label, settings.motion.require),
      .needs = &motion, .group = MOTION,
      .help = "keep only events in which a LABEL, such as person, moves" },

    { "--channels", "ORDER", SETTING(vf_choice, settings.tensor.order),
      .choices = orders, .default_text = "rgb", .needs = &tensors, .group = TENSORS,
      .help = "the planes:" },
    { "--offset", "A[,B,C]", SETTING(vf_channels, settings.tensor.offset),
      .default_text = "0", .min = -1e9, .max = 1e9, .needs = &tensors, .group = TENSORS,
      .help = "subtracted from each plane's values of 0 to 255" },
    { "--scale", "A[,B,C]", SETTING(vf_channels, settings.tensor.scale),
      .default_text = "1", .min = -1e9, .max = 1e9, .needs = &tensors, .group = TENSORS,
      .help = "what they are then multiplied by, such as 1/255" },
    { "--map", "CHAIN", SETTING(vf_chain, settings.tensor.map),
      .needs = &tensors, .group = TENSORS,
      .help = "activations after that, such as shrink:0.1:0.1,tanh" },
    { "--dtype", "TYPE", SETTING(vf_choice, output.tensor_dtype),
      .choices = floats, .default_text = "f32", .needs = &tensors, .group = TENSORS,
      .help = "the type of the values:" },
    { "--list-maps", VALUE(vf_flag, list_maps), .group = TENSORS,
      .help = "show each activation with its formula" },

    { "--region", "[NAME=]X,Y,X,Y,...", SETTING(vf_region, settings.regions),
      .needs = &analysis, .group = AREAS,
      .help = "a polygon with its own numbers and events; repeatable" },
    { "--region-file", "FILE", VALUE(vf_region_files, region_files),
      .needs = &analysis, .group = AREAS,
      .help = "regions from a file, as DVR-Scan saves; repeatable" },
    { "--ignore", "X,Y,X,Y,...", SETTING(vf_polygon, settings.ignored),
      .needs = &analysis, .group = AREAS,
      .help = "a polygon left out of all numbers; repeatable" },

    { "--start", "T", SETTING(vf_time, settings.selection.start), .max = 1e9,
      .group = SELECTION,
      .help = "begin at T, in seconds or [HH:]MM:SS[.ms]" },
    { "--end", "T", SETTING(vf_time, settings.selection.end), .max = 1e9,
      .group = SELECTION,
      .help = "stop before T" },
    { "--every", "N", SETTING(vf_integer, settings.selection.every),
      .default_text = "1", .min = 1, .max = INT_MAX, .group = SELECTION,
      .help = "take every Nth frame" },
    { "--fps", "R", SETTING(vf_rate, settings.selection.fps),
      .min = 1e-6, .max = 1e6, .excludes = "--every", .group = SELECTION,
      .help = "take at most R frames a second" },
    { "--frames", "N", SETTING(vf_integer, settings.selection.frames), .min = 1, .max = INT_MAX,
      .group = SELECTION,
      .help = "take at most N frames" },
    { "--step", "N", SETTING(vf_integer, settings.step),
      .default_text = "1", .min = 1, .max = VF_MAX_STEP, .needs = &pairs, .group = SELECTION,
      .help = "pair each frame taken with the Nth after it" },
    { "--input-fps", "R", SETTING(vf_rate, settings.selection.input_fps),
      .min = 1e-6, .max = 1e6, .group = SELECTION,
      .help = "replace the input's timestamps with R frames a second" },

    { "--crop", "WxH+X+Y", SETTING(vf_rect, settings.framing.crop), .group = PICTURE,
      .help = "keep only this rectangle of the source" },
    { "--size", "WxH", SETTING(vf_size, settings.framing.size), .group = PICTURE,
      .help = "resize, after any crop" },
    { "--short-side", "N", SETTING(vf_integer, settings.framing.short_side),
      .min = 1, .max = VF_MAX_SIDE, .excludes = "--size", .group = PICTURE,
      .help = "resize so that the shorter side is N pixels" },
    { "--input-range", "LO:HI", SETTING(vf_range, settings.framing.input_range),
      .min = -VF_MAX_SAMPLE, .max = VF_MAX_SAMPLE, .group = PICTURE,
      .help = "the sample values of black and white, such as 0:4095" },

    { "--from", "LIST", VALUE(vf_path, inputs.from), .group = BATCH,
      .help = "read more inputs from LIST, one a line, or from -" },
    { "-0", VALUE(vf_flag, inputs.nul_separated), .needs = &name_list, .group = BATCH,
      .help = "the names in LIST end with NUL, as from find -print0" },
    { "--root", "DIR", VALUE(vf_path, inputs.root), .group = BATCH,
      .help = "name each job's folder by its path below DIR" },
    { "--shard", "K/N", VALUE(vf_shard, inputs.shard), .default_text = "0/1", .group = BATCH,
      .help = "do only part K of N, counted from 0" },
    { "--jobs", "N", VALUE(vf_integer, jobs),
      .default_rule = "as many as keep the machine busy", .min = 1, .max = VF_MAX_CPUS,
      .group = BATCH,
      .help = "jobs to run at once" },
    { "--dry-run", VALUE(vf_flag, dry_run), .group = BATCH,
      .help = "list each job and its folders, and do nothing" },

    { "--device", "NAME", VALUE(vf_device, device), .default_text = "auto",
      .group = RUNNING, .common = true,
      .help = "auto, cpu, cuda or cuda:N,N,..." },
    { "--list-devices", VALUE(vf_flag, list_devices), .group = RUNNING,
      .help = "show the CPU and the GPUs, or why there are none" },
    { "--decoder", "NAME", VALUE(vf_choice, decoder), .choices = decoders, .default_text = "auto",
      .group = RUNNING,
      .help = "what decodes video:" },
    { "--threads", "N", VALUE(vf_integer, threads),
      .default_rule = "all that the process may use", .min = 1, .max = VF_MAX_CPUS,
      .group = RUNNING,
      .help = "CPUs to use" },
    { "--timeout", "T", VALUE(vf_time, timeout),
      .default_rule = "30 for a URL, 0 for a pipe", .max = 1e9, .group = RUNNING,
      .help = "give up when a URL or pipe is silent for T; 0 never does" },
    { "--ca-file", "FILE", VALUE(vf_path, trust.ca_file), .group = RUNNING,
      .help = "trust the certificates in FILE, such as a camera's own" },
    { "--insecure", VALUE(vf_flag, trust.insecure), .excludes = "--ca-file", .group = RUNNING,
      .help = "connect to https and rtsps servers unverified" },
    { "--quiet", VALUE(vf_flag, quiet), .group = RUNNING,
      .help = "print only warnings and errors" },
    { "--verbose", VALUE(vf_flag, verbose), .excludes = "--quiet", .group = RUNNING,
      .help = "say what is read, on which device, and what was written" },
    { "--stats", VALUE(vf_flag, stats), .group = RUNNING,
      .help = "print the time of each step and name the bottleneck" },
    { "-h", VALUE(vf_flag, short_help), .group = RUNNING,
      .help = "show the common options" },
    { "--help", VALUE(vf_flag, help), .group = RUNNING, .common = true,
      .help = "show all options, and more examples" },
    { "--version", VALUE(vf_flag, version), .group = RUNNING,
      .help = "show the versions of vflow, FFmpeg and CUDA" },
    { 0 },
};
/* clang-format on */

_Static_assert(sizeof vf_options / sizeof *vf_options <= VF_MAX_OPTIONS, "too many options");
