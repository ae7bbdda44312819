/* A thread walks down one column of a tile. For each row of blocks it sums the column's votes into
 * slots of its own in shared memory, and then the threads share out the sums across. At the end
 * each normalises a block. */
#include "cuda/kernels/detect/parts.cuh"

enum { TILE_ROWS = 6, LEVELS = 256 };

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

static __device__ int planes_of(const vf_hog &hog)
{
    return hog.colour ? 3 : 1;
}

/* Gives the votes of a column's pixels, one after another. */
struct column_walk {
    const uint8_t *row; /* to the left of the next pixel */
    ptrdiff_t pitch, stride;
    const float *light;       /* of each level */
    float above[3], level[3]; /* the light of the last pixel and of the next, in each plane */

    __device__ float at(int plane, int x) const
    {
        return light[__ldg(row + plane * stride + x)];
    }

    __device__ void step_down(const vf_hog &hog)
    {
        row += pitch;
#pragma unroll
        for (int plane = 0; plane < planes_of(hog); plane++) {
            above[plane] = level[plane];
            level[plane] = at(plane, 1);
        }
    }

    /* `corner` is above and to the left of the first pixel. */
    __device__ void start(const vf_hog &hog, const uint8_t *corner)
    {
        row = corner;
#pragma unroll
        for (int plane = 0; plane < planes_of(hog); plane++)
            level[plane] = at(plane, 1);
        step_down(hog);
    }

    __device__ vf_vote next_vote(const vf_hog &hog)
    {
        const column_walk here = *this;
        step_down(hog);
        float x = 0, y = 0;
#pragma unroll
        for (int plane = 0; plane < planes_of(hog); plane++) {
            const float across = here.at(plane, 2) - here.at(plane, 0);
            const float down = level[plane] - here.above[plane];
            if (plane == 0 || across * across + down * down >= x * x + y * y) {
                x = across;
                y = down;
            }
        }
        return vf_vote_of(x, y, hog.bins, hog.is_signed);
    }
};

/* The vote is of row j of the block. */
template <typename Blocks>
static __device__ __forceinline__ void add_vote(const vf_hog &hog, column_sums<Blocks> &sums,
                                                vf_vote vote, const float *down, int j)
{
#pragma unroll
    for (int b = 0; b < vf_hog_cells(&hog).height; b++) {
        if (!vf_cell_reaches(hog.cell.height, b, j))
            continue;
        const float weight = down[b * hog.block.height + j];
        sums.at(vote.bin, b, (int)threadIdx.x) += weight * vote.own;
        sums.at(vote.bin + 1, b, (int)threadIdx.x) += weight * vote.next;
    }
}

/* `kept` has the votes of the block's first rows, and gets those of the next block's. */
template <typename Blocks>
static __device__ __forceinline__ void sum_down(const vf_hog &hog, column_sums<Blocks> &sums,
                                                column_walk &walk, const float *down, vf_vote *kept)
{
#pragma unroll
    for (int bin = 0; bin <= hog.bins; bin++)
#pragma unroll
        for (int b = 0; b < vf_hog_cells(&hog).height; b++)
            sums.at(bin, b, (int)threadIdx.x) = 0;
    if constexpr (Blocks::KEPT > 0) {
#pragma unroll
        for (int j = 0; j < Blocks::KEPT; j++) {
            add_vote(hog, sums, kept[j], down, j);
            kept[j] = walk.next_vote(hog);
        }
#pragma unroll
        for (int j = 0; j < Blocks::KEPT; j++)
            add_vote(hog, sums, kept[j], down, Blocks::KEPT + j);
    } else {
        for (int j = 0; j < hog.block.height; j++)
            add_vote(hog, sums, walk.next_vote(hog), down, j);
    }
}

