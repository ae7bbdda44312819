#include "cli/vflow/models.h"

#include <fnmatch.h>
#include <string.h>

#include "io/model/model.h"
#include "io/onnx/onnx.h"

enum { MAX_LABEL_MEBIBYTES = 1 };

static bool is_named(const char *path, const char *pattern)
{
    return fnmatch(pattern, path, FNM_CASEFOLD | FNM_EXTMATCH) == 0;
}

static vf_status load_model(vf_models *models, int index, vf_onnx_request request, vf_error *err)
{
    const char *path = models->paths[index];
    if (!path)
        return vf_model_person(&models->items[index], err);
    if (is_named(path, "*.onnx"))
        return vf_onnx_read(path, request, &models->networks[index], err);
    if (is_named(path, "*.@(pt|pth|torchscript|engine|tflite|pb|weights|safetensors|bin)"))
        return vf_refuse(err, path, 0,
                         "networks are read only from .onnx files; export it to ONNX (see NEURAL "
                         "DETECTORS in 'man vflow')");
    return vf_model_read(path, &models->items[index], err);
}

vf_status vf_load_detectors(vf_detect_settings *detect, bool has_threshold, vf_error *err)
{
    vf_models *models = &detect->models;
    vf_onnx_request request = { .size = detect->model_size };
    vf_status status =
        detect->labels ? vf_document_load(detect->labels, MAX_LABEL_MEBIBYTES, &request.labels, err)
                       : VF_OK;
    models->count = vf_max(models->count, 1);
    for (int i = 0; status == VF_OK && i < models->count; i++)
        status = load_model(models, i, request, err);
    vf_document_free(&request.labels);

    detect->least_probability = has_threshold ? detect->threshold : VF_DEFAULT_PROBABILITY;
    if (vf_network_count(models) == models->count)
        detect->threshold = detect->least_probability;
    return status;
}
