#include "io/onnx/onnx.h"

#include <isa-l/crc.h>
#include <stdlib.h>
#include <string.h>

#include "io/onnx/class_names.h"
#include "io/onnx/graph.h"

enum { USUAL_SIDE = 640, LEAST_OPSET = 11 };

typedef struct {
    const Onnx__ModelProto *model;
    size_t file_bytes;
    int64_t opset;
    const char *input;
    vf_size size; /* its own */
} header;

static const char *metadata(const Onnx__ModelProto *model, const char *key)
{
    for (size_t i = 0; i < model->n_metadata_props; i++)
        if (model->metadata_props[i]->key && strcmp(model->metadata_props[i]->key, key) == 0)
            return model->metadata_props[i]->value;
    return NULL;
}

static bool is_side(int64_t side)
{
    return side >= VF_YOLO_SIDE_MULTIPLE && side <= VF_YOLO_MAX_SIDE &&
           side % VF_YOLO_SIDE_MULTIPLE == 0;
}

/* 0 where the graph leaves it open. */
static int64_t size_along(const Onnx__TensorShapeProto *shape, int axis)
{
    const Onnx__TensorShapeProto__Dimension *dim = shape->dim[axis];
    return dim->value_case == ONNX__TENSOR_SHAPE_PROTO__DIMENSION__VALUE_DIM_VALUE &&
                   dim->dim_value > 0
               ? dim->dim_value
               : 0;
}

/* Ultralytics notes the size of an export with open sides as "[height, width]". */
static int64_t side_of(const header *h, const Onnx__TensorShapeProto *shape, int axis)
{
    const char *noted = metadata(h->model, "imgsz");
    noted = noted ? strchr(noted, axis == 2 ? '[' : ',') : NULL;
    const int64_t declared = size_along(shape, axis);
    return declared ? declared : noted ? strtol(noted + 1, NULL, 10) : USUAL_SIDE;
}

/* Old exports list their weights as inputs too, after the picture. */
static vf_status read_input(header *h, vf_error *err)
{
    const Onnx__GraphProto *graph = h->model->graph;
    const Onnx__TypeProto *type = graph->n_input ? graph->input[0]->type : NULL;
    const Onnx__TensorShapeProto *shape =
        type && type->value_case == ONNX__TYPE_PROTO__VALUE_TENSOR_TYPE ? type->tensor_type->shape
                                                                        : NULL;
    if (!shape || shape->n_dim != 4 || size_along(shape, 1) != 3 || !graph->input[0]->name)
        return vf_fail(err, VF_ERR_INPUT,
                       "not a YOLO detector: its input is not a picture of three planes");
    if (size_along(shape, 0) > 1)
        return vf_fail(err, VF_ERR_INPUT, "it takes batches of %lld; export it with a batch of 1",
                       (long long)size_along(shape, 0));
    const int64_t width = side_of(h, shape, 3), height = side_of(h, shape, 2);
    if (!is_side(width) || !is_side(height))
        return vf_fail(err, VF_ERR_INPUT,
                       "its input is %lldx%lld, but the sides must be multiples of %d, up to %d",
                       (long long)width, (long long)height, VF_YOLO_SIDE_MULTIPLE,
                       VF_YOLO_MAX_SIDE);
    h->input = graph->input[0]->name;
    h->size = (vf_size){ (int)width, (int)height };
    return VF_OK;
}

static vf_status read_header(header *h, vf_error *err)
{
    const Onnx__ModelProto *model = h->model;
    const char *task = metadata(model, "task");
    if (task && strcmp(task, "detect") != 0)
        return vf_fail(err, VF_ERR_INPUT, "not a detector: its task is '%.32s'", task);
    VF_TRY(vf_onnx_check_operators(model->graph, err));
    VF_TRY(read_input(h, err));
    if (model->graph->n_output != 1)
        return vf_fail(err, VF_ERR_INPUT, "not a YOLO detector: it has %zu outputs instead of one",
                       model->graph->n_output);
    for (size_t i = 0; i < model->n_opset_import; i++) {
        const char *domain = model->opset_import[i]->domain;
        if (!domain || !*domain || strcmp(domain, "ai.onnx") == 0)
            h->opset = model->opset_import[i]->version;
    }
    return h->opset >= LEAST_OPSET
               ? VF_OK
               : vf_fail(err, VF_ERR_INPUT, "its opset is %lld; export it with %d or later",
                         (long long)h->opset, LEAST_OPSET);
}

/* Whether grids whose strides double have so many cells together. It notes their strides. */
static bool fits_grids(vf_yolo_network *network, int64_t cells)
{
    for (int first = 4; first <= 16; first *= 2) {
        int64_t sum = 0;
        for (int stride = first; stride <= 128; stride *= 2) {
            sum += (int64_t)(network->size.width / stride) * (network->size.height / stride);
            network->first_stride = first, network->last_stride = stride;
            if (sum == cells)
                return true;
        }
    }
    return false;
}

/* YOLOv8 has a column for each cell, and a softmax. YOLOv5 has three rows, one for each anchor, and
 * YOLOX one. Leaves the output with a row for each box. */
