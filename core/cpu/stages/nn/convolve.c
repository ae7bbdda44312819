/* The input of a patch of outputs is first copied, with its zero border, as [group][cell][channel].
 * Its rows then count as one long row, so that every address in the inner loop is a constant away,
 * and the outputs that fall on the border are dropped.
 *
 * A *strip* is one row of outputs, or four with Winograd's method. The copy then has a row for each
 * strip, in each of six components: see core/nn/weights.h. */
#include "core/cpu/stages/nn/silu.h"
#include "core/nn/weights.h"

enum { COMPONENTS = VF_NN_WINOGRAD_COMPONENTS, STRIP = VF_NN_WINOGRAD_ROWS };
/* The copy shares the second-level cache with the weights, unless it is very deep. */
enum { USUAL_FLOATS = 80 << 10, MOST_COLUMNS = 128, LEAST_CELLS = 48 };
enum { MOST_FLOATS = LEAST_CELLS * VF_NN_MAX_CHANNELS * VF_NN_MAX_STRIDE * VF_NN_MAX_STRIDE };
/* What the last tile of a patch reads beyond it. */
enum { SLACK_CELLS = TILE_CELLS + VF_NN_MAX_TAPS };

typedef struct {
    const vf_nn_convolution *stage;
    bool is_winograd;
    int across, down; /* taps */
    int groups;       /* of all phases, or of one component */
    int depth;        /* weights for each output */

    int image;
    vf_rect outputs;  /* with y and height in strips */
    int pitch, cells; /* of a row of the copy, and of one group's whole copy */
    float *copy;
} patch;

static const float zeros[VF_NN_MAX_CHANNELS];

VF_PIXEL const float *input_row(const patch *p, int y)
{
    return y >= 0 && y < p->stage->in.height ? cell_of(&p->stage->in, p->image, 0, y) : NULL;
}

VF_PIXEL const float *input_cell(const vf_nn_tensor *in, const float *row, int x)
{
    return row && x >= 0 && x < in->width ? row + x * in->pitch : zeros;
}

/* Copies so many channels of a cell, or of the six below each other that make its components. */
VF_PIXEL void copy_channels(const float *const *from, int first, int channels, float least,
                            bool is_winograd, float *to, ptrdiff_t next)
{
#pragma omp simd
    for (int c = 0; c < channels; c++) {
        const float d0 = vf_maxf(from[0][first + c], least);
        if (!is_winograd) {
            to[c] = d0;
            continue;
        }
        const float d1 = vf_maxf(from[1][first + c], least),
                    d2 = vf_maxf(from[2][first + c], least);
        const float d3 = vf_maxf(from[3][first + c], least),
                    d4 = vf_maxf(from[4][first + c], least);
        const float d5 = vf_maxf(from[5][first + c], least);
        to[c] = 4 * d0 - 5 * d2 + d4;
        to[c + next] = (d4 - 4 * d2) + (d3 - 4 * d1);
        to[c + 2 * next] = (d4 - 4 * d2) - (d3 - 4 * d1);
        to[c + 3 * next] = (d4 - d2) + 2 * (d3 - d1);
        to[c + 4 * next] = (d4 - d2) - 2 * (d3 - d1);
        to[c + 5 * next] = 4 * d1 - 5 * d3 + d5;
    }
}

/* Copies a row of cells from (left, y), and returns its end. */
VF_PIXEL float *copy_row(const patch *p, int left, int y, bool is_winograd, float *to)
{
    const vf_nn_tensor in = p->stage->in;
    const int count = is_winograd ? COMPONENTS : 1, stride = p->stage->layer.shape.stride;
    const ptrdiff_t group = p->cells * VF_NN_GROUP, next = p->groups * group;
    const float least = p->stage->rectifies ? 0 : -VF_NN_LARGEST;
    const float *rows[COMPONENTS], *from[COMPONENTS];
    for (int i = 0; i < count; i++)
        rows[i] = input_row(p, y + i);
    for (int x = left; x < left + p->pitch * stride; x += stride, to += VF_NN_GROUP) {
        VF_UNROLL
        for (int i = 0; i < count; i++)
            from[i] = input_cell(&in, rows[i], x);
        int first = 0;
        float *at = to;
        for (; first + VF_NN_GROUP <= in.channels; first += VF_NN_GROUP, at += group)
            copy_channels(from, first, VF_NN_GROUP, least, is_winograd, at, next);
        if (first == in.channels)
            continue;
        copy_channels(from, first, VF_NN_PACKET, least, is_winograd, at, next);
        for (int i = 0; i < count; i++)
            memset(at + i * next + VF_NN_PACKET, 0, VF_NN_PACKET * sizeof *at);
    }
    return to;
}

