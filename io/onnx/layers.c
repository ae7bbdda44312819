/* The operators on tensors of cells. */
#include <stdlib.h>
#include <string.h>

#include "io/onnx/node.h"

typedef struct {
    int kernel, stride, padding, groups;
    int inputs, outputs; /* inputs of one group */
    const float *weights, *bias;
} convolution;

/* An attribute that has the same value for every side. */
static vf_status uniform(const vf_builder *b, const vf_onnx_node *n, const char *name, int usual,
                         int *value)
{
    vf_integers list;
    VF_TRY(vf_node_integers(b, n, name, -1, &list));
    *value = list.count ? (int)list.at[0] : usual;
    for (int i = 1; i < list.count; i++)
        VF_REQUIRE(b, list.at[i] == *value, "unequal %s are not supported", name);
    return VF_OK;
}

static vf_status read_window(const vf_builder *b, const vf_onnx_node *n, int *stride, int *padding)
{
    int dilation;
    VF_TRY(uniform(b, n, "strides", 1, stride));
    VF_TRY(uniform(b, n, "pads", 0, padding));
    VF_TRY(uniform(b, n, "dilations", 1, &dilation));
    VF_REQUIRE(b, dilation == 1 && vf_attribute_is(n, "auto_pad", "NOTSET", "NOTSET"),
               "dilations and auto_pad are not supported");
    return VF_OK;
}

static vf_status read_weights(vf_builder *b, vf_onnx_view *view, const float **values)
{
    VF_REQUIRE(b, vf_view_is(b, view, VF_STORAGE_CONSTANT), "its weights are not constant");
    VF_TRY(vf_make_contiguous(b, view));
    const int64_t count = vf_view_elements(view);
    b->spare_weights -= count;
    VF_REQUIRE(b, b->spare_weights >= 0, "the graph uses far more weights than the file holds");
    *values = vf_view_at(b, view, 0);
    bool fit = true;
    for (int64_t i = 0; i < count; i++)
        fit &= fabsf((*values)[i]) <= VF_NN_LARGEST;
    VF_REQUIRE(b, fit, "a weight is not a number, or is beyond %g", VF_NN_LARGEST);
    return VF_OK;
}

static vf_status read_convolution(vf_builder *b, vf_onnx_node *n, convolution *c)
{
    const int64_t *sizes = n->in[1].sizes;
    VF_REQUIRE(b, n->in[0].rank == 4 && n->in[1].rank == 4 && vf_view_elements(&n->in[1]),
               "it is supported only on pictures");
    *c = (convolution){ (int)sizes[2], .groups = (int)vf_integer_attribute(n, "group", 1),
                        .inputs = (int)sizes[1], .outputs = (int)sizes[0] };
    VF_TRY(read_window(b, n, &c->stride, &c->padding));
    VF_REQUIRE(b,
               sizes[3] == c->kernel && c->stride >= 1 && c->stride <= VF_NN_MAX_STRIDE &&
                   c->kernel <= VF_NN_MAX_TAPS * c->stride && c->padding == (c->kernel - 1) / 2 &&
                   (c->kernel % 2 || c->stride == 2),
               "a kernel of %dx%d with stride %d and padding %d is not supported", (int)sizes[3],
               c->kernel, c->stride, c->padding);
    VF_REQUIRE(b,
               (int64_t)c->inputs * c->groups == n->in->sizes[1] &&
                   (!n->in[2].storage || vf_view_elements(&n->in[2]) == c->outputs),
               "its weights do not match its input");
    VF_TRY(read_weights(b, &n->in[1], &c->weights));
    return n->in[2].storage ? read_weights(b, &n->in[2], &c->bias) : VF_OK;
}

static int padded(int channels)
{
    return vf_divide_up(channels, VF_NN_PACKET) * VF_NN_PACKET;
}

/* A step whose weights are zero. Its biases are the convolution's if it is the last of its steps.
 */
static vf_status new_layer(vf_builder *b, const vf_onnx_node *n, const convolution *c,
                           vf_nn_shape shape, bool is_last, vf_yolo_step *step)
{
    const int count = shape.outputs * shape.inputs * shape.kernel * shape.kernel;
    *step =
        (vf_yolo_step){ VF_STEP_CONVOLVE, .shape = shape, .has_silu = is_last && n->has_silu,
                        .weights = calloc((size_t)count + (size_t)shape.outputs, sizeof(float)) };
    if (!step->weights)
        return vf_fail_memory(b->err);
    if (is_last && c->bias)
        memcpy(step->weights + count, c->bias, (size_t)c->outputs * sizeof(float));
    return VF_OK;
}

