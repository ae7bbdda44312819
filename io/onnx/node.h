/* A node of an ONNX graph as its operator sees it, and the operators. Each turns the views of the
 * node's inputs into those of its outputs. */
#ifndef VF_IO_ONNX_NODE_H
#define VF_IO_ONNX_NODE_H

#include <onnx.pb-c.h>

#include "io/onnx/builder.h"

/* Of a node's inputs, of its outputs, and of a list of integers. */
enum { VF_ONNX_MAX_LIST = 16 };

typedef struct {
    const Onnx__NodeProto *proto;
    int64_t opset;
    int variant;   /* from the table of operators */
    bool has_silu; /* a Conv stands for the Sigmoid and the Mul after it too */
    int inputs, outputs;
    vf_onnx_view in[VF_ONNX_MAX_LIST], out[VF_ONNX_MAX_LIST];
} vf_onnx_node;

typedef struct {
    int count;
    int64_t at[VF_ONNX_MAX_LIST];
} vf_integers;

/* NULL if the node lacks it. */
const Onnx__AttributeProto *vf_attribute(const vf_onnx_node *n, const char *name);
int64_t vf_integer_attribute(const vf_onnx_node *n, const char *name, int64_t otherwise);
/* Whether the attribute is this text, where `usual` is its default. */
bool vf_attribute_is(const vf_onnx_node *n, const char *name, const char *text, const char *usual);
/* From an attribute in older opsets, or a constant input in newer ones; either may be absent (NULL
 * or -1). They are limited to 2^30 either way. */
vf_status vf_node_integers(const vf_builder *b, const vf_onnx_node *n, const char *name, int input,
                           vf_integers *list);
/* Counts a negative axis from the end. */
vf_status vf_resolve_axis(const vf_builder *b, int64_t axis, int rank, int *resolved);
vf_status vf_read_tensor(vf_builder *b, const Onnx__TensorProto *tensor, vf_onnx_view *view);

typedef vf_status vf_onnx_operator(vf_builder *b, vf_onnx_node *n);
/* constants.c */
vf_onnx_operator vf_onnx_constant, vf_onnx_constant_of_shape, vf_onnx_shape, vf_onnx_range,
    vf_onnx_cast, vf_onnx_equal, vf_onnx_where, vf_onnx_gather;
/* views.c */
vf_onnx_operator vf_onnx_identity, vf_onnx_reshape, vf_onnx_unsqueeze, vf_onnx_transpose,
    vf_onnx_expand, vf_onnx_slice, vf_onnx_split, vf_onnx_concat;
/* arithmetic.c; the variant of the first is a vf_yolo_function. */
vf_onnx_operator vf_onnx_elementwise, vf_onnx_pow, vf_onnx_softmax, vf_onnx_matmul;
/* layers.c */
vf_onnx_operator vf_onnx_conv, vf_onnx_max_pool, vf_onnx_resize;

#endif
