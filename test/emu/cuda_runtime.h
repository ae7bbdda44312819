/* The part of the CUDA language that vflow's kernels use, as plain C++. Blocks run in turn, and a
 * block's threads take turns as fibres. */
#ifndef VF_TEST_EMU_CUDA_RUNTIME_H
#define VF_TEST_EMU_CUDA_RUNTIME_H

#include <cstdlib>
#include <functional>
#include <utility>

#include "test/emu/cuda_runtime_api.h"

/* NOLINTBEGIN(bugprone-reserved-identifier): the names are CUDA's */
#define __global__
#define __host__
#define __device__
#define __forceinline__ inline
#define __launch_bounds__(...)
#define __grid_constant__
#define __shared__ static thread_local

struct dim3 {
    unsigned x, y, z;
    explicit dim3(unsigned across = 1, unsigned down = 1, unsigned deep = 1)
        : x(across), y(down), z(deep)
    {
    }
};

struct alignas(4) uchar4 {
    unsigned char x, y, z, w;
};

struct alignas(8) float2 {
    float x, y;
};

struct alignas(16) uint4 {
    unsigned x, y, z, w;
};

extern thread_local dim3 threadIdx, blockIdx, gridDim;

template <typename T> T __ldg(const T *at)
{
    return *at;
}

inline unsigned __byte_perm(unsigned low, unsigned high, unsigned picks)
{
    unsigned picked = 0;
    for (unsigned i = 0; i < 4; i++, picks >>= 4)
        picked |= ((picks & 4 ? high : low) >> 8 * (picks & 3) & 0xff) << 8 * i;
    return picked;
}

inline int __popc(unsigned bits)
{
    return __builtin_popcount(bits);
}

inline int __clz(int bits)
{
    return bits ? __builtin_clz(unsigned(bits)) : 32;
}

inline int __ffs(int bits)
{
    return __builtin_ffs(bits);
}

inline unsigned __brev(unsigned bits)
{
    unsigned reversed = 0;
    for (int i = 0; i < 32; i++)
        reversed |= (bits >> i & 1) << (31 - i);
    return reversed;
}

template <typename Operation> unsigned emu_bytewise(unsigned a, unsigned b, Operation operation)
{
    unsigned result = 0;
    for (unsigned shift = 0; shift < 32; shift += 8)
        result |= unsigned(operation(a >> shift & 0xff, b >> shift & 0xff)) << shift;
    return result;
}

inline unsigned __vabsdiffu4(unsigned a, unsigned b)
{
    return emu_bytewise(a, b, [](unsigned p, unsigned q) { return p > q ? p - q : q - p; });
}

inline unsigned __vsetgtu4(unsigned a, unsigned b)
{
    return emu_bytewise(a, b, std::greater<>());
}

inline unsigned __dp4a(unsigned a, unsigned b, unsigned sum)
{
    for (unsigned shift = 0; shift < 32; shift += 8)
        sum += (a >> shift & 0xff) * (b >> shift & 0xff);
    return sum;
}

/* Fibres change only where they wait. */
template <typename Integer> Integer atomicAdd(Integer *at, std::common_type_t<Integer> value)
{
    *at += value;
    return *at - value;
}

inline unsigned atomicOr(unsigned *at, unsigned bits)
{
    return std::exchange(*at, *at | bits);
}

inline int atomicExch(int *at, int value)
{
    return std::exchange(*at, value);
}

inline void __threadfence()
{
}

/* Blocks run in turn, so what one sleeps for will never come. */
inline void __nanosleep(unsigned)
{
    abort();
}

/* These abort if a thread that they wait for never comes. */
int __syncthreads_count(int vote);
unsigned __ballot_sync(unsigned mask, int vote);
/* Returns the value that `lane` gave. A double holds any float, and 53 bits of an integer. */
double emu_exchange(unsigned mask, double value, int lane);
int emu_lane();

inline void __syncthreads()
{
    __syncthreads_count(0);
}

inline void __syncwarp()
{
    emu_exchange(~0U, 0, emu_lane());
}

template <typename T> T __shfl_sync(unsigned mask, T value, int lane)
{
    return T(emu_exchange(mask, value, lane));
}

template <typename T> T __shfl_xor_sync(unsigned mask, T value, int distance)
{
    return T(emu_exchange(mask, double(value), emu_lane() ^ distance));
}

template <typename T> T __shfl_up_sync(unsigned mask, T value, int distance)
{
    return T(emu_exchange(mask, value, emu_lane() - (emu_lane() >= distance ? distance : 0)));
}

template <typename T> T __shfl_down_sync(unsigned mask, T value, int distance)
{
    return T(emu_exchange(mask, value, emu_lane() + (emu_lane() + distance < 32 ? distance : 0)));
}

inline int atomicMin(int *at, int value)
{
    const int old = *at;
    *at = value < old ? value : old;
    return old;
}
/* NOLINTEND(bugprone-reserved-identifier) */

/* PTX's mma.m16n8k16 and ldmatrix.x4: see cuda/kernels/nn/matrix.cuh. */
void emu_mma(float (&sums)[4], uint4 left, unsigned first, unsigned second);
uint4 emu_ldmatrix(const uint4 *row);

void emu_run_grid(dim3 grid, dim3 size, const std::function<void()> &thread);
cudaError_t emu_launch(cudaStream_t stream, dim3 grid, dim3 block,
                       const std::function<void()> &thread);

struct cudaFuncAttributes {
};
cudaError_t cudaFuncGetAttributes(cudaFuncAttributes *attributes, void (*kernel)());

template <typename Argument>
cudaError_t cudaLaunchKernel(void (*kernel)(Argument), dim3 grid, dim3 block, void **arguments,
                             size_t, cudaStream_t stream)
{
    const Argument argument = *static_cast<Argument *>(arguments[0]);
    return emu_launch(stream, grid, block, [=] { kernel(argument); });
}

#endif