/* A stride of 2 over the picture is a stride of 1 over its cells, which wastes fewer channels. */
static vf_status convolve_picture(vf_builder *b, vf_onnx_node *n, const convolution *c)
{
    VF_REQUIRE(b,
               c->stride == 2 && c->groups == 1 && c->inputs == 3 && n->in->sizes[0] == 1 &&
                   n->in->sizes[2] == b->network->size.height &&
                   n->in->sizes[3] == b->network->size.width && vf_view_is_contiguous(n->in),
               "the graph does not begin as a YOLO detector does");
    const int shift = c->padding % 2, kernel = (c->kernel + shift + 1) / 2;
    const vf_nn_shape shape = { VF_YOLO_INPUT_CHANNELS, padded(c->outputs), kernel, 1,
                                (c->padding + 1) / 2 };
    VF_TRY(vf_new_tensor(b, n->out, b->storages[b->cells.storage].size, c->outputs));
    vf_yolo_step step;
    VF_TRY(new_layer(b, n, c, shape, true, &step));
    const float *from = c->weights;
    for (int plane = 0; plane < 3 * c->outputs; plane++)
        for (int y = shift; y < c->kernel + shift; y++)
            for (int x = shift; x < c->kernel + shift; x++) {
                const int input = plane / 3 * shape.inputs + x % 2 * 6 + y % 2 * 3 + plane % 3;
                step.weights[(input * kernel + y / 2) * kernel + x / 2] = *from++;
            }
    return vf_add_step(b, step, (vf_step_views){ b->cells, .out = n->out[0] });
}

/* More inputs than the engine takes are summed part by part. */
static vf_status convolve(vf_builder *b, vf_onnx_node *n, const convolution *c, vf_size size)
{
    const size_t area = (size_t)c->kernel * (size_t)c->kernel;
    for (int first = 0; first < c->inputs; first += VF_NN_MAX_CHANNELS) {
        const int inputs = vf_min(c->inputs - first, VF_NN_MAX_CHANNELS);
        vf_step_views views = { n->in[0], .b = n->out[0] };
        views.a.offset += first;
        views.a.sizes[1] = inputs;
        VF_TRY(vf_new_tensor(b, n->out, size, c->outputs));
        views.out = n->out[0];
        const vf_nn_shape shape = { padded(inputs), padded(c->outputs), c->kernel, c->stride,
                                    c->padding };
        vf_yolo_step step;
        VF_TRY(new_layer(b, n, c, shape, first + inputs == c->inputs, &step));
        for (size_t o = 0; o < (size_t)c->outputs; o++)
            memcpy(step.weights + o * (size_t)shape.inputs * area,
                   c->weights + (o * (size_t)c->inputs + (size_t)first) * area,
                   (size_t)inputs * area * sizeof(float));
        VF_TRY(vf_add_step(b, step, views));
    }
    return VF_OK;
}

static vf_status convolve_depthwise(vf_builder *b, vf_onnx_node *n, const convolution *c,
                                    vf_size size)
{
    VF_REQUIRE(b, c->inputs == 1 && c->outputs == c->groups && c->kernel == 3,
               "groups are supported only for 3x3 kernels of one channel each");
    const int channels = padded(c->outputs);
    vf_onnx_view weights = { .rank = 2, .sizes = { 10, channels } };
    VF_TRY(vf_new_tensor(b, n->out, size, c->outputs));
    VF_TRY(vf_new_constant(b, &weights, true, NULL));
    float *to = vf_view_at(b, &weights, 0);
    for (int o = 0; o < c->outputs; o++)
        for (int tap = 0; tap < 9 + (c->bias != NULL); tap++)
            to[tap * channels + o] = tap < 9 ? c->weights[o * 9 + tap] : c->bias[o];
    return vf_add_step(
        b, (vf_yolo_step){ VF_STEP_DEPTHWISE, .shape.stride = c->stride, .has_silu = n->has_silu },
        (vf_step_views){ n->in[0], weights, n->out[0] });
}

