#include "io/onnx/builder.h"

#include "core/analyses/detect/yolo/pixel.h"
#include "core/array.h"

enum { MAX_STEPS = 4096, MAX_STORAGES = 1 << 16, MAX_CONSTANTS = 1 << 24, LAST = VF_YOLO_AXES - 1 };

int64_t vf_view_elements(const vf_onnx_view *view)
{
    int64_t elements = 1;
    for (int i = 0; i < view->rank; i++)
        elements *= view->sizes[i];
    return elements;
}

bool vf_view_is(const vf_builder *b, const vf_onnx_view *view, vf_storage_type type)
{
    return view->storage && b->storages[view->storage].type == type;
}

static bool has_stride(const vf_onnx_view *view, int axis, int64_t stride)
{
    return view->sizes[axis] <= 1 || view->strides[axis] == stride;
}

bool vf_view_is_tensor(const vf_builder *b, const vf_onnx_view *view)
{
    const vf_size size = b->storages[view->storage].size;
    return vf_view_is(b, view, VF_STORAGE_TENSOR) && view->rank == 4 && view->sizes[0] == 1 &&
           view->sizes[2] == size.height && view->sizes[3] == size.width &&
           view->offset < VF_ONNX_PITCH && view->offset % VF_NN_PACKET == 0 &&
           has_stride(view, 1, 1) && has_stride(view, 3, VF_ONNX_PITCH) &&
           has_stride(view, 2, (int64_t)VF_ONNX_PITCH * size.width);
}

bool vf_view_is_contiguous(const vf_onnx_view *view)
{
    int64_t stride = 1;
    for (int i = view->rank - 1; i >= 0; stride *= view->sizes[i--])
        if (!has_stride(view, i, stride))
            return false;
    return true;
}

vf_status vf_view_check(const vf_builder *b, const vf_onnx_view *view)
{
    double elements = 1;
    for (int i = 0; i < view->rank; i++) {
        VF_REQUIRE(b, view->sizes[i] >= 0, "a tensor has a negative size");
        elements *= fmax((double)view->sizes[i], 1);
    }
    VF_REQUIRE(b, elements <= VF_ONNX_MAX_ELEMENTS,
               "a tensor has %.0f elements, and the limit is %d", elements, VF_ONNX_MAX_ELEMENTS);
    return VF_OK;
}

float *vf_view_at(const vf_builder *b, const vf_onnx_view *view, int64_t index)
{
    int64_t at = view->offset;
    for (int i = view->rank - 1; i >= 0 && index; index /= view->sizes[i--])
        at += index % view->sizes[i] * view->strides[i];
    return b->storages[view->storage].values + at;
}

/* Adds axes of size 1 in front. */
static vf_onnx_view with_rank(vf_onnx_view view, int rank)
{
    const int more = vf_max(rank - view.rank, 0);
    view.rank += more;
    for (int i = view.rank - 1; i >= 0; i--) {
        view.sizes[i] = i < more ? 1 : view.sizes[i - more];
        view.strides[i] = i < more ? 0 : view.strides[i - more];
    }
    return view;
}

void vf_view_widen(vf_onnx_view *shape, const vf_onnx_view *view)
{
    *shape = with_rank(*shape, view->rank);
    const vf_onnx_view other = with_rank(*view, shape->rank);
    for (int i = 0; i < shape->rank; i++)
        shape->sizes[i] = shape->sizes[i] == 1 ? other.sizes[i] : shape->sizes[i];
}

vf_status vf_view_broadcast(const vf_builder *b, vf_onnx_view *view, const vf_onnx_view *to)
{
    *view = with_rank(*view, to->rank);
    for (int i = 0; i < view->rank; i++) {
        VF_REQUIRE(b, view->sizes[i] == 1 || view->sizes[i] == to->sizes[i],
                   "sizes of %lld and %lld do not match", (long long)view->sizes[i],
                   (long long)to->sizes[i]);
        view->strides[i] = view->sizes[i] == 1 ? 0 : view->strides[i];
        view->sizes[i] = to->sizes[i];
    }
    return vf_view_check(b, view);
}

