/* How blobs and detections become tracks, and tracks become crossings. */
#include <math.h>
#include <string.h>

#include "core/analyses/crossings/counter.h"
#include "core/analyses/motion/stages.h"
#include "core/analyses/track/motion_tracker.h"
#include "test/support/random.h"
#include "test/support/suite.h"

enum { SIDE = 200, MOST_DETECTIONS = 4 };

static const vf_point ends[] = { { 100, -1000 }, { 100, 1000 } };
static const vf_polygons lines = { { { "middle", ends, 2 } }, 1 };
static const vf_geometry whole = { { 0, 0, SIDE, SIDE }, { SIDE, SIDE } };

typedef struct {
    vf_motion_tracker *tracker;
    vf_counter counter;
    uint8_t mask[SIDE * SIDE], bits[SIDE * SIDE];
    vf_track detected[MOST_DETECTIONS];
    vf_detection detections[MOST_DETECTIONS];
    size_t detected_count;
    vf_tracks tracks;
    int numbers, crossings;
    const char *label; /* of the last crossing */
} scene;

static scene s;

static void begin(void)
{
    s = (scene){ vf_motion_tracker_open(0), .counter = vf_counter_begin(&lines, whole) };
}

static void end(void)
{
    vf_motion_tracker_close(s.tracker);
    vf_counter_free(&s.counter);
}

static void add_blob(vf_rect r)
{
    for (int y = vf_max(r.y, 0); y < vf_min(r.y + r.height, SIDE); y++)
        for (int x = vf_max(r.x, 0); x < vf_min(r.x + r.width, SIDE); x++) {
            s.mask[y * SIDE + x] = UINT8_MAX;
            s.bits[y * SIDE + x] = VF_CELL_IN_MASK | VF_CELL_CHANGING | VF_CELL_DIFFERS;
        }
}

/* Its class is its label's first letter. */
static void add_detection(vf_rect r, int serial, const char *label)
{
    const vf_box box = { (float)r.x, (float)r.y, (float)r.width, (float)r.height };
    vf_detection *d = &s.detections[s.detected_count];
    *d = (vf_detection){ box, 0.8F, *label, .label = label };
    s.detected[s.detected_count++] =
        (vf_track){ serial,         .number = serial, .box = box,
                    .label = label, .detection = d,   .is_seen = true };
}

static void take_frame(double time)
{
    const vf_motion_mask mask = { s.mask, whole.size, .span = 1 };
    const vf_observations seen = {
        time, whole.size, &mask, s.bits, { s.detected, s.detected_count }
    };
    vf_error err;
    ck_assert(vf_motion_tracker_update(s.tracker, &seen, &s.tracks, &err) == VF_OK &&
              vf_counter_add(&s.counter, (vf_stamp){ .time = time }, s.tracks, &err) == VF_OK);
    for (size_t i = 0; i < s.tracks.count; i++)
        s.numbers = vf_max(s.numbers, s.tracks.items[i].number);
    for (size_t i = 0; i < s.counter.certain_count; i++, s.crossings++)
        s.label = s.counter.certain[i].label;
    memset(s.mask, 0, sizeof s.mask);
    memset(s.bits, 0, sizeof s.bits);
    s.detected_count = 0;
}

static vf_rect car_at(int frame)
{
    return (vf_rect){ 4 * frame - 40, 80, 60, 30 };
}

START_TEST(a_detector_that_comes_and_goes_and_wavers_leaves_one_track)
{
    for (int f = 0; f < 60; f++) {
        add_blob(car_at(f));
        if (f % 10 < 5 && f > 10)
            add_detection(car_at(f), f / 10, f / 10 == 3 ? "bus" : "car");
        if (f % 20 == 2)
            add_detection(car_at(f), 100 + f, "van");
        take_frame(f / 10.0);
    }
    ck_assert(s.numbers == 1 && s.crossings == 1);
    ck_assert_str_eq(s.label, "car");
}
END_TEST

START_TEST(a_detected_part_is_no_second_thing)
{
    for (int f = 0; f < 60; f++) {
        add_blob(car_at(f));
        if (_i && f > 10)
            add_detection(car_at(f), 1, "car");
        if (f > 20 && f < 45 && f % 8 < 4)
            add_detection((vf_rect){ car_at(f).x + 42, 85, 16, 20 }, 2, "person");
        take_frame(f / 10.0);
    }
    ck_assert(s.numbers == 1 && s.crossings == 1);
}
END_TEST

START_TEST(what_passes_a_parked_car_keeps_its_own_track)
{
    for (int f = 0; f < 80; f++) {
        add_detection((vf_rect){ 65, 80, 80, 40 }, 1, "car");
        add_blob((vf_rect){ 4 * f - 100, 85, 12, 30 });
        take_frame(f / 10.0);
    }
    ck_assert(s.numbers == 2 && s.crossings == 1 && !s.label);
}
END_TEST

