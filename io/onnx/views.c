/* The operators that only rearrange elements. */
#include "io/onnx/node.h"

vf_status vf_onnx_identity(vf_builder *b, vf_onnx_node *n)
{
    (void)b;
    n->out[0] = n->in[0];
    return VF_OK;
}

static vf_status shape_of(const vf_builder *b, const vf_onnx_node *n, vf_onnx_view *shape)
{
    vf_integers sizes;
    VF_TRY(vf_node_integers(b, n, NULL, 1, &sizes));
    VF_REQUIRE(b, sizes.count <= VF_YOLO_AXES, "a tensor has more than %d axes", VF_YOLO_AXES);
    *shape = (vf_onnx_view){ .rank = sizes.count };
    for (int i = 0; i < sizes.count; i++)
        shape->sizes[i] = sizes.at[i];
    return VF_OK;
}

/* Gives `to` strides over the memory of `from`, if there are any. Each of its axes, from the last,
 * takes a factor of a run of evenly spaced elements. */
static bool restride(const vf_onnx_view *from, vf_onnx_view *to)
{
    int64_t run = 1, stride = 1;
    for (int axis = to->rank - 1, next = from->rank - 1; axis >= 0; axis--) {
        const int64_t size = to->sizes[axis];
        for (; run % size; run *= from->sizes[next--]) {
            if (run == 1)
                stride = from->strides[next];
            else if (from->sizes[next] > 1 && from->strides[next] != run * stride)
                return false;
        }
        to->strides[axis] = stride;
        stride *= size;
        run /= size;
    }
    return true;
}

vf_status vf_onnx_reshape(vf_builder *b, vf_onnx_node *n)
{
    vf_onnx_view *in = n->in, *out = n->out;
    VF_TRY(shape_of(b, n, out));
    int open = -1;
    for (int i = 0; i < out->rank; i++) {
        if (out->sizes[i] == 0 && i < in->rank)
            out->sizes[i] = in->sizes[i];
        if (out->sizes[i] == -1 && open < 0)
            out->sizes[open = i] = 1;
    }
    VF_TRY(vf_view_check(b, out));
    const int64_t elements = vf_view_elements(in);
    VF_REQUIRE(b, elements && vf_view_elements(out), "a tensor is empty");
    if (open >= 0)
        out->sizes[open] = elements / vf_view_elements(out);
    VF_REQUIRE(b, vf_view_elements(out) == elements, "%lld elements do not fit the new shape",
               (long long)elements);
    if (!restride(in, out)) {
        VF_TRY(vf_make_contiguous(b, in));
        restride(in, out);
    }
    out->storage = in->storage, out->offset = in->offset, out->is_integer = in->is_integer;
    return VF_OK;
}

vf_status vf_onnx_unsqueeze(vf_builder *b, vf_onnx_node *n)
{
    vf_integers axes;
    VF_TRY(vf_node_integers(b, n, "axes", 1, &axes));
    vf_onnx_view *out = n->out;
    *out = n->in[0];
    out->rank += axes.count;
    VF_REQUIRE(b, out->rank <= VF_YOLO_AXES, "a tensor has more than %d axes", VF_YOLO_AXES);
    bool is_new[VF_YOLO_AXES] = { false };
    for (int i = 0, axis; i < axes.count; i++) {
        VF_TRY(vf_resolve_axis(b, axes.at[i], out->rank, &axis));
        VF_REQUIRE(b, !is_new[axis], "an axis comes twice");
        is_new[axis] = true;
    }
    for (int i = 0, from = 0; i < out->rank; from += !is_new[i++]) {
        out->sizes[i] = is_new[i] ? 1 : n->in->sizes[from];
        out->strides[i] = is_new[i] ? 0 : n->in->strides[from];
    }
    return VF_OK;
}

