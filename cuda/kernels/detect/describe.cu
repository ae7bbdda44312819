/* A thread walks down one column of a tile. For each row of blocks it sums the column's votes into
 * slots of its own in shared memory, and then the threads share out the sums across. At the end
 * each normalises a block. */
#include "cuda/kernels/detect/parts.cuh"

enum { TILE_ROWS = 8, LEVELS = 256 };

/* Dalal and Triggs's blocks. With their sizes known every loop unrolls, and the votes of a block's
 * lower half are KEPT in registers for the block below. */
template <int PLANES> struct usual_blocks {
    static constexpr int COLUMNS = 128, SIDE = 16, CELLS = 2, BINS = 9, KEPT = SIDE / 2;

    static __host__ __device__ vf_hog known(vf_hog hog)
    {
        hog.block = { SIDE, SIDE };
        hog.stride = hog.cell = { SIDE / 2, SIDE / 2 };
        hog.bins = BINS;
        hog.is_signed = false;
        hog.colour = PLANES > 1;
        return hog;
    }
};

/* Here the sizes are only limits. */
struct any_blocks {
    static constexpr int COLUMNS = VF_MAX_BLOCK, SIDE = VF_MAX_BLOCK, CELLS = VF_MAX_BLOCK_CELLS,
                         BINS = VF_MAX_BINS, KEPT = 0;

    static __host__ __device__ vf_hog known(vf_hog hog)
    {
        return hog;
    }
};

/* A column stays in its bank whatever the bin, and the rows of cells are staggered for the reads
 * across. */
template <typename Blocks> struct column_sums {
    static constexpr int CELL_PITCH = Blocks::COLUMNS + 4;
    static constexpr int BIN_PITCH = (Blocks::CELLS * CELL_PITCH + WARP - 1) / WARP * WARP;
    alignas(16) float slots[(Blocks::BINS + 1) * BIN_PITCH];

    __device__ float &at(int bin, int cell, int column)
    {
        return slots[bin * BIN_PITCH + cell * CELL_PITCH + column];
    }
};

template <typename Blocks> struct pixel_weights {
    alignas(16) float across[Blocks::CELLS * Blocks::SIDE], down[Blocks::CELLS * Blocks::SIDE];
};

/* A column of the picture, from some row on. */
struct pixel_column {
    const uint8_t *corner; /* above and to the left of the first pixel */
    int pitch;
    size_t stride;
    const float *light; /* of each level */

    __device__ float at(int plane, int x, int y) const
    {
        return light[__ldg(corner + (size_t)plane * stride + y * pitch + x)];
    }
};

static __device__ __forceinline__ vf_vote vote_at(const vf_hog &hog, pixel_column in, int y)
{
    float best_x = 0, best_y = 0;
#pragma unroll
    for (int plane = 0; plane < (hog.colour ? 3 : 1); plane++) {
        const float across = in.at(plane, 2, y + 1) - in.at(plane, 0, y + 1);
        const float down = in.at(plane, 1, y + 2) - in.at(plane, 1, y);
        if (plane == 0 || across * across + down * down >= best_x * best_x + best_y * best_y) {
            best_x = across;
            best_y = down;
        }
    }
    return vf_vote_of(best_x, best_y, hog.bins, hog.is_signed);
}

/* `down` is the weight of the vote's row for the first row of cells. */
template <typename Blocks>
static __device__ __forceinline__ void add_vote(const vf_hog &hog, column_sums<Blocks> &sums,
                                                vf_vote vote, const float *down)
{
#pragma unroll
    for (int b = 0; b < vf_hog_cells(&hog).height; b++) {
        const float weight = down[b * hog.block.height];
        sums.at(vote.bin, b, (int)threadIdx.x) += weight * vote.own;
        sums.at(vote.bin + 1, b, (int)threadIdx.x) += weight * vote.next;
    }
}

/* `kept` has the votes of the block's first rows, and gets those of the next block's. */
template <typename Blocks>
static __device__ __forceinline__ void sum_down(const vf_hog &hog, column_sums<Blocks> &sums,
                                                pixel_column in, const float *down, vf_vote *kept)
{
#pragma unroll
    for (int bin = 0; bin <= hog.bins; bin++)
#pragma unroll
        for (int b = 0; b < vf_hog_cells(&hog).height; b++)
            sums.at(bin, b, (int)threadIdx.x) = 0;
    if constexpr (Blocks::KEPT > 0) {
#pragma unroll
        for (int j = 0; j < Blocks::KEPT; j++) {
            add_vote(hog, sums, kept[j], down + j);
            kept[j] = vote_at(hog, in, Blocks::KEPT + j);
        }
#pragma unroll
        for (int j = 0; j < Blocks::KEPT; j++)
            add_vote(hog, sums, kept[j], down + Blocks::KEPT + j);
    } else {
        for (int j = 0; j < hog.block.height; j++)
            add_vote(hog, sums, vote_at(hog, in, j), down + j);
    }
}

static __device__ __forceinline__ float weigh(const float *weights, const float *values, int count)
{
    float sum = weights[0] * values[0];
#pragma unroll
    for (int i = 1; i < count; i++)
        sum += weights[i] * values[i];
    return sum;
}

template <typename Blocks> static __host__ __device__ int blocks_across(const vf_hog &hog)
{
    return (Blocks::COLUMNS - hog.block.width) / hog.stride.width + 1;
}

