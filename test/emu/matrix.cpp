/* The tensor cores' instructions, with the layouts that cuda/kernels/nn/matrix.cuh states. Each
 * lane posts its operands, waits for its warp, and then takes its own part of the result. */
#include <cstring>

#include "core/half.h"
#include "test/emu/cuda_runtime.h"

namespace
{

constexpr int WARP = 32, MOST_WARPS = 32;

struct operands {
    float left[16][16], right[16][8];
    const uint4 *rows[WARP];
};

/* Two sets take turns, since a lane may post again before the others have taken their parts. */
struct warp_state {
    operands sets[2];
    unsigned posts;
};

/* Thread blocks that use these instructions have one dimension. */
operands &post()
{
    static thread_local warp_state warps[MOST_WARPS];
    warp_state &own = warps[threadIdx.x / WARP];
    return own.sets[own.posts++ / WARP % 2];
}

void widen(unsigned word, float &low, float &high)
{
    low = vf_float_of_half(static_cast<uint16_t>(word));
    high = vf_float_of_half(static_cast<uint16_t>(word >> 16));
}

} // namespace

void emu_mma(float (&sums)[4], uint4 left, unsigned first, unsigned second)
{
    operands &all = post();
    const int g = emu_lane() / 4, k = emu_lane() % 4 * 2;
    widen(left.x, all.left[g][k], all.left[g][k + 1]);
    widen(left.y, all.left[g + 8][k], all.left[g + 8][k + 1]);
    widen(left.z, all.left[g][k + 8], all.left[g][k + 9]);
    widen(left.w, all.left[g + 8][k + 8], all.left[g + 8][k + 9]);
    widen(first, all.right[k][g], all.right[k + 1][g]);
    widen(second, all.right[k + 8][g], all.right[k + 9][g]);
    __syncwarp();
    float own[4] = {};
    for (int j = 0; j < 16; j++) {
        own[0] += all.left[g][j] * all.right[j][k];
        own[1] += all.left[g][j] * all.right[j][k + 1];
        own[2] += all.left[g + 8][j] * all.right[j][k];
        own[3] += all.left[g + 8][j] * all.right[j][k + 1];
    }
    for (int i = 0; i < 4; i++)
        sums[i] += own[i];
}

uint4 emu_ldmatrix(const uint4 *row)
{
    operands &all = post();
    const int lane = emu_lane();
    all.rows[lane] = row;
    __syncwarp();
    unsigned words[4];
    for (int i = 0; i < 4; i++)
        memcpy(&words[i], reinterpret_cast<const unsigned *>(all.rows[8 * i + lane / 4]) + lane % 4,
               sizeof *words);
    return { words[0], words[1], words[2], words[3] };
}
