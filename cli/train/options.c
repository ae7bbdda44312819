/* vflow-train's option table. A new option is a row here and a paragraph in man/vflow-train.1. */
#include "cli/train/options.h"

#include <limits.h>

#include "cli/args/help.h"
#include "cli/args/parser.h"
#include "cli/args/shape_types.h"
#include "cli/cpus.h"
#include "core/options/scan.h"
#include "core/options/types.h"
#include "io/name.h"

static bool trains(const void *config, const void *unused)
{
    (void)unused;
    return ((const vf_train_config *)config)->labels != NULL;
}

static bool tests(const void *config, const void *unused)
{
    (void)unused;
    return ((const vf_train_config *)config)->test != NULL;
}

static const vf_need training = { "--labels FILE_OR_DIR", .met = trains };
static const vf_need testing = { "--test FILE", .met = tests };

static vf_status parse_sides(const vf_option *option, const char *text, void *value, vf_error *err)
{
    const char *rest = text;
    vf_size *size = value;
    if (vf_scan_integer(&rest, 1, option->max, &size->width)) {
        size->height = size->width;
        if ((!vf_scan_mark(&rest, 'x') || vf_scan_integer(&rest, 1, option->max, &size->height)) &&
            !*rest)
            return VF_OK;
    }
    return vf_expected(option, text, err, "N or WxH, with sides from 1 to %.0f", option->max);
}

static vf_status parse_trees(const vf_option *option, const char *text, void *value, vf_error *err)
{
    const char *rest = text;
    int *count = value;
    if (vf_scan_integer(&rest, 0, VF_MAX_TREES, count) && !*rest && *count % VF_TREE_GROUP == 0)
        return VF_OK;
    return vf_expected(option, text, err, "a multiple of %d from 0 to %d", VF_TREE_GROUP,
                       VF_MAX_TREES);
}

static const vf_option_type sides_type = { .parse = parse_sides };
static const vf_option_type trees_type = { .parse = parse_trees };

#define VALUE(name, member) .type = &name##_type, .offset = offsetof(vf_train_config, member)
#define SETTING(name, member) VALUE(name, settings.member), .needs = &training

#define FILES "Files"
#define LABELS "Labels"
#define DESCRIPTOR "Descriptor, in pixels"
#define LEARNING "Learning"
#define RUNNING "Running"

/* clang-format off */
const vf_option vf_train_options[] = {
    { "--labels", "FILE_OR_DIR", VALUE(vf_path, labels), .group = FILES,
      .help = "the objects: CSV, COCO, or a folder of YOLO labels or crops" },
    { "--negatives", "DIR", VALUE(vf_path, negatives), .needs = &training, .group = FILES,
      .help = "a folder of images that show no such object" },
    { "--output", "MODEL", VALUE(vf_path, output), .needs = &training, .group = FILES,
      .help = "the model file to write" },
    { "--overwrite", VALUE(vf_flag, overwrite), .needs = &training, .group = FILES,
      .help = "replace MODEL even if it is not a vflow model" },
    { "--test", "FILE", VALUE(vf_path, test), .group = FILES,
      .help = "score the model on these labelled images" },
    { "--model", "FILE", VALUE(vf_path, model), .needs = &testing, .excludes = "--labels",
      .group = FILES,
      .help = "score this model, and train none" },

    { "--label", "NAME", VALUE(vf_path, label), .default_rule = "the category, or object",
      .needs = &training, .group = LABELS,
      .help = "what the model calls its detections" },
    { "--category", "LIST", VALUE(vf_path, category), .default_rule = "the only one",
      .group = LABELS,
      .help = "the categories or classes to take as one object" },
    { "--images", "DIR", VALUE(vf_path, images), .default_rule = "the labels' own folder",
      .group = LABELS,
      .help = "where the labelled images are" },
    { "--box", "WxH", VALUE(vf_size, box), .default_rule = "the whole crop", .group = LABELS,
      .help = "the object in the centre of each crop" },

    { "--window", "WxH", SETTING(sides, hog.window), .max = VF_MAX_WINDOW,
      .default_rule = "to suit the boxes", .group = DESCRIPTOR,
      .help = "the object and its margin" },
    { "--block", "N|WxH", SETTING(sides, hog.block), .max = VF_MAX_BLOCK,
      .default_text = "16", .group = DESCRIPTOR,
      .help = "the cells that are normalised together" },
    { "--block-stride", "N|WxH", SETTING(sides, hog.stride), .max = VF_MAX_BLOCK,
      .default_text = "8", .group = DESCRIPTOR,
      .help = "the step from block to block" },
    { "--cell", "N|WxH", SETTING(sides, hog.cell), .max = VF_MAX_BLOCK,
      .default_text = "8", .group = DESCRIPTOR,
      .help = "the area of one histogram" },
    { "--bins", "N", SETTING(vf_integer, hog.bins), .min = 2, .max = VF_MAX_BINS,
      .default_text = "9", .group = DESCRIPTOR,
      .help = "directions in a histogram" },
    { "--signed", SETTING(vf_flag, hog.is_signed), .group = DESCRIPTOR,
      .help = "tell dark on light from light on dark" },
    { "--norm", "NAME", SETTING(vf_choice, hog.norm), .choices = vf_norm_names,
      .default_text = "l2-hys", .group = DESCRIPTOR,
      .help = "the norm of a block:" },

    { "--trees", "N", SETTING(trees, trees), .default_text = "1024", .group = LEARNING,
      .help = "trees after the SVM: a multiple of 32, or 0" },
    { "--rounds", "N", SETTING(vf_integer, rounds), .max = 100, .default_text = "3",
      .group = LEARNING,
      .help = "searches of the negatives for mistakes" },
    { "--cost", "C", SETTING(vf_number, cost), .min = 1e-6, .max = 1e3, .default_text = "0.01",
      .group = LEARNING,
      .help = "the SVM's penalty for a mistake" },
    { "--no-mirror", VALUE(vf_flag, no_mirror), .needs = &training, .group = LEARNING,
      .help = "do not also learn each object's mirror image" },
    { "--augment", VALUE(vf_flag, settings.augment), .needs = &training, .group = LEARNING,
      .help = "vary colours, light, viewpoint and picture quality" },
    { "--seed", "N", VALUE(vf_integer, seed), .max = INT_MAX, .default_text = "1",
      .needs = &training, .group = LEARNING,
      .help = "decides every random choice" },

    { "--threads", "N", VALUE(vf_integer, threads),
      .default_rule = "all that the process may use", .min = 1, .max = VF_MAX_CPUS,
      .group = RUNNING,
      .help = "CPUs to use" },
    { "--quiet", VALUE(vf_flag, quiet), .group = RUNNING,
      .help = "print only errors and the score" },
    { "-h", VALUE(vf_flag, help), .group = RUNNING,
      .help = "the same as --help" },
    { "--help", VALUE(vf_flag, help), .group = RUNNING,
      .help = "show this help" },
    { "--version", VALUE(vf_flag, version), .group = RUNNING,
      .help = "show the version" },
    { 0 },
};
/* clang-format on */