static vf_status recognise(vf_builder *b, vf_onnx_view *output)
{
    vf_yolo_network *network = b->network;
    VF_REQUIRE(b,
               output->rank == 3 && output->sizes[0] == 1 &&
                   !vf_view_is(b, output, VF_STORAGE_CONSTANT) &&
                   !vf_view_is(b, output, VF_STORAGE_PICTURE),
               "not a YOLO detector: its output is no table of boxes");
    const int64_t rows = output->sizes[1], columns = output->sizes[2];
    if (b->has_focus && columns > 5 && fits_grids(network, rows)) {
        network->family = VF_YOLOX;
    } else if (b->has_softmax && rows > 4 && fits_grids(network, columns)) {
        const int64_t stride = output->strides[1];
        network->family = VF_YOLOV8;
        output->sizes[1] = columns, output->strides[1] = output->strides[2];
        output->sizes[2] = rows, output->strides[2] = stride;
    } else {
        network->family = VF_YOLOV5;
        VF_REQUIRE(b, columns > 5 && rows % 3 == 0 && fits_grids(network, rows / 3),
                   "its output of %lldx%lld is not that of YOLOX, YOLOv5, YOLOv8 or YOLO11",
                   (long long)rows, (long long)columns);
    }
    if (network->family != VF_YOLOX || b->has_exp)
        network->first_stride = network->last_stride = 0;
    network->rows = (int)output->sizes[1];
    network->classes = (int)output->sizes[2] - (network->family == VF_YOLOV8 ? 4 : 5);
    VF_REQUIRE(b, network->classes <= VF_MAX_CLASSES, "it has %d classes, and the limit is %d",
               network->classes, VF_MAX_CLASSES);
    return VF_OK;
}

static vf_status build(const header *h, vf_size size, vf_yolo_network **network, vf_error *err)
{
    vf_yolo_network_free(*network);
    if (!(*network = calloc(1, sizeof **network)))
        return vf_fail_memory(err);
    (*network)->size = size;
    vf_builder b;
    vf_onnx_view picture, output;
    vf_status status = vf_builder_begin(&b, *network, h->file_bytes, &picture, err);
    if (status == VF_OK)
        status = vf_onnx_build(&b, h->model->graph, h->opset, h->input, picture, &output);
    if (status == VF_OK)
        status = recognise(&b, &output);
    if (status == VF_OK)
        status = vf_builder_finish(&b, output);
    vf_builder_release(&b);
    return status;
}

static vf_status read_network(header *h, vf_size size, vf_yolo_network **network, vf_error *err)
{
    VF_TRY(read_header(h, err));
    const vf_status status = build(h, size.width ? size : h->size, network, err);
    if (status != VF_ERR_INPUT || !size.width)
        return status;
    /* The size is to blame only if the model's own works. */
    const vf_error cause = *err;
    VF_TRY(build(h, h->size, network, err));
    return vf_fail(err, VF_ERR_USAGE,
                   "it runs at %dx%d, but not at --model-size %dx%d (%s); export it at that size, "
                   "or with a dynamic one",
                   h->size.width, h->size.height, size.width, size.height, cause.message);
}

/* A few bytes of a file can stand for a large struct, so unpacking has a budget. */
static void *allocate(void *spare, size_t bytes)
{
    int64_t *left = spare;
    *left -= (int64_t)bytes + 32;
    return *left >= 0 ? malloc(bytes) : NULL;
}

static void deallocate(void *spare, void *memory)
{
    (void)spare;
    free(memory);
}

vf_status vf_onnx_parse(vf_document file, vf_onnx_request request, vf_yolo_network **network,
                        vf_error *err)
{
    *network = NULL;
    int64_t spare = 2 * (int64_t)file.size + (64 << 20);
    ProtobufCAllocator allocator = { allocate, deallocate, &spare };
    const uint8_t *bytes = (const uint8_t *)file.text;
    Onnx__ModelProto *model = onnx__model_proto__unpack(&allocator, file.size, bytes);
    vf_status status =
        model && model->graph
            ? read_network(&(header){ model, .file_bytes = file.size }, request.size, network, err)
            : vf_fail(err, VF_ERR_INPUT, "%s",
                      spare < 0 ? "it has far more parts than any detector"
                                : "not an ONNX model, or one that is truncated or damaged");
    if (status == VF_OK && *network) {
        (*network)->crc32 = crc32_gzip_refl(0, bytes, file.size);
        status =
            vf_name_classes(*network, file.name, request.labels, metadata(model, "names"), err);
    } else if (status != VF_ERR_MEMORY) {
        const vf_error cause = *err;
        status = vf_fail(err, status, "%s: %s", file.name, cause.message);
    }
    onnx__model_proto__free_unpacked(model, &allocator);
    if (status != VF_OK) {
        vf_yolo_network_free(*network);
        *network = NULL;
    }
    return status;
}

vf_status vf_onnx_read(const char *path, vf_onnx_request request, vf_yolo_network **network,
                       vf_error *err)
{
    *network = NULL;
    vf_document file;
    vf_status status = vf_document_load_bytes(path, VF_ONNX_MAX_MEBIBYTES, &file, err);
    if (status == VF_OK)
        status = vf_onnx_parse(file, request, network, err);
    vf_document_free(&file);
    return status;
}
