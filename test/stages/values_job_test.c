/* Whole jobs whose sink asks for differences and tensors. */
#include "core/analyses/diff/diff.h"
#include "core/analyses/tensor/tensor.h"
#include "core/graph/pipeline.h"
#include "test/oracle/areas.h"
#include "test/oracle/values.h"
#include "test/stages/backends.h"
#include "test/support/settings.h"
#include "test/support/source.h"

enum { FRAMES = 11, BATCH = 3 };
/* What the sink reads. */
enum { IMAGE = 1 << 0, NUMBERS = 1 << 1, TENSOR = 1 << 2, ALL = IMAGE | NUMBERS | TENSOR };
static const vf_output *const outputs[] = { &vf_diff_image_output, &vf_diff_numbers_output,
                                            &vf_tensor_output, NULL };

/* Wider than a warp goes in one stride. */
static const vf_size size = { 1101, 3 };

typedef struct {
    vf_sink sink;
    vf_settings settings;
    unsigned reads;
    const char *chain;
    int seen;
} viewing;

/* The film is grey. Its channels are told apart by reading them from rows 0, 1 and 2 on. */
static vf_status (*read_grey)(vf_source *source, vf_frame *frame, vf_error *err);
static const vf_size film_size = { 1101, 5 };

static vf_status read_colour(vf_source *source, vf_frame *frame, vf_error *err)
{
    VF_TRY(read_grey(source, frame, err));
    vf_picture *picture = &frame->picture;
    if (!picture->channels[0].data)
        return VF_OK;
    picture->model = VF_MODEL_RGB;
    picture->size = size;
    for (int c = 1; c < 3; c++) {
        picture->channels[c] = picture->channels[c - 1];
        picture->channels[c].data += size.width;
    }
    return VF_OK;
}

static bool in_colour(const viewing *v)
{
    return VF_SETTINGS_OF(&v->settings, tensor)->order != VF_ORDER_GREY;
}

static oracle_image plane_of(const viewing *v, int frame, int colour)
{
    const oracle_image image = oracle_new_image(size);
    EACH_PIXEL (size, x, y)
        AT(image, x, y) = test_source_pixel(in_colour(v) ? film_size : size, frame, x, y + colour);
    return image;
}

static void expect_tensor(const viewing *v, const void *got)
{
    const vf_tensor_settings *tensor = VF_SETTINGS_OF(&v->settings, tensor);
    const long pixels = (long)vf_area(size);
    for (int c = 0; c < (in_colour(v) ? 3 : 1); c++) {
        const oracle_image in = plane_of(v, v->seen, tensor->order == VF_ORDER_BGR ? 2 - c : c);
        for (long i = c * pixels; i < (c + 1) * pixels; i++) {
            const double x = (in.values[i % pixels] - tensor->offset[c]) * tensor->scale[c];
            if (!oracle_element_matches(got, i, tensor->dtype == VF_DTYPE_F16,
                                        oracle_chain(v->chain, x, i)))
                ck_abort_msg("frame %d is wrong at element %ld", v->seen, i);
        }
    }
}

static int threshold_or(const viewing *v, int otherwise)
{
    const vf_cutoff threshold = VF_SETTINGS_OF(&v->settings, diff)->threshold;
    return threshold.is_given ? threshold.level : otherwise;
}

static void expect_numbers(const viewing *v, const vf_result *result, oracle_image difference,
                           int area)
{
    const int threshold = threshold_or(v, 25);
    double total = 0, changed = 0, pixels = 0;
    EACH_PIXEL (size, x, y)
        if (oracle_in_area(&v->settings, &result->geometry, area, x, y)) {
            total += AT(difference, x, y);
            changed += AT(difference, x, y) > threshold;
            pixels++;
        }
    const vf_diff_numbers *numbers = vf_data_of(result, &vf_diff_numbers_output),
                          got = numbers[area];
    ck_assert_double_eq(got.mean, pixels > 0 ? total / pixels : 0);
    ck_assert_double_eq(got.changed, pixels > 0 ? changed / pixels : 0);
}

static void expect_diff(const viewing *v, const vf_result *result)
{
    const oracle_image difference =
        oracle_difference(plane_of(v, v->seen, 0), plane_of(v, v->seen + v->settings.step, 0));
    for (int area = 0; v->reads & NUMBERS && area <= v->settings.regions.count; area++)
        expect_numbers(v, result, difference, area);
    const uint8_t *got = vf_data_of(result, &vf_diff_image_output);
    if (!got)
        return;
    const oracle_image want = oracle_diff_picture(difference, v->chain, threshold_or(v, -1));
    for (size_t i = 0; i < vf_area(size); i++)
        if (got[i] != want.values[i])
            ck_abort_msg("difference %d is wrong at pixel %zu", v->seen, i);
}

