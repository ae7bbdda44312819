/* Three passes over the squares: edges, their gains, and the blur. */
#include "core/cpu/stages/detect/parts.h"

enum { DIRECTIONS = VF_DIRECTION_CHANNELS, STRENGTH = DIRECTIONS, STRIP = 256 };

static int *edge_row(const vf_scale *scale, int plane, int y)
{
    const size_t row = (size_t)vf_clamp(y, 0, scale->channels.height - 1);
    return (int *)scale->edges + (row * (DIRECTIONS + 1) + (size_t)plane) * scale->channels.stride;
}

/* Read as pairs, two columns are added at once. */
typedef union {
    uint16_t columns[DIRECTIONS][STRIP * VF_SQUARE];
    uint32_t pairs[DIRECTIONS][STRIP * VF_SQUARE / 2];
} column_sums;

/* Loop bodies with arrays are functions, since `omp simd` would keep such arrays in memory. */
VF_PIXEL void project_column(column_sums *sums, const uint8_t *corner, ptrdiff_t pitch, int x)
{
    vf_projections column = { { 0 } };
    int16_t slopes[VF_SQUARE + 2], levels[VF_SQUARE + 2];
#pragma GCC unroll 6
    for (int y = 0; y < VF_SQUARE + 2; y++) {
        const uint8_t *at = corner + y * pitch + x;
        slopes[y] = (int16_t)(at[2] - at[0]);
        levels[y] = (int16_t)(at[0] + 2 * at[1] + at[2]);
    }
#pragma GCC unroll 4
    for (int y = 0; y < VF_SQUARE; y++)
        column = vf_project(column, slopes[y] + 2 * slopes[y + 1] + slopes[y + 2],
                            levels[y + 2] - levels[y]);
#pragma GCC unroll 6
    for (int d = 0; d < DIRECTIONS; d++)
        sums->columns[d][x] = column.p[d];
}

VF_PIXEL void find_square_edges(int *out, ptrdiff_t stride, column_sums *sums, int x)
{
    int p[DIRECTIONS], strength = 0;
#pragma GCC unroll 6
    for (int d = 0; d < DIRECTIONS; d++) {
        /* NOLINTNEXTLINE(clang-analyzer-core.UndefinedBinaryOperatorResult): written as columns */
        const uint32_t halves = sums->pairs[d][2 * x] + sums->pairs[d][2 * x + 1];
        p[d] = (int)((halves & 0xffff) + (halves >> 16));
    }
#pragma GCC unroll 6
    for (int d = 0; d < DIRECTIONS; d++)
        strength += out[d * stride + x] = vf_edge(p, d);
    out[STRENGTH * stride + x] = strength;
}

static void find_edges(const vf_scale *scale, int left, int y, int count)
{
    enum { RUN = 32 };
    const vf_byte_planes picture = scale->picture.out;
    const uint8_t *corner = vf_byte_row(picture, 0, y * VF_SQUARE) + left * VF_SQUARE;
    const int columns = count * VF_SQUARE;
    column_sums sums;
    /* The last run overlaps the one before, which is quicker than a remainder. */
    for (int first = 0; first < columns && columns >= RUN; first += RUN) {
        const int from = vf_min(first, columns - RUN);
#pragma omp simd simdlen(RUN)
        for (int x = 0; x < RUN; x++)
            project_column(&sums, corner, picture.pitch, from + x);
    }
    for (int x = 0; x < columns && columns < RUN; x++)
        project_column(&sums, corner, picture.pitch, x);

    int *out = edge_row(scale, 0, y) + left;
    const ptrdiff_t stride = (ptrdiff_t)scale->channels.stride;
#pragma omp simd
    for (int x = 0; x < count; x++)
        find_square_edges(out, stride, &sums, x);
}

/* `columns` has been summed down, from the square before `left` to the one after the last. */
static void blur_across(int *restrict out, int *restrict columns, const vf_scale *scale, int left,
                        int count)
{
    if (left == 0)
        columns[0] = columns[1];
    if (left + count == scale->channels.width)
        columns[count + 1] = columns[count];
#pragma omp simd
    for (int x = 0; x < count; x++)
        out[x] = columns[x] + 2 * columns[x + 1] + columns[x + 2];
}

