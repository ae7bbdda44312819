/* All the steps in one kernel. Each of the two blurs takes a square from every side of a tile, so
 * tiles overlap, and nothing but the channels goes to the GPU's memory. */
#include "cuda/kernels/detect/parts.cuh"

enum { SIDE = WARP, MARGIN = 2, INNER = SIDE - 2 * MARGIN, ROWS = SIDE / BLOCK_ROWS };
enum { DIRECTIONS = VF_DIRECTION_CHANNELS, PATCH = VF_SQUARE + 2 };
/* Gained edges and colours fit 16 bits even when blurred, so a word takes two through the blur. */
enum { VALUES = DIRECTIONS + 3, WORDS = (VALUES + 1) / 2 };

typedef int tile_plane[SIDE][SIDE];

/* In one instruction, where shifts and masks take two. */
static __device__ int byte_of(unsigned word, int index)
{
    return (int)__byte_perm(word, 0, 0x4440U + (unsigned)index);
}

static __device__ __forceinline__ void find_edges(vf_byte_planes picture, int x, int y,
                                                  int edges[DIRECTIONS])
{
    int slopes[PATCH][VF_SQUARE], levels[PATCH][VF_SQUARE];
#pragma unroll
    for (int j = 0; j < PATCH; j++) {
        const unsigned *words = (const unsigned *)vf_byte_row(picture, 0, y * VF_SQUARE + j) + x;
        int row[PATCH];
#pragma unroll
        for (int i = 0; i < PATCH; i++)
            row[i] = byte_of(__ldg(words + i / 4), i % 4);
#pragma unroll
        for (int i = 0; i < VF_SQUARE; i++) {
            slopes[j][i] = row[i + 2] - row[i];
            levels[j][i] = row[i] + 2 * row[i + 1] + row[i + 2];
        }
    }
    vf_projections sums = {};
#pragma unroll
    for (int j = 0; j < VF_SQUARE; j++)
#pragma unroll
        for (int i = 0; i < VF_SQUARE; i++)
            sums = vf_project(sums, slopes[j][i] + 2 * slopes[j + 1][i] + slopes[j + 2][i],
                              levels[j + 2][i] - levels[j][i]);
    const int p[DIRECTIONS] = { sums.p[0], sums.p[1], sums.p[2], sums.p[3], sums.p[4], sums.p[5] };
#pragma unroll
    for (int d = 0; d < DIRECTIONS; d++)
        edges[d] = vf_edge(p, d);
}

static __device__ __forceinline__ int blur(const tile_plane plane, int x, int y)
{
    int rows[3];
#pragma unroll
    for (int j = 0; j < 3; j++)
        rows[j] = plane[y + j - 1][x - 1] + 2 * plane[y + j - 1][x] + plane[y + j - 1][x + 1];
    return rows[0] + 2 * rows[1] + rows[2];
}

/* Gives the words of square (x, y). */
static __device__ __forceinline__ void pack(const int edges[DIRECTIONS], float gain,
                                            vf_byte_planes colours, int x, int y, int words[WORDS])
{
#pragma unroll
    for (int i = 0; i < VALUES; i++) {
        const int value = i < DIRECTIONS ? vf_gained_edge(edges[i], gain)
                                         : __ldg(vf_byte_row(colours, i - DIRECTIONS, y) + x);
        words[i / 2] = i % 2 ? words[i / 2] + (value << 16) : value;
    }
}

/* From the blurred words. */
static __device__ __forceinline__ void store_channels(vf_byte_planes out, int x, int y,
                                                      const int words[WORDS])
{
    int values[VALUES], all = 0;
#pragma unroll
    for (int i = 0; i < VALUES; i++)
        values[i] = i % 2 ? words[i / 2] >> 16 : words[i / 2] & 0xffff;
#pragma unroll
    for (int d = 0; d < DIRECTIONS; d++) {
        vf_byte_row(out, d, y)[x] = vf_direction_channel(values[d]);
        all += values[d];
    }
    vf_byte_row(out, DIRECTIONS, y)[x] = vf_strength_channel(all);
    const int *rgb = values + DIRECTIONS;
#pragma unroll
    for (int c = 0; c < 3; c++)
        vf_byte_row(out, DIRECTIONS + 1 + c, y)[x] = vf_colour_channel(c, rgb[0], rgb[1], rgb[2]);
}

static __device__ bool is_inside(int place, int margin)
{
    return place >= margin && place < SIDE - margin;
}

/* A thread has ROWS places in the tile. One that lies outside the scale stands for the nearest
 * square, which is how the outermost squares repeat. */
static __global__ void __launch_bounds__(WARP *BLOCK_ROWS, 4)
    make_channels(const tiled<vf_channels> s)
{
    __shared__ tile_plane strengths, packed[WORDS];
    const tile t = find_tile(s, blockIdx.x);
    const vf_byte_planes picture = t.scale->picture.out, colours = t.scale->colours.out;
    const vf_byte_planes out = t.scale->channels;
    const int left = t.left - MARGIN, top = t.top - MARGIN;
    const int column = (int)threadIdx.x, first_row = (int)threadIdx.y * ROWS;
    const int x = vf_clamp(left + column, 0, out.width - 1);
    const bool needed = top + first_row <= out.height;

    int edges[ROWS][DIRECTIONS];
#pragma unroll
    for (int n = 0; n < ROWS && needed; n++) {
        find_edges(picture, x, vf_clamp(top + first_row + n, 0, out.height - 1), edges[n]);
        int strength = 0;
#pragma unroll
        for (int d = 0; d < DIRECTIONS; d++)
            strength += edges[n][d];
        strengths[first_row + n][column] = strength;
    }
    __syncthreads();
#pragma unroll
    for (int n = 0; n < ROWS && needed; n++) {
        const int row = first_row + n, y = vf_clamp(top + row, 0, out.height - 1);
        if (!is_inside(column, 1) || !is_inside(row, 1))
            continue;
        int words[WORDS];
        pack(edges[n], vf_edge_gain(blur(strengths, x - left, y - top)), colours, x, y, words);
#pragma unroll
        for (int w = 0; w < WORDS; w++)
            packed[w][row][column] = words[w];
    }
    __syncthreads();
#pragma unroll
    for (int n = 0; n < ROWS; n++) {
        const int row = first_row + n;
        if (!is_inside(column, MARGIN) || !is_inside(row, MARGIN) || left + column >= out.width ||
            top + row >= out.height)
            continue;
        int words[WORDS];
#pragma unroll
        for (int w = 0; w < WORDS; w++)
            words[w] = blur(packed[w], column, row);
        store_channels(out, x, top + row, words);
    }
}

static vf_size squares_of(const vf_scale *scale)
{
    return { scale->channels.width, scale->channels.height };
}

void vf_cuda_detect_channels(vf_backend *be, const vf_channels *s)
{
    launch_tiles(be, make_channels, dim3(WARP, BLOCK_ROWS),
                 cut_into_tiles(s, { INNER, INNER }, squares_of));
}
