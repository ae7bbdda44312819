/* Whatever is accepted as a network must be safe to plan and pack, and stay within its buffers. */
/* Links: io/onnx io/model/label.c io/document.c io/text.c io/secrets.c core/status.c */
/* Links: io/model/parse_tree.c io/model/yaml.c io/model/xml.c */
/* Links: core/analyses/detect/yolo/network.c core/nn/plan.c core/nn/weights.c core/arena.c */
#include "io/onnx/onnx.h"

#include "test/fuzz/fuzz.h"

static const vf_yolo_network *network;

static size_t elements_of(const vf_yolo_operand *operand)
{
    return operand->buffer ? network->buffers[operand->buffer].elements : network->constant_count;
}

static void assert_array(const vf_yolo_operand *operand, const int *sizes)
{
    size_t last = operand->offset;
    for (int i = 0; i < VF_YOLO_AXES; i++) {
        assert(sizes[i] >= 1 && operand->array.strides[i] >= 0);
        last += (size_t)(sizes[i] - 1) * (size_t)operand->array.strides[i];
    }
    assert(!operand->is_present || last < elements_of(operand));
}

static void assert_tensor(const vf_yolo_operand *operand, int channels)
{
    const vf_nn_tensor *t = &operand->tensor;
    assert(channels > 0 && t->channels == channels && operand->offset % VF_NN_PACKET == 0);
    assert(operand->offset + (size_t)channels <= (size_t)t->pitch);
    assert(vf_area(vf_nn_size(t)) * (size_t)t->pitch == elements_of(operand));
}

static void assert_step(const vf_yolo_step *s)
{
    assert(s->out.buffer);
    if (s->type >= VF_STEP_ELEMENTWISE) {
        assert_array(&s->a, s->sizes);
        assert_array(&s->b, s->sizes);
        assert_array(&s->out, s->sizes);
        return;
    }
    const bool convolves = s->type == VF_STEP_CONVOLVE;
    const int channels = convolves ? s->shape.outputs : s->out.tensor.channels;
    assert_tensor(&s->a, convolves ? s->shape.inputs : channels);
    assert_tensor(&s->out, channels);
    if (s->b.is_present && s->type != VF_STEP_DEPTHWISE)
        assert_tensor(&s->b, channels);
}

static void assert_safe(void)
{
    for (int i = 0; i < network->step_count; i++)
        assert_step(&network->steps[i]);
    const int columns = network->classes + 4 + (network->family != VF_YOLOV8);
    assert_array(&network->output, (const int[]){ 1, 1, 1, network->rows, columns });
    assert(network->classes >= 1 && *network->labels[network->classes - 1].text);

    static vf_nn_plan plan;
    vf_nn_pass pass = vf_nn_trace(&plan, 1, &(vf_arena){ .host_is_device = true });
    vf_yolo_input(network, &pass);
    vf_yolo_forward(network, NULL, &pass);
    assert(vf_nn_place(&plan) > 0);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    vf_yolo_network *read;
    vf_error err;
    const vf_status status = vf_onnx_parse((vf_document){ FUZZ_NAME, (const char *)data, size },
                                           (vf_onnx_request){ 0 }, &read, &err);
    network = read;
    if (status == VF_OK) {
        assert_safe();
        assert(vf_yolo_packed(read, size % 2));
    } else {
        assert_refusal(status, &err);
    }
    vf_yolo_network_free(read);
    return 0;
}
