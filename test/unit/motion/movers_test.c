#include "core/analyses/motion/movers.h"

#include "core/analyses/motion/stages.h"
#include "test/support/random.h"
#include "test/support/suite.h"

static const vf_size grid = { 400, 225 };
enum { DIGITS = 6 };

typedef struct {
    vf_movers *movers;
    double fps;
    int64_t frame;
    float swing;
} camera;

static camera camera_at(double fps)
{
    const camera c = { vf_movers_open(grid, true), .fps = fps };
    ck_assert_ptr_nonnull(c.movers);
    return c;
}

static vf_blob blob_in(vf_rect box, bool is_changing)
{
    const int cells = box.width * box.height;
    return (vf_blob){ box, cells, is_changing ? 2 * cells / 3 : 0, .is_changing = is_changing };
}

static void film(camera *c, vf_blob *blobs, int count)
{
    const vf_stamp stamp = { .number = c->frame, .time = (double)c->frame / c->fps };
    vf_movers_find(c->movers, stamp, c->swing, blobs, count);
    c->frame++;
}

static vf_blob film_box(camera *c, vf_rect box)
{
    vf_blob blob = blob_in(box, true);
    film(c, &blob, 1);
    return blob;
}

/* Each digit's blob has a new size at each change, and is gone four seconds later. */
typedef struct {
    vf_rect first; /* the room of the leftmost digit */
    bool is_turned;
    int start, shown[DIGITS];
    double changed[DIGITS];
    vf_rect boxes[DIGITS];
} burnt_in_clock;

static int draw_clock(burnt_in_clock *k, double time, test_random *random, vf_blob *blobs)
{
    static const int units[DIGITS] = { 36000, 3600, 600, 60, 10, 1 };
    int count = 0;
    for (int i = 0; i < DIGITS; i++) {
        const int value = (k->start + (int)time) / units[i];
        const bool changes = time > 0 && value != k->shown[i];
        k->shown[i] = value;
        if (changes) {
            const int right = test_between(random, 0, 2), down = test_between(random, 0, 2);
            const vf_rect box = { k->first.x + i * (k->first.width + 3) + right, k->first.y + down,
                                  k->first.width - right, k->first.height - 2 };
            k->boxes[i] = k->is_turned ? (vf_rect){ box.y, box.x, box.height, box.width } : box;
            k->changed[i] = time;
        }
        if (k->changed[i] > 0 && time - k->changed[i] < 4)
            blobs[count++] = blob_in(k->boxes[i], changes);
    }
    return count;
}

START_TEST(no_clock_moves)
{
    test_random random = { 3 };
    for (int trial = 0; trial < 200; trial++) {
        camera c = camera_at(test_between(&random, 1, 25));
        const int height = test_between(&random, 10, 40);
        burnt_in_clock k = { { test_between(&random, 0, 40), test_between(&random, 0, 180),
                               2 * height / 3, height },
                             .is_turned = trial % 4 == 0,
                             .start = 36000 - test_between(&random, 5, 25) };
        for (double time; (time = (double)c.frame / c.fps) < 40;) {
            vf_blob blobs[DIGITS];
            const int count = draw_clock(&k, time, &random, blobs);
            film(&c, blobs, count);
            for (int i = 0; i < count; i++)
                if (blobs[i].state != VF_BLOB_STATIC)
                    ck_abort_msg("clock %d moves at %g s", trial, time);
        }
        vf_movers_close(c.movers);
    }
}
END_TEST

/* Boxes as they came from milliseconds, whose digits take turns in the mask. */
START_TEST(passing_from_digit_to_digit_is_no_travel)
{
    static const vf_rect boxes[] = { { 80, 14, 12, 16 }, { 91, 14, 11, 16 }, { 93, 14, 9, 15 },
                                     { 91, 14, 21, 15 }, { 92, 14, 20, 15 }, { 93, 14, 20, 15 },
                                     { 90, 14, 23, 15 }, { 79, 14, 12, 16 } };
    camera c = camera_at(10);
    for (int i = 0; i < 100; i++)
        ck_assert_int_eq(film_box(&c, boxes[i % COUNT(boxes)]).state, VF_BLOB_STATIC);
    vf_movers_close(c.movers);
}
END_TEST

/* Its steps run from a fraction of a cell to several times its size. */
START_TEST(a_small_thing_moves_at_any_speed_since_it_set_out)
{
    for (int quarters = 1; quarters < 200; quarters++) {
        camera c = camera_at(10);
        vf_blob blob = { 0 };
        for (int i = 0; i < 30 && blob.state != VF_BLOB_MOVER; i++)
            blob = film_box(&c, (vf_rect){ 5 + i * quarters / 4, 100, 10, 14 });
        ck_assert_msg(blob.state == VF_BLOB_MOVER && blob.since.number <= 1, "%d quarters",
                      quarters);
        vf_movers_close(c.movers);
    }
}
END_TEST

START_TEST(a_clock_is_static_again_once_someone_has_passed_over_it)
{
    test_random random = { 4 };
    camera c = camera_at(10);
    burnt_in_clock k = { .first = { 100, 10, 10, 16 } };
    for (int i = 0; i < 200; i++) {
        const int left = 5 * (i - 50);
        const bool is_here = left >= 0 && left<300, covers = left> 110 && left < 180;
        vf_blob blobs[1 + DIGITS] = { blob_in((vf_rect){ left, 5, 50, 150 }, true) };
        const int digits = draw_clock(&k, i / 10.0, &random, blobs + is_here);
        const int count = is_here + (covers ? 0 : digits);
        film(&c, blobs, count);
        for (int j = 0; j < count; j++)
            ck_assert_msg((blobs[j].state == VF_BLOB_MOVER) == (is_here && j == 0),
                          "blob %d of frame %d", j, i);
    }
    vf_movers_close(c.movers);
}
END_TEST

