#include "core/draw/annotate.h"

#include <stdlib.h>

#include "test/support/files.h"
#include "test/support/random.h"
#include "test/support/suite.h"

enum { GROUND = 100, ALL_LAYERS = VF_LAYER_FLOW | VF_LAYER_DETECTIONS };

static const vf_size usual = { 640, 480 };
static const vf_model models[] = { { .label = "person" }, { .label = "Fußgängerin" } };
static const vf_settings settings = { .detect = { .models = models, .model_count = 2 } };

static vf_result grey_frame(vf_size size)
{
    uint8_t *picture = keep(malloc(3 * vf_area(size)));
    return (vf_result){ .geometry.size = size,
                        .picture = memset(picture, GROUND, 3 * vf_area(size)) };
}

static const uint8_t *drawn(const vf_result *result, unsigned layers)
{
    uint8_t *rgb = keep(malloc(3 * vf_area(result->geometry.size)));
    vf_error err;
    ck_assert_int_eq(vf_annotate(result, &settings, layers, rgb, &err), VF_OK);
    return rgb;
}

static const uint8_t *with_boxes(vf_size size, const vf_detection *items, size_t count)
{
    vf_result result = grey_frame(size);
    result.detect = (vf_detect_result){ .items = items, .count = count };
    return drawn(&result, ALL_LAYERS);
}

static const uint8_t *at(const uint8_t *rgb, vf_size size, int x, int y)
{
    return rgb + 3 * (y * size.width + x);
}

/* Around all that was drawn; without width if nothing was. */
static vf_rect marked(const uint8_t *rgb, vf_size size)
{
    int left = size.width, top = size.height, right = 0, bottom = 0;
    for (int y = 0; y < size.height; y++)
        for (int x = 0; x < size.width; x++)
            if (*at(rgb, size, x, y) != GROUND) {
                left = vf_min(left, x);
                top = vf_min(top, y);
                right = vf_max(right, x + 1);
                bottom = y + 1;
            }
    return (vf_rect){ left, top, vf_max(right - left, 0), vf_max(bottom - top, 0) };
}

/* Only text is darker than three shadows on top of each other. */
static int ink_in(const uint8_t *rgb, vf_size size)
{
    int count = 0;
    for (size_t i = 0; i < vf_area(size); i++)
        count += rgb[3 * i + 1] < GROUND / 20;
    return count;
}

START_TEST(layers_follow_the_analyses)
{
    ck_assert_uint_eq(vf_layers_running(&(vf_settings){ .flow.enabled = true }), VF_LAYER_FLOW);
    ck_assert_uint_eq(vf_layers_running(&(vf_settings){ .detect.enabled = true }),
                      VF_LAYER_DETECTIONS);
    ck_assert_uint_eq(vf_layers_products(VF_LAYER_DETECTIONS), VF_PRODUCT_PICTURE);
    ck_assert_uint_eq(vf_layers_products(ALL_LAYERS), VF_PRODUCT_PICTURE | VF_PRODUCT_FLOW);

    vf_result result = grey_frame(usual);
    ck_assert_int_eq(marked(drawn(&result, ALL_LAYERS), usual).width, 0);
    result.detect =
        (vf_detect_result){ .items = &(vf_detection){ .box = { 9, 9, 9, 9 } }, .count = 1 };
    ck_assert_int_eq(marked(drawn(&result, VF_LAYER_FLOW), usual).width, 0);
}
END_TEST

START_TEST(boxes_are_hollow_and_coloured_by_track_or_class)
{
    const vf_detection items[] = { { { 20, 100, 40, 100 }, 1, 0, 0 },
                                   { { 170, 100, 40, 100 }, 1, 1, 0 },
                                   { { 320, 100, 40, 100 }, 1, 0, 5 },
                                   { { 470, 100, 40, 100 }, 1, 1, 5 } };
    const uint8_t *rgb = with_boxes(usual, items, COUNT(items)), *edges[COUNT(items)];
    for (int i = 0; i < COUNT(items); i++) {
        const int x = (int)items[i].box.x;
        edges[i] = at(rgb, usual, x, 150);
        ck_assert_mem_eq(edges[i], at(rgb, usual, x + 39, 199), 3);
        ck_assert_int_lt(*at(rgb, usual, x - 1, 150), GROUND);
        ck_assert_int_eq(*at(rgb, usual, x + 20, 150), GROUND);
    }
    ck_assert_mem_ne(edges[0], edges[1], 3);
    ck_assert_mem_ne(edges[0], edges[2], 3);
    ck_assert_mem_eq(edges[2], edges[3], 3);
}
END_TEST

START_TEST(labels_tell_class_score_and_track)
{
    vf_detection items[4];
    for (int i = 0; i < 4; i++)
        items[i] = (vf_detection){ { 100, 100, 40, 100 }, 1, 0, 1 };
    items[1].model = 1;
    items[2].score = 1.01F;
    items[3].track = 13; /* of the same colour */
    const uint8_t *first = with_boxes(usual, items, 1);
    for (int i = 1; i < 4; i++)
        ck_assert(memcmp(first, with_boxes(usual, &items[i], 1), 3 * vf_area(usual)) != 0);
}
END_TEST

