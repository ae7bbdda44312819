#include "cli/train/data_set.h"

#include <string.h>

#include "io/file.h"
#include "io/labels/labels.h"
#include "io/model/model.h"
#include "io/store/save.h"

static vf_status open_labels(const vf_train_config *config, const char *path, vf_images **images,
                             vf_error *err)
{
    const vf_labels_request request = { path, config->images, config->category, config->box };
    return path ? vf_labels_open(&request, images, err) : VF_OK;
}

static bool are_crops(const vf_images *images)
{
    return images && vf_labels_are_crops(images);
}

static bool are_scenes(const vf_images *images)
{
    return images && !vf_labels_are_crops(images);
}

static const char *category_of(const vf_images *images)
{
    return images ? vf_labels_category(images) : NULL;
}

static vf_status refuse_idle_options(const vf_train_config *config, const vf_data_set *material,
                                     vf_error *err)
{
    if (config->box.width && !are_crops(material->positives) && !are_crops(material->test))
        return vf_fail(err, VF_ERR_USAGE, "--box needs a folder of crops");
    if (config->images && !are_scenes(material->positives) && !are_scenes(material->test))
        return vf_fail(err, VF_ERR_USAGE, "--images needs CSV, COCO or YOLO labels");
    if (config->category && !category_of(material->positives) && !category_of(material->test))
        return vf_fail(err, VF_ERR_USAGE, "--category needs labels that have categories");
    return VF_OK;
}

static vf_status choose_label(const vf_train_config *config, vf_data_set *material, vf_error *err)
{
    const char *category = category_of(material->positives);
    const bool is_named = category && category[strspn(category, "0123456789,")];
    material->label = config->label ? config->label : is_named ? category : "object";
    vf_error cause;
    if (vf_model_check_label(material->label, &cause) == VF_OK)
        return VF_OK;
    return vf_fail(err, VF_ERR_USAGE, "%s: %s",
                   config->label ? "--label" : "the category will not do without --label",
                   cause.message);
}

static bool includes(const vf_images *images, const char *path)
{
    for (int i = 0; images && i < images->count; i++)
        if (vf_same_file(path, vf_labels_path(images, i)))
            return true;
    return false;
}

static vf_status protect_inputs(const vf_train_config *config, const vf_data_set *material,
                                vf_error *err)
{
    const char *output = config->output;
    if (vf_same_file(output, config->labels) ||
        (config->test && vf_same_file(output, config->test)) ||
        includes(material->positives, output) || includes(material->negatives, output) ||
        includes(material->test, output))
        return vf_fail(err, VF_ERR_USAGE, "%s: --output would replace this input", output);
    if (!config->overwrite && vf_save_would_replace(output) && !vf_model_is_native(output))
        return vf_fail(err, VF_ERR_USAGE,
                       "%s: exists and is not a vflow model; give --overwrite to replace it",
                       output);
    return VF_OK;
}

vf_status vf_data_set_open(const vf_train_config *config, vf_data_set *material, vf_error *err)
{
    *material = (vf_data_set){ 0 };
    if (config->output)
        VF_TRY(vf_save_check(config->output, err));
    VF_TRY(open_labels(config, config->labels, &material->positives, err));
    VF_TRY(open_labels(config, config->test, &material->test, err));
    VF_TRY(refuse_idle_options(config, material, err));
    if (!config->labels)
        return VF_OK;
    VF_TRY(choose_label(config, material, err));
    VF_TRY(vf_negatives_open(config->negatives, &material->negatives, err));
    return protect_inputs(config, material, err);
}

void vf_data_set_close(vf_data_set *material)
{
    vf_labels_close(material->positives);
    vf_labels_close(material->negatives);
    vf_labels_close(material->test);
}