/* Sums a block's columns for column a of its cells. */
static __device__ __forceinline__ float weigh(const vf_hog &hog, const float *across, int a,
                                              const float *columns)
{
    float sum = 0;
#pragma unroll
    for (int i = 0; i < hog.block.width; i++)
        if (vf_cell_reaches(hog.cell.width, a, i))
            sum += across[a * hog.block.width + i] * columns[i];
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
    const int warp = (int)(threadIdx.x / WARP), lane = (int)(threadIdx.x % WARP);
#pragma unroll 1
    for (int i = lane; i < count * cells.height; i += WARP) {
        const int block = i / cells.height, b = i % cells.height, column = block * hog.stride.width;
        float *cell = out + b * hog.bins * stride + block;
        /* Warps take bins in turn. The first may get one more than the others, so the second gets
         * bin 0, which has the extra work of what wraps round. */
#pragma unroll 1
        for (int turn = warp; turn < hog.bins; turn += Blocks::COLUMNS / WARP) {
            const int k = (turn ? turn : hog.bins) - 1;
            float features[Blocks::CELLS];
#pragma unroll
            for (int a = 0; a < cells.width; a++)
                features[a] = weigh(hog, across, a, &sums.at(k, b, column));
            if (k == 0) {
#pragma unroll
                for (int a = 0; a < cells.width; a++)
                    features[a] += weigh(hog, across, a, &sums.at(hog.bins, b, column));
            }
#pragma unroll
            for (int a = 0; a < cells.width; a++)
                cell[(a * cells.height * hog.bins + k) * stride] = features[a];
        }
    }
}

template <typename Blocks>
static __device__ __forceinline__ void normalise(const vf_hog &hog, float *block, int stride)
{
    const int count = vf_hog_block_features(&hog);
    float features[Blocks::CELLS * Blocks::CELLS * Blocks::BINS], total = 0;
#pragma unroll
    for (int f = 0; f < count; f++, block += stride) {
        features[f] = *block;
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
    for (int f = count; f > 0; f--)
        *(block -= stride) = features[f - 1] * gain;
}

static __device__ void copy_together(float *to, const float *from, int count, int threads)
{
#pragma unroll 1
    for (int i = (int)threadIdx.x; i < count; i += threads)
        to[i] = from[i];
}

template <typename Blocks>
static __global__ void __launch_bounds__(Blocks::COLUMNS, 5) describe(const tiled<vf_describe> s)
{
    __shared__ column_sums<Blocks> sums;
    __shared__ pixel_weights<Blocks> weights;
    __shared__ float light[LEVELS];
    const vf_hog hog = Blocks::known(s.stage.hog);
    const vf_size cells = vf_hog_cells(&hog);
    const int thread = (int)threadIdx.x;
    copy_together(weights.across, s.stage.across, cells.width * hog.block.width, Blocks::COLUMNS);
    copy_together(weights.down, s.stage.down, cells.height * hog.block.height, Blocks::COLUMNS);
#pragma unroll 1
    for (int level = thread; level < LEVELS; level += Blocks::COLUMNS)
        light[level] = hog.gamma ? vf_fast_sqrt((float)level) : (float)level;

    const tile t = find_tile(s, blockIdx.x);
    const vf_byte_planes picture = t.scale->picture.out;
    const vf_planes out = t.scale->blocks;
    const vf_size size = { vf_min(blocks_across<Blocks>(hog), out.width - t.left),
                           vf_min(TILE_ROWS, out.height - t.top) };
    const bool needed = thread < (size.width - 1) * hog.stride.width + hog.block.width;
    const uint8_t *column = picture.data + t.left * hog.stride.width + thread;
    column_walk walk = { nullptr, picture.pitch, (ptrdiff_t)picture.stride, light, {}, {} };
    vf_vote kept[Blocks::KEPT + 1] = {};
    __syncthreads();

    for (int y = 0; y < size.height; y++) {
        if (needed && (y == 0 || !Blocks::KEPT)) {
            walk.start(hog, column + (t.top + y) * hog.stride.height * walk.pitch);
#pragma unroll
            for (int j = 0; j < Blocks::KEPT; j++)
                kept[j] = walk.next_vote(hog);
        }
        if (needed)
            sum_down(hog, sums, walk, weights.down, kept);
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

/* Returns false if the blocks are of another kind. */
template <typename Blocks> static bool describe_as(vf_backend *be, const vf_describe *s)
{
    const vf_hog hog = s->hog, known = Blocks::known(hog);
    if (!vf_same_size(hog.block, known.block) || !vf_same_size(hog.stride, known.stride) ||
        !vf_same_size(hog.cell, known.cell) || hog.bins != known.bins ||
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
