/* Scores and pictures of fields with unknown vectors. */
#include "core/analyses/flow/score.h"

#include "test/support/random.h"
#include "test/support/suite.h"

#define ROW(array) ((vf_vectors){ { COUNT(array), 1 }, array })
#define UNKNOWN                                                                                    \
    {                                                                                              \
        NAN, NAN                                                                                   \
    }

/* Exact; off by 3; an outlier; off by 5 %; an outlier; missing; and two with no truth. */
static vf_vector truth[] = { { 1, 2 },   { 0, 0 }, { 0, 0 }, { 60, 80 },
                             { 60, 80 }, { 0, 0 }, UNKNOWN,  UNKNOWN };
static vf_vector flow[] = { { 1, 2 },   { 0, -3 }, { 48, 0 }, { 63, 84 },
                            { 60, 86 }, UNKNOWN,   { 9, 9 },  UNKNOWN };

START_TEST(an_outlier_exceeds_both_limits_or_is_missing)
{
    const vf_flow_score score = vf_score_flow(ROW(flow), ROW(truth));
    ck_assert_uint_eq(score.pixels, 6);
    ck_assert_uint_eq(score.missing, 1);
    ck_assert_double_eq(score.epe, (0 + 3 + 48 + 5 + 6) / 5.0);
    ck_assert_double_eq(score.fl, 50);
}
END_TEST

START_TEST(a_mean_over_nothing_is_no_number)
{
    vf_vector known[] = { { 1, 1 } }, unknown[] = { UNKNOWN };
    ck_assert_double_nan(vf_score_flow(ROW(unknown), ROW(known)).epe);
    ck_assert_double_eq(vf_score_flow(ROW(unknown), ROW(known)).fl, 100);
    ck_assert_double_nan(vf_score_flow(ROW(known), ROW(unknown)).fl);
}
END_TEST

START_TEST(errors_are_blue_within_the_limit_and_warm_beyond)
{
    static const uint8_t want[COUNT(truth)][3] = {
        { 20, 45, 130 }, { 205, 230, 255 }, { 165, 0, 20 }, { 205, 230, 255 }, { 249, 201, 57 },
    };
    uint8_t rgb[sizeof want];
    vf_paint_errors(ROW(flow), ROW(truth), rgb);
    ck_assert_mem_eq(rgb, want, sizeof want);
}
END_TEST

START_TEST(the_longest_known_vector_sets_the_colour_scale)
{
    vf_vector field[] = { { 8, 0 }, UNKNOWN, { 0, 8 }, { -8, 0 }, { 0, -8 }, { 4, 0 } };
    static const uint8_t want[][3] = {
        { 255, 0, 0 },   { 0, 0, 0 },    { 255, 229, 0 },
        { 0, 209, 255 }, { 88, 0, 255 }, { 255, 127, 127 },
    };
    uint8_t rgb[sizeof want];
    vf_paint_vectors(ROW(field), 0, rgb);
    ck_assert_mem_eq(rgb, want, sizeof want);
    vf_paint_vectors(ROW(field), 4, rgb);
    ck_assert_mem_eq(rgb, "\x99\0\0", 3);
    ck_assert_mem_eq(rgb + 15, "\xff\0\0", 3);
}
END_TEST

START_TEST(by_default_nothing_is_darkened_and_stillness_is_white)
{
    test_random random = { 1 };
    uint8_t rgb[3];
    for (int i = 0; i < 1000; i++) {
        vf_vector field[] = { { (float)test_uniform(&random, -99, 99),
                                (float)test_uniform(&random, -9, 9) } };
        vf_paint_vectors(ROW(field), 0, rgb);
        ck_assert(rgb[0] == 255 || rgb[1] == 255 || rgb[2] == 255);
    }
    vf_vector still[] = { { 0, 0 } };
    vf_paint_vectors(ROW(still), 0, rgb);
    ck_assert_mem_eq(rgb, "\xff\xff\xff", 3);
}
END_TEST

TEST_CASE(flow_scores)
{
    tcase_add_test(tests, an_outlier_exceeds_both_limits_or_is_missing);
    tcase_add_test(tests, a_mean_over_nothing_is_no_number);
    tcase_add_test(tests, errors_are_blue_within_the_limit_and_warm_beyond);
    tcase_add_test(tests, the_longest_known_vector_sets_the_colour_scale);
    tcase_add_test(tests, by_default_nothing_is_darkened_and_stillness_is_white);
}
