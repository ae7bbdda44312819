/* The operators on arrays. */
#include "io/onnx/node.h"

enum { LAST = VF_YOLO_AXES - 1 };

vf_status vf_onnx_elementwise(vf_builder *b, vf_onnx_node *n)
{
    const vf_yolo_function function = (vf_yolo_function)n->variant;
    const vf_onnx_view *like = NULL;
    bool are_constants = true;
    for (int i = 0; i < n->inputs; i++)
        vf_view_widen(n->out, &n->in[i]);
    for (int i = 0; i < n->inputs; i++) {
        const int64_t elements = vf_view_elements(&n->in[i]);
        VF_TRY(vf_view_broadcast(b, &n->in[i], n->out));
        if (vf_view_is(b, &n->in[i], VF_STORAGE_CONSTANT))
            continue;
        are_constants = false;
        like = !like && elements == vf_view_elements(&n->in[i]) ? &n->in[i] : like;
    }
    if (function == VF_YOLO_ADD && vf_view_is_tensor(b, &n->in[0]) &&
        vf_view_is_tensor(b, &n->in[1])) {
        VF_TRY(vf_new_tensor(b, n->out, b->storages[n->in->storage].size, n->in->sizes[1]));
        return vf_add_step(b, (vf_yolo_step){ .type = VF_STEP_SUM },
                           (vf_step_views){ n->in[0], n->in[1], n->out[0] });
    }
    b->has_exp |= function == VF_YOLO_EXP;
    n->out->is_integer = are_constants && n->in->is_integer;
    VF_TRY(are_constants ? vf_new_constant(b, n->out, false, NULL) : vf_new_array(b, n->out, like));
    return vf_apply(b, function, (vf_step_views){ n->in[0], n->in[1], n->out[0] });
}

vf_status vf_onnx_pow(vf_builder *b, vf_onnx_node *n)
{
    const vf_onnx_view *power = &n->in[1];
    VF_REQUIRE(b,
               vf_view_is(b, power, VF_STORAGE_CONSTANT) && vf_view_elements(power) == 1 &&
                   *vf_view_at(b, power, 0) == 2,
               "only squares are supported");
    n->in[1] = n->in[0];
    n->variant = VF_YOLO_MULTIPLY;
    return vf_onnx_elementwise(b, n);
}

/* The view with its axes in this order, where -1 is a new one of size 1. */
static vf_onnx_view arranged(const vf_onnx_view *view, const int order[VF_YOLO_AXES])
{
    vf_onnx_view out = *view;
    out.rank = VF_YOLO_AXES;
    for (int i = 0; i < VF_YOLO_AXES; i++) {
        out.sizes[i] = order[i] < 0 ? 1 : view->sizes[order[i]];
        out.strides[i] = order[i] < 0 ? 0 : view->strides[order[i]];
    }
    return out;
}

vf_status vf_onnx_softmax(vf_builder *b, vf_onnx_node *n)
{
    const int rank = n->in->rank;
    int axis, order[VF_YOLO_AXES] = { -1, -1, -1, -1, -1 };
    VF_TRY(
        vf_resolve_axis(b, vf_integer_attribute(n, "axis", n->opset < 13 ? 1 : -1), rank, &axis));
    VF_REQUIRE(b, n->opset >= 13 || axis == rank - 1, "it is supported only along one axis");
    VF_REQUIRE(b, n->in->sizes[axis] <= VF_YOLO_MAX_DEPTH, "it spans more than %d elements",
               VF_YOLO_MAX_DEPTH);
    for (int i = 0; i < rank; i++)
        order[i == axis ? LAST : i - (i > axis)] = i;
    b->has_softmax = true;
    n->out[0] = n->in[0];
    VF_TRY(vf_new_array(b, n->out, n->in));
    const vf_step_views views = { arranged(n->in, order), .out = arranged(n->out, order) };
    vf_yolo_step step = { .type = VF_STEP_SOFTMAX };
    for (int i = 0; i < VF_YOLO_AXES; i++)
        step.sizes[i] = (int)views.out.sizes[i];
    return vf_add_step(b, step, views);
}

vf_status vf_onnx_matmul(vf_builder *b, vf_onnx_node *n)
{
    const vf_onnx_view *left = &n->in[0], *right = &n->in[1];
    VF_REQUIRE(b, left->rank == 4 && right->rank == 4, "it is supported only on four axes");
    VF_REQUIRE(b,
               left->sizes[0] == right->sizes[0] && left->sizes[1] == right->sizes[1] &&
                   left->sizes[3] == right->sizes[2] && left->sizes[3] > 0,
               "its inputs' shapes do not match");
    VF_REQUIRE(b, left->sizes[3] <= VF_YOLO_MAX_DEPTH, "it spans more than %d elements",
               VF_YOLO_MAX_DEPTH);
    n->out[0] = *left;
    n->out->sizes[3] = right->sizes[3];
    VF_TRY(vf_new_array(b, n->out, NULL));
    vf_yolo_step step = { VF_STEP_PRODUCT, .sizes = { [LAST] = (int)left->sizes[3] } };
    for (int i = 0; i < LAST; i++)
        step.sizes[i] = (int)n->out->sizes[i];
    return vf_add_step(b, step,
                       (vf_step_views){ arranged(left, (int[]){ 0, 1, 2, -1, 3 }),
                                        arranged(right, (int[]){ 0, 1, -1, 3, 2 }),
                                        arranged(n->out, (int[]){ 0, 1, 2, 3, -1 }) });
}
