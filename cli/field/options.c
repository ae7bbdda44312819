/* vflow-field's option table. A new option is a row here and a paragraph in man/vflow-field.1. */
#include "cli/field/options.h"

#include "cli/args/help.h"
#include "cli/args/parser.h"
#include "core/options/types.h"
#include "core/shapes.h"
#include "io/file.h"
#include "io/name.h"
#include "io/path.h"

/* Both in the order of vf_field_format. */
static const char *const format_names[] = { "flo", "color", "kitti", "npy", "pfm", NULL };
const char *const vf_field_extensions[] = { ".flo", ".png", ".png", ".npy", ".pfm", NULL };

static bool compares(const void *config, const void *unused)
{
    (void)unused;
    return ((const vf_field_config *)config)->compares;
}

static bool converts(const void *config, const void *unused)
{
    return !compares(config, unused);
}

static bool paints(const void *config, const void *unused)
{
    (void)unused;
    return ((const vf_field_config *)config)->format == VF_FIELD_COLOR;
}

static const vf_need comparing = { "the command compare", .met = compares };
static const vf_need converting = { "the command convert", .met = converts };
static const vf_need painting = { "--format color", paints, .within = &converting };

#define VALUE(name, member) .type = &name##_type, .offset = offsetof(vf_field_config, member)

#define CONVERT "For convert"
#define COMPARE "For compare"
#define RUNNING "Running"

/* clang-format off */
const vf_option vf_field_options[] = {
    { "--format", "NAME", VALUE(vf_choice, format), .choices = format_names,
      .default_rule = "by extension; color for .png or a folder", .needs = &converting,
      .group = CONVERT,
      .help = "what to write:" },
    { "--max-flow", "PX", VALUE(vf_number, max_flow), .min = 0.001, .max = VF_MAX_SIDE,
      .default_rule = "each field's longest known vector", .needs = &painting, .group = CONVERT,
      .help = "the length that is drawn fully saturated" },

    { "--errors", "PATH", VALUE(vf_path, output), .needs = &comparing, .group = COMPARE,
      .help = "draw the errors in a .png file, or a folder of them" },
    { "--json", VALUE(vf_flag, json), .needs = &comparing, .group = COMPARE,
      .help = "print JSON Lines in place of the table" },

    { "--overwrite", VALUE(vf_flag, overwrite), .group = RUNNING,
      .help = "replace existing files whose contents differ" },
    { "--quiet", VALUE(vf_flag, quiet), .group = RUNNING,
      .help = "print only errors, warnings and scores" },
    { "-h", VALUE(vf_flag, help), .group = RUNNING,
      .help = "the same as --help" },
    { "--help", VALUE(vf_flag, help), .group = RUNNING,
      .help = "show this help" },
    { "--version", VALUE(vf_flag, version), .group = RUNNING,
      .help = "show the version" },
    { 0 },
};
/* clang-format on */

static vf_status take_command(const vf_args *args, vf_field_config *config, vf_error *err)
{
    const char *const *words = args->operands;
    if (!args->operand_count)
        return vf_fail(err, VF_ERR_USAGE,
                       "give convert IN OUT, or compare FLOW TRUTH; --help says more");
    config->compares = strcmp(words[0], "compare") == 0;
    if (!config->compares && strcmp(words[0], "convert") != 0)
        return vf_fail(err, VF_ERR_USAGE, "unknown command '%s'; there are convert and compare",
                       words[0]);
    if (args->operand_count != 3)
        return vf_fail(err, VF_ERR_USAGE, "%s takes two files or folders, %s, and got %d", words[0],
                       config->compares ? "FLOW and TRUTH" : "IN and OUT", args->operand_count - 1);
    config->flow = words[1];
    *(config->compares ? &config->truth : &config->output) = words[2];
    if (!*words[1] || !*words[2])
        return vf_fail(err, VF_ERR_USAGE, "%s got an empty name", words[0]);
    if (vf_is_standard_stream(words[1]) || vf_is_standard_stream(words[2]) ||
        vf_is_standard_stream(config->output))
        return vf_fail(err, VF_ERR_USAGE, "%s needs files or folders, not -", words[0]);
    return VF_OK;
}

/* The first format with the path's extension, or -1. */
static int format_of(const char *path)
{
    for (int i = 0; vf_field_extensions[i]; i++)
        if (strcasecmp(vf_path_extension(path), vf_field_extensions[i]) == 0)
            return i;
    return -1;
}

static vf_status resolve_output(const vf_args *args, vf_field_config *config, vf_error *err)
{
    const char *path = config->output;
    config->output_is_folder = !*vf_path_last(path) || vf_is_directory(path);
    const int named = config->output_is_folder ? -1 : format_of(path);
    config->output_is_file = named >= 0;
    config->format_is_given = vf_args_given(args, "--format");
    if (!config->format_is_given)
        config->format = named < 0 || config->compares ? VF_FIELD_COLOR : (vf_field_format)named;
    VF_TRY(vf_args_check(args, config, err));

    const char *extension = vf_field_extensions[config->format];
    if (named >= 0 && strcmp(vf_field_extensions[named], extension) != 0)
        return vf_fail(err, VF_ERR_USAGE, "%s: what is to be written there needs the extension %s",
                       path, extension);
    return VF_OK;
}

vf_status vf_field_config_parse(const char **argv, vf_field_config *config, vf_error *err)
{
    vf_args args;
    *config = (vf_field_config){ 0 };
    VF_TRY(vf_args_parse(vf_field_options, argv, config, &args, err));
    if (config->help || config->version)
        return VF_OK;
    VF_TRY(take_command(&args, config, err));
    return config->output ? resolve_output(&args, config, err) : vf_args_check(&args, config, err);
}

void vf_print_field_help(FILE *out)
{
    fputs("Usage: vflow-field convert IN OUT [OPTION]...\n"
          "       vflow-field compare FLOW TRUTH [OPTION]...\n"
          "Convert, picture and score optical flow in .flo, KITTI PNG, .npy and PFM files,\n"
          "or in folders of them.\n"
          "\n"
          "Examples:\n"
          "  vflow-field convert flow.flo picture.png\n"
          "  vflow-field convert out/ submission/ --format kitti\n"
          "  vflow-field compare flow.flo truth.png --errors errors.png\n"
          "\n"
          "compare prints epe, the mean end-point error in pixels, and fl, the percentage\n"
          "of pixels that are off by more than both 3 pixels and 5 % of the true length.\n",
          out);
    vf_help_all(out, vf_field_options);
    fputs("\n"
          "Exit status: 0 done, 1 failed, 2 usage error, 3 some fields failed,\n"
          "130 or 143 interrupted.\n"
          "'man vflow-field' defines every file and number.\n",
          out);
}
