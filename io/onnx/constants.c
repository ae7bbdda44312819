/* The operators with which exporters compute shapes and grids. They take only constants. */
#include "io/onnx/node.h"

static vf_status require_constants(const vf_builder *b, const vf_onnx_node *n)
{
    for (int i = 0; i < n->inputs; i++)
        VF_REQUIRE(b, vf_view_is(b, &n->in[i], VF_STORAGE_CONSTANT),
                   "it is supported only on constants");
    return VF_OK;
}

vf_status vf_onnx_constant(vf_builder *b, vf_onnx_node *n)
{
    const Onnx__AttributeProto *value = vf_attribute(n, "value");
    VF_REQUIRE(b, value && value->t, "its value is no tensor");
    return vf_read_tensor(b, value->t, n->out);
}

vf_status vf_onnx_constant_of_shape(vf_builder *b, vf_onnx_node *n)
{
    n->in[1] = n->in[0];
    VF_TRY(vf_attribute(n, "value") ? vf_onnx_constant(b, n)
                                    : vf_new_constant(b, n->out, false, NULL));
    VF_REQUIRE(b, vf_view_elements(n->out) == 1, "its value is not one number");
    n->in[0] = n->out[0];
    n->in[0].rank = 0;
    return vf_onnx_expand(b, n);
}

vf_status vf_onnx_shape(vf_builder *b, vf_onnx_node *n)
{
    VF_REQUIRE(b, !vf_attribute(n, "start") && !vf_attribute(n, "end"),
               "a part of a shape is not supported");
    n->out[0] = (vf_onnx_view){ .rank = 1, .sizes = { n->in->rank }, .is_integer = true };
    VF_TRY(vf_new_constant(b, n->out, false, NULL));
    for (int i = 0; i < n->in->rank; i++)
        *vf_view_at(b, n->out, i) = (float)n->in->sizes[i];
    return VF_OK;
}

vf_status vf_onnx_range(vf_builder *b, vf_onnx_node *n)
{
    VF_TRY(require_constants(b, n));
    double given[3]; /* the start, the limit and the step */
    for (int i = 0; i < 3; i++) {
        VF_REQUIRE(b, vf_view_elements(&n->in[i]) == 1, "an input is not one number");
        given[i] = *vf_view_at(b, &n->in[i], 0);
    }
    const double count = fmax(ceil((given[1] - given[0]) / given[2]), 0);
    VF_REQUIRE(b, count <= VF_ONNX_MAX_ELEMENTS, "the range is too long");
    n->out[0] =
        (vf_onnx_view){ .rank = 1, .sizes = { (int64_t)count }, .is_integer = n->in->is_integer };
    VF_TRY(vf_new_constant(b, n->out, false, NULL));
    for (int i = 0; i < (int)count; i++)
        *vf_view_at(b, n->out, i) = (float)(given[0] + i * given[2]);
    return VF_OK;
}

/* Precision is the back end's to choose, so a cast between floats changes nothing. */
vf_status vf_onnx_cast(vf_builder *b, vf_onnx_node *n)
{
    const int64_t to = vf_integer_attribute(n, "to", 0);
    n->out[0] = n->in[0];
    n->out->is_integer =
        to == ONNX__TENSOR_PROTO__DATA_TYPE__INT64 || to == ONNX__TENSOR_PROTO__DATA_TYPE__INT32;
    VF_REQUIRE(b,
               n->out->is_integer || to == ONNX__TENSOR_PROTO__DATA_TYPE__FLOAT ||
                   to == ONNX__TENSOR_PROTO__DATA_TYPE__FLOAT16,
               "ONNX's data type %lld is not supported", (long long)to);
    if (!n->out->is_integer)
        return VF_OK;
    VF_TRY(require_constants(b, n));
    VF_TRY(vf_new_constant(b, n->out, false, NULL));
    return vf_apply(b, VF_YOLO_COPY, (vf_step_views){ n->in[0], .out = n->out[0] });
}

/* Gives the inputs and a new output the same sizes. */
static vf_status broadcast_all(vf_builder *b, vf_onnx_node *n)
{
    VF_TRY(require_constants(b, n));
    for (int i = 0; i < n->inputs; i++)
        vf_view_widen(n->out, &n->in[i]);
    for (int i = 0; i < n->inputs; i++)
        VF_TRY(vf_view_broadcast(b, &n->in[i], n->out));
    n->out->is_integer = n->in[1].is_integer;
    return vf_new_constant(b, n->out, false, NULL);
}

vf_status vf_onnx_equal(vf_builder *b, vf_onnx_node *n)
{
    VF_TRY(broadcast_all(b, n));
    for (int64_t i = 0; i < vf_view_elements(n->out); i++)
        *vf_view_at(b, n->out, i) =
            (float)(*vf_view_at(b, &n->in[0], i) == *vf_view_at(b, &n->in[1], i));
    return VF_OK;
}

vf_status vf_onnx_where(vf_builder *b, vf_onnx_node *n)
{
    VF_TRY(broadcast_all(b, n));
    for (int64_t i = 0; i < vf_view_elements(n->out); i++)
        *vf_view_at(b, n->out, i) =
            *vf_view_at(b, &n->in[*vf_view_at(b, n->in, i) != 0 ? 1 : 2], i);
    return VF_OK;
}

vf_status vf_onnx_gather(vf_builder *b, vf_onnx_node *n)
{
    VF_TRY(require_constants(b, n));
    VF_REQUIRE(b, n->in->rank == 1, "it is supported only on lists");
    vf_integers indices;
    VF_TRY(vf_node_integers(b, n, NULL, 1, &indices));
    n->out[0] = n->in[1];
    n->out->is_integer = n->in->is_integer;
    VF_TRY(vf_new_constant(b, n->out, false, NULL));
    for (int i = 0; i < indices.count; i++) {
        const int64_t at = indices.at[i] + (indices.at[i] < 0 ? n->in->sizes[0] : 0);
        VF_REQUIRE(b, at >= 0 && at < n->in->sizes[0], "an index is out of range");
        *vf_view_at(b, n->out, i) = *vf_view_at(b, n->in, at);
    }
    return VF_OK;
}