static vf_status check_task(const vf_args *args, const vf_train_config *config, vf_error *err)
{
    if (args->operand_count)
        return vf_fail(err, VF_ERR_USAGE, "'%s' follows no option; --help lists them all",
                       args->operands[0]);
    VF_TRY(vf_args_check(args, config, err));
    if (config->labels && !(config->negatives && config->output))
        return vf_fail(err, VF_ERR_USAGE, "--labels needs %s",
                       config->negatives ? "--output MODEL" : "--negatives DIR");
    if (vf_is_standard_stream(config->output))
        return vf_fail(err, VF_ERR_USAGE, "--output needs a file, not -");
    if (!config->labels && !config->model)
        return vf_fail(err, VF_ERR_USAGE,
                       "give --labels, --negatives and --output to train, or --model and --test "
                       "to score; --help says more");
    return VF_OK;
}

static void complete(vf_train_config *config)
{
    vf_hog *hog = &config->settings.hog;
    hog->gamma = true;
    hog->sigma = (float)(hog->block.width + hog->block.height) / 8;
    hog->clip = 0.2F;
    config->settings.mirror = !config->no_mirror;
    config->settings.seed = (uint64_t)config->seed;
    if (!config->threads)
        config->threads = vf_usable_cpus();
}

vf_status vf_train_config_parse(const char **argv, vf_train_config *config, vf_error *err)
{
    vf_args args;
    *config = (vf_train_config){ 0 };
    VF_TRY(vf_args_parse(vf_train_options, argv, config, &args, err));
    if (config->help || config->version)
        return VF_OK;
    complete(config);
    return check_task(&args, config, err);
}

void vf_print_train_help(FILE *out)
{
    fputs("Usage: vflow-train --labels FILE_OR_DIR --negatives DIR --output MODEL [OPTION]...\n"
          "       vflow-train --model FILE --test FILE [OPTION]...\n"
          "Train a detector for vflow --model from labelled images, or score one.\n"
          "\n"
          "Examples:\n"
          "  vflow-train --labels cars.csv --negatives roads/ --label car --output car.model\n"
          "  vflow-train --model car.model --test more-cars.csv\n"
          "\n"
          "A CSV file has the header image,x,y,w,h and a row for each object.\n",
          out);
    vf_help_all(out, vf_train_options);
    fputs("\n"
          "Exit status: 0 done, 1 failed, 2 usage error, 130 or 143 interrupted.\n"
          "'man vflow-train' defines every file and number.\n",
          out);
}
