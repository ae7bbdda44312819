#include "io/model/model.h"

#include <libavutil/avstring.h>
#include <string.h>

#include "io/model/native.h"
#include "io/text.h"

/* The largest model takes about 9. */
enum { MAX_MEBIBYTES = 16 };

static bool is_printable(int32_t code)
{
    const bool is_control = code < ' ' || (code >= 0x7f && code < 0xa0);
    const bool ends_line = code == 0x2028 || code == 0x2029;
    return !is_control && !ends_line && code != 0xfeff && !vf_reorders_text(code);
}

vf_status vf_model_check_label(const char *label, vf_error *err)
{
    const size_t length = strlen(label);
    bool clean = length >= 1 && length <= VF_MAX_LABEL;
    for (const uint8_t *next = (const uint8_t *)label, *end = next + length; clean && next < end;) {
        int32_t code;
        clean = av_utf8_decode(&code, &next, end, 0) >= 0 && is_printable(code);
    }
    return clean
               ? VF_OK
               : vf_fail(err, VF_ERR_INPUT,
                         "a label must be from 1 to %d bytes of UTF-8, without control characters",
                         VF_MAX_LABEL);
}

static vf_status read_outline(const vf_parse_tree *file, vf_model *model, vf_error *err)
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
    vf_status status = vf_outline_parse((vf_document){ name, bytes, size }, &file, err);
    if (status == VF_OK)
        status = file.count ? read_outline(&file, model, err)
                            : vf_refuse(err, name, 1, "the file holds no model");
    vf_outline_free(&file);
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
