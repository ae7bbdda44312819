#include "core/nn/weights.h"

#include "core/half.h"

/* The weights of one tap, for one group and one block. A GPU fetches one tap ahead, also at the
 * end. */
enum { CPU_TAP = VF_NN_GROUP * VF_NN_CPU_BLOCK, GPU_TAP = VF_NN_GROUP * VF_NN_GPU_BLOCK };

static size_t rounded_up(int count, int multiple)
{
    return (size_t)vf_divide_up(count, multiple) * (size_t)multiple;
}

static size_t bias_bytes(vf_nn_shape shape)
{
    return rounded_up(shape.outputs, VF_NN_GPU_BLOCK) * sizeof(float);
}

size_t vf_nn_packed_bytes(vf_nn_shape shape, bool for_cpu)
{
    const size_t cpu = rounded_up(shape.outputs, VF_NN_CPU_BLOCK) * (size_t)vf_nn_cpu_depth(shape);
    const size_t gpu = rounded_up(shape.outputs, VF_NN_GPU_BLOCK) * (size_t)vf_nn_depth(shape);
    return bias_bytes(shape) + (for_cpu ? cpu * sizeof(float) : (gpu + GPU_TAP) * sizeof(uint16_t));
}

vf_nn_layer vf_nn_layer_at(vf_nn_shape shape, const void *packed)
{
    return (vf_nn_layer){ shape, packed, packed ? (const char *)packed + bias_bytes(shape) : NULL };
}

/* Outputs are dealt out to the instructions' columns so that each thread ends with eight
 * neighbouring ones. A thread fetches its operands for two instructions at once. */
static int place_in_fragments(int input, int output)
{
    const int instruction = output % 8 / 2, column = output / 8 * 2 + output % 2;
    const int thread = column * 4 + input % 8 / 2;
    return (instruction / 2 * 32 + thread) * 8 + instruction % 2 * 4 + input / 8 * 2 + input % 2;
}

/* Packs the weights at one position of the kernel. */
static void pack_position(vf_nn_shape shape, const float *from, int row, int column, bool for_cpu,
                          void *to)
{
    const int taps = vf_nn_taps(shape), stride = shape.stride, area = shape.kernel * shape.kernel;
    const int block = for_cpu ? VF_NN_CPU_BLOCK : VF_NN_GPU_BLOCK;
    const int first_group = (row % stride * stride + column % stride) * vf_nn_groups(shape);
    const int tap =
        for_cpu ? row / stride * taps + column / stride : column / stride * taps + row / stride;
    from += row * shape.kernel + column;
    for (int output = 0; output < shape.outputs; output++) {
        const int start = output / block * vf_nn_depth(shape), within = output % block;
        for (int input = 0; input < shape.inputs; input++, from += area) {
            const int group = first_group + input / VF_NN_GROUP;
            const int at = (start + (group * taps * taps + tap) * VF_NN_GROUP) * block;
            if (for_cpu)
                ((float *)to)[at + input % VF_NN_GROUP * block + within] = *from;
            else
                ((uint16_t *)to)[at + place_in_fragments(input % VF_NN_GROUP, within)] =
                    vf_half_of(*from);
        }
    }
}

/* Packs the components of one output's weights for one input. */
static void pack_components(const float kernel[3][3], int groups, float *to)
{
    static const float shares[VF_NN_WINOGRAD_COMPONENTS][3] = {
        { 1.0F / 4, 0, 0 },
        { -1.0F / 6, -1.0F / 6, -1.0F / 6 },
        { -1.0F / 6, 1.0F / 6, -1.0F / 6 },
        { 1.0F / 24, 1.0F / 12, 1.0F / 6 },
        { 1.0F / 24, -1.0F / 12, 1.0F / 6 },
        { 0, 0, 1 },
    };
    for (int i = 0; i < VF_NN_WINOGRAD_COMPONENTS; i++)
        for (int x = 0; x < 3; x++)
            to[(i * groups * 3 + x) * CPU_TAP] = shares[i][0] * kernel[0][x] +
                                                 shares[i][1] * kernel[1][x] +
                                                 shares[i][2] * kernel[2][x];
}

static void pack_winograd(vf_nn_shape shape, const float *from, float *to)
{
    const int block = VF_NN_CPU_BLOCK, depth = vf_nn_cpu_depth(shape);
    for (int output = 0; output < shape.outputs; output++)
        for (int input = 0; input < shape.inputs; input++, from += 9)
            pack_components((const float(*)[3])from, vf_nn_groups(shape),
                            to + (output / block * depth + input % VF_NN_GROUP) * block +
                                input / VF_NN_GROUP * 3 * CPU_TAP + output % block);
}

void vf_nn_pack(vf_nn_shape shape, vf_nn_weights weights, bool for_cpu, void *packed)
{
    memset(packed, 0, vf_nn_packed_bytes(shape, for_cpu));
    memcpy(packed, weights.bias, (size_t)shape.outputs * sizeof(float));
    void *to = (char *)packed + bias_bytes(shape);
    if (for_cpu && vf_nn_is_winograd(shape))
        pack_winograd(shape, weights.weights, to);
    else
        for (int i = 0; i < shape.kernel * shape.kernel; i++)
            pack_position(shape, weights.weights, i / shape.kernel, i % shape.kernel, for_cpu, to);
}
