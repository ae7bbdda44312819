#include "core/frame/geometry.h"
#include "test/support/suite.h"

static vf_status size_after(vf_framing framing, vf_size source, vf_size *size)
{
    vf_geometry geometry = { 0 };
    vf_error err;
    const vf_status status = vf_geometry_of(&framing, source, &geometry, &err);
    *size = geometry.size;
    return status;
}

START_TEST(short_side_follows_the_crop_and_rounds_half_up)
{
    vf_size size;
    const vf_framing framing = { .crop = { 10, 10, 30, 20 }, .short_side = 5 };
    ck_assert_int_eq(size_after(framing, (vf_size){ 40, 400 }, &size), VF_OK);
    ck_assert_int_eq(size.width, 8);
    ck_assert_int_eq(size.height, 5);
}
END_TEST

START_TEST(a_crop_must_lie_inside)
{
    vf_size size;
    const vf_framing framing = { .crop = { 1, 0, 40, 30 } };
    ck_assert_int_eq(size_after(framing, (vf_size){ 41, 30 }, &size), VF_OK);
    ck_assert_int_eq(size_after(framing, (vf_size){ 40, 30 }, &size), VF_ERR_INPUT);
    ck_assert_int_eq(size_after(framing, (vf_size){ 41, 29 }, &size), VF_ERR_INPUT);
}
END_TEST

START_TEST(enlarging_past_the_limit_is_refused)
{
    vf_size size;
    const vf_framing framing = { .short_side = VF_MAX_SIDE };
    ck_assert_int_eq(size_after(framing, (vf_size){ VF_MAX_SIDE, 1 }, &size), VF_ERR_INPUT);
}
END_TEST

START_TEST(one_side_keeps_the_aspect_and_a_short_side_need_not_enlarge)
{
    static const struct {
        vf_framing framing;
        vf_size source, want;
    } cases[] = {
        { { .size.width = 340 }, { 1280, 720 }, { 340, 191 } },
        { { .size.height = 256 }, { 320, 240 }, { 341, 256 } },
        { { .size.width = 2 }, { 4, 3 }, { 2, 2 } },
        { { .size.width = 1 }, { 100, 10 }, { 1, 1 } },
        { { .short_side = 256, .never_enlarges = true }, { 320, 240 }, { 320, 240 } },
        { { .short_side = 256, .never_enlarges = true }, { 720, 1280 }, { 256, 455 } },
    };
    for (int i = 0; i < COUNT(cases); i++) {
        vf_size size;
        ck_assert_int_eq(size_after(cases[i].framing, cases[i].source, &size), VF_OK);
        ck_assert_msg(vf_same_size(size, cases[i].want), "case %d: %dx%d", i, size.width,
                      size.height);
    }
}
END_TEST

TEST_CASE(geometry)
{
    tcase_add_test(tests, one_side_keeps_the_aspect_and_a_short_side_need_not_enlarge);
    tcase_add_test(tests, short_side_follows_the_crop_and_rounds_half_up);
    tcase_add_test(tests, a_crop_must_lie_inside);
    tcase_add_test(tests, enlarging_past_the_limit_is_refused);
}
