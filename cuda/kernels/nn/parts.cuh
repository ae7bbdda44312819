/* What the kernels of networks share: tensors of halves, moved in packets of eight. */
#ifndef VF_CUDA_KERNELS_NN_PARTS_CUH
#define VF_CUDA_KERNELS_NN_PARTS_CUH

#include <cuda_fp16.h>

#include "core/nn/maths.h"
#include "core/nn/stages.h"
#include "cuda/kernels/launch.cuh"

static __device__ __forceinline__ __half *halves_of(const vf_nn_tensor &tensor, int image, int x,
                                                    int y)
{
    return (__half *)tensor.data + vf_nn_index(&tensor, image, x, y);
}

static __device__ __forceinline__ uint4 *packets_of(const vf_nn_tensor &tensor, int image, int x,
                                                    int y)
{
    return (uint4 *)halves_of(tensor, image, x, y);
}

template <typename To, typename From> static __device__ __forceinline__ To same_bits(From from)
{
    To to;
    memcpy((void *)&to, (const void *)&from, sizeof to);
    return to;
}

/* A packet's channels in single precision. */
struct unpacked {
    float at[VF_NN_PACKET];
};

static __device__ __forceinline__ unpacked unpack(uint4 packet)
{
    const unsigned words[] = { packet.x, packet.y, packet.z, packet.w };
    unpacked values;
#pragma unroll
    for (int i = 0; i < 4; i++) {
        const float2 pair = __half22float2(same_bits<__half2>(words[i]));
        values.at[2 * i] = pair.x;
        values.at[2 * i + 1] = pair.y;
    }
    return values;
}

static __device__ __forceinline__ void accumulate(unpacked &sums, uint4 packet)
{
    const unpacked values = unpack(packet);
#pragma unroll
    for (int c = 0; c < VF_NN_PACKET; c++)
        sums.at[c] += values.at[c];
}

/* Rounding gives an infinity at worst, so the halves can be limited afterwards, two at a time. */
static __device__ __forceinline__ uint4 pack(const unpacked &values, float least = -VF_NN_LARGEST)
{
    const __half2 low = __floats2half2_rn(least, least);
    const __half2 high = __floats2half2_rn(VF_NN_LARGEST, VF_NN_LARGEST);
    unsigned words[4];
#pragma unroll
    for (int i = 0; i < 4; i++) {
        const __half2 pair = __floats2half2_rn(values.at[2 * i], values.at[2 * i + 1]);
        words[i] = same_bits<unsigned>(__hmin2(__hmax2(pair, low), high));
    }
    return uint4{ words[0], words[1], words[2], words[3] };
}

enum { CELL_THREADS = 128 };

template <typename Stage> struct over_cells {
    Stage stage;
    vf_size size;
    int parts;
};

template <typename Stage, void (*part)(const Stage &, int image, int x, int y, int part)>
static __global__ void __launch_bounds__(CELL_THREADS) each_part(const over_cells<Stage> s)
{
    const unsigned thread = blockIdx.x * CELL_THREADS + threadIdx.x, parts = (unsigned)s.parts;
    if (thread / WARP * WARP < (unsigned)s.size.width * parts)
        part(s.stage, (int)blockIdx.z, vf_min((int)(thread / parts), s.size.width - 1),
             (int)blockIdx.y, (int)(thread % parts));
}

/* Gives each cell of the stage's images so many neighbouring threads. Warps stay whole, for
 * shuffles: their spare threads do a row's last cell again. */
template <typename Stage, void (*part)(const Stage &, int image, int x, int y, int part)>
static void launch_cells(vf_backend *be, const Stage *stage, vf_size size, int parts)
{
    launch(be, each_part<Stage, part>,
           grid_of({ size.width * parts, size.height }, { CELL_THREADS, 1 }, stage->count),
           dim3(CELL_THREADS), over_cells<Stage>{ *stage, size, parts });
}

void vf_cuda_nn_convolve(vf_backend *be, const vf_nn_convolution *stage);

#endif
