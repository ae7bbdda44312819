/* Convolution on the tensor cores. A warp computes 16 by 4 cells of one block of outputs, and a row
 * of 16 cells is one left operand.
 *
 * A thread block keeps its cells' input and their border in shared memory, two groups of channels
 * at a time, and fetches the next two meanwhile. So the input is read once for all taps, and a row
 * of it stays in registers for all the kernel's rows. The weights are packed as right operands, and
 * come straight through the cache. */
#include <cuda_pipeline_primitives.h>

#include "cuda/kernels/nn/matrix.cuh"
#include "cuda/kernels/nn/parts.cuh"

enum { COLUMNS = 16, WARP_ROWS = 4, MATRICES = VF_NN_GPU_BLOCK / 8 };
enum { CHUNK_GROUPS = 2, CHUNK_PACKETS = CHUNK_GROUPS * VF_NN_GROUP / VF_NN_PACKET };

/* A thread block has DOWN warps below each other, for each of BLOCKS blocks of outputs. */
template <int TAPS_, int DOWN_, int BLOCKS_> struct tiling {
    static constexpr int TAPS = TAPS_, DOWN = DOWN_, BLOCKS = BLOCKS_;
    static constexpr int THREADS = WARP * DOWN * BLOCKS, ROWS = WARP_ROWS * DOWN;
    static constexpr int PITCH = COLUMNS + TAPS - 1, CELLS = PITCH * (ROWS + TAPS - 1);
    /* Two more than a multiple of 8, so that the packets of two cells fall in different banks. */
    static constexpr int PLANE = (CELLS + 5) / 8 * 8 + 2;
    typedef uint4 chunk[CHUNK_PACKETS][PLANE];
};

/* Starts copying the input of the cells from (left, top) on, for two groups of one phase. */
template <typename Tiling>
static __device__ __forceinline__ void fetch_chunk(const vf_nn_convolution &s, const uint4 *image,
                                                   int left, int top, int phase, int group,
                                                   typename Tiling::chunk &to)
{
    const int stride = s.layer.shape.stride, pitch = s.in.pitch / VF_NN_PACKET;
    const int plane = (int)(threadIdx.x % CHUNK_PACKETS), packet = 2 * group + plane;
    left = left * stride + phase % VF_NN_MAX_STRIDE - s.layer.shape.padding;
    top = top * stride + phase / VF_NN_MAX_STRIDE - s.layer.shape.padding;
    const bool exists = packet * VF_NN_PACKET < s.in.channels;
#pragma unroll 1
    for (unsigned cell = threadIdx.x / CHUNK_PACKETS; cell < Tiling::CELLS;
         cell += Tiling::THREADS / CHUNK_PACKETS) {
        const int x = left + (int)(cell % Tiling::PITCH) * stride;
        const int y = top + (int)(cell / Tiling::PITCH) * stride;
        if (exists && (unsigned)x < (unsigned)s.in.width && (unsigned)y < (unsigned)s.in.height)
            __pipeline_memcpy_async(&to[plane][cell],
                                    image + ((y * s.in.width + x) * pitch + packet), sizeof(uint4));
        else
            to[plane][cell] = uint4{};
    }
    __pipeline_commit();
}

/* A warp's weights, as it reads them tap by tap. The next tap's are always on their way. */
struct weight_stream {
    const uint4 *at;
    uint4 next[2];

    __device__ __forceinline__ void advance()
    {
        next[0] = __ldg(at);
        next[1] = __ldg(at + WARP);
        at += 2 * WARP;
    }
};

static __device__ __forceinline__ unsigned rectified(unsigned pair)
{
    return same_bits<unsigned>(__hmax2(same_bits<__half2>(pair), __floats2half2_rn(0, 0)));
}

typedef float warp_sums[WARP_ROWS][MATRICES][4];

