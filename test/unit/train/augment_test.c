#include <stdlib.h>

#include "core/train/augment.h"
#include "core/train/detector.h"
#include "test/support/suite.h"

enum { TRIALS = 300, DARK = 30, GROUND = 140 };

/* Otherwise the boxes that a model learns would not fit its objects. */
START_TEST(a_warp_keeps_the_height_of_its_object)
{
    uint64_t seed = 1;
    int tilted = 0;
    for (int trial = 0; trial < TRIALS; trial++) {
        vf_warp warp = vf_random_warp(0.4, &seed);
        warp.low = VF_NO_WARP.low;
        warp.high = VF_NO_WARP.high;
        tilted += warp.tilt > 0;
        ck_assert_double_eq_tol(vf_unwarp(&warp, (vf_point){ 0, -0.5 }).y, -0.5, 1e-9);
        ck_assert_double_eq_tol(vf_unwarp(&warp, (vf_point){ 0, 0.5 }).y, 0.5, 1e-9);
        ck_assert_double_gt(vf_unwarp(&warp, (vf_point){ 0, 100 }).y, 0.5);
    }
    ck_assert_int_gt(tilted, TRIALS / 4);
}
END_TEST

START_TEST(a_view_is_mirrored_beyond_the_edge_of_its_frame)
{
    vf_warp warp = VF_NO_WARP;
    warp.low.y = -0.5;
    warp.high.x = 0.25;
    const vf_point at = vf_unwarp(&warp, (vf_point){ 0.375, -0.625 });
    ck_assert_double_eq(at.x, 0.125);
    ck_assert_double_eq(at.y, -0.375);
}
END_TEST

START_TEST(a_dark_object_becomes_light_in_some_views)
{
    const vf_byte_planes frame = vf_new_frame((vf_size){ 21, 37 });
    uint64_t seed = 2;
    int lighter = 0;
    for (int trial = 0; trial < TRIALS; trial++) {
        for (int plane = 0; plane < VF_COLOUR_PLANES; plane++)
            for (int y = 0; y < frame.height; y++)
                for (int x = 0; x < frame.width; x++)
                    vf_byte_row(frame, plane, y)[x] = abs(x - 10) < 5 ? DARK : GROUND;
        vf_augment(frame, &seed);
        const uint8_t *grey = vf_byte_row(frame, VF_GREY, 18);
        lighter += grey[10] > grey[0];
        ck_assert_double_eq_tol(grey[10],
                                0.299 * vf_byte_row(frame, VF_RED, 18)[10] +
                                    0.587 * vf_byte_row(frame, VF_RED + 1, 18)[10] +
                                    0.114 * vf_byte_row(frame, VF_BLUE, 18)[10],
                                1);
    }
    free(frame.data);
    ck_assert_int_gt(lighter, TRIALS / 10);
    ck_assert_int_lt(lighter, TRIALS / 2);
}
END_TEST

TEST_CASE(augment)
{
    tcase_add_test(tests, a_warp_keeps_the_height_of_its_object);
    tcase_add_test(tests, a_view_is_mirrored_beyond_the_edge_of_its_frame);
    tcase_add_test(tests, a_dark_object_becomes_light_in_some_views);
}
