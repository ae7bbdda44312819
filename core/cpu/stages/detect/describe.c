/* Walks down strips of blocks. Each row of pixels votes once, into a ring; each row of blocks sums
 * those votes down its columns, and then the columns across its blocks. */
#include <stdalign.h>
#include <string.h>

#include "core/cpu/stages/detect/parts.h"

enum {
    BLOCKS = 32,
    COLUMNS = 272,
    CHUNK = VF_LANES < 8 ? VF_LANES : 8,
    MAX_SLOTS = (VF_MAX_BINS + 1) * VF_MAX_BLOCK_CELLS,
};

typedef float chunk __attribute__((vector_size(4 * CHUNK), aligned(4), may_alias));
typedef float quad __attribute__((vector_size(16), aligned(4), may_alias));

typedef float light_line[COLUMNS + VF_ROW_ALIGN];

typedef struct {
    alignas(64) int slot[COLUMNS]; /* of the pixel's own bin, among the sums */
    float parts[2 * COLUMNS + 2];
} votes;

/* NOLINTNEXTLINE(clang-analyzer-optin.performance.Padding): the arrays begin on cache lines */
typedef struct {
    vf_describe stage;
    vf_size cells;
    int slots; /* for each column: bins + 1, each with one for every row of cells */
    vf_byte_planes picture;
    int left, columns, blocks;
    int lit, voted; /* the rows of the picture and of the area that come next */

    alignas(64) light_line light[3][3]; /* by row modulo 3, and plane */
    votes ring[VF_MAX_BLOCK];
    alignas(64) float sums[COLUMNS * MAX_SLOTS + CHUNK];
    alignas(64) float features[VF_MAX_BLOCK_FEATURES][BLOCKS];
} strip;

/* Whole registers, where the row's padding has them: a loop's remainder is slow. */
static int padded(int count)
{
    return vf_divide_up(count, VF_ROW_ALIGN) * VF_ROW_ALIGN;
}

static void light_row(strip *s, int y)
{
    const int count = vf_min(padded(s->columns + 2), padded(s->picture.width) - s->left);
    const int roots = s->stage.hog.gamma ? count : 0;
    for (int plane = 0; plane < (s->stage.hog.colour ? 3 : 1); plane++) {
        const uint8_t *in = vf_byte_row(s->picture, plane, y) + s->left;
        float *out = s->light[y % 3][plane];
        for (int first = 0; first < count; first += VF_ROW_ALIGN) {
#pragma omp simd
            for (int x = 0; x < VF_ROW_ALIGN; x++)
                out[first + x] = in[first + x];
        }
#pragma omp simd
        for (int x = 0; x < roots; x++)
            out[x] = sqrtf(out[x]);
    }
}

static void take_gradients(const strip *s, int y, float *restrict xs, float *restrict ys)
{
    const int count = padded(s->columns);
    const light_line *above = s->light[y % 3], *level = s->light[(y + 1) % 3];
    const light_line *below = s->light[(y + 2) % 3];
    if (!s->stage.hog.colour) {
#pragma omp simd
        for (int x = 0; x < count; x++) {
            xs[x] = level[0][x + 2] - level[0][x];
            ys[x] = below[0][x + 1] - above[0][x + 1];
        }
        return;
    }
#pragma omp simd
    for (int x = 0; x < count; x++) {
        float best_x = 0, best_y = 0, longest = 0;
#pragma GCC unroll 3
        for (int plane = 0; plane < 3; plane++) {
            const float across = level[plane][x + 2] - level[plane][x];
            const float down = below[plane][x + 1] - above[plane][x + 1];
            const float length = across * across + down * down;
            best_x = length >= longest ? across : best_x;
            best_y = length >= longest ? down : best_y;
            longest = vf_maxf(length, longest);
        }
        xs[x] = best_x;
        ys[x] = best_y;
    }
}

static void vote_row(strip *s, int y)
{
    for (s->lit = vf_max(s->lit, y); s->lit < y + 3; s->lit++)
        light_row(s, s->lit);
    alignas(64) float xs[COLUMNS], ys[COLUMNS];
    take_gradients(s, y, xs, ys);

    votes *out = &s->ring[y % s->stage.hog.block.height];
    const int count = padded(s->columns), bins = s->stage.hog.bins;
    const int slots = s->slots, cells = s->cells.height;
    const bool is_signed = s->stage.hog.is_signed;
#pragma omp simd
    for (int x = 0; x < count; x++) {
        const vf_vote vote = vf_vote_of(xs[x], ys[x], bins, is_signed);
        out->slot[x] = x * slots + vote.bin * cells;
        out->parts[2 * x] = vote.own;
        out->parts[2 * x + 1] = vote.next;
    }
}

static void add_votes(strip *s, const votes *row, const float *down)
{
    const int height = s->stage.hog.block.height, cells = s->cells.height, columns = s->columns;
    float *sums = s->sums;
    if (cells == 2) {
        const quad weights = { down[0], down[height], down[0], down[height] };
#pragma GCC unroll 8
        for (int x = 0; x < columns; x++) {
            const quad parts = *(const quad *)(row->parts + 2 * x);
            *(quad *)(sums + row->slot[x]) +=
                weights * __builtin_shufflevector(parts, parts, 0, 0, 1, 1);
        }
        return;
    }
    for (int b = 0; b < cells; b++) {
        const float weight = down[b * height];
        for (int x = 0; x < columns && weight > 0; x++) {
            sums[row->slot[x] + b] += weight * row->parts[2 * x];
            sums[row->slot[x] + cells + b] += weight * row->parts[2 * x + 1];
        }
    }
}

