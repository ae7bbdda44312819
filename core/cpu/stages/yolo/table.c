#include "core/analyses/detect/yolo/pixel.h"
#include "core/cpu/stages/nn/silu.h"

enum { LAST = VF_YOLO_AXES - 1, CHUNK = 256 };

static void letterbox_band(const void *stage, vf_band band)
{
    const vf_yolo_letterbox s = *(const vf_yolo_letterbox *)stage;
    for (int left = 0; left < 2 * s.out.width; left += CHUNK) {
        const int length = vf_min(CHUNK, 2 * s.out.width - left);
        vf_taps across[CHUNK];
        for (int i = 0; i < length; i++)
            across[i] = vf_yolo_taps(left + i, s.to.x, s.to.width, s.from.x, s.from.width);
        for (int y = 2 * band.top; y < 2 * band.bottom; y++) {
            const vf_taps down = vf_yolo_taps(y, s.to.y, s.to.height, s.from.y, s.from.height);
            float *row = cell_of(&s.out, s.image, left / 2, y / 2);
            for (int i = 0; i < length; i++) {
                float *cell = row + i / 2 * s.out.pitch;
                for (int c = 0; c < 3; c++)
                    cell[i % 2 * 6 + y % 2 * 3 + c] = vf_yolo_sample(&s, across[i], down, c);
                cell[12 + i % 2 * 2 + y % 2] = 0;
            }
        }
    }
}

/* One vector of channels, along a row of outputs. */
VF_PIXEL void depthwise_row(const vf_yolo_depthwise *s, int image, int y, int first, int left)
{
    const floats zero = { 0 };
    const ptrdiff_t pitch = s->in.pitch;
    floats weights[10];
    const float *rows[3];
    VF_UNROLL
    for (int tap = 0; tap < 10; tap++) {
        /* A row beyond the edge repeats the nearest one, with no weight. */
        const int at = y * s->stride - 1 + tap / 3, inside = vf_clamp(at, 0, s->in.height - 1);
        weights[tap] = tap == 9 || at == inside
                           ? load_channels(s->weights + tap * s->out.channels + first, left)
                           : zero;
        if (tap < 9)
            rows[tap / 3] = cell_of(&s->in, image, 0, inside) + first;
    }
    float *out = cell_of(&s->out, image, 0, y) + first;
    for (int x = 0, at = 0; x < s->out.width; x++, at += s->stride, out += s->out.pitch) {
        floats sums[3] = { zero, weights[9], zero };
        VF_UNROLL
        for (int dx = -1; dx <= 1; dx++) {
            if (dx && (unsigned)(at + dx) >= (unsigned)s->in.width)
                continue;
            VF_UNROLL
            for (int dy = 0; dy < 3; dy++)
                sums[dx + 1] = multiply_add_each(load_channels(rows[dy] + (at + dx) * pitch, left),
                                                 weights[3 * dy + dx + 1], sums[dx + 1]);
        }
        const floats sum = sums[0] + sums[1] + sums[2];
        store_channels(out, s->has_silu ? silu(sum) : limited(sum, VF_NN_LARGEST), left);
    }
}

static void depthwise_band(const void *stage, vf_band band)
{
    const vf_yolo_depthwise s = *(const vf_yolo_depthwise *)stage;
    for (int y = band.top; y < band.bottom; y++) {
        int first = 0;
        for (; first + LANES <= s.out.channels; first += LANES)
            depthwise_row(&s, band.plane, y, first, LANES);
        if (first < s.out.channels)
            depthwise_row(&s, band.plane, y, first, VF_NN_PACKET);
    }
}

static void max_pool_band(const void *stage, vf_band band)
{
    const vf_yolo_max_pool *s = stage;
    const int channels = s->out.channels, reach = s->reach;
    for (int y = band.top; y < band.bottom; y++) {
        for (int x = 0; x < s->out.width; x++) {
            float *out = cell_of(&s->out, band.plane, x, y);
            memcpy(out, cell_of(&s->in, band.plane, x, y), (size_t)channels * sizeof *out);
            for (int v = vf_max(y - reach, 0); v <= vf_min(y + reach, s->in.height - 1); v++) {
                for (int u = vf_max(x - reach, 0); u <= vf_min(x + reach, s->in.width - 1); u++) {
                    const float *in = cell_of(&s->in, band.plane, u, v);
#pragma omp simd
                    for (int c = 0; c < channels; c++)
                        out[c] = vf_maxf(out[c], in[c]);
                }
            }
        }
    }
}

