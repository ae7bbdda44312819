/* The detect analysis's options. */
#include <isa-l/crc.h>

#include "core/analyses/detect/detect.h"
#include "core/options/scan.h"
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

static json_t *describe_network(const vf_yolo_network *network)
{
    const uint32_t labels = add_items(0, network->labels, sizeof(vf_label), network->classes);
    return json_pack("{si sI sI s[ii]}", "classes", network->classes, "crc32",
                     (json_int_t)network->crc32, "labels_crc32", (json_int_t)labels, "size",
                     network->size.width, network->size.height);
}

static json_t *describe_models(const vf_option *option, const void *value)
{
    (void)option;
    const vf_models *models = value;
    json_t *list = json_array();
    for (int m = 0; m < models->count; m++)
        json_array_append_new(list,
                              models->networks[m]
                                  ? describe_network(models->networks[m])
                                  : json_pack("{ss sI}", "label", models->items[m].label, "crc32",
                                              (json_int_t)checksum_of(&models->items[m])));
    return list;
}

static void release_models(void *value)
{
    vf_models *models = value;
    while (models->count > 0) {
        vf_model_free(&models->items[--models->count]);
        vf_yolo_network_free(models->networks[models->count]);
    }
}

static const vf_option_type models_type = { .parse = parse_model,
                                            .describe = describe_models,
                                            .release = release_models };

static vf_status parse_model_size(const vf_option *option, const char *text, void *value,
                                  vf_error *err)
{
    vf_size *size = value;
    const char *rest = text;
    bool is_size = vf_scan_integer(&rest, option->min, option->max, &size->width);
    size->height = size->width;
    if (is_size && vf_scan_mark(&rest, 'x'))
        is_size = vf_scan_integer(&rest, option->min, option->max, &size->height);
    return is_size && !*rest && size->width % VF_YOLO_SIDE_MULTIPLE == 0 &&
                   size->height % VF_YOLO_SIDE_MULTIPLE == 0
               ? VF_OK
               : vf_expected(option, text, err, "N or WxH, in multiples of %d up to %.0f",
                             VF_YOLO_SIDE_MULTIPLE, option->max);
}

static const vf_option_type model_size_type = { .parse = parse_model_size };

static const vf_need runs = VF_NEED_RUNNING(detect);

#define SETTING(name, member) VF_SETTING(name, vf_detect_settings, member)
#define SPELT(number) #number
#define TEXT(macro) SPELT(macro)

/* clang-format off */
const vf_option vf_detect_options[] = {
    { "--model", "FILE", SETTING(models, models),
      .default_rule = "the built-in one, for people", .needs = &runs, .group = "Detector",
      .help = "a HOG model, or a YOLO one as .onnx; repeatable" },
    { "--model-size", "N|WxH", .type = &model_size_type,
      .offset = offsetof(vf_detect_settings, model_size), .default_rule = "the model's",
      .min = VF_YOLO_SIDE_MULTIPLE, .max = VF_YOLO_MAX_SIDE, .needs = &runs,
      .help = "the input of an ONNX model; larger finds smaller things" },
    { "--labels", "FILE", .type = &vf_path_type, .offset = offsetof(vf_detect_settings, labels),
      .default_rule = "the model's", .needs = &runs,
      .help = "the class names of an ONNX model, one a line" },
    { "--classes", "LIST", SETTING(vf_path, classes), .needs = &runs,
      .help = "report only these labels" },
    { "--threshold", "SCORE", SETTING(vf_level, threshold),
      .default_rule = "0, or " TEXT(VF_DEFAULT_PROBABILITY) " for an ONNX model", .min = -1e6, .max = 1e6, .needs = &runs,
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

/* Beside a HOG model, the recorded threshold does not tell whether networks have their default. */
int vf_detect_describe(const vf_settings *settings, json_t *values)
{
    const vf_detect_settings *own = VF_SETTINGS_OF(settings, detect);
    return vf_network_count(&own->models) && own->least_probability != own->threshold
               ? json_object_set_new(values, "onnx_threshold", json_real(own->least_probability))
               : 0;
}

static vf_status check_networks(const vf_detect_settings *own, vf_error *err)
{
    const vf_models *models = &own->models;
    const int classes = vf_first_class(models, models->count), networks = vf_network_count(models);
    if (!networks && (own->labels || own->model_size.width))
        return vf_fail(err, VF_ERR_USAGE, "%s needs --model FILE.onnx",
                       own->labels ? "--labels" : "--model-size");
    if (networks && (own->least_probability < 0 || own->least_probability > 1))
        return vf_fail(err, VF_ERR_USAGE,
                       "--threshold: an ONNX model's scores are from 0 to 1, got %g",
                       own->least_probability);
    if (classes > VF_MAX_CLASSES)
        return vf_fail(err, VF_ERR_USAGE, "the models have %d classes, and the limit is %d",
                       classes, VF_MAX_CLASSES);
    return own->classes
               ? vf_classes_in(models, "--classes", own->classes, &(vf_class_set){ 0 }, err)
               : VF_OK;
}

vf_status vf_detect_check(const vf_settings *settings, vf_error *err)
{
    const vf_detect_settings *own = VF_SETTINGS_OF(settings, detect);
    if (own->max_height && own->max_height < own->min_height)
        return vf_fail(err, VF_ERR_USAGE, "--max-height (%d) must be at least --min-height (%d)",
                       own->max_height, own->min_height);
    for (int i = 0; i < own->models.count; i++) {
        const vf_size blocks = own->models.items[i].hog.stride;
        const char *path = own->models.paths[i];
        if (own->models.networks[i])
            continue;
        if (own->window_stride % blocks.width || own->window_stride % blocks.height)
            return vf_fail(
                err, VF_ERR_USAGE,
                "--window-stride %d is not a multiple of the block stride of %s, which is %dx%d",
                own->window_stride, path ? path : "the built-in model", blocks.width,
                blocks.height);
    }
    return check_networks(own, err);
}
