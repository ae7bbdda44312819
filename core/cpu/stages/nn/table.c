#include "core/cpu/stages/nn/parts.h"

static void add_band(const void *stage, vf_band band)
{
    const vf_nn_sum *s = stage;
    const int channels = s->out.channels;
    for (int y = band.top; y < band.bottom; y++) {
        for (int x = 0; x < s->out.width; x++) {
            const float *in = cell_of(&s->in, band.plane, x >> s->doublings, y >> s->doublings);
            float *out = cell_of(&s->out, band.plane, x, y);
            if (!s->addend.channels) {
                memcpy(out, in, (size_t)channels * sizeof *out);
                continue;
            }
            const float *addend = cell_of(&s->addend, band.plane, x, y);
#pragma omp simd
            for (int c = 0; c < channels; c++)
                out[c] = vf_nn_saturated(in[c] + addend[c]);
        }
    }
}

static void pool_band(const void *stage, vf_band band)
{
    const vf_nn_pooling *s = stage;
    const int channels = s->out.channels, side = s->side;
    const float share = 1 / (float)(side * side);
    for (int y = band.top; y < band.bottom; y++) {
        for (int x = 0; x < s->out.width; x++) {
            float *out = cell_of(&s->out, band.plane, x, y);
            memset(out, 0, (size_t)channels * sizeof *out);
            for (int i = 0; i < side * side; i++) {
                const float *in =
                    cell_of(&s->in, band.plane, x * side + i % side, y * side + i / side);
#pragma omp simd
                for (int c = 0; c < channels; c++)
                    out[c] += share * in[c];
            }
        }
    }
}

static void normalise_band(const void *stage, vf_band band)
{
    const vf_nn_normalisation *s = stage;
    const int channels = s->out.channels;
    for (int y = band.top; y < band.bottom; y++) {
        for (int x = 0; x < s->out.width; x++) {
            const float *in = cell_of(&s->in, band.plane, x, y);
            float *out = cell_of(&s->out, band.plane, x, y);
            float squares[VF_NN_PACKET] = { 0 }, square = 0;
            for (int first = 0; first < channels; first += VF_NN_PACKET) {
#pragma omp simd
                for (int c = 0; c < VF_NN_PACKET; c++)
                    squares[c] += in[first + c] * in[first + c];
            }
            for (int c = 0; c < VF_NN_PACKET; c++)
                square += squares[c];
            const float scale = vf_nn_inverse_length(square);
#pragma omp simd
            for (int c = 0; c < channels; c++)
                out[c] = scale * in[c];
        }
    }
}

static void gate_band(const void *stage, vf_band band)
{
    const vf_nn_gating *s = stage;
    const int channels = s->out.channels;
    const float bias = s->gate_bias;
    for (int y = band.top; y < band.bottom; y++) {
        for (int x = 0; x < s->out.width; x++) {
            const float *state = cell_of(&s->state, band.plane, x, y);
            const float *gates = cell_of(&s->gates, band.plane, x, y);
            float *out = cell_of(&s->out, band.plane, x, y);
#pragma omp simd
            for (int c = 0; c < channels; c++)
                out[c] = vf_nn_gated(state[c], gates[c] + bias, gates[channels + c]);
        }
    }
}

static void add(vf_backend *be, const vf_nn_sum *s)
{
    for_rows_of(be, &s->out, s->count, add_band, s);
}

static void pool(vf_backend *be, const vf_nn_pooling *s)
{
    for_rows_of(be, &s->out, s->count, pool_band, s);
}

static void normalise(vf_backend *be, const vf_nn_normalisation *s)
{
    for_rows_of(be, &s->out, s->count, normalise_band, s);
}

static void gate(vf_backend *be, const vf_nn_gating *s)
{
    for_rows_of(be, &s->out, s->count, gate_band, s);
}

const vf_nn_stages VF_FOR_ISA(vf_cpu_nn) = { VF_FOR_ISA(vf_cpu_nn_convolve), add, pool, normalise,
                                             gate };
