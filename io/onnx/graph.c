#include "io/onnx/graph.h"

#include <stdlib.h>
#include <string.h>

enum { MAX_NODES = 16384, ANY = VF_ONNX_MAX_LIST };
/* Of nodes that are built ahead of their place in the list. */
enum { MAX_DEPTH = 8 };

typedef struct {
    const char *name;
    vf_onnx_operator *build;
    int least_inputs, most_inputs, variant;
} operator_row;

static const operator_row operators[] = {
    { "Add", vf_onnx_elementwise, 2, 2, VF_YOLO_ADD },
    { "Cast", vf_onnx_cast, 1, 1, 0 },
    { "Concat", vf_onnx_concat, 1, ANY, 0 },
    { "Constant", vf_onnx_constant, 0, 0, 0 },
    { "ConstantOfShape", vf_onnx_constant_of_shape, 1, 1, 0 },
    { "Conv", vf_onnx_conv, 2, 3, 0 },
    { "Div", vf_onnx_elementwise, 2, 2, VF_YOLO_DIVIDE },
    { "Equal", vf_onnx_equal, 2, 2, 0 },
    { "Exp", vf_onnx_elementwise, 1, 1, VF_YOLO_EXP },
    { "Expand", vf_onnx_expand, 2, 2, 0 },
    { "Gather", vf_onnx_gather, 2, 2, 0 },
    { "Identity", vf_onnx_identity, 1, 1, 0 },
    { "MatMul", vf_onnx_matmul, 2, 2, 0 },
    { "MaxPool", vf_onnx_max_pool, 1, 1, 0 },
    { "Mul", vf_onnx_elementwise, 2, 2, VF_YOLO_MULTIPLY },
    { "Pow", vf_onnx_pow, 2, 2, 0 },
    { "Range", vf_onnx_range, 3, 3, 0 },
    { "Reshape", vf_onnx_reshape, 2, 2, 0 },
    { "Resize", vf_onnx_resize, 1, 4, 0 },
    { "Shape", vf_onnx_shape, 1, 1, 0 },
    { "Sigmoid", vf_onnx_elementwise, 1, 1, VF_YOLO_SIGMOID },
    { "Slice", vf_onnx_slice, 1, 5, 0 },
    { "Softmax", vf_onnx_softmax, 1, 1, 0 },
    { "Split", vf_onnx_split, 1, 2, 0 },
    { "Sub", vf_onnx_elementwise, 2, 2, VF_YOLO_SUBTRACT },
    { "Transpose", vf_onnx_transpose, 1, 1, 0 },
    { "Unsqueeze", vf_onnx_unsqueeze, 1, 2, 0 },
    { "Where", vf_onnx_where, 3, 3, 0 },
};

static const char *text_of(const char *text)
{
    return text ? text : "";
}

static const operator_row *operator_of(const Onnx__NodeProto *node)
{
    const char *domain = text_of(node->domain);
    for (size_t i = 0; i < sizeof operators / sizeof *operators; i++)
        if (strcmp(operators[i].name, text_of(node->op_type)) == 0)
            return !*domain || strcmp(domain, "ai.onnx") == 0 ? &operators[i] : NULL;
    return NULL;
}

vf_status vf_onnx_check_operators(const Onnx__GraphProto *graph, vf_error *err)
{
    if (graph->n_node > MAX_NODES || graph->n_initializer > MAX_NODES)
        return vf_fail(err, VF_ERR_INPUT, "the graph has more than %d nodes or weights", MAX_NODES);
    for (size_t i = 0; i < graph->n_node; i++) {
        const Onnx__NodeProto *node = graph->node[i];
        const operator_row *row = operator_of(node);
        if (!row)
            return vf_fail(
                err, VF_ERR_INPUT,
                "the operator '%.64s' is not supported; vflow runs YOLOX, YOLOv5, YOLOv8 "
                "and YOLO11 detectors that are exported without NMS",
                text_of(node->op_type));
        bool fits = node->n_input >= (size_t)row->least_inputs &&
                    node->n_input <= (size_t)row->most_inputs && node->n_output >= 1 &&
                    node->n_output <= (row->build == vf_onnx_split ? ANY : 1);
        for (int k = 0; fits && k < row->least_inputs; k++)
            fits = *node->input[k];
        if (!fits)
            return vf_fail(err, VF_ERR_INPUT,
                           "%s '%.64s' has the wrong number of inputs or outputs", row->name,
                           text_of(node->name));
    }
    return VF_OK;
}

typedef struct {
    const char *name;
    vf_onnx_view view;             /* without a storage until it is computed */
    const Onnx__NodeProto *writer; /* NULL for the picture and the weights */
    int readers;
    const Onnx__NodeProto *reader[2]; /* the first two */
    bool is_begun; /* its node is built, or waits for its inputs; kept for a node's first output */
    bool is_fused; /* an earlier node has done the work of its node */
} value;

typedef struct {
    value *items; /* by name */
    size_t count;
} values;

static int by_name(const void *a, const void *b)
{
    return strcmp(((const value *)a)->name, ((const value *)b)->name);
}

static value *find(const values *all, const char *name)
{
    return bsearch(&(value){ .name = text_of(name) }, all->items, all->count, sizeof(value),
                   by_name);
}