/* The detector loses sight of it just while the car is there. */
START_TEST(a_false_detection_of_the_road_does_not_take_a_car)
{
    for (int f = 0; f < 60; f++) {
        add_blob(car_at(f - 5));
        if (f < 8 || f > 8 + 10 * _i)
            add_detection((vf_rect){ 5, 70, 190, 50 }, 1, "bench");
        take_frame(f / 20.0);
    }
    ck_assert(s.numbers == 2 && s.crossings == 1 && !s.label);
}
END_TEST

START_TEST(a_parked_car_that_drives_off_keeps_its_track)
{
    for (int f = 0; f < 70; f++) {
        const vf_rect car = car_at(vf_max(f - 20, 15));
        add_detection(car, 1, "car");
        if (f > 35)
            add_blob(f < 38 ? (vf_rect){ car.x + 50, car.y, 10, car.height } : car);
        take_frame(f / 10.0);
    }
    ck_assert(s.numbers == 1 && s.crossings == 1);
}
END_TEST

START_TEST(detections_divide_a_blob)
{
    for (int f = 0; f < 60; f++) {
        add_blob(car_at(f));
        for (int i = 0; i < 2 && f > 15; i++)
            add_detection((vf_rect){ car_at(f).x + 30 * i, 80, 30, 30 }, 1 + i, "person");
        take_frame(f / 10.0);
    }
    ck_assert(s.numbers == 2 && s.crossings == 2);
}
END_TEST

START_TEST(no_track_outlasts_a_hole_in_the_recording)
{
    for (int f = 0; f < 60; f++) {
        add_blob(car_at(f));
        take_frame(f / 10.0 + (f < 38 ? 0 : 3600));
    }
    ck_assert(s.numbers == 2 && s.crossings == 1);
}
END_TEST

START_TEST(a_flood_of_clutter_keeps_the_list_in_order_and_bounded)
{
    test_random random = { 1 };
    for (int f = 0; f < 150; f++) {
        for (int i = 0; i < 400; i++)
            add_blob((vf_rect){ test_between(&random, -5, SIDE), test_between(&random, -5, SIDE),
                                test_between(&random, 1, 2 + f % 12),
                                test_between(&random, 1, 6) });
        take_frame(f % 50 ? f / 10.0 : 0);
        bool is_sound = s.tracks.count < 1500;
        for (size_t i = 0; i < s.tracks.count; i++) {
            const vf_track *t = &s.tracks.items[i];
            is_sound &= (i == 0 || t->serial > t[-1].serial) && t->box.x >= 0 &&
                        t->box.width >= 0 && t->box.x + t->box.width <= SIDE;
        }
        ck_assert_msg(is_sound, "frame %d has %zu tracks", f, s.tracks.count);
    }
}
END_TEST

/* Of a box 20 wide, which is numbered only after some frames. */
START_TEST(a_random_walk_counts_each_time_that_it_gets_clear_on_the_other_side)
{
    test_random random = { (unsigned)_i + 1 };
    int x = 70, side = VF_RIGHT, wanted = 0, counted_side = side;
    for (int f = 0; f < 500; f++) {
        x = vf_clamp(x + test_between(&random, -6, 6), 70, 130);
        const vf_track track = { 1, .number = f > 3, .box = { (float)x - 10, 50, 20, 40 },
                                 .is_seen = true };
        wanted += side == VF_RIGHT ? x >= 110 : x <= 90;
        side = x >= 110 ? VF_LEFT : x <= 90 ? VF_RIGHT : side;
        ck_assert(vf_counter_add(&s.counter, (vf_stamp){ 0 }, (vf_tracks){ &track, 1 },
                                 &(vf_error){ 0 }) == VF_OK);
        for (size_t i = 0; i < s.counter.certain_count; i++, s.crossings++)
            counted_side = (int)s.counter.certain[i].side;
        ck_assert(s.crossings == wanted && counted_side == side);
    }
    ck_assert_int_gt(wanted, 0);
}
END_TEST

TEST_CASE(motion_tracker)
{
    tcase_add_checked_fixture(tests, begin, end);
    tcase_add_test(tests, a_detector_that_comes_and_goes_and_wavers_leaves_one_track);
    tcase_add_loop_test(tests, a_detected_part_is_no_second_thing, 0, 2);
    tcase_add_test(tests, what_passes_a_parked_car_keeps_its_own_track);
    tcase_add_loop_test(tests, a_false_detection_of_the_road_does_not_take_a_car, 0, 4);
    tcase_add_test(tests, a_parked_car_that_drives_off_keeps_its_track);
    tcase_add_test(tests, detections_divide_a_blob);
    tcase_add_test(tests, no_track_outlasts_a_hole_in_the_recording);
    tcase_add_test(tests, a_flood_of_clutter_keeps_the_list_in_order_and_bounded);
    tcase_add_loop_test(tests, a_random_walk_counts_each_time_that_it_gets_clear_on_the_other_side,
                        0, 4);
}