vf_status vf_onnx_transpose(vf_builder *b, vf_onnx_node *n)
{
    vf_integers order;
    VF_TRY(vf_node_integers(b, n, "perm", -1, &order));
    const int rank = n->in->rank;
    VF_REQUIRE(b, !order.count || order.count == rank, "its order does not list every axis");
    n->out[0] = n->in[0];
    bool is_taken[VF_YOLO_AXES] = { false };
    for (int i = 0, axis; i < rank; i++) {
        VF_TRY(vf_resolve_axis(b, order.count ? order.at[i] : rank - 1 - i, rank, &axis));
        VF_REQUIRE(b, !is_taken[axis], "an axis comes twice");
        is_taken[axis] = true;
        n->out->sizes[i] = n->in->sizes[axis], n->out->strides[i] = n->in->strides[axis];
    }
    return VF_OK;
}

vf_status vf_onnx_expand(vf_builder *b, vf_onnx_node *n)
{
    vf_onnx_view shape;
    VF_TRY(shape_of(b, n, &shape));
    vf_view_widen(&shape, n->in);
    n->out[0] = n->in[0];
    return vf_view_broadcast(b, n->out, &shape);
}

static vf_onnx_view part_of(vf_onnx_view view, int axis, int64_t start, int64_t count, int64_t step)
{
    view.offset += count ? start * view.strides[axis] : 0;
    view.strides[axis] *= count > 1 ? step : 1;
    view.sizes[axis] = count;
    return view;
}

static int64_t within(int64_t at, int64_t size)
{
    return vf_clamp((int)(at < 0 ? at + size : at), 0, (int)size);
}

vf_status vf_onnx_slice(vf_builder *b, vf_onnx_node *n)
{
    vf_integers starts, ends, axes, steps;
    VF_TRY(vf_node_integers(b, n, "starts", 1, &starts));
    VF_TRY(vf_node_integers(b, n, "ends", 2, &ends));
    VF_TRY(vf_node_integers(b, n, "axes", 3, &axes));
    VF_TRY(vf_node_integers(b, n, NULL, 4, &steps));
    VF_REQUIRE(b, ends.count == starts.count, "its starts and ends do not match");
    n->out[0] = n->in[0];
    for (int i = 0, axis; i < starts.count; i++) {
        VF_TRY(vf_resolve_axis(b, i < axes.count ? axes.at[i] : i, n->in->rank, &axis));
        const int64_t size = n->out->sizes[axis], step = i < steps.count ? steps.at[i] : 1;
        VF_REQUIRE(b, step > 0, "only steps forward are supported");
        const int64_t start = within(starts.at[i], size), end = within(ends.at[i], size);
        n->out[0] = part_of(n->out[0], axis, start,
                            end > start ? (end - start + step - 1) / step : 0, step);
    }
    return VF_OK;
}

vf_status vf_onnx_split(vf_builder *b, vf_onnx_node *n)
{
    vf_integers sizes;
    int axis;
    VF_TRY(vf_node_integers(b, n, "split", 1, &sizes));
    VF_TRY(vf_resolve_axis(b, vf_integer_attribute(n, "axis", 0), n->in->rank, &axis));
    const int whole = (int)n->in->sizes[axis], even = vf_divide_up(whole, n->outputs);
    int start = 0;
    for (int i = 0; i < n->outputs; i++) {
        const int size = sizes.count ? (int)sizes.at[i] : vf_min(even, whole - start);
        VF_REQUIRE(b, size > 0 && size <= whole - start, "its parts do not fit its input");
        n->out[i] = part_of(n->in[0], axis, start, size, 1);
        start += size;
    }
    VF_REQUIRE(b, start == whole, "its parts do not fit its input");
    return VF_OK;
}

/* The Focus layer of YOLOX and of early YOLOv5 joins the picture's four phases, which is how the
 * letterbox stage has written it. */