static void blur_edges(int *out, const vf_scale *scale, int plane, int left, int y, int count)
{
    const int *above = edge_row(scale, plane, y - 1), *level = edge_row(scale, plane, y);
    const int *below = edge_row(scale, plane, y + 1);
    const int end = vf_min(left + count + 1, scale->channels.width);
    int columns[STRIP + 2];
#pragma omp simd
    for (int x = vf_max(left - 1, 0); x < end; x++)
        columns[x + 1 - left] = above[x] + 2 * level[x] + below[x];
    blur_across(out, columns, scale, left, count);
}

static void blur_colour(int *out, const vf_scale *scale, int plane, int left, int y, int count)
{
    const vf_byte_planes in = scale->colours.out;
    const uint8_t *above = vf_byte_row(in, plane, vf_max(y - 1, 0)),
                  *level = vf_byte_row(in, plane, y);
    const uint8_t *below = vf_byte_row(in, plane, vf_min(y + 1, in.height - 1));
    const int end = vf_min(left + count + 1, in.width);
    int columns[STRIP + 2];
#pragma omp simd
    for (int x = vf_max(left - 1, 0); x < end; x++)
        columns[x + 1 - left] = above[x] + 2 * level[x] + below[x];
    blur_across(out, columns, scale, left, count);
}

static void apply_gains(const vf_scale *scale, int left, int y, int count)
{
    int blurred[STRIP], *edges = edge_row(scale, 0, y) + left;
    const ptrdiff_t stride = (ptrdiff_t)scale->channels.stride;
    blur_edges(blurred, scale, STRENGTH, left, y, count);
#pragma omp simd
    for (int x = 0; x < count; x++) {
        const float gain = vf_edge_gain(blurred[x]);
#pragma GCC unroll 6
        for (int d = 0; d < DIRECTIONS; d++)
            edges[d * stride + x] = vf_gained_edge(edges[d * stride + x], gain);
    }
}

static void make_channels(const vf_scale *scale, int left, int y, int count)
{
    int edges[DIRECTIONS][STRIP], colours[3][STRIP];
    for (int d = 0; d < DIRECTIONS; d++)
        blur_edges(edges[d], scale, d, left, y, count);
    for (int c = 0; c < 3; c++)
        blur_colour(colours[c], scale, c, left, y, count);

    uint8_t *out = vf_byte_row(scale->channels, 0, y) + left;
    const ptrdiff_t stride = (ptrdiff_t)scale->channels.stride;
#pragma omp simd
    for (int x = 0; x < count; x++) {
        int all = 0;
#pragma GCC unroll 6
        for (int d = 0; d < DIRECTIONS; d++) {
            out[d * stride + x] = vf_direction_channel(edges[d][x]);
            all += edges[d][x];
        }
        out[DIRECTIONS * stride + x] = vf_strength_channel(all);
#pragma GCC unroll 3
        for (int c = 0; c < 3; c++)
            out[(DIRECTIONS + 1 + c) * stride + x] =
                vf_colour_channel(c, colours[0][x], colours[1][x], colours[2][x]);
    }
}

typedef struct {
    void (*run)(const vf_scale *scale, int left, int y, int count);
} pass;

static void pass_band(const void *context, vf_band band)
{
    const vf_scale_work *work = context;
    const int width = work->scale->channels.width;
    for (int y = band.top; y < band.bottom; y++)
        for (int left = 0; left < width; left += STRIP)
            ((const pass *)work->stage)->run(work->scale, left, y, vf_min(STRIP, width - left));
}

void VF_FOR_ISA(vf_cpu_detect_channels)(vf_backend *be, const vf_channels *s)
{
    static const pass passes[] = { { find_edges }, { apply_gains }, { make_channels } };
    for (int i = 0; i < s->scales.count; i++) {
        const vf_scale *scale = &s->scales.on_host[i];
        for (int p = 0; p < 3; p++)
            vf_cpu_scale_bands(be, &passes[p], scale, scale->channels.height, pass_band);
    }
}
