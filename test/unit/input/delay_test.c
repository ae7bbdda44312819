#include "io/ffmpeg/compat.h"
#include "io/ffmpeg/delay.h"
#include "test/support/files.h"
#include "test/support/suite.h"

/* Adds a frame, and gives the serial numbers of those that then leave. */
static const char *after(vf_delay *delay, int serial)
{
    AVFrame *frame = av_frame_alloc();
    vf_av_set_frame_serial(frame, serial);
    ck_assert(vf_delay_add(delay, frame));
    const char *left = "";
    while (vf_delay_is_due(delay)) {
        vf_delay_take(delay, frame);
        left = text_of("%s%d ", left, (int)vf_av_serial(frame));
    }
    av_frame_free(&frame);
    return left;
}

START_TEST(b_frames_wait_for_their_references)
{
    vf_delay delay = { 0 };
    ck_assert_str_eq(after(&delay, 0), "0 ");
    ck_assert_str_eq(after(&delay, 3), "");
    ck_assert_str_eq(after(&delay, 2), "");
    ck_assert_str_eq(after(&delay, 4), "");
    ck_assert_str_eq(after(&delay, 1), "3 2 4 1 ");
    ck_assert_str_eq(after(&delay, 5), "5 ");
}
END_TEST

START_TEST(a_packet_without_a_frame_is_given_up)
{
    vf_delay delay = { 0 };
    for (int serial = 1; serial < VF_LONGEST_DELAY; serial++)
        ck_assert_str_eq(after(&delay, serial), "");
    after(&delay, VF_LONGEST_DELAY);
    ck_assert_int_eq(delay.count, 0);
    ck_assert_str_eq(after(&delay, 0), "0 ");

    ck_assert_str_eq(after(&delay, 500), "");
    vf_delay_reset(&delay, 600);
    ck_assert_str_eq(after(&delay, 600), "600 ");
}
END_TEST

TEST_CASE(input_delay)
{
    tcase_add_checked_fixture(tests, enter_scratch, leave_scratch);
    tcase_add_test(tests, b_frames_wait_for_their_references);
    tcase_add_test(tests, a_packet_without_a_frame_is_given_up);
}
