#include <stdlib.h>

#include "core/analyses/detect/yolo/stages.h"
#include "test/stages/tensors.h"

enum { IMAGES = 2 };
static const vf_size MOST_CELLS = { 11, 7 };

static int random_channels(void)
{
    return VF_NN_PACKET * harness_between(1, 3);
}

static float *random_floats(int count)
{
    float *device = harness_memory((size_t)count * sizeof *device), *host = harness_host(device);
    for (int i = 0; i < count; i++)
        host[i] = (float)test_uniform(&harness_random, 0.1, 1);
    return device;
}

static vf_rect random_part(vf_size size)
{
    const vf_size part = harness_size_within(size);
    return (vf_rect){ harness_between(0, size.width - part.width),
                      harness_between(0, size.height - part.height), part.width, part.height };
}

/* Pixel i's share in a sample for pixel `at` of a line of `to` pixels, made from one of `from`. */
static double tent(int i, int at, int to, int from)
{
    return fmax(1 - fabs(fmin(fmax((at + 0.5) * from / to - 0.5, 0), from - 1) - i), 0);
}

static double letterboxed(const vf_yolo_letterbox *s, oracle_image plane, int x, int y)
{
    x -= s->to.x, y -= s->to.y;
    if (x < 0 || y < 0 || x >= s->to.width || y >= s->to.height)
        return 114;
    double level = 0;
    for (int v = 0; v < s->from.height; v++)
        for (int u = 0; u < s->from.width; u++)
            level += tent(u, x, s->to.width, s->from.width) *
                     tent(v, y, s->to.height, s->from.height) *
                     AT(plane, s->from.x + u, s->from.y + v);
    return level;
}

STAGE_TEST(letterbox)
{
    size = harness_cells(size, MOST_CELLS);
    const vf_size frame = harness_size_within((vf_size){ 20, 20 });
    vf_yolo_letterbox s = { .frame = harness_random_byte_planes(frame, VF_COLOUR_PLANES),
                            .scale = 0.5F,
                            .image = 1 };
    s.from = random_part(frame);
    s.to = random_part((vf_size){ 2 * size.width, 2 * size.height });
    s.is_bgr = harness_between(0, 1);
    s.out = harness_tensor(be, size, VF_YOLO_INPUT_CHANNELS, IMAGES);
    HARNESS_RUN(be->yolo->letterbox(be, &s));

    const oracle_tensor want = oracle_new_tensor(size, VF_YOLO_INPUT_CHANNELS);
    for (int c = 0; c < 3; c++) {
        const oracle_image plane = harness_byte_image(s.frame, s.is_bgr ? VF_BLUE - c : VF_RED + c);
        for (int y = 0; y < 2 * size.height; y++)
            for (int x = 0; x < 2 * size.width; x++)
                CELL(want, x / 2, y / 2)
        [x % 2 * 6 + y % 2 * 3 + c] = letterboxed(&s, plane, x, y) / 2;
    }
    expect_channels(be, s.out, 1, 0, want, 0.251);
}

FUSED_STAGE_TEST(depthwise)
{
    size = harness_cells(size, MOST_CELLS);
    const int channels = random_channels(), stride = harness_between(1, 2);
    const vf_size to = { (size.width - 1) / stride + 1, (size.height - 1) / stride + 1 };
    vf_yolo_depthwise s = { .weights = random_floats(10 * channels),
                            .stride = stride,
                            .count = IMAGES };
    s.in = harness_random_tensor(be, size, channels, IMAGES, 1);
    s.has_silu = harness_between(0, 1);
    s.out = harness_tensor(be, to, channels, IMAGES);
    HARNESS_RUN(be->yolo->depthwise(be, &s));

    const float *taps = harness_host(s.weights);
    float full[3 * VF_NN_PACKET * 3 * VF_NN_PACKET * 9] = { 0 };
    for (int i = 0; i < 9 * channels; i++)
        full[i % channels * (channels + 1) * 9 + i / channels] = taps[i];
    for (int i = 0; i < IMAGES; i++) {
        const oracle_tensor sums = oracle_convolve(
            harness_cells_of(be, s.in, i), (vf_nn_shape){ channels, channels, 3, stride, 1 },
            (vf_nn_weights){ full, taps + 9 * channels });
        expect_channels(be, s.out, i, 0,
                        oracle_activate(sums, s.has_silu ? VF_NN_SILU : VF_NN_LINEAR), 1e-5);
    }
}

EXACT_STAGE_TEST(max_pool)
{
    size = harness_cells(size, MOST_CELLS);
    const int channels = random_channels();
    vf_yolo_max_pool s = { .reach = harness_between(0, 4), .count = IMAGES };
    s.in = harness_random_tensor(be, size, channels, IMAGES, 1);
    s.out = harness_tensor(be, size, channels, IMAGES);
    HARNESS_RUN(be->yolo->max_pool(be, &s));

    const int cells = size.width * size.height, width = size.width;
    for (int i = 0; i < IMAGES; i++) {
        const oracle_tensor in = harness_cells_of(be, s.in, i),
                            want = oracle_new_tensor(size, channels);
        for (int at = 0; at < cells * channels; at++) {
            const int cell = at / channels;
            want.values[at] = -INFINITY;
            for (int other = 0; other < cells; other++)
                if (abs(other % width - cell % width) <= s.reach &&
                    abs(other / width - cell / width) <= s.reach)
                    want.values[at] =
                        fmax(want.values[at], in.values[other * channels + at % channels]);
        }
        expect_channels(be, s.out, i, 0, want, 0);
    }
}