/* The axes of a view from the widest stride to the narrowest, with those of size 1 first. */
static void order_axes(const vf_onnx_view *view, int *order)
{
    for (int i = 0; i < view->rank; i++) {
        int at = i;
        for (; at > 0 && view->sizes[order[at - 1]] > 1 &&
               (view->sizes[i] == 1 || view->strides[order[at - 1]] < view->strides[i]);
             at--)
            order[at] = order[at - 1];
        order[at] = i;
    }
}

static vf_status new_storage(vf_builder *b, vf_onnx_view *view, vf_storage storage,
                             const vf_onnx_view *like)
{
    VF_TRY(vf_view_check(b, view));
    VF_REQUIRE(b, b->storage_count < MAX_STORAGES, "the graph has more than %d tensors",
               MAX_STORAGES);
    int order[VF_YOLO_AXES] = { 0, 1, 2, 3, 4 };
    if (like)
        order_axes(like, order);
    storage.elements = 1;
    for (int i = VF_YOLO_AXES - 1; i >= 0; i--) {
        if (i >= view->rank)
            continue;
        view->strides[order[i]] = storage.elements;
        storage.elements *= view->sizes[order[i]];
    }
    VF_REQUIRE(b, storage.elements || storage.type == VF_STORAGE_CONSTANT, "a tensor is empty");
    view->offset = 0;
    view->storage = b->storage_count;
    return VF_APPEND(b->storages, b->storage_count, storage) ? VF_OK : vf_fail_memory(b->err);
}

vf_status vf_new_constant(vf_builder *b, vf_onnx_view *view, bool is_weights, float *borrowed)
{
    VF_TRY(
        new_storage(b, view, (vf_storage){ VF_STORAGE_CONSTANT, .is_borrowed = borrowed }, NULL));
    vf_storage *storage = &b->storages[view->storage];
    int64_t *spare = is_weights ? &b->spare_weights : &b->spare_constants;
    *spare -= borrowed ? 0 : storage->elements;
    VF_REQUIRE(b, *spare >= 0, "the graph computes more constants than the limit of %d",
               MAX_CONSTANTS);
    storage->values = borrowed ? borrowed : calloc((size_t)storage->elements + 1, sizeof(float));
    return storage->values ? VF_OK : vf_fail_memory(b->err);
}

vf_status vf_new_array(vf_builder *b, vf_onnx_view *view, const vf_onnx_view *like)
{
    return new_storage(b, view, (vf_storage){ .type = VF_STORAGE_ARRAY }, like);
}

vf_status vf_new_tensor(vf_builder *b, vf_onnx_view *view, vf_size size, int64_t channels)
{
    VF_REQUIRE(b, channels >= 1 && channels <= VF_ONNX_MAX_CHANNELS,
               "a layer has %lld channels, and must have from 1 to %d", (long long)channels,
               VF_ONNX_MAX_CHANNELS);
    VF_REQUIRE(b, size.width <= VF_YOLO_MAX_SIDE && size.height <= VF_YOLO_MAX_SIDE,
               "a layer has more than %d cells on a side", VF_YOLO_MAX_SIDE);
    const int padded = vf_divide_up((int)channels, VF_NN_PACKET) * VF_NN_PACKET;
    *view = (vf_onnx_view){ .rank = 4, .sizes = { 1, padded, size.height, size.width } };
    VF_TRY(new_storage(b, view, (vf_storage){ VF_STORAGE_TENSOR, .size = size, .channels = padded },
                       NULL));
    view->sizes[1] = channels;
    view->strides[0] = 0;
    view->strides[1] = 1;
    view->strides[2] = (int64_t)VF_ONNX_PITCH * size.width;
    view->strides[3] = VF_ONNX_PITCH;
    return VF_OK;
}

static vf_status append_step(vf_builder *b, vf_yolo_step step, vf_step_views views)
{
    VF_REQUIRE(b, b->view_count < MAX_STEPS, "the graph takes more than %d steps", MAX_STEPS);
    VF_REQUIRE(b,
               !vf_view_is(b, &views.a, VF_STORAGE_PICTURE) &&
                   !vf_view_is(b, &views.b, VF_STORAGE_PICTURE),
               "the graph does not begin as a YOLO detector does");
    return VF_APPEND(b->views, b->view_count, views) &&
                   VF_APPEND(b->network->steps, b->network->step_count, step)
               ? VF_OK
               : vf_fail_memory(b->err);
}

