#include "test/stages/tensors.h"

#include "core/half.h"

vf_size harness_cells(vf_size size, vf_size most)
{
    return (vf_size){ (size.width - 1) % most.width + 1, (size.height - 1) % most.height + 1 };
}

static size_t element_bytes(const vf_backend *be)
{
    return be->host_is_device ? sizeof(float) : sizeof(uint16_t);
}

vf_nn_tensor harness_tensor(const vf_backend *be, vf_size size, int channels, int count)
{
    const int before = harness_between(0, 1) * VF_NN_PACKET, pitch = channels + 2 * before;
    char *data = harness_memory(vf_area(size) * (size_t)(pitch * count) * element_bytes(be));
    const int *at = harness_between(0, 1) ? harness_random_frames(count, count).at : NULL;
    return (vf_nn_tensor){
        data + (size_t)before * element_bytes(be), size.width, size.height, channels, pitch, 0, at
    };
}

static void *cell_on_device(const vf_backend *be, vf_nn_tensor t, int image, int x, int y,
                            int channel)
{
    const int stored = t.at ? harness_index(t.at, image) : image;
    const int element = ((stored * t.height + y) * t.width + x) * t.pitch + channel;
    return (char *)t.data + (size_t)element * element_bytes(be);
}

float harness_random_half(double reach)
{
    return vf_float_of_half(vf_half_of((float)test_uniform(&harness_random, -reach, reach)));
}

vf_nn_tensor harness_random_tensor(const vf_backend *be, vf_size size, int channels, int count,
                                   double reach)
{
    const vf_nn_tensor tensor = harness_tensor(be, size, channels, count);
    for (int i = 0; i < count; i++)
        EACH_PIXEL (size, x, y) {
            void *cell = harness_host(cell_on_device(be, tensor, i, x, y, 0));
            for (int c = 0; c < channels; c++) {
                if (be->host_is_device)
                    ((float *)cell)[c] = harness_random_half(reach);
                else
                    ((uint16_t *)cell)[c] = vf_half_of(harness_random_half(reach));
            }
        }
    return tensor;
}

static double element(const vf_backend *be, const void *cell, int c)
{
    return be->host_is_device ? ((const float *)cell)[c]
                              : vf_float_of_half(((const uint16_t *)cell)[c]);
}

oracle_tensor harness_cells_of(const vf_backend *be, vf_nn_tensor tensor, int image)
{
    const oracle_tensor out = oracle_new_tensor(vf_nn_size(&tensor), tensor.channels);
    EACH_PIXEL (out.size, x, y) {
        const void *cell = harness_host(cell_on_device(be, tensor, image, x, y, 0));
        for (int c = 0; c < out.channels; c++)
            CELL(out, x, y)[c] = element(be, cell, c);
    }
    return out;
}

void expect_channels(const vf_backend *be, vf_nn_tensor got, int image, int channel,
                     oracle_tensor want, double tolerance)
{
    ck_assert(vf_same_size(vf_nn_size(&got), want.size));
    const double rounding = be->host_is_device ? 0 : 0x1p-11;
    EACH_PIXEL (want.size, x, y) {
        const void *cell = harness_result(cell_on_device(be, got, image, x, y, channel),
                                          (size_t)want.channels * element_bytes(be));
        for (int c = 0; c < want.channels; c++) {
            const double wanted = CELL(want, x, y)[c];
            expect_near("channel", channel + c, x, y, element(be, cell, c), wanted,
                        tolerance + rounding * fabs(wanted));
        }
    }
}
