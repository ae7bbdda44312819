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

static vf_status refuse_unused_options(const vf_train_config *config, const vf_data_set *data,
                                       vf_error *err)
{
    if (config->box.width && !are_crops(data->positives) && !are_crops(data->test))
        return vf_fail(err, VF_ERR_USAGE, "--box needs a folder of crops");
    if (config->images && !are_scenes(data->positives) && !are_scenes(data->test))
        return vf_fail(err, VF_ERR_USAGE, "--images needs CSV, COCO or YOLO labels");
    if (config->category && !category_of(data->positives) && !category_of(data->test))
        return vf_fail(err, VF_ERR_USAGE, "--category needs labels that have categories");
    return VF_OK;
}

static vf_status choose_label(const vf_train_config *config, vf_data_set *data, vf_error *err)
{
    const char *category = category_of(data->positives);
    const bool is_named = category && category[strspn(category, "0123456789,")];
    data->label = config->label ? config->label : is_named ? category : "object";
    vf_error cause;
    if (vf_model_check_label(data->label, &cause) == VF_OK)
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

static vf_status protect_inputs(const vf_train_config *config, const vf_data_set *data,
                                vf_error *err)
{
    const char *output = config->output;
    if (vf_same_file(output, config->labels) ||
        (config->test && vf_same_file(output, config->test)) || includes(data->positives, output) ||
        includes(data->negatives, output) || includes(data->test, output))
        return vf_fail(err, VF_ERR_USAGE, "%s: --output would replace this input", output);
    if (!config->overwrite && vf_save_would_replace(output) && !vf_model_is_native(output))
        return vf_fail(err, VF_ERR_USAGE,
                       "%s: exists and is not a vflow model; give --overwrite to replace it",
                       output);
    return VF_OK;
}

vf_status vf_data_set_open(const vf_train_config *config, vf_data_set *data, vf_error *err)
{
    *data = (vf_data_set){ 0 };
    if (config->output)
        VF_TRY(vf_save_check(config->output, err));
    VF_TRY(open_labels(config, config->labels, &data->positives, err));
    VF_TRY(open_labels(config, config->test, &data->test, err));
    VF_TRY(refuse_unused_options(config, data, err));
    if (!config->labels)
        return VF_OK;
    VF_TRY(choose_label(config, data, err));
    VF_TRY(vf_negatives_open(config->negatives, &data->negatives, err));
    return protect_inputs(config, data, err);
}

void vf_data_set_close(vf_data_set *data)
{
    vf_labels_close(data->positives);
    vf_labels_close(data->negatives);
    vf_labels_close(data->test);
}