vf_status vf_add_step(vf_builder *b, vf_yolo_step step, vf_step_views views)
{
    const vf_status status = append_step(b, step, views);
    if (status != VF_OK)
        free(step.weights);
    return status;
}

static vf_onnx_view permuted(vf_onnx_view view, const int *order)
{
    const vf_onnx_view from = with_rank(view, VF_YOLO_AXES);
    view.rank = VF_YOLO_AXES;
    for (int i = 0; i < VF_YOLO_AXES; i++)
        view.sizes[i] = from.sizes[order[i]], view.strides[i] = from.strides[order[i]];
    return view;
}

vf_status vf_apply(vf_builder *b, vf_yolo_function function, vf_step_views v)
{
    if (vf_view_is(b, &v.out, VF_STORAGE_CONSTANT)) {
        for (int64_t i = 0, count = vf_view_elements(&v.out); i < count; i++) {
            const float value = vf_yolo_apply(function, *vf_view_at(b, &v.a, i),
                                              v.b.storage ? *vf_view_at(b, &v.b, i) : 0);
            *vf_view_at(b, &v.out, i) = v.out.is_integer ? truncf(value) : value;
        }
        return VF_OK;
    }
    /* Runs follow the output's memory, unless they would then be very short. */
    const vf_onnx_view out = with_rank(v.out, VF_YOLO_AXES);
    int order[VF_YOLO_AXES] = { 0 };
    order_axes(&out, order);
    for (int i = LAST - 1; i >= 0 && out.sizes[order[LAST]] < VF_NN_PACKET; i--) {
        const int other = order[i];
        if (out.sizes[other] > out.sizes[order[LAST]])
            order[i] = order[LAST], order[LAST] = other;
    }
    v = (vf_step_views){ permuted(v.a, order), permuted(v.b, order), permuted(v.out, order) };
    vf_yolo_step step = { VF_STEP_ELEMENTWISE, .function = function };
    for (int i = 0; i < VF_YOLO_AXES; i++)
        step.sizes[i] = (int)v.out.sizes[i];
    return vf_view_elements(&v.out) ? vf_add_step(b, step, v) : VF_OK;
}

vf_status vf_make_contiguous(vf_builder *b, vf_onnx_view *view)
{
    const vf_onnx_view from = *view;
    if (vf_view_is_contiguous(view))
        return VF_OK;
    VF_TRY(vf_view_is(b, view, VF_STORAGE_CONSTANT) ? vf_new_constant(b, view, false, NULL)
                                                    : vf_new_array(b, view, NULL));
    return vf_apply(b, VF_YOLO_COPY, (vf_step_views){ from, .out = *view });
}

vf_status vf_make_tensor(vf_builder *b, vf_onnx_view *view)
{
    const vf_onnx_view from = *view;
    if (vf_view_is_tensor(b, view))
        return VF_OK;
    VF_REQUIRE(b, from.rank == 4 && from.sizes[0] == 1, "its input is no single picture");
    VF_TRY(
        vf_new_tensor(b, view, (vf_size){ (int)from.sizes[3], (int)from.sizes[2] }, from.sizes[1]));
    /* The channels that fill up the last packet are read too, so they must be finite. */
    vf_onnx_view rest = *view, zero = { 0 };
    rest.offset = from.sizes[1];
    rest.sizes[1] = b->storages[view->storage].channels - from.sizes[1];
    VF_TRY(vf_new_constant(b, &zero, false, NULL));
    VF_TRY(vf_view_broadcast(b, &zero, &rest));
    VF_TRY(vf_apply(b, VF_YOLO_COPY, (vf_step_views){ zero, .out = rest }));
    return vf_apply(b, VF_YOLO_COPY, (vf_step_views){ from, .out = *view });
}