static vf_status view(vf_sink *sink, const vf_result *result, void *work, vf_error *err)
{
    (void)work, (void)err;
    viewing *v = (viewing *)sink;
    const bool has_pair = v->reads & (IMAGE | NUMBERS) && v->seen + v->settings.step < FRAMES;
    ck_assert(result->has_pair == has_pair);
    ck_assert(!vf_data_of(result, &vf_diff_image_output) == !(has_pair && v->reads & IMAGE));
    const void *tensor = vf_data_of(result, &vf_tensor_output);
    ck_assert(!tensor == !(v->reads & TENSOR));
    if (tensor)
        expect_tensor(v, tensor);
    if (has_pair && !in_colour(v))
        expect_diff(v, result);
    oracle_free_images();
    v->seen++;
    return VF_OK;
}

static void run(viewing v, unsigned reads, vf_backend *be)
{
    vf_error err;
    v.sink.commit = view;
    v.reads = reads;
    for (int i = 0; outputs[i]; i++)
        if (reads >> i & 1)
            vf_inputs_add(&v.sink.inputs, outputs[i], VF_ON_HOST);
    enable(&v.settings, &vf_tensor_analysis);
    vf_chain *map = &VF_SETTINGS_OF(&v.settings, tensor)->map;
    if (*v.chain)
        ck_assert_int_eq(vf_chain_parse(v.chain, map, &err), VF_OK);
    VF_SETTINGS_OF(&v.settings, diff)->map = *map;

    test_source film;
    test_source_init(&film, in_colour(&v) ? film_size : size, FRAMES);
    read_grey = film.source.read;
    film.source.read = in_colour(&v) ? read_colour : read_grey;
    vf_job job = { .share = { .host = 1, .device = 1 },
                   .settings = &v.settings,
                   .source = &film.source,
                   .sinks = (vf_sink *[]){ &v.sink },
                   .sink_count = 1 };
    ck_assert_int_eq(vf_geometry_of(&v.settings.framing, size, &job.geometry, &err), VF_OK);

    const size_t batch_pixels = be->batch_pixels;
    be->batch_pixels = BATCH * vf_area(size);
    const vf_status status = vf_run(&job, be, test_pool(), &(vf_job_report){ 0 }, &err);
    be->batch_pixels = batch_pixels;
    ck_assert_msg(status == VF_OK, "%s", err.message);
    ck_assert_int_eq(v.seen, FRAMES);
}

/* A threshold of -1 is none. */
static viewing in_grey(int step, int threshold, const char *chain)
{
    viewing v = { .settings = new_settings(), .chain = chain };
    v.settings.step = step;
    VF_SETTINGS_OF(&v.settings, diff)->threshold = (vf_cutoff){ threshold >= 0, threshold };
    *VF_SETTINGS_OF(&v.settings, tensor) =
        (vf_tensor_settings){ VF_ORDER_GREY, .offset = { 9 }, .scale = { 0.5 } };
    return v;
}

START_TEST(differences_follow_the_step_the_threshold_and_the_map)
{
    run(in_grey(1, -1, ""), ALL, test_backend(_i));
    run(in_grey(BATCH + 1, 0, ""), IMAGE | NUMBERS, test_backend(_i));
    run(in_grey(2, 60, "sqrt"), ALL, test_backend(_i));
    run(in_grey(2, -1, "power:1:30:-1,log"), IMAGE, test_backend(_i));
}
END_TEST

START_TEST(each_area_has_its_own_numbers)
{
    static const vf_point wedge[] = { { 3, 0 }, { 1090, 0 }, { 500, 3 } };
    static const vf_point clock[] = { { 400, 0 }, { 600, 0 }, { 600, 2 }, { 400, 2 } };
    viewing v = in_grey(3, -1, "");
    v.settings.regions = (vf_polygons){ { { "wedge", wedge, 3 }, { "hidden", clock, 4 } }, 2 };
    v.settings.ignored = (vf_polygons){ { { "clock", clock, 4 } }, 1 };
    run(v, NUMBERS, test_backend(_i));
}
END_TEST

START_TEST(tensors_have_their_channels_in_order_with_or_without_pairs)
{
    viewing v = { .settings = new_settings(), .chain = "" };
    v.settings.step = 2;
    vf_tensor_settings *tensor = VF_SETTINGS_OF(&v.settings, tensor);
    *tensor = (vf_tensor_settings){ .offset = { 0, 120, 60.5 }, .scale = { 1, -2, 0.01 } };
    run(v, TENSOR, test_backend(_i));
    tensor->dtype = VF_DTYPE_F16;
    tensor->order = VF_ORDER_BGR;
    v.chain = "axiswise_relu:3303:0.5:2:0";
    run(v, ALL, test_backend(_i));
}
END_TEST

TEST_CASE(values_job)
{
    ON_EVERY_BACKEND(tests, differences_follow_the_step_the_threshold_and_the_map,
                     each_area_has_its_own_numbers,
                     tensors_have_their_channels_in_order_with_or_without_pairs);
}