static void copy_input(const patch *p)
{
    const vf_nn_shape shape = p->stage->layer.shape;
    const int rows = p->outputs.height + p->down - 1, stride = shape.stride;
    const int step = p->is_winograd ? STRIP : stride;
    for (int phase = 0; phase < vf_nn_phases(shape); phase++) {
        const int left = p->outputs.x * stride + phase % stride - shape.padding;
        const int top = p->outputs.y * step + phase / stride - shape.padding;
        float *to = p->copy + phase * vf_nn_groups(shape) * p->cells * VF_NN_GROUP;
        for (int y = top; y < top + rows * step; y += step)
            to = p->is_winograd ? copy_row(p, left, y, true, to) : copy_row(p, left, y, false, to);
    }
    for (int group = 1; group <= p->groups * (p->is_winograd ? COMPONENTS : 1); group++)
        memset(p->copy + (group * p->cells - SLACK_CELLS) * VF_NN_GROUP, 0,
               SLACK_CELLS * VF_NN_GROUP * sizeof *p->copy);
}

typedef floats tile[TILE_CELLS][TILE_VECTORS];

/* The sums of TILE_CELLS cells, for so many vectors of outputs. */
VF_PIXEL void multiply(const patch *p, const float *cells, const float *weights, int vectors,
                       tile out)
{
    const ptrdiff_t depth = p->depth, length = p->across * VF_NN_GROUP;
    tile sums = { 0 };
    for (int group = 0; group < p->groups; group++) {
        for (int row = 0; row < p->down; row++) {
            const float *in = cells + (group * p->cells + row * p->pitch) * VF_NN_GROUP;
            for (const float *end = in + length; in < end; in++, weights += VF_NN_CPU_BLOCK) {
                floats w[TILE_VECTORS];
                VF_UNROLL
                for (int v = 0; v < vectors; v++) {
                    const int within = v * LANES % VF_NN_CPU_BLOCK;
                    w[v] = *(const floats *)(weights + (v * LANES - within) * depth + within);
                }
                VF_UNROLL
                for (int i = 0; i < TILE_CELLS; i++) {
                    VF_UNROLL
                    for (int v = 0; v < vectors; v++)
                        sums[i][v] = multiply_add(w[v], in[i * VF_NN_GROUP], sums[i][v]);
                }
            }
        }
    }
    VF_UNROLL
    for (int i = 0; i < TILE_CELLS; i++) {
        VF_UNROLL
        for (int v = 0; v < vectors; v++)
            out[i][v] = sums[i][v];
    }
}

/* These have the registers to themselves. */
__attribute__((noinline)) static void multiply_tile(const patch *p, const float *cells,
                                                    const float *weights, tile out)
{
    multiply(p, cells, weights, TILE_VECTORS, out);
}

__attribute__((noinline)) static void multiply_block(const patch *p, const float *cells,
                                                     const float *weights, tile out)
{
    multiply(p, cells, weights, VF_NN_CPU_BLOCK / LANES, out);
}

/* Turns the sums of the six components into those of the strip's four rows. */
VF_PIXEL void combine(tile m[COMPONENTS], int vectors)
{
    for (int i = 0; i < TILE_CELLS; i++) {
        for (int v = 0; v < vectors; v++) {
            const floats near_sum = m[1][i][v] + m[2][i][v], near = m[1][i][v] - m[2][i][v];
            const floats far_sum = m[3][i][v] + m[4][i][v], far = m[3][i][v] - m[4][i][v];
            m[0][i][v] += near_sum + far_sum;
            m[1][i][v] = near + 2 * far;
            m[2][i][v] = near_sum + 4 * far_sum;
            m[3][i][v] = near + 8 * far + m[5][i][v];
        }
    }
}

/* Stores so many channels of a run of cells in one row. Their sums are TILE_OUTPUTS apart. */
VF_PIXEL void store(const patch *p, const float *sums, int x, int y, int cells, int output,
                    int channels)
{
    const vf_nn_convolution *s = p->stage;
    const vf_nn_tensor *a = s->addends, *b = a + 1;
    const float *first = a->channels ? cell_of(a, p->image, x, y) + output : zeros;
    const float *second = b->channels ? cell_of(b, p->image, x, y) + output : zeros;
    const float *bias = s->layer.bias + output;
    const float least = s->activation == VF_NN_RELU ? 0 : -VF_NN_LARGEST;
    float *to = cell_of(&s->out, p->image, x, y) + output;
    if (s->activation == VF_NN_SILU) {
        const ptrdiff_t pitch = s->out.pitch, a_pitch = a->pitch, b_pitch = b->pitch;
        for (int i = 0; i < cells; i++) {
            VF_UNROLL
            for (int c = 0; c < TILE_OUTPUTS; c += LANES) {
                if (c >= channels)
                    break;
                floats sum =
                    *(const floats *)(sums + i * TILE_OUTPUTS + c) + *(const floats *)(bias + c);
                if (a_pitch | b_pitch)
                    sum += load_channels(first + i * a_pitch + c, channels - c) +
                           load_channels(second + i * b_pitch + c, channels - c);
                store_channels(to + i * pitch + c, silu(sum), channels - c);
            }
        }
        return;
    }
    for (int i = 0; i < cells; i++, sums += TILE_OUTPUTS, to += s->out.pitch) {
#pragma omp simd
        for (int c = 0; c < channels; c++)
            to[c] =
                vf_clampf(sums[c] + bias[c] + first[i * a->pitch + c] + second[i * b->pitch + c],
                          least, VF_NN_LARGEST);
        if (s->activation != VF_NN_TANH)
            continue;
#pragma omp simd
        for (int c = 0; c < channels; c++)
            to[c] = vf_nn_tanh(to[c]);
    }
}

