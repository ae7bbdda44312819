#include "core/analyses/flow/net/pixel.h"
#include "core/analyses/flow/net/still_pixel.h"
#include "cuda/kernels/net/parts.cuh"

/* The threads that share a cell's candidates. */
enum { PARTS = 8 };

static __device__ vf_vector candidate(const vf_net_propose &s, int image, int x, int y, int k)
{
    if (k < vf_net_first_in_rings(&s))
        return k ? vf_net_vector_at(s.matched, image, x, y) : vf_vector{ 0, 0 };
    const vf_net_offsets o = vf_net_offsets_of(&s, k);
    const vf_vector near = vf_net_vector_at(s.flow, image, x + o.near_x, y + o.near_y);
    const vf_vector far = vf_net_vector_at(s.flow, image, x + o.far_x, y + o.far_y);
    return vf_vector{ vf_net_extrapolated(near.u, far.u), vf_net_extrapolated(near.v, far.v) };
}

static __device__ void propose_part(const vf_net_propose &s, int image, int x, int y, int part)
{
    const int each = s.candidates.each;
    const vf_vector own = candidate(s, image, x, y, each - 1);
    float2 *candidates = (float2 *)vf_net_candidates_of(s.candidates, image, x, y);
    __half *out = halves_of(s.out, image, x, y) + s.channel;
    for (int k = part; k < each; k += PARTS) {
        const vf_vector w = candidate(s, image, x, y, k);
        candidates[k] = float2{ w.u, w.v };
        out[2 * k] = __float2half_rn(vf_net_compressed(w.u - own.u));
        out[2 * k + 1] = __float2half_rn(vf_net_compressed(w.v - own.v));
    }
    for (int c = 2 * each + part; c < s.out.channels - s.channel; c += PARTS)
        out[c] = __float2half_rn(0);
}

static __device__ void match_cue(const vf_net_match_cues &s, int image, int x, int y, int cue)
{
    halves_of(s.out, image, x, y)[s.channel + cue] =
        __float2half_rn(vf_net_match_cue(&s, image, x, y, cue));
}

static __device__ void align_cell(const vf_net_alignment_cues *s, int image, int x, int y)
{
    float cues[VF_NET_ALIGNMENT_CUES];
    vf_net_cues_of(vf_net_moments_of(s, image, x, y), cues);
    __half *out = halves_of(s->out, image, x, y) + s->channel;
#pragma unroll
    for (int i = 0; i < VF_NET_ALIGNMENT_CUES; i++)
        out[i] = __float2half_rn(cues[i]);
}

static __device__ void choose_part(const vf_net_choose &s, int image, int x, int y, int part)
{
    const int each = s.candidates.each;
    const __half *head = halves_of(s.head, image, x, y);
    const float2 *candidates = (const float2 *)vf_net_candidates_of(s.candidates, image, x, y);
    const float2 own = candidates[each - 1];

    float highest = -VF_NN_LARGEST, total = 0, u = 0, v = 0;
    for (int k = part; k < each; k += PARTS)
        highest = vf_maxf(highest, __half2float(head[k]));
#pragma unroll
    for (int distance = PARTS / 2; distance; distance /= 2)
        highest = vf_maxf(highest, __shfl_xor_sync(ALL_LANES, highest, distance));
    for (int k = part; k < each; k += PARTS) {
        const float weight = vf_nn_exp(__half2float(head[k]) - highest);
        const float2 w = candidates[k];
        total += weight;
        u += weight * (w.x - own.x);
        v += weight * (w.y - own.y);
    }
    total = lane_sum<PARTS>(total);
    u = lane_sum<PARTS>(u);
    v = lane_sum<PARTS>(v);
    if (part < 2)
        (part ? vf_row(s.flow.v, image, y) : vf_row(s.flow.u, image, y))[x] = vf_net_chosen(
            part ? own.y : own.x, part ? v : u, vf_nn_exp(__half2float(head[0]) - highest), total,
            __half2float(head[each + part]), __half2float(head[each + 2 + part]));
}

/* Two rows of a cell, which are one packet of each set of logits. Rows are padded to cells. */
static __device__ void upsample_half(const vf_net_upsample &s, int image, int x, int y, int lower)
{
    const uint4 *head = packets_of(s.head, image, x, y) + lower;
    uint4 packets[VF_NET_AROUND + 1];
    vf_vector around[VF_NET_AROUND];
#pragma unroll
    for (int k = 0; k <= VF_NET_AROUND; k++)
        packets[k] = head[2 * k];
#pragma unroll
    for (int k = 0; k < VF_NET_AROUND; k++)
        around[k] = vf_net_vector_at(s.flow, image, x + k % 3 - 1, y + k / 3 - 1);
#pragma unroll
    for (int row = 0; row < 2; row++) {
        four_floats u, v, confidence;
#pragma unroll
        for (int i = 0; i < VF_NET_CELL; i++) {
            float logits[VF_NET_AROUND + 1];
#pragma unroll
            for (int k = 0; k <= VF_NET_AROUND; k++)
                logits[k] = unpack(packets[k]).at[VF_NET_CELL * row + i];
            const vf_vector w = vf_net_upsampled(logits, around);
            u.at[i] = w.u;
            v.at[i] = w.v;
            confidence.at[i] = vf_nn_sigmoid(logits[VF_NET_AROUND]);
        }
        const int to_y = VF_NET_CELL * y + 2 * lower + row;
        if (to_y >= s.out.u.height)
            return;
        ((four_floats *)vf_row(s.out.u, image, to_y))[x] = u;
        ((four_floats *)vf_row(s.out.v, image, to_y))[x] = v;
        ((four_floats *)vf_row(s.confidence, image, to_y))[x] = confidence;
    }
}

static void propose(vf_backend *be, const vf_net_propose *s)
{
    launch_cells<vf_net_propose, propose_part>(be, s, vf_nn_size(&s->out), PARTS);
}

static void match_cues(vf_backend *be, const vf_net_match_cues *s)
{
    launch_cells<vf_net_match_cues, match_cue>(be, s, vf_nn_size(&s->out),
                                               vf_net_match_cue_count(s));
}

static void alignment_cues(vf_backend *be, const vf_net_alignment_cues *s)
{
    launch_pixels<vf_net_alignment_cues, align_cell>(be, s, s->count, vf_nn_size(&s->out));
}

static void choose(vf_backend *be, const vf_net_choose *s)
{
    launch_cells<vf_net_choose, choose_part>(be, s, vf_nn_size(&s->head), PARTS);
}

static void upsample(vf_backend *be, const vf_net_upsample *s)
{
    const vf_size cells = { vf_divide_up(s->out.u.width, VF_NET_CELL),
                            vf_divide_up(s->out.u.height, VF_NET_CELL) };
    launch_cells<vf_net_upsample, upsample_half>(be, s, cells, 2);
}

static void keep_still(vf_backend *be, const vf_net_keep_still *s)
{
    const vf_size blocks = vf_size_of(s->scratch);
    launch_pixels<vf_net_keep_still, vf_net_measure_block>(be, s, s->count, blocks);
    launch_pixels<vf_net_keep_still, vf_net_classify_block>(be, s, s->count, blocks);
    launch_pixels<vf_net_keep_still, vf_net_keep_pixel_still>(be, s, s->count,
                                                              vf_size_of(s->confidence));
}

const vf_net_stages vf_cuda_net = { vf_cuda_net_resize,
                                    vf_cuda_net_prepare,
                                    vf_cuda_net_match,
                                    propose,
                                    vf_cuda_net_correlate,
                                    match_cues,
                                    alignment_cues,
                                    choose,
                                    upsample,
                                    keep_still };