template <typename Tiling>
static __device__ __forceinline__ void multiply_group(const uint4 *cells, bool rectifies,
                                                      weight_stream &weights, warp_sums &sums)
{
    constexpr int TAPS = Tiling::TAPS;
#pragma unroll
    for (int column = 0; column < TAPS; column++) {
        uint4 rows[WARP_ROWS + TAPS - 1];
#pragma unroll
        for (int y = 0; y < WARP_ROWS + TAPS - 1; y++)
            rows[y] = load_matrix(cells + y * Tiling::PITCH + column);
        if (rectifies) {
#pragma unroll
            for (uint4 &r : rows)
                r = uint4{ rectified(r.x), rectified(r.y), rectified(r.z), rectified(r.w) };
        }
#pragma unroll
        for (int row = 0; row < TAPS; row++) {
            const uint4 tap[2] = { weights.next[0], weights.next[1] };
            weights.advance();
#pragma unroll
            for (int y = 0; y < WARP_ROWS; y++) {
#pragma unroll
                for (int i = 0; i < 2; i++) {
                    multiply_matrices(sums[y][2 * i], rows[y + row], tap[i].x, tap[i].y);
                    multiply_matrices(sums[y][2 * i + 1], rows[y + row], tap[i].z, tap[i].w);
                }
            }
        }
    }
}

/* A thread has one packet of outputs, for the cells at x and x + 8 in each of the warp's rows. */
template <typename Visit>
static __device__ __forceinline__ void for_own_cells(const vf_nn_tensor &tensor, int x, int y,
                                                     int packet, Visit visit)
{
    uint4 *first = packets_of(tensor, (int)blockIdx.z, x, y) + packet;
    const int pitch = tensor.pitch / VF_NN_PACKET;
#pragma unroll
    for (int row = 0; row < WARP_ROWS; row++) {
#pragma unroll
        for (int side = 0; side < 2; side++)
            if (x + 8 * side < tensor.width && y + row < tensor.height)
                visit(first + (row * tensor.width + 8 * side) * pitch, row, side);
    }
}

static __device__ __forceinline__ void store(const vf_nn_convolution &s, int x, int y, int packet,
                                             const warp_sums &sums)
{
    unpacked values[WARP_ROWS][2];
#pragma unroll
    for (int c = 0; c < VF_NN_PACKET; c++) {
        const float bias = __ldg(s.layer.bias + packet * VF_NN_PACKET + c);
#pragma unroll
        for (int i = 0; i < 2 * WARP_ROWS; i++)
            values[i / 2][i % 2].at[c] = sums[i / 2][c / 2][i % 2 * 2 + c % 2] + bias;
    }
#pragma unroll
    for (int i = 0; i < VF_NN_ADDENDS; i++) {
        if (!s.addends[i].channels)
            continue;
        /* All the loads are under way before the first is needed. */
        uint4 addends[WARP_ROWS][2] = {};
        for_own_cells(s.addends[i], x, y, packet,
                      [&](const uint4 *from, int row, int side) { addends[row][side] = *from; });
#pragma unroll
        for (int j = 0; j < 2 * WARP_ROWS; j++)
            accumulate(values[j / 2][j % 2], addends[j / 2][j % 2]);
    }
    if (s.activation == VF_NN_SILU) {
#pragma unroll
        for (int i = 0; i < 2 * WARP_ROWS; i++) {
#pragma unroll
            for (float &value : values[i / 2][i % 2].at)
                value = vf_nn_silu(value);
        }
    }
    if (s.activation == VF_NN_TANH) {
#pragma unroll
        for (int i = 0; i < 2 * WARP_ROWS; i++) {
#pragma unroll
            for (float &value : values[i / 2][i % 2].at)
                value = vf_nn_tanh(value);
        }
    }
    const float least = s.activation == VF_NN_RELU ? 0 : -VF_NN_LARGEST;
    for_own_cells(s.out, x, y, packet,
                  [&](uint4 *to, int row, int side) { *to = pack(values[row][side], least); });
}

