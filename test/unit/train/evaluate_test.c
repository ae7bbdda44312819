#include <math.h>

#include "core/train/evaluate.h"
#include "test/support/random.h"
#include "test/support/suite.h"

enum { IMAGES = 10, PLACES = 8 };

/* Each image has objects in the first places of a row, and detections in any of them. */
static vf_box places[PLACES];
static vf_labelled truth[IMAGES];
static vf_detection items[IMAGES][2 * PLACES];
static vf_detections found[IMAGES];

static void clear(void)
{
    for (int i = 0; i < PLACES; i++)
        places[i] = (vf_box){ 100 * (float)i, 0, 30, 60 };
    for (int i = 0; i < IMAGES; i++) {
        truth[i] = (vf_labelled){ .boxes = places };
        found[i] = (vf_detections){ .items = items[i] };
    }
}

static void detect(int image, vf_box box, float score)
{
    items[image][found[image].count++] = (vf_detection){ .box = box, .score = score };
}

static vf_evaluation evaluate(void)
{
    vf_evaluation evaluation;
    ck_assert_int_eq(vf_evaluate(truth, found, IMAGES, 0.5F, &evaluation, &(vf_error){ 0 }), VF_OK);
    return evaluation;
}

#define ASSERT_NEAR(got, want) ck_assert_double_eq_tol(got, want, 1e-9)

START_TEST(a_worked_example_has_its_scores)
{
    truth[0].box_count = truth[1].box_count = 2;
    detect(1, places[0], -0.5F);
    detect(0, places[0], 3);
    detect(0, places[0], 2); /* the object is taken */
    detect(5, places[0], 1);
    detect(0, places[1], 0);
    const vf_evaluation got = evaluate();
    ck_assert_uint_eq(got.objects, 4);
    ASSERT_NEAR(got.average_precision, (1 + 0.6 + 0.6) / 4);
    /* Two false positives in ten images are allowed at the last three points. */
    ASSERT_NEAR(got.miss_rate, pow(0.75, 6 / 9.0) * pow(0.25, 3 / 9.0));
    ASSERT_NEAR(got.precision, 0.5);
    ASSERT_NEAR(got.recall, 0.5);
}
END_TEST

START_TEST(finding_nothing_misses_everything)
{
    truth[3].box_count = 1;
    const vf_evaluation got = evaluate();
    ASSERT_NEAR(got.average_precision + got.precision + got.recall, 0);
    ASSERT_NEAR(got.miss_rate, 1);
}
END_TEST

START_TEST(equal_scores_stand_or_fall_together)
{
    truth[0].box_count = 1;
    detect(0, places[0], 1);
    detect(1, places[0], 1);
    const vf_evaluation got = evaluate();
    ASSERT_NEAR(got.average_precision, 0.5);
    /* Exactly 0.1 false positives per image is allowed at the fifth point. */
    ASSERT_NEAR(log10(got.miss_rate), -10 * 5 / 9.0);
}
END_TEST

START_TEST(half_an_overlap_is_a_match_whatever_the_width)
{
    truth[0].box_count = truth[1].box_count = truth[2].box_count = 1;
    detect(0, (vf_box){ -85, 0, 200, 60 }, 1);
    detect(1, (vf_box){ 10, 0, 30, 60 }, 1);
    detect(2, (vf_box){ 11, 0, 30, 60 }, 1);
    ASSERT_NEAR(evaluate().recall, 2 / 3.0);
}
END_TEST

START_TEST(a_false_positive_never_helps)
{
    test_random random = { (uint64_t)_i };
    for (int image = 0; image < IMAGES; image++) {
        truth[image].box_count = test_between(&random, 1, PLACES - 1);
        for (int i = test_between(&random, 0, PLACES); i > 0; i--)
            detect(image, places[test_between(&random, 0, PLACES - 1)],
                   (float)test_between(&random, -5, 20));
    }
    const vf_evaluation before = evaluate();
    detect(0, places[PLACES - 1], (float)test_between(&random, 0, 20));
    const vf_evaluation after = evaluate();
    ck_assert_double_le(after.average_precision, before.average_precision);
    ck_assert_double_ge(after.miss_rate, before.miss_rate);
    ck_assert_double_lt(after.precision, before.precision);
    ASSERT_NEAR(after.recall, before.recall);
}
END_TEST

START_TEST(a_crowd_excuses_what_lies_half_in_it)
{
    const vf_box crowd = { 0, 0, 215, 60 };
    truth[0] = (vf_labelled){ .boxes = places, .box_count = 1, .crowds = &crowd, .crowd_count = 1 };
    for (int i = 0; i < 3; i++)
        detect(0, places[i], (float)i);
    ASSERT_NEAR(evaluate().average_precision, 1);
    ASSERT_NEAR(evaluate().precision, 1);
    detect(0, (vf_box){ 201, 0, 30, 60 }, 3);
    detect(1, places[0], 3);
    ASSERT_NEAR(evaluate().precision, 1.0 / 3);
}
END_TEST

TEST_CASE(evaluate)
{
    tcase_add_checked_fixture(tests, clear, NULL);
    tcase_add_test(tests, a_worked_example_has_its_scores);
    tcase_add_test(tests, a_crowd_excuses_what_lies_half_in_it);
    tcase_add_test(tests, finding_nothing_misses_everything);
    tcase_add_test(tests, equal_scores_stand_or_fall_together);
    tcase_add_test(tests, half_an_overlap_is_a_match_whatever_the_width);
    tcase_add_loop_test(tests, a_false_positive_never_helps, 0, 10);
}