/* A part of a run as neighbouring floats: in place if they are so, and else in `room`. */
VF_PIXEL const float *gathered(const vf_yolo_array *array, size_t run, int first, int length,
                               float *room)
{
    const ptrdiff_t stride = array->strides[LAST];
    const float *from = (const float *)array->data + run + first * stride;
    if (stride == 1)
        return from;
    for (int i = 0; i < length; i++)
        room[i] = from[i * stride];
    return room;
}

VF_PIXEL void apply(vf_yolo_function function, const float *a, const float *b, int length,
                    float *out)
{
    /* A last vector that overlaps the one before is faster than single elements. */
    const int whole = length < LANES ? length : length / LANES * LANES;
#pragma omp simd
    for (int i = 0; i < whole; i++)
        out[i] = vf_yolo_apply(function, a[i], b[i]);
    if (whole == length)
        return;
#pragma omp simd
    for (int i = length - LANES; i < length; i++)
        out[i] = vf_yolo_apply(function, a[i], b[i]);
}

/* Each function gets a loop of its own, which vectorises. */
static void apply_any(vf_yolo_function function, const float *a, const float *b, int length,
                      float *out)
{
#define CASE(name)                                                                                 \
    case name:                                                                                     \
        apply(name, a, b, length, out);                                                            \
        break
    switch (function) {
        CASE(VF_YOLO_COPY);
        CASE(VF_YOLO_SIGMOID);
        CASE(VF_YOLO_EXP);
        CASE(VF_YOLO_ADD);
        CASE(VF_YOLO_SUBTRACT);
        CASE(VF_YOLO_MULTIPLY);
        CASE(VF_YOLO_DIVIDE);
    }
}

static void elementwise_band(const void *stage, vf_band band)
{
    const vf_yolo_arrays *s = stage;
    const ptrdiff_t stride = s->out.strides[LAST];
    float room[3][CHUNK];
    for (int number = band.top; number < band.bottom; number++) {
        const vf_yolo_run run = vf_yolo_run_at(s, band.plane, (unsigned)number);
        for (int first = 0; first < s->sizes[LAST]; first += CHUNK) {
            const int length = vf_min(CHUNK, s->sizes[LAST] - first);
            const float *a = gathered(&s->a, run.a, first, length, room[0]);
            const float *b = s->b.data ? gathered(&s->b, run.b, first, length, room[1]) : a;
            float *out = (float *)s->out.data + run.out + first * stride;
            const bool is_direct = stride == 1 && !s->out.is_tensor;
            apply_any(s->function, a, b, length, is_direct ? out : room[2]);
            for (int i = 0; !is_direct && i < length; i++)
                out[i * stride] = s->out.is_tensor ? vf_nn_saturated(room[2][i]) : room[2][i];
        }
    }
}

static void softmax_band(const void *stage, vf_band band)
{
    const vf_yolo_arrays *s = stage;
    const int length = s->sizes[LAST];
    const ptrdiff_t stride = s->out.strides[LAST];
    float room[VF_YOLO_MAX_DEPTH], powers[VF_YOLO_MAX_DEPTH];
    for (int number = band.top; number < band.bottom; number++) {
        const vf_yolo_run run = vf_yolo_run_at(s, band.plane, (unsigned)number);
        const float *in = gathered(&s->a, run.a, 0, length, room);
        float most = in[0], sum = 0, *out = (float *)s->out.data + run.out;
        for (int i = 1; i < length; i++)
            most = vf_maxf(most, in[i]);
#pragma omp simd
        for (int i = 0; i < length; i++)
            powers[i] = vf_nn_exp(in[i] - most);
        for (int i = 0; i < length; i++)
            sum += powers[i];
        const float share = 1 / sum;
        for (int i = 0; i < length; i++)
            out[i * stride] = powers[i] * share;
    }
}

enum { PRODUCT_ROWS = 4 };

