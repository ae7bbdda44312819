#include "io/model/model.h"

#include "io/model/native.h"

/* The largest model takes about 9. */
enum { MAX_MEBIBYTES = 16 };

static vf_status read_model(const vf_parse_tree *file, vf_model *model, vf_error *err)
{
    const vf_node *top = file->nodes;
    if (vf_node_child(top, VF_MODEL_FORMAT_KEY))
        return vf_native_read(file, model, err);
    if (top->first && top->first->key && vf_node_child(top->first, "winSize"))
        return vf_opencv_read(file, top->first, model, err);
    return vf_refuse(err, file->name, top->line,
                     "neither a vflow model nor a HOG descriptor saved by OpenCV");
}

vf_status vf_model_parse(const char *name, const void *bytes, size_t size, vf_model *model,
                         vf_error *err)
{
    *model = (vf_model){ 0 };
    vf_parse_tree file;
    vf_status status = vf_parse_tree_read((vf_document){ name, bytes, size }, &file, err);
    if (status == VF_OK)
        status = file.count ? read_model(&file, model, err)
                            : vf_refuse(err, name, 1, "the file holds no model");
    vf_parse_tree_free(&file);
    if (status != VF_OK)
        vf_model_free(model);
    return status;
}

vf_status vf_model_read(const char *path, vf_model *model, vf_error *err)
{
    *model = (vf_model){ 0 };
    vf_document document;
    vf_status status = vf_document_load(path, MAX_MEBIBYTES, &document, err);
    if (status == VF_OK)
        status = vf_model_parse(path, document.text, document.size, model, err);
    vf_document_free(&document);
    return status;
}