vf_status vf_builder_begin(vf_builder *b, vf_yolo_network *network, size_t file_bytes,
                           vf_onnx_view *picture, vf_error *err)
{
    /* A half in the file becomes a float, and is then copied into its step. */
    *b = (vf_builder){ network, err, .spare_weights = (int64_t)file_bytes + MAX_CONSTANTS,
                       .spare_constants = MAX_CONSTANTS };
    if (!VF_APPEND(b->storages, b->storage_count, (vf_storage){ 0 }))
        return vf_fail_memory(err);
    const vf_size size = network->size;
    *picture = (vf_onnx_view){ .rank = 4, .sizes = { 1, 3, size.height, size.width } };
    VF_TRY(new_storage(b, picture, (vf_storage){ .type = VF_STORAGE_PICTURE }, NULL));
    return vf_new_tensor(b, &b->cells, (vf_size){ size.width / 2, size.height / 2 },
                         VF_YOLO_INPUT_CHANNELS);
}

static vf_status place_constant(vf_builder *b, vf_storage *storage)
{
    vf_yolo_network *network = b->network;
    const size_t count = (size_t)storage->elements;
    const size_t padded = (count / VF_NN_PACKET + 1) * VF_NN_PACKET;
    float *all = reallocarray(network->constants, network->constant_count + padded, sizeof *all);
    if (!all)
        return vf_fail_memory(b->err);
    network->constants = all;
    storage->offset = network->constant_count;
    storage->is_placed = true;
    memset(all + storage->offset, 0, padded * sizeof *all);
    memcpy(all + storage->offset, storage->values, count * sizeof *all);
    network->constant_count += padded;
    return VF_OK;
}

static int64_t with_pitch(int64_t distance, const vf_storage *root)
{
    return root->type != VF_STORAGE_TENSOR
               ? distance
               : distance / VF_ONNX_PITCH * root->channels + distance % VF_ONNX_PITCH;
}

static vf_status locate(vf_builder *b, vf_onnx_view view, int *buffers, vf_yolo_operand *operand)
{
    if (!view.storage)
        return VF_OK;
    vf_storage *root = &b->storages[view.storage];
    size_t offset = 0;
    for (; root->parent; root = &b->storages[root->parent])
        offset += root->offset;
    const bool is_constant = root->type == VF_STORAGE_CONSTANT;
    const bool is_tensor = root->type == VF_STORAGE_TENSOR;
    if (is_constant && !root->is_placed)
        VF_TRY(place_constant(b, root));
    if (!is_constant && !root->buffer) {
        VF_REQUIRE(b, *buffers < VF_NN_MAX_BUFFERS, "the graph needs more than %d buffers",
                   VF_NN_MAX_BUFFERS);
        root->buffer = ++*buffers;
        b->network->buffers[root->buffer] = (vf_yolo_buffer){ (size_t)root->elements, is_tensor };
    }
    *operand = (vf_yolo_operand){
        true, root->buffer, offset + root->offset + (size_t)with_pitch(view.offset, root),
        .array = { NULL, is_tensor, is_constant ? 0 : (size_t)root->elements, { 0 } }
    };
    if (vf_view_is_tensor(b, &view))
        operand->tensor =
            (vf_nn_tensor){ .width = root->size.width,
                            .height = root->size.height,
                            .channels =
                                vf_divide_up((int)view.sizes[1], VF_NN_PACKET) * VF_NN_PACKET,
                            .pitch = root->channels };
    view = with_rank(view, VF_YOLO_AXES);
    for (int i = 0; i < VF_YOLO_AXES; i++)
        operand->array.strides[i] = view.sizes[i] > 1 ? (int)with_pitch(view.strides[i], root) : 0;
    return VF_OK;
}

vf_status vf_builder_finish(vf_builder *b, vf_onnx_view output)
{
    vf_yolo_network *network = b->network;
    int buffers = 0;
    VF_TRY(locate(b, b->cells, &buffers, &network->input));
    for (int i = 0; i < network->step_count; i++) {
        VF_TRY(locate(b, b->views[i].a, &buffers, &network->steps[i].a));
        VF_TRY(locate(b, b->views[i].b, &buffers, &network->steps[i].b));
        VF_TRY(locate(b, b->views[i].out, &buffers, &network->steps[i].out));
    }
    return locate(b, output, &buffers, &network->output);
}

void vf_builder_release(vf_builder *b)
{
    for (int i = 0; i < b->storage_count; i++)
        if (!b->storages[i].is_borrowed)
            free(b->storages[i].values);
    free(b->storages);
    free(b->views);
}