template <typename Tiling, int RESIDENT>
static __global__ void __launch_bounds__(Tiling::THREADS, RESIDENT)
    convolve_tile(const vf_nn_convolution s)
{
    __shared__ typename Tiling::chunk chunks[2];
    const vf_nn_shape shape = s.layer.shape;
    const int lane = (int)(threadIdx.x % WARP), warp = (int)(threadIdx.x / WARP);
    /* The thread blocks that read the same input run side by side. */
    const int sharers = vf_divide_up(shape.outputs, Tiling::BLOCKS * VF_NN_GPU_BLOCK);
    const int block = (int)blockIdx.x % sharers * Tiling::BLOCKS + warp / Tiling::DOWN;
    const int left = (int)blockIdx.x / sharers * COLUMNS, top = (int)blockIdx.y * Tiling::ROWS;
    const int first_row = warp % Tiling::DOWN * WARP_ROWS;
    const bool has_work = top + first_row < s.out.height && block * VF_NN_GPU_BLOCK < shape.outputs;

    const uint4 *image = packets_of(s.in, (int)blockIdx.z, 0, 0);
    fetch_chunk<Tiling>(s, image, left, top, 0, 0, chunks[0]);
    weight_stream weights = {};
    if (has_work) {
        weights.at = (const uint4 *)s.layer.weights +
                     (block * vf_nn_depth(shape) * (VF_NN_GPU_BLOCK / VF_NN_PACKET) + lane);
        weights.advance();
    }

    warp_sums sums = {};
    const int groups = vf_nn_groups(shape), phases = vf_nn_phases(shape);
    for (int phase = 0, group = 0, turn = 0; phase < phases; turn ^= 1) {
        const int present = vf_min(groups - group, CHUNK_GROUPS);
        group += present;
        if (group == groups)
            group = 0, phase++;
        __pipeline_wait_prior(0);
        __syncthreads();
        if (phase < phases)
            fetch_chunk<Tiling>(s, image, left, top, phase, group, chunks[turn ^ 1]);
#pragma unroll 1
        for (int i = 0; has_work && i < present; i++)
            multiply_group<Tiling>(
                &chunks[turn][2 * i + lane / COLUMNS][first_row * Tiling::PITCH + lane % COLUMNS],
                s.rectifies, weights, sums);
    }

    const int packet = block * (VF_NN_GPU_BLOCK / VF_NN_PACKET) + lane % 4;
    if (has_work && packet * VF_NN_PACKET < shape.outputs)
        store(s, left + lane / 4, top + first_row, packet, sums);
}

template <int TAPS, int DOWN, int BLOCKS, int RESIDENT>
static void launch_tiles(vf_backend *be, const vf_nn_convolution *s)
{
    typedef tiling<TAPS, DOWN, BLOCKS> Tiling;
    dim3 grid = grid_of(vf_nn_size(&s->out), { COLUMNS, Tiling::ROWS }, s->count);
    grid.x *= (unsigned)vf_divide_up(s->out.channels, BLOCKS * VF_NN_GPU_BLOCK);
    launch(be, convolve_tile<Tiling, RESIDENT>, grid, dim3(Tiling::THREADS), *s);
}

/* The more blocks of outputs share a copy of the input the better, as long as none is idle. Three
 * taps gain from more registers. Every tiling adds in the same order. */
template <int TAPS> static void launch_taps(vf_backend *be, const vf_nn_convolution *s)
{
    const int blocks = vf_divide_up(s->out.channels, VF_NN_GPU_BLOCK);
    if constexpr (TAPS < 3)
        if (blocks % 5 == 0)
            return launch_tiles<TAPS, 1, 5, 3>(be, s);
    if (blocks % 4 == 0)
        return launch_tiles<TAPS, 1, 4, 4>(be, s);
    if (blocks % 3 == 0)
        return launch_tiles<TAPS, 2, 3, 2>(be, s);
    constexpr int RESIDENT = TAPS < 3 ? 4 : 3;
    if (blocks > 1)
        return launch_tiles<TAPS, 2, 2, RESIDENT>(be, s);
    launch_tiles<TAPS, 4, 1, RESIDENT>(be, s);
}

void vf_cuda_nn_convolve(vf_backend *be, const vf_nn_convolution *s)
{
    const int taps = vf_nn_taps(s->layer.shape);
    (taps == 1 ? launch_taps<1> : taps == 2 ? launch_taps<2> : launch_taps<3>)(be, s);
}