/* YOLOv8 takes the mean of each distance's distribution by a 1x1 convolution to one channel. As a
 * product of matrices it stays in single precision. */
static vf_status convolve_array(vf_builder *b, vf_onnx_node *n)
{
    const vf_onnx_view in = n->in[0], weights = n->in[1];
    n->in[0] = (vf_onnx_view){ weights.storage, 4, weights.offset,
                               .sizes = { in.sizes[0], in.sizes[2], 1, in.sizes[1] },
                               .strides = { 0, 0, 0, 1 } };
    n->in[1] = in;
    n->in[1].sizes[1] = in.sizes[2], n->in[1].strides[1] = in.strides[2];
    n->in[1].sizes[2] = in.sizes[1], n->in[1].strides[2] = in.strides[1];
    VF_TRY(vf_onnx_matmul(b, n));
    n->out->sizes[2] = n->out->sizes[1], n->out->strides[2] = n->out->strides[1];
    n->out->sizes[1] = 1;
    return VF_OK;
}

vf_status vf_onnx_conv(vf_builder *b, vf_onnx_node *n)
{
    convolution c = { .stride = 1 };
    VF_TRY(read_convolution(b, n, &c));
    if (vf_view_is(b, n->in, VF_STORAGE_PICTURE))
        return convolve_picture(b, n, &c);
    if (!vf_view_is_tensor(b, n->in) && c.outputs == 1 && c.groups == 1 && c.kernel == 1 &&
        c.stride == 1 && !c.bias && !n->has_silu)
        return convolve_array(b, n);
    VF_TRY(vf_make_tensor(b, n->in));
    const vf_nn_shape shape = { .kernel = c.kernel, .stride = c.stride, .padding = c.padding };
    const vf_size size = { vf_nn_output_side(shape, (int)n->in->sizes[3]),
                           vf_nn_output_side(shape, (int)n->in->sizes[2]) };
    return (c.groups == 1 ? convolve : convolve_depthwise)(b, n, &c, size);
}

vf_status vf_onnx_max_pool(vf_builder *b, vf_onnx_node *n)
{
    enum { MAX_KERNEL = 31 };
    int kernel, stride, padding;
    VF_TRY(uniform(b, n, "kernel_shape", 0, &kernel));
    VF_TRY(read_window(b, n, &stride, &padding));
    VF_REQUIRE(
        b, kernel > 0 && kernel <= MAX_KERNEL && kernel % 2 && padding == kernel / 2 && stride == 1,
        "a kernel of %d with stride %d and padding %d is not supported", kernel, stride, padding);
    VF_TRY(vf_make_tensor(b, n->in));
    VF_TRY(vf_new_tensor(b, n->out, b->storages[n->in->storage].size, n->in->sizes[1]));
    return vf_add_step(b, (vf_yolo_step){ VF_STEP_MAX_POOL, .reach = padding },
                       (vf_step_views){ n->in[0], .out = n->out[0] });
}

vf_status vf_onnx_resize(vf_builder *b, vf_onnx_node *n)
{
    VF_TRY(vf_make_tensor(b, n->in));
    const bool has_sizes = n->in[3].storage;
    const vf_onnx_view *given = &n->in[has_sizes ? 3 : 2];
    bool doubles = vf_view_is(b, given, VF_STORAGE_CONSTANT) && vf_view_elements(given) == 4 &&
                   vf_attribute_is(n, "mode", "nearest", "nearest") &&
                   vf_attribute_is(n, "coordinate_transformation_mode", "asymmetric", "") &&
                   vf_attribute_is(n, "nearest_mode", "floor", "") && !vf_attribute(n, "axes");
    for (int i = 0; doubles && i < 4; i++)
        doubles = *vf_view_at(b, given, i) == (float)((has_sizes ? n->in->sizes[i] : 1) << i / 2);
    VF_REQUIRE(b, doubles, "only doubling by the nearest cell is supported");
    const vf_size size = b->storages[n->in->storage].size;
    VF_TRY(vf_new_tensor(b, n->out, (vf_size){ 2 * size.width, 2 * size.height }, n->in->sizes[1]));
    return vf_add_step(b, (vf_yolo_step){ VF_STEP_SUM, .doublings = 1 },
                       (vf_step_views){ n->in[0], .out = n->out[0] });
}
