#include "core/analyses/detect/yolo/network.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include "core/nn/weights.h"

enum { ALIGNMENT = 64 };

static size_t constant_bytes(const vf_yolo_network *network)
{
    return (network->constant_count * sizeof(float) / ALIGNMENT + 1) * ALIGNMENT;
}

static size_t layer_bytes(const vf_yolo_step *step, bool for_cpu)
{
    return step->type == VF_STEP_CONVOLVE ? vf_nn_packed_bytes(step->shape, for_cpu) : 0;
}

size_t vf_yolo_packed_bytes(const vf_yolo_network *network, bool for_cpu)
{
    size_t bytes = constant_bytes(network);
    for (int i = 0; i < network->step_count; i++)
        bytes += layer_bytes(&network->steps[i], for_cpu);
    return bytes;
}

static void *pack(const vf_yolo_network *network, bool for_cpu)
{
    char *packed = aligned_alloc(ALIGNMENT, vf_yolo_packed_bytes(network, for_cpu));
    if (!packed)
        return NULL;
    memset(packed, 0, constant_bytes(network));
    if (network->constant_count)
        memcpy(packed, network->constants, network->constant_count * sizeof(float));
    char *to = packed + constant_bytes(network);
    for (const vf_yolo_step *s = network->steps; s < network->steps + network->step_count; s++) {
        if (s->type != VF_STEP_CONVOLVE)
            continue;
        const int count = s->shape.outputs * s->shape.inputs * s->shape.kernel * s->shape.kernel;
        vf_nn_pack(s->shape, (vf_nn_weights){ s->weights, s->weights + count }, for_cpu, to);
        to += layer_bytes(s, for_cpu);
    }
    return packed;
}

const void *vf_yolo_packed(vf_yolo_network *network, bool for_cpu)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    pthread_mutex_lock(&lock);
    if (!network->packed[for_cpu])
        network->packed[for_cpu] = pack(network, for_cpu);
    const void *packed = network->packed[for_cpu];
    pthread_mutex_unlock(&lock);
    return packed;
}

typedef struct {
    const vf_yolo_network *network;
    const char *packed;
    vf_nn_pass *pass;
} context;

static size_t element_bytes(const context *c, bool is_tensor)
{
    return is_tensor && !c->pass->plan->for_cpu ? sizeof(uint16_t) : sizeof(float);
}

/* The operand with its address, once the pass has its buffer. */
static vf_yolo_operand located(const context *c, vf_yolo_operand operand)
{
    vf_nn_pass *pass = c->pass;
    if (operand.buffer > pass->buffers) {
        const vf_yolo_buffer *buffer = &c->network->buffers[operand.buffer];
        vf_nn_new_buffer(pass, buffer->elements * element_bytes(c, buffer->is_tensor));
    }
    if (!operand.is_present || !pass->be)
        return operand;
    char *base = operand.buffer ? pass->memory + pass->plan->buffers[operand.buffer].offset
                                : (char *)c->packed;
    operand.tensor.data = operand.array.data =
        base + operand.offset * element_bytes(c, operand.array.is_tensor);
    return operand;
}

static void run_step(const context *c, const vf_yolo_step *s, size_t layer_offset)
{
    const vf_yolo_operand a = located(c, s->a), b = located(c, s->b), out = located(c, s->out);
    if (!VF_NN_STEP(c->pass, a.buffer, b.buffer, out.buffer))
        return;
    vf_backend *be = c->pass->be;
    const int count = c->pass->images;
    vf_yolo_arrays arrays = { s->function, .a = a.array, .b = b.array, .out = out.array,
                              .count = count };
    memcpy(arrays.sizes, s->sizes, sizeof arrays.sizes);
    switch (s->type) {
    case VF_STEP_CONVOLVE:
        be->nn->convolve(
            be, &(vf_nn_convolution){ .in = a.tensor,
                                      .layer = vf_nn_layer_at(s->shape, c->packed + layer_offset),
                                      .addends = { b.tensor },
                                      .activation = s->has_silu ? VF_NN_SILU : VF_NN_LINEAR,
                                      .out = out.tensor,
                                      .count = count });
        break;
    case VF_STEP_DEPTHWISE:
        be->yolo->depthwise(be, &(vf_yolo_depthwise){ a.tensor, b.array.data, s->shape.stride,
                                                      s->has_silu, out.tensor, count });
        break;
    case VF_STEP_SUM:
        be->nn->add(be, &(vf_nn_sum){ a.tensor, s->doublings, b.tensor, out.tensor, count });
        break;
    case VF_STEP_MAX_POOL:
        be->yolo->max_pool(be, &(vf_yolo_max_pool){ a.tensor, s->reach, out.tensor, count });
        break;
    case VF_STEP_ELEMENTWISE:
        be->yolo->elementwise(be, &arrays);
        break;
    case VF_STEP_SOFTMAX:
        be->yolo->softmax(be, &arrays);
        break;
    case VF_STEP_PRODUCT:
        be->yolo->product(be, &arrays);
        break;
    }
}

vf_nn_tensor vf_yolo_input(const vf_yolo_network *network, vf_nn_pass *pass)
{
    return located(&(context){ network, NULL, pass }, network->input).tensor;
}

vf_yolo_array vf_yolo_forward(const vf_yolo_network *network, const void *packed, vf_nn_pass *pass)
{
    const context c = { network, packed, pass };
    size_t layer_offset = constant_bytes(network);
    for (int i = 0; i < network->step_count; i++) {
        run_step(&c, &network->steps[i], layer_offset);
        layer_offset += layer_bytes(&network->steps[i], pass->plan->for_cpu);
    }
    VF_NN_STEP(pass, network->output.buffer);
    return located(&c, network->output).array;
}

void vf_yolo_network_free(vf_yolo_network *network)
{
    if (!network)
        return;
    for (int i = 0; i < network->step_count; i++)
        free(network->steps[i].weights);
    free(network->steps);
    free(network->labels);
    free(network->constants);
    free(network->packed[false]);
    free(network->packed[true]);
    free(network);
}