/* A band's rows stand for blocks of LANES columns, of one matrix after another. */
static void product_band(const void *stage, vf_band band)
{
    const vf_yolo_arrays *s = stage;
    const int rows = s->sizes[2], columns = s->sizes[3], depth = s->sizes[LAST];
    const int blocks = vf_divide_up(columns, LANES);
    const ptrdiff_t a_row = s->a.strides[2], a_step = s->a.strides[LAST];
    const ptrdiff_t b_column = s->b.strides[3], b_step = s->b.strides[LAST];
    floats block[VF_YOLO_MAX_DEPTH];
    for (int number = band.top; number < band.bottom; number++) {
        const int left = number % blocks * LANES, width = vf_min(LANES, columns - left);
        const vf_yolo_run run =
            vf_yolo_run_at(s, band.plane, (unsigned)(number / blocks * rows * columns + left));
        const float *a = (const float *)s->a.data + run.a, *b = (const float *)s->b.data + run.b;
        float *out = (float *)s->out.data + run.out;
        for (int k = 0; k < depth; k++)
            for (int i = 0; i < LANES; i++)
                ((float *)block)[k * LANES + i] = b[k * b_step + vf_min(i, width - 1) * b_column];
        for (int top = 0; top < rows; top += PRODUCT_ROWS) {
            floats sums[PRODUCT_ROWS] = { 0 };
            for (int k = 0; k < depth; k++) {
                VF_UNROLL
                for (int r = 0; r < PRODUCT_ROWS; r++)
                    sums[r] += block[k] * a[vf_min(top + r, rows - 1) * a_row + k * a_step];
            }
            float done[PRODUCT_ROWS][LANES];
            memcpy(done, sums, sizeof done);
            for (int r = 0; r < vf_min(PRODUCT_ROWS, rows - top); r++)
                for (int i = 0; i < width; i++)
                    out[(top + r) * s->out.strides[2] + i * s->out.strides[3]] = done[r][i];
        }
    }
}

static void classify_band(const void *stage, vf_band band)
{
    const vf_yolo_classification *s = stage;
    const int first = 4 + s->has_objectness;
    float room[VF_YOLO_MAX_DEPTH] = { 0 };
    for (int row = band.top; row < band.bottom; row++) {
        const size_t run =
            (size_t)band.plane * s->in.image_stride + (size_t)row * (size_t)s->in.strides[LAST - 1];
        const float *in = gathered(&s->in, run, 0, first + s->classes, room);
        vf_yolo_prediction p = { { in[0], in[1], in[2], in[3] }, in[first], 0 };
        for (int c = 1; c < s->classes; c++)
            if (in[first + c] > p.score)
                p.score = in[first + c], p.best_class = c;
        p.score *= s->has_objectness ? in[4] : 1;
        s->out[(size_t)band.plane * (size_t)s->rows + (size_t)row] = p;
    }
}

static void letterbox(vf_backend *be, const vf_yolo_letterbox *s)
{
    for_rows_of(be, &s->out, 1, letterbox_band, s);
}

static void depthwise(vf_backend *be, const vf_yolo_depthwise *s)
{
    for_rows_of(be, &s->out, s->count, depthwise_band, s);
}

static void max_pool(vf_backend *be, const vf_yolo_max_pool *s)
{
    for_rows_of(be, &s->out, s->count, max_pool_band, s);
}

static void elementwise(vf_backend *be, const vf_yolo_arrays *s)
{
    vf_cpu_bands(be, s->count, (vf_size){ s->sizes[LAST], vf_yolo_runs(s) }, elementwise_band, s);
}

static void softmax(vf_backend *be, const vf_yolo_arrays *s)
{
    vf_cpu_bands(be, s->count, (vf_size){ s->sizes[LAST], vf_yolo_runs(s) }, softmax_band, s);
}

static void product(vf_backend *be, const vf_yolo_arrays *s)
{
    const int blocks = s->sizes[0] * s->sizes[1] * vf_divide_up(s->sizes[3], LANES);
    vf_cpu_bands(be, s->count, (vf_size){ s->sizes[2] * s->sizes[LAST], blocks }, product_band, s);
}

static void classify(vf_backend *be, const vf_yolo_classification *s)
{
    vf_cpu_bands(be, s->count, (vf_size){ s->classes, s->rows }, classify_band, s);
}

const vf_yolo_stages VF_FOR_ISA(vf_cpu_yolo) = { letterbox, depthwise, max_pool, elementwise,
                                                 softmax,   product,   classify };
