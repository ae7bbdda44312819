/* Builds a network's steps from views of storages, so that slices, transposes and most reshapes and
 * concatenations cost nothing. What depends only on constants is computed at once. */
#ifndef VF_IO_ONNX_BUILDER_H
#define VF_IO_ONNX_BUILDER_H

#include "core/analyses/detect/yolo/network.h"

enum { VF_ONNX_MAX_CHANNELS = 8192, VF_ONNX_MAX_ELEMENTS = 1 << 28 };
/* A tensor's real pitch is known only at the end, since it may become part of a concatenation.
 * Until then its views count this many elements from cell to cell. */
enum { VF_ONNX_PITCH = 1 << 16 };

typedef enum {
    VF_STORAGE_CONSTANT,
    VF_STORAGE_PICTURE, /* the graph's input, which only its first layer may read */
    VF_STORAGE_TENSOR,
    VF_STORAGE_ARRAY,
} vf_storage_type;

typedef struct {
    vf_storage_type type;
    int64_t elements;
    float *values; /* of a constant; integers too */
    bool is_borrowed, is_placed;
    vf_size size; /* of a tensor */
    int channels;
    int parent;    /* the tensor that this one is a part of, or 0 */
    size_t offset; /* in that, or among the network's constants */
    int buffer;
} vf_storage;

typedef struct {
    int storage; /* from 1; 0 for no view */
    int rank;
    int64_t offset, sizes[VF_YOLO_AXES], strides[VF_YOLO_AXES];
    bool is_integer;
} vf_onnx_view;

typedef struct {
    vf_onnx_view a, b, out;
} vf_step_views;

typedef struct {
    vf_yolo_network *network;
    vf_error *err;
    vf_storage *storages;
    int storage_count;
    vf_step_views *views; /* for each step */
    int view_count;
    vf_onnx_view cells;                     /* the picture as the letterbox stage writes it */
    int64_t spare_weights, spare_constants; /* elements that may yet be allocated */
    bool has_focus, has_exp, has_softmax;   /* which tell the families apart */
} vf_builder;

/* Failures are VF_ERR_INPUT, with a message that names no file, or VF_ERR_MEMORY. */
#define VF_REQUIRE(builder, rule, ...)                                                             \
    do {                                                                                           \
        if (!(rule))                                                                               \
            return vf_fail((builder)->err, VF_ERR_INPUT, __VA_ARGS__);                             \
    } while (0)

/* Gives the view of the graph's input. Release the builder even after a failure. */
vf_status vf_builder_begin(vf_builder *b, vf_yolo_network *network, size_t file_bytes,
                           vf_onnx_view *picture, vf_error *err);
/* Gives the network its buffers, and the steps their operands. */
vf_status vf_builder_finish(vf_builder *b, vf_onnx_view output);
void vf_builder_release(vf_builder *b);

int64_t vf_view_elements(const vf_onnx_view *view);
bool vf_view_is(const vf_builder *b, const vf_onnx_view *view, vf_storage_type type);
/* Whether it is whole cells of a tensor, from the start of a packet. */
bool vf_view_is_tensor(const vf_builder *b, const vf_onnx_view *view);
bool vf_view_is_contiguous(const vf_onnx_view *view);
vf_status vf_view_check(const vf_builder *b, const vf_onnx_view *view);
/* A constant's element, counted in row-major order. */
float *vf_view_at(const vf_builder *b, const vf_onnx_view *view, int64_t index);
/* Repeats a view as NumPy does, to the sizes of another. */
vf_status vf_view_broadcast(const vf_builder *b, vf_onnx_view *view, const vf_onnx_view *to);
/* Gives `shape` the sizes to which it and the view broadcast. */
void vf_view_widen(vf_onnx_view *shape, const vf_onnx_view *view);

/* These give a view that has its rank and sizes a new storage. A constant has the values that it
 * borrows, or else zeros. An array has its axes in the same order in memory as `like`, if given. */
vf_status vf_new_constant(vf_builder *b, vf_onnx_view *view, bool is_weights, float *borrowed);
vf_status vf_new_array(vf_builder *b, vf_onnx_view *view, const vf_onnx_view *like);
vf_status vf_new_tensor(vf_builder *b, vf_onnx_view *view, vf_size size, int64_t channels);

/* Takes the step's weights, even if it fails. */
vf_status vf_add_step(vf_builder *b, vf_yolo_step step, vf_step_views views);
/* The views have the same sizes. */
vf_status vf_apply(vf_builder *b, vf_yolo_function function, vf_step_views views);
/* These copy a view only if they must. */
vf_status vf_make_contiguous(vf_builder *b, vf_onnx_view *view);
vf_status vf_make_tensor(vf_builder *b, vf_onnx_view *view);

#endif
