/* Walks an ONNX graph, node by node. */
#ifndef VF_IO_ONNX_GRAPH_H
#define VF_IO_ONNX_GRAPH_H

#include "io/onnx/node.h"

/* Refuses, by its name, the first operator that is not supported. */
vf_status vf_onnx_check_operators(const Onnx__GraphProto *graph, vf_error *err);

/* Adds the steps of a graph that has passed that check, whose input has this name and view, and
 * gives the view of its first output. */
vf_status vf_onnx_build(vf_builder *b, const Onnx__GraphProto *graph, int64_t opset,
                        const char *input, vf_onnx_view picture, vf_onnx_view *output);

#endif
