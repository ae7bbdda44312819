#include "core/analyses/track/tracker.h"

#include <math.h>
#include <stdlib.h>

#include "test/support/random.h"
#include "test/support/suite.h"

static const float strong = 2, fair = 0.8F, weak = -0.3F;
static vf_tracker *tracker;

static void open_tracker(void)
{
    tracker = vf_tracker_open(0, 0);
    ck_assert_ptr_nonnull(tracker);
}

static void close_tracker(void)
{
    vf_tracker_close(tracker);
}

/* 100 pixels tall. Its track is one that the tracker must replace. */
static vf_detection person(double x, double y, float score)
{
    return (vf_detection){ { (float)x, (float)y, 40, 100 }, score, .track = -1 };
}

static void update(double time, vf_detection *items, size_t count)
{
    vf_error err;
    ck_assert(vf_tracker_update(tracker, time, (vf_detections){ items, count }, &err) == VF_OK);
}

static int track_of(double time, vf_detection detection)
{
    update(time, &detection, 1);
    return detection.track;
}

START_TEST(a_flicker_gets_no_number_and_uses_none_up)
{
    ck_assert_int_eq(track_of(0, person(0, 0, fair)), 0);
    update(0.1, NULL, 0);
    ck_assert_int_eq(track_of(0.2, person(0, 0, fair)), 0);
    ck_assert_int_eq(track_of(0.3, person(900, 0, strong)), 1);
}
END_TEST

START_TEST(a_trial_is_shorter_for_a_higher_score)
{
    static const struct {
        float score;
        int frames;
    } trials[] = { { 1, 1 }, { 0.95F, 2 }, { 0.3F, 3 }, { 0.01F, 10 } };
    for (int i = 1; i <= trials[_i].frames; i++)
        ck_assert_int_eq(track_of(i * 0.1, person(8 * i, 0, trials[_i].score)),
                         i == trials[_i].frames);
}
END_TEST

START_TEST(a_track_outlasts_a_short_absence_only)
{
    const int absence = _i ? 50 : 12;
    for (int i = 0; i < 10; i++)
        ck_assert_int_eq(track_of(i * 0.1, person(8 * i, 0, strong)), 1);
    for (int i = 10; i < 10 + absence; i++)
        update(i * 0.1, NULL, 0);
    const int i = 10 + absence;
    ck_assert_int_eq(track_of(i * 0.1, person(8 * i, 0, strong)), _i ? 2 : 1);
}
END_TEST

START_TEST(weak_detections_carry_a_track_unreported)
{
    ck_assert_int_eq(track_of(0, person(0, 0, strong)), 1);
    for (int i = 1; i < 80; i++)
        ck_assert_int_eq(track_of(i * 0.1, person(8 * i, 0, weak)), 0);
    ck_assert_int_eq(track_of(8, person(640, 0, strong)), 1);
}
END_TEST

START_TEST(a_track_keeps_to_its_class_and_size)
{
    ck_assert_int_eq(track_of(0, person(0, 0, strong)), 1);
    vf_detection other = person(0, 0, strong);
    if (_i)
        other.model = 1;
    else
        other.box = (vf_box){ -40, -100, 120, 300 };
    ck_assert_int_eq(track_of(0.1, other), 2);
}
END_TEST

/* Two people walk through each other, and one is hidden meanwhile. */
START_TEST(people_who_cross_keep_their_numbers)
{
    static const struct {
        double step, tick; /* times are rounded down to ticks, so some are equal */
    } rates[] = { { 0.004, 1e-6 }, { 0.04, 1e-6 }, { 0.1, 1e-6 }, { 0.5, 1e-6 }, { 0.04, 0.1 } };
    test_random random = { (uint64_t)_i };
    double time = 0;
    while (time < 6) {
        vf_detection pair[2];
        for (int i = 0; i < 2; i++) {
            const double x = (i ? -80 : 80) * (time - 3) + test_uniform(&random, -4, 4);
            pair[i] = person(x, test_uniform(&random, -4, 4), strong);
        }
        const bool hidden = fabs(time - 3) < 0.4;
        update(floor(time / rates[_i].tick) * rates[_i].tick, pair, hidden ? 1 : 2);
        ck_assert_msg(pair[0].track == 1 && (hidden || pair[1].track == 2), "at %g s", time);
        time += rates[_i].step * test_uniform(&random, 0.7, 1.3);
    }
}
END_TEST

