#include "cuda/kernels/nn/parts.cuh"

static __device__ void add_packet(const vf_nn_sum &s, int image, int x, int y, int packet)
{
    unpacked sums = unpack(packets_of(s.in, image, x >> s.doublings, y >> s.doublings)[packet]);
    if (s.addend.channels)
        accumulate(sums, packets_of(s.addend, image, x, y)[packet]);
    packets_of(s.out, image, x, y)[packet] = pack(sums);
}

static __device__ void pool_packet(const vf_nn_pooling &s, int image, int x, int y, int packet)
{
    unpacked sums = {};
    for (int row = 0; row < s.side; row++)
        for (int column = 0; column < s.side; column++)
            accumulate(sums,
                       packets_of(s.in, image, x * s.side + column, y * s.side + row)[packet]);
    const float share = 1 / (float)(s.side * s.side);
#pragma unroll
    for (float &sum : sums.at)
        sum *= share;
    packets_of(s.out, image, x, y)[packet] = pack(sums);
}

enum { NORMALISE_PARTS = 4 };

static __device__ void normalise_part(const vf_nn_normalisation &s, int image, int x, int y,
                                      int part)
{
    const int packets = s.out.channels / VF_NN_PACKET;
    const uint4 *in = packets_of(s.in, image, x, y);
    float square = 0;
    for (int i = part; i < packets; i += NORMALISE_PARTS) {
        const unpacked values = unpack(in[i]);
#pragma unroll
        for (const float value : values.at)
            square = vf_multiply_add(value, value, square);
    }
    const float scale = vf_nn_inverse_length(lane_sum<NORMALISE_PARTS>(square));
    for (int i = part; i < packets; i += NORMALISE_PARTS) {
        unpacked values = unpack(in[i]);
#pragma unroll
        for (float &value : values.at)
            value *= scale;
        packets_of(s.out, image, x, y)[i] = pack(values);
    }
}

static __device__ void gate_packet(const vf_nn_gating &s, int image, int x, int y, int packet)
{
    const uint4 *both = packets_of(s.gates, image, x, y) + packet;
    const unpacked gates = unpack(both[0]), proposals = unpack(both[s.out.channels / VF_NN_PACKET]);
    unpacked state = unpack(packets_of(s.state, image, x, y)[packet]);
#pragma unroll
    for (int c = 0; c < VF_NN_PACKET; c++)
        state.at[c] = vf_nn_gated(state.at[c], gates.at[c] + s.gate_bias, proposals.at[c]);
    packets_of(s.out, image, x, y)[packet] = pack(state);
}

template <typename Stage, void (*packet)(const Stage &, int image, int x, int y, int packet)>
static void launch_packets(vf_backend *be, const Stage *s)
{
    launch_cells<Stage, packet>(be, s, vf_nn_size(&s->out), s->out.channels / VF_NN_PACKET);
}

static void normalise(vf_backend *be, const vf_nn_normalisation *s)
{
    launch_cells<vf_nn_normalisation, normalise_part>(be, s, vf_nn_size(&s->out), NORMALISE_PARTS);
}

const vf_nn_stages vf_cuda_nn = { vf_cuda_nn_convolve, launch_packets<vf_nn_sum, add_packet>,
                                  launch_packets<vf_nn_pooling, pool_packet>, normalise,
                                  launch_packets<vf_nn_gating, gate_packet> };
