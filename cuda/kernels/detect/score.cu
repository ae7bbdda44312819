#include <cuda_pipeline_primitives.h>

#include "cuda/kernels/detect/parts.cuh"

static __device__ float *score_at(const vf_score &s, const vf_scale *scale, int x, int y)
{
    return s.scores + scale->first_window + (ptrdiff_t)y * scale->windows.width + x;
}

/* For any window: a thread for each. */
static __global__ void __launch_bounds__(WARP *BLOCK_ROWS) score_any(const tiled<vf_score> tiles)
{
    const vf_score &s = tiles.stage;
    const tile t = find_tile(tiles, blockIdx.x);
    const int x = t.left + (int)threadIdx.x, y = t.top + (int)threadIdx.y;
    if (x >= t.scale->windows.width || y >= t.scale->windows.height)
        return;
    const vf_planes blocks = t.scale->blocks;
    const float *weight = s.weights;
    float total = 0;
    for (int j = 0; j < s.span.height; j++) {
        const float *in = vf_row(blocks, 0, y * s.step.height + j) + x * s.step.width;
        float sum = 0;
        for (int f = 0; f < s.features; f++, in += blocks.stride)
            for (int i = 0; i < s.span.width; i++)
                sum += __ldg(weight++) * __ldg(in + i);
        total += sum;
    }
    *score_at(s, t.scale, x, y) = total + s.bias;
}

/* For the usual window, at every block. Warp j sums row j of each window in a tile, and each of its
 * lanes a RUN of neighbours, which share most of their blocks. The tile's blocks pass through
 * shared memory a few features at a time: one slice arrives while another is in use. */
enum { SPAN_WIDTH = 7, SPAN_HEIGHT = 15, THREADS = WARP * SPAN_HEIGHT };
enum { RUN = 8, TILE_WIDTH = 16, TILE_HEIGHT = WARP * RUN / TILE_WIDTH, SLICE_FEATURES = 4 };
enum { QUAD = 4, ROW_QUADS = (TILE_WIDTH + SPAN_WIDTH - 1 + QUAD - 1) / QUAD };
enum { ROWS = TILE_HEIGHT + SPAN_HEIGHT - 1, SLICE_QUADS = SLICE_FEATURES * ROWS * ROW_QUADS };

struct alignas(16) slice {
    /* An odd number of quads keeps neighbouring rows out of each other's banks. */
    float blocks[SLICE_FEATURES * ROWS][(ROW_QUADS | 1) * QUAD];
    float weights[SPAN_HEIGHT][SLICE_FEATURES * SPAN_WIDTH];
};

/* A thread's share in copying each slice. */
struct slice_copier {
    static constexpr int QUADS = (SLICE_QUADS + THREADS - 1) / THREADS;
    const float *blocks[QUADS], *weight;
    size_t stride;

    /* Where the tile overhangs the blocks it gets others, which no window uses. */
    __device__ slice_copier(const vf_score &s, tile t)
    {
        const vf_planes in = t.scale->blocks;
#pragma unroll
        for (int n = 0; n < QUADS; n++) {
            const int quad = quad_number(n) % SLICE_QUADS, row = quad / ROW_QUADS;
            const int x = t.left + quad % ROW_QUADS * QUAD;
            blocks[n] = vf_row(in, row / ROWS, vf_min(t.top + row % ROWS, in.height - 1)) +
                        (x < in.width ? x : 0);
        }
        weight = s.weights + (int)threadIdx.y * s.features * SPAN_WIDTH + threadIdx.x;
        stride = in.stride;
    }

    static __device__ int quad_number(int n)
    {
        return n * THREADS + (int)(threadIdx.y * WARP + threadIdx.x);
    }

    __device__ void start(slice &to, int first_feature) const
    {
#pragma unroll
        for (int n = 0; n < QUADS; n++) {
            const int quad = quad_number(n);
            if (quad < SLICE_QUADS)
                __pipeline_memcpy_async(&to.blocks[quad / ROW_QUADS][quad % ROW_QUADS * QUAD],
                                        blocks[n] + (size_t)first_feature * stride,
                                        sizeof(float[QUAD]));
        }
        if (threadIdx.x < SLICE_FEATURES * SPAN_WIDTH)
            __pipeline_memcpy_async(&to.weights[threadIdx.y][threadIdx.x],
                                    weight + first_feature * SPAN_WIDTH, sizeof(float));
        __pipeline_commit();
    }
};

/* Where in the tile a lane's windows begin. */
static __device__ unsigned run_row()
{
    return threadIdx.x % TILE_HEIGHT;
}

static __device__ unsigned run_column()
{
    return threadIdx.x / TILE_HEIGHT * RUN;
}

static __device__ __forceinline__ void weigh_slice(const slice &in, float sums[RUN])
{
    const unsigned j = threadIdx.y;
#pragma unroll
    for (unsigned f = 0; f < SLICE_FEATURES; f++) {
        const float *blocks = &in.blocks[f * ROWS + run_row() + j][run_column()];
#pragma unroll
        for (unsigned i = 0; i < SPAN_WIDTH; i++)
#pragma unroll
            for (unsigned n = 0; n < RUN; n++)
                sums[n] += in.weights[j][f * SPAN_WIDTH + i] * blocks[n + i];
    }
}

static __global__ void __launch_bounds__(THREADS, resident(THREADS, 3))
    score_usual(const tiled<vf_score> tiles)
{
    __shared__ union {
        slice slices[2];
        float row_sums[SPAN_HEIGHT][TILE_HEIGHT * TILE_WIDTH];
    } shared;
    const vf_score &s = tiles.stage;
    const tile t = find_tile(tiles, blockIdx.x);
    const slice_copier copier(s, t);
    float sums[RUN] = {};
    copier.start(shared.slices[0], 0);
    for (int f = 0, turn = 0; f < s.features; f += SLICE_FEATURES, turn ^= 1) {
        __pipeline_wait_prior(0);
        __syncthreads();
        if (f + SLICE_FEATURES < s.features)
            copier.start(shared.slices[turn ^ 1], f + SLICE_FEATURES);
        weigh_slice(shared.slices[turn], sums);
    }
    __syncthreads();
#pragma unroll
    for (unsigned n = 0; n < RUN; n++)
        shared.row_sums[threadIdx.y][run_row() * TILE_WIDTH + run_column() + n] = sums[n];
    __syncthreads();

    const int window = (int)(threadIdx.y * WARP + threadIdx.x);
    const int x = t.left + window % TILE_WIDTH, y = t.top + window / TILE_WIDTH;
    if (x >= t.scale->windows.width || y >= vf_min(t.top + TILE_HEIGHT, t.scale->windows.height))
        return;
    float total = 0;
#pragma unroll
    for (int j = 0; j < SPAN_HEIGHT; j++)
        total += shared.row_sums[j][window];
    *score_at(s, t.scale, x, y) = total + s.bias;
}

void vf_cuda_detect_score(vf_backend *be, const vf_score *s)
{
    if (s->span.width == SPAN_WIDTH && s->span.height == SPAN_HEIGHT && s->step.width == 1 &&
        s->step.height == 1 && s->features % SLICE_FEATURES == 0)
        launch_tiles(be, score_usual, dim3(WARP, SPAN_HEIGHT),
                     cut_into_tiles(s, { TILE_WIDTH, TILE_HEIGHT }, windows_of));
    else
        launch_tiles(be, score_any, dim3(WARP, BLOCK_ROWS),
                     cut_into_tiles(s, { WARP, BLOCK_ROWS }, windows_of));
}