START_TEST(labels_are_whole_in_corners_and_beside_each_other)
{
    const vf_detection middle = { { 300, 200, 40, 100 }, 1, 0, 1 };
    const int ink = ink_in(with_boxes(usual, &middle, 1), usual);
    ck_assert_int_gt(ink, 10);
    vf_detection pair[] = { middle, middle };
    pair[1].box.x += 20;
    ck_assert_int_eq(ink_in(with_boxes(usual, pair, 2), usual), 2 * ink);
    for (int corner = 0; corner < 4; corner++) {
        pair[0].box.x = corner & 1 ? 600 : 0;
        pair[0].box.y = corner & 2 ? 380 : 0;
        ck_assert_int_eq(ink_in(with_boxes(usual, pair, 1), usual), ink);
    }
}
END_TEST

START_TEST(labels_grow_with_the_frame)
{
    const vf_size large = { 3 * usual.width, 3 * usual.height };
    const vf_detection dot = { { 200, 200, 1, 1 }, 1, 0, 1 };
    ck_assert_double_eq_tol(marked(with_boxes(large, &dot, 1), large).width,
                            3 * marked(with_boxes(usual, &dot, 1), usual).width, 30);
}
END_TEST

START_TEST(labels_are_brief_in_a_crowd)
{
    const vf_size small = { 160, 120 };
    vf_detection items[4];
    for (int i = 0; i < COUNT(items); i++)
        items[i] = (vf_detection){ { 10, 20 + 25 * (float)i, 8, 8 }, 1, 0, i + 1 };
    ck_assert_int_gt(marked(with_boxes(small, items, 1), small).width, 60);
    ck_assert_int_lt(marked(with_boxes(small, items, COUNT(items)), small).width, 30);
}
END_TEST

START_TEST(arrows_start_where_something_moves_and_point_its_way)
{
    const double angle = _i * M_PI / 2;
    vf_result result = grey_frame(usual);
    float *field = keep(calloc(2 * vf_area(usual), sizeof *field));
    result.flow.field[VF_FORWARD] = field;
    for (int y = 0; y < usual.height; y++)
        for (int x = 0; x < usual.width; x++) {
            const bool moves = abs(x - 314) < 5 && abs(y - 246) < 5; /* around one grid point */
            field[2 * (y * usual.width + x)] = moves ? (float)(50 * cos(angle)) : 0.1F;
            field[2 * (y * usual.width + x) + 1] = moves ? (float)(50 * sin(angle)) : 0.1F;
        }
    const vf_rect arrow = marked(drawn(&result, VF_LAYER_FLOW), usual);
    ck_assert_double_eq_tol(arrow.x + arrow.width / 2.0, 314.5 + 8.5 * cos(angle), 1);
    ck_assert_double_eq_tol(arrow.y + arrow.height / 2.0, 246.5 + 8.5 * sin(angle), 1);
    ck_assert_int_eq(marked(drawn(&result, VF_LAYER_DETECTIONS), usual).width, 0);
}
END_TEST

START_TEST(frames_of_any_size_take_any_number_of_marks)
{
    enum { MOST = 2000 };
    test_random random = { 3 };
    vf_detection *items = keep(calloc(MOST, sizeof *items));
    for (int trial = 0; trial < 30; trial++) {
        vf_size size = { .width = test_between(&random, 1, trial % 2 ? 4 : 200) };
        size.height = test_between(&random, 1, trial % 3 ? 200 : 4);
        vf_result result = grey_frame(size);
        float *field = keep(malloc(2 * vf_area(size) * sizeof *field));
        for (size_t i = 0; i < 2 * vf_area(size); i++)
            field[i] = (float)test_uniform(&random, -1, 1) * (i % 5 ? 9 : 3e38F);
        result.flow.field[VF_FORWARD] = field;
        result.detect = (vf_detect_result){ .items = items, .count = trial % 10 ? 9 : MOST };
        for (int i = 0; i < (int)result.detect.count; i++) {
            const float x = (float)test_uniform(&random, 0, size.width - 1);
            const float y = (float)test_uniform(&random, 0, size.height - 1);
            items[i] =
                (vf_detection){ { x, y, 1, 1 }, i % 7 ? 1 : -3e38F, i % 2, i % 3 * 1000000000 };
        }
        const uint8_t *rgb = drawn(&result, ALL_LAYERS);
        ck_assert_int_gt(marked(rgb, size).width, 0);
        ck_assert(memcmp(rgb, drawn(&result, ALL_LAYERS), 3 * vf_area(size)) == 0);
    }
}
END_TEST

TEST_CASE(annotate)
{
    tcase_add_checked_fixture(tests, enter_scratch, leave_scratch);
    tcase_add_test(tests, layers_follow_the_analyses);
    tcase_add_test(tests, boxes_are_hollow_and_coloured_by_track_or_class);
    tcase_add_test(tests, labels_tell_class_score_and_track);
    tcase_add_test(tests, labels_are_whole_in_corners_and_beside_each_other);
    tcase_add_test(tests, labels_grow_with_the_frame);
    tcase_add_test(tests, labels_are_brief_in_a_crowd);
    tcase_add_loop_test(tests, arrows_start_where_something_moves_and_point_its_way, 0, 4);
    tcase_add_test(tests, frames_of_any_size_take_any_number_of_marks);
}
