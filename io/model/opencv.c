/* What OpenCV's HOGDescriptor::save() writes. */
#include <stdio.h>
#include <stdlib.h>

#include "io/model/keys.h"
#include "io/model/label.h"

#define AT(member) offsetof(vf_model, hog.member)

/* derivAperture has no effect in OpenCV, and nlevels only limits its search. */
static const vf_key KEYS[] = {
    { "winSize", AT(window), VF_KEY_INT, 2 },
    { "blockSize", AT(block), VF_KEY_INT, 2 },
    { "blockStride", AT(stride), VF_KEY_INT, 2 },
    { "cellSize", AT(cell), VF_KEY_INT, 2 },
    { "nbins", AT(bins), VF_KEY_INT, 1 },
    { "winSigma", AT(sigma), VF_KEY_FLOAT, 1 },
    { "L2HysThreshold", AT(clip), VF_KEY_FLOAT, 1 },
    { "gammaCorrection", AT(gamma), VF_KEY_FLAG, 1 },
    { 0 },
};

/* Files from before OpenCV 3 lack this key. */
static const vf_key SIGNED[] = {
    { "signedGradient", AT(is_signed), VF_KEY_FLAG, 1 },
    { 0 },
};

static vf_status read_hog(const vf_parse_tree *file, const vf_node *descriptor, vf_model *model,
                          vf_error *err)
{
    vf_hog *hog = &model->hog;
    *hog = (vf_hog){ .colour = true, .norm = VF_NORM_L2_HYS };
    VF_TRY(vf_keys_read(file, descriptor, KEYS, model, err));
    if (vf_node_child(descriptor, SIGNED->name))
        VF_TRY(vf_keys_read(file, descriptor, SIGNED, model, err));
    if (hog->sigma < 0)
        hog->sigma = ((float)hog->block.width + (float)hog->block.height) / 8;

    vf_node *node;
    int norm;
    VF_TRY(vf_key_find(file, descriptor, "histogramNormType", &node, err));
    VF_TRY(vf_node_read_numbers(file, node, VF_KEY_INT, 1, &norm, err));
    if (norm != 0)
        return vf_refuse(err, file->name, node->line, "%s: expected 0, for L2-Hys", node->key);
    return vf_keys_check_hog(file, descriptor, hog, false, err);
}

static vf_status read_svm(const vf_parse_tree *file, const vf_node *descriptor, vf_model *model,
                          vf_error *err)
{
    vf_node *node;
    VF_TRY(vf_key_find(file, descriptor, "SVMDetector", &node, err));
    const int weights = vf_hog_features(&model->hog), count = vf_node_count_numbers(node);
    if (count != weights && count != weights + 1)
        return vf_refuse(err, file->name, node->line,
                         "%s: expected %d weights and perhaps a bias, got %d numbers", node->key,
                         weights, count);
    model->weights = calloc((size_t)weights + 1, sizeof *model->weights);
    if (!model->weights)
        return vf_fail_memory(err);
    VF_TRY(vf_node_read_numbers(file, node, VF_KEY_FLOAT, count, model->weights, err));
    model->bias = model->weights[weights];
    return VF_OK;
}

/* The file does not say what it finds, or where. OpenCV's own detectors are of people, who stand in
 * the middle of a window that is twice as high as wide. */
static void assume_object(const char *name, vf_model *model)
{
    const float width = (float)model->hog.window.width, height = (float)model->hog.window.height;
    const bool is_person = height == 2 * width;
    model->object = is_person
                        ? (vf_box){ width * 3 / 16, height / 8, width * 5 / 8, height * 3 / 4 }
                        : (vf_box){ 0, 0, width, height };
    model->min_height = (int)ceilf(model->object.height);
    snprintf(model->label, sizeof model->label, "%s", is_person ? "person" : name);
}

vf_status vf_opencv_read(const vf_parse_tree *file, const vf_node *descriptor, vf_model *model,
                         vf_error *err)
{
    VF_TRY(read_hog(file, descriptor, model, err));
    VF_TRY(read_svm(file, descriptor, model, err));
    assume_object(descriptor->key, model);
    if (vf_model_check_label(model->label, err) != VF_OK)
        return vf_refuse(err, file->name, descriptor->line, "%s", err->message);
    return vf_keys_check_object(file, vf_node_child(descriptor, "winSize"), model, err);
}
