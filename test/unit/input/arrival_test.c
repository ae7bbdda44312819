#include "io/ffmpeg/arrival.h"

#include "test/support/suite.h"

/* The first `waiting` frames are read at once, and the others as they come. */
static vf_arrivals after_first_frames(double interval, int waiting)
{
    vf_arrivals arrivals = { 0 };
    for (int n = 0;
         !vf_arrivals_add_first(&arrivals, 100 + (n < waiting ? waiting : n) * interval);)
        n++;
    return arrivals;
}

START_TEST(the_rate_is_learnt_and_waiting_frames_are_dated_back)
{
    static const double intervals[] = { 1.0 / 60, 0.2, 5 };
    const double interval = intervals[_i % 3];
    vf_arrivals arrivals = after_first_frames(interval, _i / 3 * 2);
    ck_assert(vf_arrivals_learn(&arrivals));
    ck_assert_double_eq_tol(arrivals.interval, interval, 1e-9);
    for (int n = 0; n < arrivals.count; n++)
        ck_assert_double_eq_tol(arrivals.first[n], 100 + n * interval, 1e-9);
}
END_TEST

START_TEST(a_recording_has_no_times_of_arrival)
{
    vf_arrivals arrivals = after_first_frames(0.0005, 0);
    ck_assert(!vf_arrivals_learn(&arrivals));
    ck_assert_double_eq(arrivals.interval, 0);
}
END_TEST

START_TEST(a_cameras_pause_counts_and_the_readers_does_not)
{
    vf_arrivals arrivals = after_first_frames(0.2, 0);
    ck_assert(vf_arrivals_learn(&arrivals));
    const double resumed = arrivals.last + 10;
    ck_assert_double_eq(vf_arrival_time(&arrivals, arrivals.last, resumed), resumed);
    for (int n = 1; n <= 5; n++)
        ck_assert_double_eq_tol(vf_arrival_time(&arrivals, resumed + 1.1, resumed + 1.1),
                                resumed + 0.2 * n, 1e-9);
    const double much_later = resumed + 60;
    ck_assert_double_ge(vf_arrival_time(&arrivals, much_later, much_later), much_later - 3);
}
END_TEST

TEST_CASE(input_arrival)
{
    tcase_add_loop_test(tests, the_rate_is_learnt_and_waiting_frames_are_dated_back, 0, 9);
    tcase_add_test(tests, a_recording_has_no_times_of_arrival);
    tcase_add_test(tests, a_cameras_pause_counts_and_the_readers_does_not);
}
