/* The detect analysis's options. */
#include <isa-l/crc.h>

#include "core/analyses/detect/detect.h"
#include "core/options/types.h"

static vf_status parse_model(const vf_option *option, const char *text, void *value, vf_error *err)
{
    vf_models *models = value;
    if (models->count == VF_MAX_MODELS)
        return vf_fail(err, VF_ERR_USAGE, "%s can be given at most %d times", option->name,
                       VF_MAX_MODELS);
    return vf_path_type.parse(option, text, (void *)&models->paths[models->count++], err);
}

static uint32_t add_items(uint32_t crc32, const void *items, size_t size, int count)
{
    return count > 0 ? crc32_gzip_refl(crc32, items, size * (size_t)count) : crc32;
}

/* Of all that a search reads, and so the same for a model in any format. */
static uint32_t checksum_of(const vf_model *model)
{
    const vf_hog *hog = &model->hog;
    const vf_forest *forest = &model->forest;
    const struct {
        vf_size sizes[4];
        vf_box object;
        int whole[7];
        float real[8];
    } head = {
        { hog->window, hog->block, hog->stride, hog->cell },
        model->object,
        { hog->bins, hog->is_signed, hog->gamma, hog->colour, (int)hog->norm, model->min_height,
          model->antialias },
        { hog->sigma, hog->clip, model->bias, forest->entry, forest->svm_gain, forest->leaf_gain,
          forest->offset, forest->doubt },
    };
    uint32_t crc32 = add_items(0, &head, sizeof head, 1);
    crc32 = add_items(crc32, model->weights, sizeof *model->weights, vf_hog_features(hog));
    crc32 = add_items(crc32, forest->trees, sizeof *forest->trees, forest->count);
    return add_items(crc32, forest->floors, sizeof *forest->floors, forest->count / VF_TREE_GROUP);
}

static json_t *describe_models(const vf_option *option, const void *value)
{
    (void)option;
    const vf_models *models = value;
    json_t *list = json_array();
    for (const vf_model *model = models->items; model < models->items + models->count; model++)
        json_array_append_new(list, json_pack("{ss sI}", "label", model->label, "crc32",
                                              (json_int_t)checksum_of(model)));
    return list;
}

static void release_models(void *value)
{
    vf_models *models = value;
    while (models->count > 0)
        vf_model_free(&models->items[--models->count]);
}

static const vf_option_type models_type = { .parse = parse_model,
                                            .describe = describe_models,
                                            .release = release_models };

static const vf_need runs = VF_NEED_RUNNING(detect);

#define SETTING(name, member) VF_SETTING(name, vf_detect_settings, member)
#define SPELT(number) #number
#define TEXT(macro) SPELT(macro)

/* clang-format off */
const vf_option vf_detect_options[] = {
    { "--model", "FILE", SETTING(models, models),
      .default_rule = "the built-in one, for people", .needs = &runs, .group = "Detector",
      .help = "what to look for; repeatable" },
    { "--threshold", "SCORE", SETTING(vf_level, threshold),
      .default_text = "0", .min = -1e6, .max = 1e6, .needs = &runs,
      .help = "the least score of a detection" },
    { "--window-stride", "PX", SETTING(vf_integer, window_stride),
      .default_rule = "each model's block stride", .min = 1, .max = VF_MAX_WINDOW,
      .needs = &runs,
      .help = "the distance between windows" },
    { "--scale-step", "RATIO", SETTING(vf_number, scale_step),
      .default_text = TEXT(VF_DEFAULT_SCALE_STEP), .min = 1.01, .max = 2,
      .needs = &runs,
      .help = "from one size of object to the next" },
    { "--min-height", "PX", SETTING(vf_integer, min_height),
      .default_rule = "the model's", .min = 8, .max = VF_MAX_SIDE,
      .needs = &runs,
      .help = "the smallest object, in source pixels" },
    { "--max-height", "PX", SETTING(vf_integer, max_height),
      .min = 8, .max = VF_MAX_SIDE, .needs = &runs,
      .help = "the tallest object, in source pixels" },
    { "--nms", "IOU", SETTING(vf_level, nms),
      .default_text = TEXT(VF_DEFAULT_NMS), .max = 1, .needs = &runs,
      .help = "drop a box that overlaps a better one by more; 1 never" },
    { 0 },
};
/* clang-format on */

vf_status vf_detect_check(const vf_settings *settings, vf_error *err)
{
    const vf_detect_settings *own = VF_SETTINGS_OF(settings, detect);
    if (own->max_height && own->max_height < own->min_height)
        return vf_fail(err, VF_ERR_USAGE, "--max-height (%d) must be at least --min-height (%d)",
                       own->max_height, own->min_height);
    for (int i = 0; i < own->models.count; i++) {
        const vf_size blocks = own->models.items[i].hog.stride;
        const char *path = own->models.paths[i];
        if (own->window_stride % blocks.width || own->window_stride % blocks.height)
            return vf_fail(
                err, VF_ERR_USAGE,
                "--window-stride %d is not a multiple of the block stride of %s, which is %dx%d",
                own->window_stride, path ? path : "the built-in model", blocks.width,
                blocks.height);
    }
    return VF_OK;
}