/* Floats whose axes lie in memory in a random order. Those of `repeated` have a stride of 0. */
static vf_yolo_array random_array(const int *sizes, unsigned repeated)
{
    vf_yolo_array array = { .image_stride = 1 };
    for (int i = 0, first = harness_between(0, VF_YOLO_AXES - 1); i < VF_YOLO_AXES; i++) {
        const int axis = (first + i) % VF_YOLO_AXES;
        if (repeated >> axis & 1)
            continue;
        array.strides[axis] = (int)array.image_stride;
        array.image_stride *= (size_t)sizes[axis];
    }
    array.data = random_floats(IMAGES * (int)array.image_stride);
    return array;
}

/* Runs are counted through all images. */
static double element(const vf_yolo_array *array, const int *sizes, int run, int i)
{
    int at = i * array->strides[4];
    for (int axis = 3; axis >= 0; run /= sizes[axis--])
        at += run % sizes[axis] * array->strides[axis];
    return ((const float *)harness_host(array->data))[at + run * (int)array->image_stride];
}

static vf_yolo_arrays random_arrays(vf_size size, unsigned a, unsigned b, unsigned out)
{
    size = harness_cells(size, (vf_size){ 21, 6 });
    vf_yolo_arrays s = { .sizes = { 1, 2, size.height, size.width, harness_between(1, 9) },
                         .count = IMAGES };
    s.a = random_array(s.sizes, a);
    s.b = random_array(s.sizes, b);
    s.out = random_array(s.sizes, out);
    return s;
}

/* Claims the output, and returns how many runs it has. */
static int claim_runs(const vf_yolo_arrays *s)
{
    harness_result(s->out.data, IMAGES * s->out.image_stride * sizeof(float));
    return IMAGES * s->sizes[1] * s->sizes[2] * s->sizes[3];
}

STAGE_TEST(elementwise)
{
    vf_yolo_arrays s = random_arrays(size, 0, (unsigned)harness_between(0, 31), 0);
    s.function = (vf_yolo_function)harness_between(VF_YOLO_COPY, VF_YOLO_DIVIDE);
    HARNESS_RUN(be->yolo->elementwise(be, &s));
    for (int run = claim_runs(&s); run-- > 0;) {
        for (int i = 0; i < s.sizes[4]; i++) {
            const double a = element(&s.a, s.sizes, run, i), b = element(&s.b, s.sizes, run, i);
            const double want[] = { a, 1 / (1 + exp(-a)), exp(a), a + b, a - b, a * b, a / b };
            expect_near("element", 0, i, run, element(&s.out, s.sizes, run, i), want[s.function],
                        1e-5);
        }
    }
}

STAGE_TEST(softmax)
{
    const vf_yolo_arrays s = random_arrays(size, 0, 31, 0);
    HARNESS_RUN(be->yolo->softmax(be, &s));
    for (int run = claim_runs(&s); run-- > 0;) {
        double sum = 0;
        for (int i = 0; i < s.sizes[4]; i++)
            sum += exp(element(&s.a, s.sizes, run, i));
        for (int i = 0; i < s.sizes[4]; i++)
            expect_near("share", 0, i, run, element(&s.out, s.sizes, run, i),
                        exp(element(&s.a, s.sizes, run, i)) / sum, 1e-5);
    }
}

STAGE_TEST(product)
{
    const vf_yolo_arrays s = random_arrays(size, 1 << 3, 1 << 2, 1 << 4);
    HARNESS_RUN(be->yolo->product(be, &s));
    for (int run = claim_runs(&s); run-- > 0;) {
        double sum = 0;
        for (int i = 0; i < s.sizes[4]; i++)
            sum += element(&s.a, s.sizes, run, i) * element(&s.b, s.sizes, run, i);
        expect_near("sum", 0, 0, run, element(&s.out, s.sizes, run, 0), sum, 1e-5);
    }
}

EXACT_STAGE_TEST(classify)
{
    vf_yolo_classification s = { .rows = vf_min(size.width, 300), .count = IMAGES };
    s.classes = harness_between(1, 20);
    s.has_objectness = harness_between(0, 1);
    const int first = 4 + s.has_objectness, sizes[] = { 1, 1, 1, s.rows, first + s.classes };
    const size_t bytes = (size_t)(IMAGES * s.rows) * sizeof *s.out;
    s.in = random_array(sizes, 0);
    s.out = harness_memory(bytes);
    HARNESS_RUN(be->yolo->classify(be, &s));

    const vf_yolo_prediction *got = harness_result(s.out, bytes);
    for (int row = 0; row < IMAGES * s.rows; row++) {
        int best = s.classes - 1;
        for (int c = best; c >= 0; c--)
            if (element(&s.in, sizes, row, first + c) >= element(&s.in, sizes, row, first + best))
                best = c;
        const double objectness = s.has_objectness ? element(&s.in, sizes, row, 4) : 1;
        expect_near("class", 0, 0, row, got[row].best_class, best, 0);
        expect_near("score", 0, 0, row, got[row].score,
                    objectness * element(&s.in, sizes, row, first + best), 1e-7);
        for (int i = 0; i < 4; i++)
            expect_near("box", 0, i, row, got[row].box[i], element(&s.in, sizes, row, i), 0);
    }
}

TEST_CASE(yolo)
{
    ON_EVERY_BACKEND(tests, letterbox, depthwise, max_pool, elementwise, softmax, product,
                     classify);
}
