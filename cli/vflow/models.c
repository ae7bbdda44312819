#include "cli/vflow/models.h"

#include <isa-l/crc.h>

#include "core/options/types.h"
#include "io/model/model.h"
#include "io/text.h"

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
        json_array_append_new(list, json_pack("{so sI}", "label", vf_json_text(model->label),
                                              "crc32", (json_int_t)checksum_of(model)));
    return list;
}

static void release_models(void *value)
{
    vf_models *models = value;
    while (models->count > 0)
        vf_model_free(&models->items[--models->count]);
}

const vf_option_type vf_models_type = { .parse = parse_model,
                                        .describe = describe_models,
                                        .release = release_models };

static vf_status check_stride(int window_stride, vf_size blocks, const char *path, vf_error *err)
{
    if (window_stride % blocks.width == 0 && window_stride % blocks.height == 0)
        return VF_OK;
    return vf_fail(err, VF_ERR_USAGE,
                   "--window-stride %d is not a multiple of the block stride of %s, which is %dx%d",
                   window_stride, path ? path : "the built-in model", blocks.width, blocks.height);
}

vf_status vf_models_load(vf_models *models, vf_detect_settings *settings, vf_error *err)
{
    models->count = vf_max(models->count, 1);
    for (int i = 0; i < models->count; i++) {
        const char *path = models->paths[i];
        vf_model *model = &models->items[i];
        VF_TRY(path ? vf_model_read(path, model, err) : vf_model_person(model, err));
        VF_TRY(check_stride(settings->window_stride, model->hog.stride, path, err));
    }
    settings->models = models->items;
    settings->model_count = models->count;
    return VF_OK;
}