START_TEST(what_enters_through_a_clock_sets_out_then)
{
    camera c = camera_at(10);
    for (int i = 0; i < 25; i++) {
        vf_blob digit = blob_in((vf_rect){ 100, 0, 10, 16 }, i % 10 == 0);
        film(&c, &digit, 1);
    }
    const vf_blob car = film_box(&c, (vf_rect){ 80, 0, 70, 50 });
    ck_assert_int_eq(car.state, VF_BLOB_MOVER);
    ck_assert_int_eq(car.since.number, 25);
    vf_movers_close(c.movers);
}
END_TEST

static const struct {
    vf_size size;
    float swing;
    bool moves;
} appearances[] = {
    { { 10, 10 }, 0, false },   { { 60, 30 }, 0, true },    { { 16, 50 }, 0, true },
    { { 60, 30 }, -50, false }, { { 100, 60 }, -50, true }, { { 100, 60 }, VF_NEW_SCENE, false },
};

START_TEST(what_is_large_moves_at_once_unless_the_light_could_explain_it)
{
    camera c = camera_at(1);
    const vf_size size = appearances[_i].size;
    c.swing = appearances[_i].swing;
    const vf_blob blob = film_box(&c, (vf_rect){ 50, 50, size.width, size.height });
    ck_assert_int_eq(blob.state == VF_BLOB_MOVER, appearances[_i].moves);
    vf_movers_close(c.movers);
}
END_TEST

static const struct {
    vf_blob blobs[2];
    float swing;
    bool is_object;
} changes[] = {
    { { { { 50, 50, 100, 80 }, .changing = 6000 } }, 0, true },
    { { { { 50, 50, 100, 80 }, .changing = 6000 } }, 50, false },
    { { { { 50, 50, 100, 80 }, .changing = 6000, .has_soft_edge = true } }, 0, false },
    { { { { 50, 50, 60, 60 }, .changing = 3600 } }, 0, false },
    { { { { 50, 20, 200, 200 }, .changing = 6000 } }, 0, false },
    { { { { 0, 150, 400, 75 }, .changing = 30000 } }, 0, false },
    { { { { 0, 150, 150, 75 }, .changing = 9000 }, { { 200, 160, 200, 30 }, .changing = 3000 } },
      0,
      false },
    { { { { 0, 150, 150, 75 }, .changing = 9000 }, { { 200, 10, 200, 30 }, .changing = 3000 } },
      0,
      true },
};

START_TEST(a_large_object_is_solid_and_neither_light_nor_a_band)
{
    camera c = camera_at(25);
    c.swing = changes[_i].swing;
    vf_blob blobs[] = { changes[_i].blobs[0], changes[_i].blobs[1] };
    for (int i = 0; i < COUNT(blobs); i++) {
        blobs[i].cells = blobs[i].changing;
        blobs[i].is_changing = true;
    }
    film(&c, blobs, blobs[1].cells ? 2 : 1);
    ck_assert_int_eq(blobs->is_large_object, changes[_i].is_object);
    vf_movers_close(c.movers);
}
END_TEST

START_TEST(a_highlight_that_fades_does_not_move)
{
    camera c = camera_at(10);
    for (int i = 0; i < 12; i++)
        ck_assert_int_eq(film_box(&c, (vf_rect){ 50 + i, 50, 30 - 2 * i, 20 - i }).state,
                         VF_BLOB_STATIC);
    vf_movers_close(c.movers);
}
END_TEST

START_TEST(blobs_too_many_to_follow_count_as_movers)
{
    enum { MANY = 900 };
    static vf_blob blobs[MANY];
    camera c = camera_at(10);
    for (int frame = 0; frame < 5; frame++) {
        for (int i = 0; i < MANY; i++)
            blobs[i] = blob_in((vf_rect){ i % 40 * 10 + frame % 2 * 5, i / 40 * 9, 2, 2 }, true);
        film(&c, blobs, MANY);
        ck_assert_int_eq(blobs[MANY - 1].state, VF_BLOB_MOVER);
    }
    vf_movers_close(c.movers);
}
END_TEST

TEST_CASE(movers)
{
    tcase_add_test(tests, no_clock_moves);
    tcase_add_test(tests, passing_from_digit_to_digit_is_no_travel);
    tcase_add_loop_test(tests, a_large_object_is_solid_and_neither_light_nor_a_band, 0,
                        COUNT(changes));
    tcase_add_test(tests, a_small_thing_moves_at_any_speed_since_it_set_out);
    tcase_add_test(tests, a_clock_is_static_again_once_someone_has_passed_over_it);
    tcase_add_loop_test(tests, what_is_large_moves_at_once_unless_the_light_could_explain_it, 0,
                        COUNT(appearances));
    tcase_add_test(tests, what_enters_through_a_clock_sets_out_then);
    tcase_add_test(tests, a_highlight_that_fades_does_not_move);
    tcase_add_test(tests, blobs_too_many_to_follow_count_as_movers);
}