static bool is_focus(const vf_builder *b, const vf_onnx_node *n, int axis)
{
    const int64_t width = b->network->size.width, height = b->network->size.height;
    bool is = n->inputs == 4 && axis == 1 && n->in->rank == 4;
    for (int i = 0; is && i < 4; i++) {
        const vf_onnx_view *v = &n->in[i];
        is = vf_view_is(b, v, VF_STORAGE_PICTURE) && v->offset == i % 2 * width + i / 2 &&
             v->sizes[0] == 1 && v->sizes[1] == 3 && v->sizes[2] == height / 2 &&
             v->sizes[3] == width / 2 && v->strides[1] == width * height &&
             v->strides[2] == 2 * width && v->strides[3] == 2;
    }
    return is;
}

/* A whole tensor moves into the new one, so that its layer writes there. Others are copied. */
static vf_status join_tensors(vf_builder *b, vf_onnx_node *n)
{
    VF_TRY(vf_new_tensor(b, n->out, b->storages[n->in->storage].size, n->out->sizes[1]));
    int64_t start = 0;
    for (int i = 0; i < n->inputs;) {
        vf_onnx_view part = n->in[i++];
        for (; i < n->inputs && n->in[i].storage == part.storage &&
               n->in[i].offset == part.offset + part.sizes[1];
             i++)
            part.sizes[1] += n->in[i].sizes[1];
        part.strides[1] = 1;
        vf_storage *storage = &b->storages[part.storage];
        if (!storage->parent && part.sizes[1] == storage->channels) {
            storage->parent = n->out->storage;
            storage->offset = (size_t)start;
        } else {
            const vf_onnx_view to = part_of(n->out[0], 1, start, part.sizes[1], 1);
            VF_TRY(vf_add_step(b, (vf_yolo_step){ .type = VF_STEP_SUM },
                               (vf_step_views){ part, .out = to }));
        }
        start += part.sizes[1];
    }
    return VF_OK;
}

vf_status vf_onnx_concat(vf_builder *b, vf_onnx_node *n)
{
    int axis;
    VF_TRY(vf_resolve_axis(b, vf_integer_attribute(n, "axis", 1), n->in->rank, &axis));
    vf_onnx_view *out = n->out;
    const vf_onnx_view *largest = n->in;
    *out = n->in[0];
    out->sizes[axis] = 0;
    bool are_constants = true, are_tensors = axis == 1;
    for (const vf_onnx_view *in = n->in; in < n->in + n->inputs; in++) {
        VF_REQUIRE(b, in->storage && in->rank == out->rank, "its inputs' shapes do not match");
        for (int i = 0; i < out->rank; i++)
            VF_REQUIRE(b, i == axis || in->sizes[i] == out->sizes[i],
                       "sizes of %lld and %lld do not match", (long long)out->sizes[i],
                       (long long)in->sizes[i]);
        out->sizes[axis] += in->sizes[axis];
        are_constants &= vf_view_is(b, in, VF_STORAGE_CONSTANT);
        are_tensors &= vf_view_is_tensor(b, in) && in->sizes[1] % VF_NN_PACKET == 0;
        largest = in->sizes[axis] > largest->sizes[axis] ? in : largest;
    }
    if (is_focus(b, n, axis)) {
        *out = part_of(b->cells, 1, 0, 12, 1);
        b->has_focus = true;
        return VF_OK;
    }
    if (are_tensors)
        return join_tensors(b, n);
    /* Row-major order spares a later Reshape its copy, where it costs no transposing here. */
    const vf_onnx_view *like = largest->strides[out->rank - 1] == 1 ? NULL : largest;
    VF_TRY(are_constants ? vf_new_constant(b, out, false, NULL) : vf_new_array(b, out, like));
    int64_t start = 0;
    for (const vf_onnx_view *in = n->in; in < n->in + n->inputs; start += in++->sizes[axis])
        VF_TRY(vf_apply(
            b, VF_YOLO_COPY,
            (vf_step_views){ *in, .out = part_of(*out, axis, start, in->sizes[axis], 1) }));
    return VF_OK;
}