VF_PIXEL void convolve_channels(const patch *p, int output, int channels, int vectors)
{
    const vf_rect r = p->outputs;
    const int cells = (r.height - 1) * p->pitch + r.width, rows = p->is_winograd ? STRIP : 1;
    const float *weights = (const float *)p->stage->layer.weights + (ptrdiff_t)output * p->depth;
    for (int cell = 0, x = 0, y = 0; cell < cells; cell += TILE_CELLS) {
        _Alignas(64) tile sums[COMPONENTS];
        for (int i = 0; i < (p->is_winograd ? COMPONENTS : 1); i++)
            (vectors == TILE_VECTORS ? multiply_tile : multiply_block)(
                p, p->copy + (i * p->groups * p->cells + cell) * VF_NN_GROUP,
                weights + i * p->groups * p->across * VF_NN_GROUP * VF_NN_CPU_BLOCK, sums[i]);
        if (p->is_winograd)
            combine(sums, vectors);
        for (int i = 0; i < TILE_CELLS && y < r.height;) {
            const int run = vf_min(TILE_CELLS - i, p->pitch - x), kept = vf_min(run, r.width - x);
            const int top = (r.y + y) * rows, bottom = vf_min(top + rows, p->stage->out.height);
            for (int row = top; kept > 0 && row < bottom; row++)
                store(p, (float *)sums[row - top][i], r.x + x, row, kept, output, channels);
            i += run;
            x += run;
            if (x == p->pitch)
                x = 0, y++;
        }
    }
}

static void convolve_patch(const patch *p)
{
    copy_input(p);
    const int outputs = p->stage->out.channels;
    int output = 0;
    for (; output + TILE_OUTPUTS <= outputs; output += TILE_OUTPUTS)
        convolve_channels(p, output, TILE_OUTPUTS, TILE_VECTORS);
    for (; output < outputs; output += VF_NN_CPU_BLOCK)
        convolve_channels(p, output, vf_min(outputs - output, VF_NN_CPU_BLOCK),
                          VF_NN_CPU_BLOCK / LANES);
}

/* The length of equal parts of a whole that are no longer than `most`. */
static int even_part(int whole, int most)
{
    return vf_divide_up(whole, vf_divide_up(whole, most));
}

static void convolve_band(const void *layout, vf_band band)
{
    _Alignas(64) float copy[MOST_FLOATS];
    patch p = *(const patch *)layout;
    p.image = band.plane;
    p.copy = copy;

    const int width = p.stage->out.width;
    const int cell_floats = (p.is_winograd ? COMPONENTS : 1) * p.groups * VF_NN_GROUP;
    const int room = vf_max(USUAL_FLOATS / cell_floats, LEAST_CELLS) - SLACK_CELLS;
    const int columns = even_part(width, vf_min(room / (2 * p.down - 1) - 2, MOST_COLUMNS));
    const int most_rows = room / (columns + p.across - 1) - (p.down - 1);
    const int rows = even_part(band.bottom - band.top, most_rows);
    for (int y = band.top; y < band.bottom; y += rows) {
        for (int x = 0; x < width; x += columns) {
            p.outputs =
                (vf_rect){ x, y, vf_min(columns, width - x), vf_min(rows, band.bottom - y) };
            p.pitch = p.outputs.width + p.across - 1;
            p.cells = p.pitch * (p.outputs.height + p.down - 1) + SLACK_CELLS;
            convolve_patch(&p);
        }
    }
}

void VF_FOR_ISA(vf_cpu_nn_convolve)(vf_backend *be, const vf_nn_convolution *s)
{
    const vf_nn_shape shape = s->layer.shape;
    const bool is_winograd = vf_nn_is_winograd(shape);
    const patch layout = { .stage = s,
                           .is_winograd = is_winograd,
                           .across = vf_nn_taps(shape),
                           .down = is_winograd ? 1 : vf_nn_taps(shape),
                           .groups = vf_nn_phases(shape) * vf_nn_groups(shape),
                           .depth = vf_nn_cpu_depth(shape) };
    const int rows = is_winograd ? STRIP : 1;
    const vf_size strips = { s->out.width * rows * (s->out.channels / VF_NN_PACKET),
                             vf_divide_up(s->out.height, rows) };
    vf_cpu_bands(be, s->count, strips, convolve_band, &layout);
}
