#include "test/oracle/nn.h"

#include <math.h>

/* NOLINTNEXTLINE(bugprone-macro-parentheses): i is a name to declare. */
#define EACH_VALUE(t, i) for (int i = 0; i < (t).size.width * (t).size.height * (t).channels; i++)

oracle_tensor oracle_new_tensor(vf_size size, int channels)
{
    const vf_size all = { size.width * channels, size.height };
    return (oracle_tensor){ size, channels, oracle_new_image(all).values };
}

static double convolved(oracle_tensor in, vf_nn_shape s, const float *weights, int x, int y)
{
    const vf_size kernel = { s.kernel, s.kernel };
    double sum = 0;
    EACH_PIXEL (kernel, i, j) {
        const int from_x = x * s.stride + i - s.padding, from_y = y * s.stride + j - s.padding;
        if (from_x < 0 || from_y < 0 || from_x >= in.size.width || from_y >= in.size.height)
            continue;
        for (int c = 0; c < s.inputs; c++)
            sum += weights[(c * s.kernel + j) * s.kernel + i] * CELL(in, from_x, from_y)[c];
    }
    return sum;
}

oracle_tensor oracle_convolve(oracle_tensor in, vf_nn_shape s, vf_nn_weights w)
{
    const vf_size size = { (in.size.width + 2 * s.padding - s.kernel) / s.stride + 1,
                           (in.size.height + 2 * s.padding - s.kernel) / s.stride + 1 };
    const oracle_tensor out = oracle_new_tensor(size, s.outputs);
    const int each = s.inputs * s.kernel * s.kernel;
    EACH_PIXEL (size, x, y)
        for (int c = 0; c < s.outputs; c++)
            CELL(out, x, y)[c] = w.bias[c] + convolved(in, s, w.weights + c * each, x, y);
    return out;
}

oracle_tensor oracle_activate(oracle_tensor in, vf_nn_activation activation)
{
    const oracle_tensor out = oracle_new_tensor(in.size, in.channels);
    EACH_VALUE (in, i) {
        const double x = in.values[i];
        out.values[i] = activation == VF_NN_RELU   ? fmax(x, 0)
                        : activation == VF_NN_TANH ? tanh(x)
                        : activation == VF_NN_SILU ? x / (1 + exp(-x))
                                                   : x;
    }
    return out;
}

oracle_tensor oracle_saturate(oracle_tensor in)
{
    const oracle_tensor out = oracle_new_tensor(in.size, in.channels);
    EACH_VALUE (in, i) {
        out.values[i] = oracle_limit(in.values[i], -65504, 65504);
    }
    return out;
}

oracle_tensor oracle_add(oracle_tensor a, oracle_tensor b)
{
    const oracle_tensor out = oracle_new_tensor(a.size, a.channels);
    EACH_VALUE (a, i) {
        out.values[i] = a.values[i] + b.values[i];
    }
    return out;
}

oracle_tensor oracle_repeat_cells(oracle_tensor in, int times)
{
    const vf_size size = { in.size.width * times, in.size.height * times };
    const oracle_tensor out = oracle_new_tensor(size, in.channels);
    EACH_PIXEL (size, x, y)
        for (int c = 0; c < in.channels; c++)
            CELL(out, x, y)[c] = CELL(in, x / times, y / times)[c];
    return out;
}

oracle_tensor oracle_pool(oracle_tensor in, int side)
{
    const vf_size size = { in.size.width / side, in.size.height / side };
    const oracle_tensor out = oracle_new_tensor(size, in.channels);
    EACH_PIXEL (in.size, x, y)
        for (int c = 0; c < in.channels; c++)
            CELL(out, x / side, y / side)[c] += CELL(in, x, y)[c] / (side * side);
    return out;
}

oracle_tensor oracle_normalise(oracle_tensor in)
{
    const oracle_tensor out = oracle_new_tensor(in.size, in.channels);
    EACH_PIXEL (in.size, x, y) {
        double length = 0;
        for (int c = 0; c < in.channels; c++)
            length = hypot(length, CELL(in, x, y)[c]);
        for (int c = 0; c < in.channels; c++)
            CELL(out, x, y)[c] = CELL(in, x, y)[c] / fmax(length, 1e-4);
    }
    return out;
}

oracle_tensor oracle_gate(oracle_tensor state, oracle_tensor gates, double gate_bias)
{
    const oracle_tensor out = oracle_new_tensor(state.size, state.channels);
    EACH_PIXEL (state.size, x, y)
        for (int c = 0; c < state.channels; c++) {
            const double open = 1 / (1 + exp(-(CELL(gates, x, y)[c] + gate_bias)));
            CELL(out, x, y)
            [c] = (1 - open) * CELL(state, x, y)[c] +
                  open * tanh(CELL(gates, x, y)[state.channels + c]);
        }
    return out;
}
