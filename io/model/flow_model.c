#include "io/model/flow_model.h"

#include <isa-l/crc.h>
#include <stdlib.h>
#include <string.h>

#include "io/formats/safetensors.h"

#define FORMAT "vflow-flow-network"
#define VERSION "1"

/* The weights take about 10. */
enum { MAX_MEBIBYTES = 16 };

/* PyTorch's, in batch normalisation. */
static const double EPSILON = 1e-5;

static int weights_per_output(vf_nn_shape shape)
{
    return shape.inputs * shape.kernel * shape.kernel;
}

static vf_status read_part(const vf_safetensors *file, const vf_net_layer *layer, const char *part,
                           int rank, float *values, vf_error *err)
{
    const vf_nn_shape s = layer->shape;
    char name[sizeof layer->name + 16];
    snprintf(name, sizeof name, "%s.%s", layer->name, part);
    return vf_safetensors_read(file, name, (int[]){ s.outputs, s.inputs, s.kernel, s.kernel }, rank,
                               values, err);
}

static vf_status read_and_fold(const vf_safetensors *file, const vf_net_layer *layer,
                               float *weights, float *bias, vf_error *err)
{
    float scale[VF_NN_MAX_CHANNELS], mean[VF_NN_MAX_CHANNELS], variance[VF_NN_MAX_CHANNELS];
    VF_TRY(read_part(file, layer, "conv.weight", 4, weights, err));
    VF_TRY(read_part(file, layer, "scale", 1, scale, err));
    VF_TRY(read_part(file, layer, "shift", 1, bias, err));
    VF_TRY(read_part(file, layer, "mean", 1, mean, err));
    VF_TRY(read_part(file, layer, "variance", 1, variance, err));
    for (int output = 0; output < layer->shape.outputs; output++) {
        if (variance[output] < 0)
            return vf_refuse(err, file->file.name, 0, "%s has a negative variance", layer->name);
        const float gain = (float)(scale[output] / sqrt(variance[output] + EPSILON));
        bias[output] -= gain * mean[output];
        for (int i = 0; i < weights_per_output(layer->shape); i++, weights++) {
            *weights *= gain;
            if (fabsf(*weights) > VF_NN_LARGEST)
                return vf_refuse(err, file->file.name, 0,
                                 "the weights of %s are too large for half precision", layer->name);
        }
    }
    return VF_OK;
}

static vf_status read_layers(const vf_safetensors *file, vf_flow_model *model, vf_error *err)
{
    vf_net_architecture network;
    vf_net_describe(&network);
    size_t count = 0;
    for (int i = 0; i < network.count; i++) {
        const vf_nn_shape shape = network.layers[i].shape;
        count += (size_t)shape.outputs * (size_t)(weights_per_output(shape) + 1);
    }
    model->weights = malloc(sizeof *model->weights + count * sizeof(float));
    if (!model->weights)
        return vf_fail_memory(err);
    float *next = model->weights->values;
    for (int i = 0; i < network.count; i++) {
        const vf_net_layer *layer = &network.layers[i];
        float *bias = next, *weights = bias + layer->shape.outputs;
        next = weights + layer->shape.outputs * weights_per_output(layer->shape);
        model->weights->layers[i] = (vf_nn_weights){ weights, bias };
        if (layer->is_normed) {
            VF_TRY(read_and_fold(file, layer, weights, bias, err));
        } else {
            VF_TRY(read_part(file, layer, "weight", 4, weights, err));
            VF_TRY(read_part(file, layer, "bias", 1, bias, err));
        }
    }
    model->crc32 = crc32_gzip_refl(0, (uint8_t *)model->weights->values, count * sizeof(float));
    return VF_OK;
}

static vf_status check_format(const vf_safetensors *file, vf_error *err)
{
    if (strcmp(vf_safetensors_metadata(file, "format"), FORMAT) != 0)
        return vf_refuse(err, file->file.name, 0,
                         "not the weights of vflow's flow network: its metadata lack the format %s",
                         FORMAT);
    if (strcmp(vf_safetensors_metadata(file, "version"), VERSION) != 0)
        return vf_refuse(
            err, file->file.name, 0,
            "it is for another version of the flow network; this vflow reads version %s", VERSION);
    return VF_OK;
}

vf_status vf_flow_model_parse(vf_document document, vf_flow_model *model, vf_error *err)
{
    vf_safetensors file;
    vf_status status = vf_safetensors_open(document, &file, err);
    if (status == VF_OK)
        status = check_format(&file, err);
    if (status == VF_OK)
        status = read_layers(&file, model, err);
    vf_safetensors_close(&file);
    return status;
}

vf_status vf_flow_model_read(vf_flow_model *model, vf_error *err)
{
    vf_document document;
    vf_status status = vf_document_load_bytes(model->path, MAX_MEBIBYTES, &document, err);
    if (status == VF_OK)
        status = vf_flow_model_parse(document, model, err);
    vf_document_free(&document);
    return status;
}