static vf_status list_values(vf_builder *b, const Onnx__GraphProto *graph, const char *input,
                             values *all)
{
    all->items[all->count++].name = input;
    for (size_t i = 0; i < graph->n_initializer; i++)
        all->items[all->count++].name = text_of(graph->initializer[i]->name);
    for (size_t i = 0; i < graph->n_node; i++)
        for (size_t k = 0; k < graph->node[i]->n_output; k++)
            all->items[all->count++] =
                (value){ graph->node[i]->output[k], .writer = graph->node[i] };
    qsort(all->items, all->count, sizeof(value), by_name);
    for (size_t i = 1; i < all->count; i++)
        VF_REQUIRE(b, by_name(&all->items[i - 1], &all->items[i]), "'%.64s' is defined twice",
                   all->items[i].name);
    for (size_t i = 0; i < graph->n_node; i++) {
        const Onnx__NodeProto *node = graph->node[i];
        for (size_t k = 0; k < node->n_input; k++) {
            value *read = find(all, node->input[k]);
            VF_REQUIRE(b, read || !*node->input[k], "'%.64s' is read, but never defined",
                       node->input[k]);
            if (read && read->readers++ < 2)
                read->reader[read->readers - 1] = node;
        }
    }
    return VF_OK;
}

/* The product, if the only use of x is x * sigmoid(x). */
static value *fuse_silu(const values *all, const value *x)
{
    if (x->readers != 2 || strcmp(x->reader[0]->op_type, "Sigmoid") != 0 ||
        strcmp(x->reader[1]->op_type, "Mul") != 0)
        return NULL;
    value *sigmoid = find(all, x->reader[0]->output[0]);
    value *product = find(all, x->reader[1]->output[0]);
    if (sigmoid->readers != 1 || sigmoid->reader[0] != x->reader[1])
        return NULL;
    sigmoid->is_fused = product->is_fused = true;
    return product;
}

static vf_status build_node(vf_builder *b, const values *all, const Onnx__NodeProto *proto,
                            int64_t opset)
{
    const operator_row *row = operator_of(proto);
    value *first = find(all, proto->output[0]);
    if (first->is_fused)
        return VF_OK;
    vf_onnx_node n = { proto, opset, row->variant, .inputs = (int)proto->n_input,
                       .outputs = (int)proto->n_output };
    for (int i = 0; i < n.inputs; i++) {
        if (!*proto->input[i])
            continue;
        n.in[i] = find(all, proto->input[i])->view;
        VF_REQUIRE(b, n.in[i].storage,
                   "it reads '%.64s' before that is computed: the graph has a cycle, or is out of "
                   "order",
                   proto->input[i]);
    }
    value *product = row->build == vf_onnx_conv ? fuse_silu(all, first) : NULL;
    n.has_silu = product;
    VF_TRY(row->build(b, &n));
    for (int i = 0; i < n.outputs; i++) {
        VF_REQUIRE(b, vf_view_elements(&n.out[i]) || vf_view_is(b, &n.out[i], VF_STORAGE_CONSTANT),
                   "a tensor is empty");
        (product ? product : find(all, proto->output[i]))->view = n.out[i];
    }
    return VF_OK;
}

/* The converter to half precision lists the Casts that it adds after the nodes that read them. */
static vf_status build_after_inputs(vf_builder *b, const values *all, const Onnx__NodeProto *node,
                                    int64_t opset, int depth)
{
    value *first = find(all, node->output[0]);
    if (first->is_begun)
        return VF_OK;
    first->is_begun = true;
    for (size_t i = 0; i < node->n_input && depth < MAX_DEPTH; i++) {
        const value *read = *node->input[i] ? find(all, node->input[i]) : NULL;
        if (read && read->writer)
            VF_TRY(build_after_inputs(b, all, read->writer, opset, depth + 1));
    }
    const vf_status status = build_node(b, all, node, opset);
    if (status == VF_OK)
        return VF_OK;
    const vf_error cause = *b->err;
    return vf_fail(b->err, status, "%s '%.64s': %s", node->op_type,
                   *text_of(node->name) ? node->name : node->output[0], cause.message);
}

static vf_status build_graph(vf_builder *b, const Onnx__GraphProto *graph, int64_t opset,
                             const values *all, vf_onnx_view *output)
{
    for (size_t i = 0; i < graph->n_initializer; i++) {
        const Onnx__TensorProto *tensor = graph->initializer[i];
        VF_TRY(vf_read_tensor(b, tensor, &find(all, tensor->name)->view));
    }
    for (size_t i = 0; i < graph->n_node; i++)
        VF_TRY(build_after_inputs(b, all, graph->node[i], opset, 0));
    const value *result = find(all, graph->output[0]->name);
    VF_REQUIRE(b, result && result->view.storage, "the graph does not compute its output");
    *output = result->view;
    return VF_OK;
}

vf_status vf_onnx_build(vf_builder *b, const Onnx__GraphProto *graph, int64_t opset,
                        const char *input, vf_onnx_view picture, vf_onnx_view *output)
{
    size_t count = 1 + graph->n_initializer;
    for (size_t i = 0; i < graph->n_node; i++)
        count += graph->node[i]->n_output;
    values all = { calloc(count, sizeof(value)), 0 };
    if (!all.items)
        return vf_fail_memory(b->err);
    vf_status status = list_values(b, graph, input, &all);
    if (status == VF_OK) {
        find(&all, input)->view = picture;
        status = build_graph(b, graph, opset, &all, output);
    }
    free(all.items);
    return status;
}
