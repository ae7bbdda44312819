#include "io/model/native.h"

#include <stdlib.h>

#define AT(member) offsetof(vf_model, member)

const vf_key vf_top_keys[] = {
    { "label", AT(label), VF_KEY_LABEL, 1 },
    { "object", AT(object), VF_KEY_FLOAT, 4 },
    { "min_height", AT(min_height), VF_KEY_INT, 1 },
    { "antialias", AT(antialias), VF_KEY_FLAG, 1 },
    { 0 },
};

const vf_key vf_hog_keys[] = {
    { "window", AT(hog.window), VF_KEY_INT, 2 },
    { "block", AT(hog.block), VF_KEY_INT, 2 },
    { "block_stride", AT(hog.stride), VF_KEY_INT, 2 },
    { "cell", AT(hog.cell), VF_KEY_INT, 2 },
    { "bins", AT(hog.bins), VF_KEY_INT, 1 },
    { "signed", AT(hog.is_signed), VF_KEY_FLAG, 1 },
    { "gamma", AT(hog.gamma), VF_KEY_FLAG, 1 },
    { "colour", AT(hog.colour), VF_KEY_FLAG, 1 },
    { "sigma", AT(hog.sigma), VF_KEY_FLOAT, 1 },
    { "norm", AT(hog.norm), VF_KEY_NORM, 1 },
    { "clip", AT(hog.clip), VF_KEY_FLOAT, 1 },
    { 0 },
};

const vf_key vf_forest_keys[] = {
    { "entry", AT(forest.entry), VF_KEY_FLOAT, 1 },
    { "svm_gain", AT(forest.svm_gain), VF_KEY_FLOAT, 1 },
    { "leaf_gain", AT(forest.leaf_gain), VF_KEY_FLOAT, 1 },
    { "offset", AT(forest.offset), VF_KEY_FLOAT, 1 },
    { "doubt", AT(forest.doubt), VF_KEY_FLOAT, 1 },
    { 0 },
};

const vf_key vf_svm_keys[] = {
    { "bias", AT(bias), VF_KEY_FLOAT, 1 },
    { 0 },
};

static vf_status check_format(const vf_parse_tree *file, vf_error *err)
{
    vf_node *node;
    int format;
    VF_TRY(vf_key_find(file, file->nodes, VF_MODEL_FORMAT_KEY, &node, err));
    VF_TRY(vf_node_read_numbers(file, node, VF_KEY_INT, 1, &format, err));
    if (format > VF_MODEL_FORMAT)
        return vf_refuse(
            err, file->name, node->line,
            "this model has format %d and needs a newer vflow; this one reads format %d", format,
            VF_MODEL_FORMAT);
    if (format < 1)
        return vf_refuse(err, file->name, node->line, "there is no model format %d", format);
    return VF_OK;
}

/* Each of these takes its numbers from *next, and tells whether they are in range. */

static bool take_probe(const int **next, vf_size window, vf_probe *probe)
{
    const int x = *(*next)++, y = *(*next)++, channel = *(*next)++;
    *probe = (vf_probe){ (uint8_t)x, (uint8_t)y, (uint8_t)channel };
    return x >= 0 && x < window.width / VF_SQUARE && y >= 0 && y < window.height / VF_SQUARE &&
           channel >= 0 && channel < VF_CHANNELS;
}

static bool take_short(const int **next, int16_t *value)
{
    *value = (int16_t) * *next;
    return *value == *(*next)++;
}

static vf_status read_tree(const vf_parse_tree *file, vf_node *node, vf_size window, vf_tree *tree,
                           vf_error *err)
{
    enum { SPLIT_NUMBERS = 7, NUMBERS = (VF_LEAVES - 1) * SPLIT_NUMBERS + VF_LEAVES };
    int numbers[NUMBERS];
    VF_TRY(vf_node_read_numbers(file, node, VF_KEY_INT, NUMBERS, numbers, err));
    const int *next = numbers;
    bool fits = true;
    for (vf_split *split = tree->splits; split < tree->splits + (VF_LEAVES - 1); split++) {
        if (!take_probe(&next, window, &split->a) || !take_probe(&next, window, &split->b))
            return vf_refuse(err, file->name, node->line,
                             "a tree looks outside the window's %dx%d squares or %d channels",
                             window.width / VF_SQUARE, window.height / VF_SQUARE, VF_CHANNELS);
        fits &= take_short(&next, &split->threshold);
    }
    for (int i = 0; i < VF_LEAVES; i++)
        fits &= take_short(&next, &tree->leaves[i]);
    return fits ? VF_OK
                : vf_refuse(err, file->name, node->line,
                            "a tree's thresholds and leaves must be from %d to %d", INT16_MIN,
                            INT16_MAX);
}