static void sum_down(strip *s, int top)
{
    const int height = s->stage.hog.block.height;
    memset(s->sums, 0, (size_t)(s->columns * s->slots + CHUNK) * sizeof *s->sums);
    for (s->voted = vf_max(s->voted, top); s->voted < top + height; s->voted++)
        vote_row(s, s->voted);
    for (int j = 0; j < height; j++)
        add_votes(s, &s->ring[(top + j) % height], s->stage.down + j);
}

/* Sums the columns of one cell of every block. Several blocks at a time hide the additions' delay.
 */
static void sum_across(const strip *s, int a, float totals[BLOCKS][MAX_SLOTS + CHUNK])
{
    enum { AT_ONCE = 4 };
    const vf_hog *hog = &s->stage.hog;
    const float *weights = s->stage.across + a * hog->block.width;
    int from = 0, to = hog->block.width;
    while (from < to && weights[from] == 0)
        from++;
    while (from < to && weights[to - 1] == 0)
        to--;
    for (int block = 0; block < s->blocks; block += AT_ONCE) {
        const float *first[AT_ONCE];
        for (int n = 0; n < AT_ONCE; n++)
            first[n] = s->sums + vf_min(block + n, s->blocks - 1) * hog->stride.width * s->slots;
        for (int slot = 0; slot < s->slots; slot += CHUNK) {
            chunk sums[AT_ONCE] = { 0 };
            for (int i = from; i < to; i++) {
#pragma GCC unroll 4
                for (int n = 0; n < AT_ONCE; n++)
                    sums[n] += weights[i] * *(const chunk *)(first[n] + i * s->slots + slot);
            }
#pragma GCC unroll 4
            for (int n = 0; n < AT_ONCE; n++)
                *(chunk *)(totals[block + n] + slot) = sums[n];
        }
    }
}

static void gather_features(strip *s)
{
    const int bins = s->stage.hog.bins, cells = s->cells.height, blocks = s->blocks;
    for (int a = 0; a < s->cells.width; a++) {
        float totals[BLOCKS][MAX_SLOTS + CHUNK];
        sum_across(s, a, totals);
        for (int b = 0; b < cells; b++) {
            for (int block = 0; block < blocks; block++)
                totals[block][b] += totals[block][bins * cells + b];
            for (int k = 0; k < bins; k++)
#pragma GCC unroll 8
                for (int block = 0; block < blocks; block++)
                    s->features[(a * cells + b) * bins + k][block] = totals[block][k * cells + b];
        }
    }
}

/* Sums the blocks' features as the norm does. */
static void total_features(const strip *s, vf_norm norm, float totals[BLOCKS])
{
    const int features = vf_hog_block_features(&s->stage.hog);
    vf_floats sums[BLOCKS / VF_LANES] = { 0 };
    for (int f = 0; f < features; f++) {
#pragma GCC unroll 8
        for (int r = 0; r < BLOCKS / VF_LANES; r++) {
            const vf_floats feature = ((const vf_floats *)s->features[f])[r];
            if (norm == VF_NORM_L1)
                sums[r] += feature;
            else
                sums[r] += feature * feature;
        }
    }
#pragma GCC unroll 8
    for (int r = 0; r < BLOCKS / VF_LANES; r++)
        ((vf_floats *)totals)[r] = sums[r];
}

static void normalise(strip *s, float *out, size_t stride)
{
    const vf_hog hog = s->stage.hog;
    const int features = vf_hog_block_features(&hog), count = s->blocks;
    float totals[BLOCKS], gains[BLOCKS];
    total_features(s, hog.norm, totals);
#pragma omp simd
    for (int i = 0; i < BLOCKS; i++)
        gains[i] = vf_norm_gain(totals[i], features);
    if (hog.norm == VF_NORM_L2_HYS) {
        for (int f = 0; f < features; f++)
#pragma omp simd
            for (int i = 0; i < BLOCKS; i++)
                s->features[f][i] = vf_minf(s->features[f][i] * gains[i], hog.clip);
        total_features(s, hog.norm, totals);
#pragma omp simd
        for (int i = 0; i < BLOCKS; i++)
            gains[i] = vf_hysteresis_gain(totals[i]);
    }
    for (int f = 0; f < features; f++, out += stride)
#pragma omp simd
        for (int i = 0; i < count; i++)
            out[i] = s->features[f][i] * gains[i];
}

static void describe_band(const void *context, vf_band band)
{
    const vf_scale_work *work = context;
    const vf_planes out = work->scale->blocks;
    strip s;
    s.stage = *(const vf_describe *)work->stage;
    const vf_hog *hog = &s.stage.hog;
    s.cells = vf_hog_cells(hog);
    s.slots = (hog->bins + 1) * s.cells.height;
    s.picture = work->scale->picture.out;
    memset(s.light, 0, sizeof s.light);

    const int most = vf_min(BLOCKS, (COLUMNS - hog->block.width) / hog->stride.width + 1);
    for (int first = 0; first < out.width; first += most) {
        s.blocks = vf_min(most, out.width - first);
        s.left = first * hog->stride.width;
        s.columns = (s.blocks - 1) * hog->stride.width + hog->block.width;
        s.lit = s.voted = 0;
        memset(s.features, 0, (size_t)vf_hog_block_features(hog) * sizeof *s.features);
        for (int y = band.top; y < band.bottom; y++) {
            sum_down(&s, y * hog->stride.height);
            gather_features(&s);
            normalise(&s, vf_row(out, 0, y) + first, out.stride);
        }
    }
}

void VF_FOR_ISA(vf_cpu_detect_describe)(vf_backend *be, const vf_describe *s)
{
    for (int i = 0; i < s->scales.count; i++) {
        const vf_scale *scale = &s->scales.on_host[i];
        vf_cpu_scale_bands(be, s, scale, scale->blocks.height, describe_band);
    }
}
