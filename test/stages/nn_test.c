#include <stdlib.h>

#include "test/stages/tensors.h"

enum { IMAGES = 2 };
static const vf_size MOST_CELLS = { 37, 21 };

static int random_channels(int most)
{
    return VF_NN_PACKET * harness_between(1, most / VF_NN_PACKET);
}

/* Sums stay within a few times `reach`. */
static void try_convolving(vf_backend *be, vf_size size, vf_nn_shape shape, double reach)
{
    const int each = shape.inputs * shape.kernel * shape.kernel;
    float *values = malloc((size_t)((each + 1) * shape.outputs) * sizeof *values);
    for (int i = 0; i < (each + 1) * shape.outputs; i++)
        values[i] = harness_random_half(i < shape.outputs ? 1 : 3 / sqrt(each));
    const vf_nn_weights weights = { values + shape.outputs, values };
    void *packed = harness_memory(vf_nn_packed_bytes(shape, be->host_is_device));
    vf_nn_pack(shape, weights, be->host_is_device, harness_host(packed));

    const int least = shape.kernel - 2 * shape.padding;
    size = (vf_size){ vf_max(size.width, least), vf_max(size.height, least) };
    const vf_size to = { vf_nn_output_side(shape, size.width),
                         vf_nn_output_side(shape, size.height) };
    vf_nn_convolution s = { .layer = vf_nn_layer_at(shape, packed), .count = IMAGES };
    s.in = harness_random_tensor(be, size, shape.inputs, IMAGES, reach);
    s.rectifies = harness_between(0, 1);
    s.activation =
        (vf_nn_activation)harness_between(VF_NN_LINEAR, reach > 1 ? VF_NN_RELU : VF_NN_SILU);
    for (int i = 0; i < VF_NN_ADDENDS; i++)
        if (harness_between(0, 1))
            s.addends[i] = harness_random_tensor(be, to, shape.outputs, IMAGES, reach);
    s.out = harness_tensor(be, to, shape.outputs, IMAGES);
    HARNESS_RUN(be->nn->convolve(be, &s));

    for (int i = 0; i < IMAGES; i++) {
        oracle_tensor x = harness_cells_of(be, s.in, i);
        x = oracle_convolve(s.rectifies ? oracle_activate(x, VF_NN_RELU) : x, shape, weights);
        for (int a = 0; a < VF_NN_ADDENDS; a++)
            if (s.addends[a].channels)
                x = oracle_add(x, harness_cells_of(be, s.addends[a], i));
        expect_channels(be, s.out, i, 0, oracle_saturate(oracle_activate(x, s.activation)),
                        reach * (2e-5 + 1e-8 * each));
    }
    free(values);
}

static void try_kernel(vf_backend *be, vf_size size, int kernel, int stride, int padding)
{
    const int inputs = random_channels(stride == 1 ? 56 : 40);
    /* A GPU has a tiling for each number of blocks up to five. */
    const int blocks = 1 + (size.width + size.height / 4) % 5;
    const int outputs = (blocks - 1) * VF_NN_GPU_BLOCK + random_channels(VF_NN_GPU_BLOCK);
    const vf_nn_shape shape = { inputs, outputs, kernel, stride, padding };
    try_convolving(be, harness_cells(size, MOST_CELLS), shape, 1);
}

FUSED_STAGE_TEST(convolve_1x1)
{
    try_kernel(be, size, 1, 1, 0);
}

FUSED_STAGE_TEST(convolve_3x3)
{
    try_kernel(be, size, 3, 1, 1);
}

FUSED_STAGE_TEST(convolve_with_stride)
{
    static const int kernels[] = { 2, 3, 4, 6 };
    const int kernel = kernels[(size.width + size.height / 2) % COUNT(kernels)];
    try_kernel(be, size, kernel, 2, (kernel - 1) / 2);
}