/* Writes the features of a row of so many blocks, the first of which is at `out`. */
template <typename Blocks>
static __device__ __forceinline__ void sum_across(const vf_hog &hog, column_sums<Blocks> &sums,
                                                  const float *across, float *out, int stride,
                                                  int count)
{
    const vf_size cells = vf_hog_cells(&hog);
    const int width = hog.block.width;
    /* A warp has one bin at a time, so that only one takes the detour for what wraps round. */
    for (int k = (int)threadIdx.x / WARP; k < hog.bins; k += Blocks::COLUMNS / WARP) {
        for (int i = (int)threadIdx.x % WARP; i < count * cells.height; i += WARP) {
            const int block = i / cells.height, b = i % cells.height;
            const int column = block * hog.stride.width;
            float features[Blocks::CELLS];
#pragma unroll
            for (int a = 0; a < cells.width; a++)
                features[a] = weigh(across + a * width, &sums.at(k, b, column), width);
            if (k == 0)
#pragma unroll
                for (int a = 0; a < cells.width; a++)
                    features[a] += weigh(across + a * width, &sums.at(hog.bins, b, column), width);
#pragma unroll
            for (int a = 0; a < cells.width; a++)
                out[((a * cells.height + b) * hog.bins + k) * stride + block] = features[a];
        }
    }
}

template <typename Blocks>
static __device__ __forceinline__ void normalise(const vf_hog &hog, float *block, int stride)
{
    const int count = vf_hog_block_features(&hog);
    float features[Blocks::CELLS * Blocks::CELLS * Blocks::BINS], total = 0;
#pragma unroll
    for (int f = 0; f < count; f++) {
        features[f] = block[f * stride];
        total += vf_norm_term(hog.norm, features[f]);
    }
    float gain = vf_norm_gain(total, count);
    if (hog.norm == VF_NORM_L2_HYS) {
        total = 0;
#pragma unroll
        for (int f = 0; f < count; f++) {
            features[f] = vf_minf(features[f] * gain, hog.clip);
            total += features[f] * features[f];
        }
        gain = vf_hysteresis_gain(total);
    }
#pragma unroll
    for (int f = 0; f < count; f++)
        block[f * stride] = features[f] * gain;
}

static __device__ void copy_together(float *to, const float *from, int count, int threads)
{
    for (int i = (int)threadIdx.x; i < count; i += threads)
        to[i] = from[i];
}

template <typename Blocks>
static __global__ void __launch_bounds__(Blocks::COLUMNS) describe(const tiled<vf_describe> s)
{
    __shared__ column_sums<Blocks> sums;
    __shared__ pixel_weights<Blocks> weights;
    __shared__ float light[LEVELS];
    const vf_hog hog = Blocks::known(s.stage.hog);
    const vf_size cells = vf_hog_cells(&hog);
    const int thread = (int)threadIdx.x;
    copy_together(weights.across, s.stage.across, cells.width * hog.block.width, Blocks::COLUMNS);
    copy_together(weights.down, s.stage.down, cells.height * hog.block.height, Blocks::COLUMNS);
    for (int level = thread; level < LEVELS; level += Blocks::COLUMNS)
        light[level] = hog.gamma ? sqrtf((float)level) : (float)level;

    const tile t = find_tile(s, blockIdx.x);
    const vf_byte_planes picture = t.scale->picture.out;
    const vf_planes out = t.scale->blocks;
    const vf_size size = { vf_min(blocks_across<Blocks>(hog), out.width - t.left),
                           vf_min(TILE_ROWS, out.height - t.top) };
    const bool needed = thread < (size.width - 1) * hog.stride.width + hog.block.width;
    pixel_column in = { vf_byte_row(picture, 0, t.top * hog.stride.height) +
                            t.left * hog.stride.width + (needed ? thread : 0),
                        picture.pitch, picture.stride, light };
    __syncthreads();

    vf_vote kept[Blocks::KEPT + 1];
#pragma unroll
    for (int j = 0; j < Blocks::KEPT; j++)
        kept[j] = vote_at(hog, in, j);
    for (int y = 0; y < size.height; y++, in.corner += hog.stride.height * in.pitch) {
        if (needed)
            sum_down(hog, sums, in, weights.down, kept);
        __syncthreads();
        sum_across(hog, sums, weights.across, vf_row(out, 0, t.top + y) + t.left, (int)out.stride,
                   size.width);
        __syncthreads();
    }
    for (int i = thread; i < size.width * size.height; i += Blocks::COLUMNS)
        normalise<Blocks>(hog, vf_row(out, 0, t.top + i / size.width) + t.left + i % size.width,
                          (int)out.stride);
}

static vf_size blocks_of(const vf_scale *scale)
{
    return vf_size_of(scale->blocks);
}

static bool is_same(vf_size a, vf_size b)
{
    return a.width == b.width && a.height == b.height;
}

/* Returns false if the blocks are of another kind. */
template <typename Blocks> static bool describe_as(vf_backend *be, const vf_describe *s)
{
    const vf_hog hog = s->hog, known = Blocks::known(hog);
    if (!is_same(hog.block, known.block) || !is_same(hog.stride, known.stride) ||
        !is_same(hog.cell, known.cell) || hog.bins != known.bins ||
        hog.is_signed != known.is_signed || hog.colour != known.colour)
        return false;
    launch_tiles(be, describe<Blocks>, dim3(Blocks::COLUMNS),
                 cut_into_tiles(s, { blocks_across<Blocks>(hog), TILE_ROWS }, blocks_of));
    return true;
}

void vf_cuda_detect_describe(vf_backend *be, const vf_describe *s)
{
    if (!describe_as<usual_blocks<1>>(be, s) && !describe_as<usual_blocks<3>>(be, s))
        describe_as<any_blocks>(be, s);
}
