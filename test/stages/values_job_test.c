/* Whole jobs whose sink asks for differences and tensors. */
#include "core/graph/pipeline.h"
#include "test/oracle/areas.h"
#include "test/oracle/values.h"
#include "test/stages/backends.h"
#include "test/support/source.h"

enum { FRAMES = 11, BATCH = 3 };
enum { ALL = VF_PRODUCT_DIFF | VF_PRODUCT_NUMBERS | VF_PRODUCT_TENSOR };

/* Wider than a warp goes in one stride. */
static const vf_size size = { 1101, 3 };

typedef struct {
    vf_sink sink;
    vf_settings settings;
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
    return v->settings.tensor.order != VF_ORDER_GREY;
}

static oracle_image plane_of(const viewing *v, int frame, int colour)
{
    const oracle_image image = oracle_new_image(size);
    EACH_PIXEL (size, x, y)
        AT(image, x, y) = test_source_pixel(in_colour(v) ? film_size : size, frame, x, y + colour);
    return image;
}

static void expect_tensor(const viewing *v, const vf_result *result)
{
    const vf_tensor_settings *tensor = &v->settings.tensor;
    const long pixels = (long)vf_area(size);
    for (int c = 0; c < (in_colour(v) ? 3 : 1); c++) {
        const oracle_image in = plane_of(v, v->seen, tensor->order == VF_ORDER_BGR ? 2 - c : c);
        for (long i = c * pixels; i < (c + 1) * pixels; i++) {
            const double x = (in.values[i % pixels] - tensor->offset[c]) * tensor->scale[c];
            if (!oracle_element_matches(result->tensor, i, tensor->half,
                                        oracle_chain(v->chain, x, i)))
                ck_abort_msg("frame %d is wrong at element %ld", v->seen, i);
        }
    }
}

static void expect_numbers(const viewing *v, const vf_result *result, oracle_image difference,
                           int area)
{
    const int threshold = v->settings.diff.threshold < 0 ? 25 : v->settings.diff.threshold;
    double total = 0, changed = 0, pixels = 0;
    EACH_PIXEL (size, x, y)
        if (oracle_in_area(&v->settings, &result->geometry, area, x, y)) {
            total += AT(difference, x, y);
            changed += AT(difference, x, y) > threshold;
            pixels++;
        }
    const vf_diff_numbers got = area ? result->diff.regions[area - 1] : result->diff.whole;
    ck_assert_double_eq(got.mean, pixels > 0 ? total / pixels : 0);
    ck_assert_double_eq(got.changed, pixels > 0 ? changed / pixels : 0);
}

static void expect_diff(const viewing *v, const vf_result *result)
{
    const oracle_image difference =
        oracle_difference(plane_of(v, v->seen, 0), plane_of(v, v->seen + v->settings.step, 0));
    for (int area = 0; v->sink.products & VF_PRODUCT_NUMBERS && area <= v->settings.regions.count;
         area++)
        expect_numbers(v, result, difference, area);
    if (!result->diff.picture)
        return;
    const oracle_image want = oracle_diff_picture(difference, v->chain, v->settings.diff.threshold);
    for (size_t i = 0; i < vf_area(size); i++)
        if (result->diff.picture[i] != want.values[i])
            ck_abort_msg("difference %d is wrong at pixel %zu", v->seen, i);
}

static vf_status view(vf_sink *sink, const vf_result *result, void *work, vf_error *err)
{
    (void)work, (void)err;
    viewing *v = (viewing *)sink;
    const bool has_pair = v->settings.diff.enabled && v->seen + v->settings.step < FRAMES;
    ck_assert(result->has_pair == has_pair);
    ck_assert(!result->diff.picture == !(has_pair && sink->products & VF_PRODUCT_DIFF));
    ck_assert(!result->tensor == !(sink->products & VF_PRODUCT_TENSOR));
    if (result->tensor)
        expect_tensor(v, result);
    if (has_pair && !in_colour(v))
        expect_diff(v, result);
    oracle_free_images();
    v->seen++;
    return VF_OK;
}

static void run(viewing v, unsigned products, vf_backend *be)
{
    vf_error err;
    v.sink = (vf_sink){ .products = products, .commit = view };
    v.settings.tensor.enabled = true;
    if (*v.chain)
        ck_assert_int_eq(vf_chain_parse(v.chain, &v.settings.tensor.map, &err), VF_OK);
    v.settings.diff.map = v.settings.tensor.map;

    test_source film;
    test_source_init(&film, in_colour(&v) ? film_size : size, FRAMES);
    read_grey = film.source.read;
    film.source.read = in_colour(&v) ? read_colour : read_grey;
    vf_job job = { .share = { 1, 1 },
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

static viewing in_grey(int step, int threshold, const char *chain)
{
    return (viewing){
        .settings = { .step = step,
                      .diff = { .enabled = true, .threshold = threshold },
                      .tensor = { .order = VF_ORDER_GREY, .offset = { 9 }, .scale = { 0.5 } } },
        .chain = chain
    };
}

START_TEST(differences_follow_the_step_the_threshold_and_the_map)
{
    run(in_grey(1, -1, ""), ALL, test_backend(_i));
    run(in_grey(BATCH + 1, 0, ""), VF_PRODUCT_DIFF | VF_PRODUCT_NUMBERS, test_backend(_i));
    run(in_grey(2, 60, "sqrt"), ALL, test_backend(_i));
    run(in_grey(2, -1, "power:1:30:-1,log"), VF_PRODUCT_DIFF, test_backend(_i));
}
END_TEST

START_TEST(each_area_has_its_own_numbers)
{
    static const vf_point wedge[] = { { 3, 0 }, { 1090, 0 }, { 500, 3 } };
    static const vf_point clock[] = { { 400, 0 }, { 600, 0 }, { 600, 2 }, { 400, 2 } };
    viewing v = in_grey(3, -1, "");
    v.settings.regions = (vf_polygons){ { { "wedge", wedge, 3 }, { "hidden", clock, 4 } }, 2 };
    v.settings.ignored = (vf_polygons){ { { "clock", clock, 4 } }, 1 };
    run(v, VF_PRODUCT_NUMBERS, test_backend(_i));
}
END_TEST

START_TEST(tensors_have_their_channels_in_order_with_or_without_pairs)
{
    viewing v = { .settings = { .step = 2,
                                .tensor = { .offset = { 0, 120, 60.5 },
                                            .scale = { 1, -2, 0.01 } } },
                  .chain = "" };
    run(v, VF_PRODUCT_TENSOR, test_backend(_i));
    v.settings.diff.enabled = v.settings.tensor.half = true;
    v.settings.tensor.order = VF_ORDER_BGR;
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