/* These take several of the CPU's patches, across or down. */
FUSED_STAGE_TEST(convolve_wide_and_deep)
{
    if (size.width > 500)
        try_convolving(be, (vf_size){ 261, 3 }, (vf_nn_shape){ 8, 8, 3, 1, 1 }, 1);
    else if (size.height > 200)
        try_convolving(be, (vf_size){ 13, 7 }, (vf_nn_shape){ VF_NN_MAX_CHANNELS, 8, 3, 2, 1 }, 1);
    else if (size.height > 100)
        try_convolving(be, (vf_size){ 35, 5 }, (vf_nn_shape){ VF_NN_MAX_CHANNELS / 2, 8, 3, 1, 0 },
                       1);
    else
        try_convolving(be, (vf_size){ 2, 2 }, (vf_nn_shape){ 232, 160, 1, 1, 0 }, 1);
}

FUSED_STAGE_TEST(convolution_saturates)
{
    try_convolving(be, harness_cells(size, (vf_size){ 5, 4 }), (vf_nn_shape){ 16, 16, 1, 1, 0 },
                   6e4);
}

STAGE_TEST(add)
{
    size = harness_cells(size, MOST_CELLS);
    vf_nn_sum s = { .doublings = harness_between(0, 1), .count = IMAGES };
    const vf_size to = { size.width << s.doublings, size.height << s.doublings };
    const int channels = random_channels(40);
    s.in = harness_random_tensor(be, size, channels, IMAGES, 5e4);
    if (harness_between(0, 2))
        s.addend = harness_random_tensor(be, to, channels, IMAGES, 5e4);
    s.out = harness_tensor(be, to, channels, IMAGES);
    HARNESS_RUN(be->nn->add(be, &s));
    for (int i = 0; i < IMAGES; i++) {
        oracle_tensor want = oracle_repeat_cells(harness_cells_of(be, s.in, i), 1 << s.doublings);
        if (s.addend.channels)
            want = oracle_add(want, harness_cells_of(be, s.addend, i));
        expect_channels(be, s.out, i, 0, oracle_saturate(want), 0.01);
    }
}

STAGE_TEST(pool)
{
    size = harness_cells(size, (vf_size){ 19, 7 });
    vf_nn_pooling s = { .side = harness_between(2, 4), .count = IMAGES };
    const int channels = random_channels(64);
    s.in = harness_random_tensor(be, (vf_size){ size.width * s.side, size.height * s.side },
                                 channels, IMAGES, 1);
    s.out = harness_tensor(be, size, channels, IMAGES);
    HARNESS_RUN(be->nn->pool(be, &s));
    for (int i = 0; i < IMAGES; i++)
        expect_channels(be, s.out, i, 0, oracle_pool(harness_cells_of(be, s.in, i), s.side), 1e-6);
}

/* Cells of zeros, and those whose squares no half can hold, are among them. */
STAGE_TEST(normalise)
{
    static const double reaches[] = { 0, 1e-5, 1, 6e4 };
    const double reach = reaches[(size.width + size.height / 2) % COUNT(reaches)];
    size = harness_cells(size, MOST_CELLS);
    const int channels = random_channels(128);
    const vf_nn_tensor in = harness_random_tensor(be, size, channels, IMAGES, reach);
    const vf_nn_tensor out = harness_tensor(be, size, channels, IMAGES);
    HARNESS_RUN(be->nn->normalise(be, &(vf_nn_normalisation){ in, out, IMAGES }));
    for (int i = 0; i < IMAGES; i++)
        expect_channels(be, out, i, 0, oracle_normalise(harness_cells_of(be, in, i)), 1e-6);
}

STAGE_TEST(gate)
{
    size = harness_cells(size, MOST_CELLS);
    const int channels = random_channels(64);
    vf_nn_gating s = { .gate_bias = 1, .count = IMAGES };
    s.state = harness_random_tensor(be, size, channels, IMAGES, 1);
    s.gates =
        harness_random_tensor(be, size, 2 * channels, IMAGES, harness_between(0, 2) ? 5 : 300);
    s.out = harness_tensor(be, size, channels, IMAGES);
    HARNESS_RUN(be->nn->gate(be, &s));
    for (int i = 0; i < IMAGES; i++)
        expect_channels(
            be, s.out, i, 0,
            oracle_gate(harness_cells_of(be, s.state, i), harness_cells_of(be, s.gates, i), 1),
            3e-6);
}

TEST_CASE(nn)
{
    ON_EVERY_BACKEND(tests, convolve_1x1, convolve_3x3, convolve_with_stride,
                     convolve_wide_and_deep, convolution_saturates, add, pool, normalise, gate);
}