static vf_status read_forest(const vf_parse_tree *file, vf_model *model, vf_error *err)
{
    vf_forest *forest = &model->forest;
    vf_node *section, *trees, *floors;
    VF_TRY(vf_key_find(file, file->nodes, "forest", &section, err));
    VF_TRY(vf_keys_read(file, section, vf_forest_keys, model, err));
    VF_TRY(vf_key_find(file, section, "trees", &trees, err));
    VF_TRY(vf_key_find(file, section, "floors", &floors, err));
    for (const vf_node *tree = trees->first; tree; tree = tree->next)
        forest->count++;
    const int groups = forest->count / VF_TREE_GROUP;
    if (!groups || forest->count % VF_TREE_GROUP || forest->count > VF_MAX_TREES)
        return vf_refuse(err, file->name, trees->line,
                         "trees: expected a multiple of %d from %d to %d, got %d", VF_TREE_GROUP,
                         VF_TREE_GROUP, VF_MAX_TREES, forest->count);
    forest->trees = calloc((size_t)forest->count, sizeof *forest->trees);
    forest->floors = calloc((size_t)groups, sizeof *forest->floors);
    if (!forest->trees || !forest->floors)
        return vf_fail_memory(err);
    vf_tree *tree = forest->trees;
    for (vf_node *node = trees->first; node; node = node->next)
        VF_TRY(read_tree(file, node, model->hog.window, tree++, err));
    return vf_node_read_numbers(file, floors, VF_KEY_INT, groups, forest->floors, err);
}

static vf_status read_svm(const vf_parse_tree *file, const vf_node *svm, vf_model *model,
                          vf_error *err)
{
    const int count = vf_hog_features(&model->hog);
    vf_node *weights;
    VF_TRY(vf_keys_read(file, svm, vf_svm_keys, model, err));
    VF_TRY(vf_key_find(file, svm, "weights", &weights, err));
    model->weights = calloc((size_t)count, sizeof *model->weights);
    if (!model->weights)
        return vf_fail_memory(err);
    return vf_node_read_numbers(file, weights, VF_KEY_FLOAT, count, model->weights, err);
}

/* A misspelt "forest" would otherwise give a working model with other scores. */
static vf_status refuse_unknown_keys(const vf_parse_tree *file, vf_error *err)
{
    for (const vf_node *node = file->nodes + 1; node < file->nodes + file->count; node++)
        if (node->key && !node->target)
            return vf_refuse(err, file->name, node->line, "unknown key '%.40s'", node->key);
    return VF_OK;
}

vf_status vf_native_read(const vf_parse_tree *file, vf_model *model, vf_error *err)
{
    const vf_node *top = file->nodes;
    const bool with_trees = vf_node_child(top, "forest");
    vf_node *hog, *svm;
    VF_TRY(check_format(file, err));
    /* svm is written last, so looking for it first reports a truncated file as such. */
    VF_TRY(vf_key_find(file, top, "svm", &svm, err));
    VF_TRY(vf_key_find(file, top, "hog", &hog, err));
    VF_TRY(vf_keys_read(file, top, vf_top_keys, model, err));
    VF_TRY(vf_keys_read(file, hog, vf_hog_keys, model, err));
    VF_TRY(vf_keys_check_hog(file, hog, &model->hog, with_trees, err));
    VF_TRY(vf_keys_check_object(file, top, model, err));
    if (with_trees)
        VF_TRY(read_forest(file, model, err));
    VF_TRY(read_svm(file, svm, model, err));
    return refuse_unknown_keys(file, err);
}