START_TEST(tracks_end_even_if_time_stands_still)
{
    ck_assert_int_eq(track_of(0, person(0, 0, strong)), 1);
    for (int i = 0; i < 500; i++)
        update(0, NULL, 0);
    ck_assert_int_eq(track_of(0, person(0, 0, strong)), 2);
}
END_TEST

START_TEST(numbers_are_unique_in_order_and_of_one_class)
{
    enum { FRAMES = 100, MOST = 20 };
    test_random random = { (uint64_t)_i };
    int last = 0, classes[FRAMES * MOST + 1], seen_in[FRAMES * MOST + 1];
    double time = 0;
    for (int frame = 0; frame < FRAMES; frame++) {
        vf_detection found[MOST];
        const size_t count = (size_t)test_between(&random, 0, MOST);
        for (size_t i = 0; i < count; i++) {
            const double x = test_uniform(&random, 0, 500), y = test_uniform(&random, 0, 200);
            found[i] = person(x, y, 2 - 2.5F * (float)i / (float)count);
            found[i].box.height = (float)test_between(&random, 0, 150);
            found[i].model = test_between(&random, 0, 1);
        }
        time += test_between(&random, 0, 20) ? test_between(&random, -1, 3) * 0.05 : 1e6;
        update(time, found, count);
        for (const vf_detection *d = found; d < found + count; d++) {
            ck_assert(d->track >= 0 && d->track <= last + 1);
            ck_assert(d->track ? d->score >= 0 : d->score < 1);
            if (d->track > last)
                classes[++last] = d->model;
            else if (d->track)
                ck_assert(classes[d->track] == d->model && seen_in[d->track] < frame);
            seen_in[d->track] = frame;
        }
    }
    ck_assert_int_gt(last, 0);
}
END_TEST

/* As without suppression: boxes a few pixels apart, each of which fits dozens of tracks. */
START_TEST(a_flood_of_boxes_is_followed)
{
    enum { ACROSS = 100, BOXES = ACROSS * 50 };
    vf_detection *found = calloc(BOXES, sizeof *found);
    ck_assert_ptr_nonnull(found);
    int wrong = 0;
    for (int frame = 0; frame < 3; frame++) {
        for (int i = 0; i < BOXES; i++) {
            const div_t at = div(i, ACROSS);
            found[i] = person(8 * at.rem + frame, 8 * at.quot, strong);
        }
        update(frame * 0.1, found, BOXES);
        for (int i = 0; i < BOXES; i++)
            wrong += found[i].track != i + 1;
    }
    free(found);
    ck_assert_int_eq(wrong, 0);
}
END_TEST

TEST_CASE(tracker)
{
    tcase_add_checked_fixture(tests, open_tracker, close_tracker);
    tcase_add_test(tests, a_flicker_gets_no_number_and_uses_none_up);
    tcase_add_loop_test(tests, a_trial_is_shorter_for_a_higher_score, 0, 4);
    tcase_add_loop_test(tests, a_track_outlasts_a_short_absence_only, 0, 2);
    tcase_add_test(tests, weak_detections_carry_a_track_unreported);
    tcase_add_loop_test(tests, a_track_keeps_to_its_class_and_size, 0, 2);
    tcase_add_loop_test(tests, people_who_cross_keep_their_numbers, 0, 5);
    tcase_add_test(tests, tracks_end_even_if_time_stands_still);
    tcase_add_loop_test(tests, numbers_are_unique_in_order_and_of_one_class, 0, 3);
    tcase_add_test(tests, a_flood_of_boxes_is_followed);
}
