#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "core/analyses/detect/box_grid.h"
#include "core/analyses/detect/overlap.h"
#include "core/analyses/detect/suppression.h"
#include "test/support/random.h"
#include "test/support/suite.h"

enum { SEEDS = 20, MOST = 150 };

/* Exact in floats, so that overlaps right on a limit are too. */
static const float limits[] = { 0, 0.25f, 0.5f, 0.875f, 1 };

static void merge(vf_detections *list, float threshold, float limit)
{
    vf_error err;
    ck_assert_int_eq(vf_detections_merge(list, threshold, limit, &err), VF_OK);
}

/* A crowd on a coarse grid, with many equal scores and boxes. Each has its number as its track. */
static vf_detections crowd(int seed)
{
    test_random random = { (uint64_t)seed };
    vf_detections list = { 0 };
    for (int i = 0; i < seed * MOST / (SEEDS - 1); i++) {
        float v[5];
        for (int n = 0; n < COUNT(v); n++)
            v[n] = (float)test_between(&random, 1, 8);
        const vf_detection one = { { v[0], v[1], v[2], v[3] }, v[4] - 4, i % 2, .track = i };
        vf_error err;
        if (vf_detections_add(&list, one, &err) != VF_OK)
            ck_abort_msg("%s", err.message);
    }
    return list;
}

static double common(double a, double a_length, double b, double b_length)
{
    return fmax(0, fmin(a + a_length, b + b_length) - fmax(a, b));
}

static bool hides(vf_detection better, vf_detection worse, double limit)
{
    const vf_box a = better.box, b = worse.box;
    const double shared = common(a.x, a.width, b.x, b.width) * common(a.y, a.height, b.y, b.height);
    const double first = a.width * a.height, second = b.width * b.height;
    return better.model == worse.model && better.score >= worse.score &&
           (shared > limit * (first + second - shared) ||
            shared > (1 + limit) / 2 * fmin(first, second));
}

static void expect_just_the_unhidden(vf_detections all, vf_detections kept, float limit)
{
    bool stays[MOST] = { false };
    for (size_t i = 0; i < kept.count; i++) {
        const vf_detection one = kept.items[i];
        if (stays[one.track] ||
            memcmp((void *)&one, (void *)&all.items[one.track], sizeof one) != 0)
            ck_abort_msg("detection %d is changed or there twice", one.track);
        if (i && one.score > kept.items[i - 1].score)
            ck_abort_msg("detection %d is out of order", one.track);
        stays[one.track] = true;
    }
    for (size_t i = 0; i < all.count; i++) {
        bool hidden = false;
        for (size_t j = 0; j < kept.count; j++)
            hidden |= kept.items[j].track != (int)i && hides(kept.items[j], all.items[i], limit);
        if (stays[i] == hidden)
            ck_abort_msg("at %g, detection %zu of %zu is wrongly %s", limit, i, all.count,
                         hidden ? "kept" : "dropped");
    }
}

/* No box moves where all scores are below the useful ones. */
static void suppress(vf_detections *list, float limit)
{
    for (size_t i = 0; i < list->count; i++)
        list->items[i].score -= 16;
    merge(list, -INFINITY, limit);
    for (size_t i = 0; i < list->count; i++)
        list->items[i].score += 16;
}

START_TEST(drops_just_what_a_better_survivor_of_its_class_hides)
{
    for (int seed = 0; seed < SEEDS; seed++) {
        vf_detections all = crowd(seed), kept = crowd(seed);
        suppress(&kept, limits[_i]);
        expect_just_the_unhidden(all, kept, limits[_i]);
        free(all.items);
        free(kept.items);
    }
}
END_TEST

START_TEST(the_order_of_the_hits_does_not_matter)
{
    vf_detections forward = crowd(SEEDS - 1), backward = crowd(SEEDS - 1);
    for (int i = 0; i < MOST; i++) {
        forward.items[i].track = 0;
        backward.items[MOST - 1 - i] = forward.items[i];
    }
    merge(&forward, -4, limits[_i]);
    merge(&backward, -4, limits[_i]);
    ck_assert_uint_eq(forward.count, backward.count);
    ck_assert_mem_eq(forward.items, backward.items, forward.count * sizeof *forward.items);
    free(forward.items);
    free(backward.items);
}
END_TEST

START_TEST(merging_leaves_nothing_to_suppress)
{
    for (int seed = 0; seed < SEEDS; seed++) {
        vf_detections list = crowd(seed);
        merge(&list, -4, limits[_i]);
        const size_t count = list.count;
        suppress(&list, limits[_i]);
        ck_assert_uint_eq(list.count, count);
        free(list.items);
    }
}
END_TEST

START_TEST(hits_without_a_say_change_no_detection)
{
    const float threshold = 0.7f;
    for (int seed = 0; seed < SEEDS; seed++) {
        vf_detections all = crowd(seed), strong = crowd(seed);
        strong.count = 0;
        for (size_t i = 0; i < all.count; i++) {
            all.items[i].score /= 3;
            all.items[i].track = 0;
            if (all.items[i].score >= vf_least_merged_score(threshold))
                strong.items[strong.count++] = all.items[i];
        }
        merge(&all, -4, limits[_i]);
        merge(&strong, threshold, limits[_i]);
        for (size_t i = 0; i < all.count && all.items[i].score >= threshold; i++)
            if (memcmp((void *)&all.items[i], (void *)&strong.items[i], sizeof *all.items) != 0)
                ck_abort_msg("detection %zu of crowd %d differs", i, seed);
        free(all.items);
        free(strong.items);
    }
}
END_TEST

START_TEST(a_box_moves_towards_its_near_misses_alone)
{
    vf_detection items[] = {
        { { 104, 50, 40, 100 }, 1 / 3.0f, .model = 0 }, /* has a quarter of the say */
        { { 100, 50, 40, 100 }, 1, .model = 0 },
        { { 96, 50, 40, 100 }, -0.01f, .model = 0 }, /* too weak */
        { { 100, 100, 20, 50 }, 0.9f, .model = 0 },  /* only a part */
        { { 92, 50, 40, 100 }, 0.9f, .model = 1 },   /* of another class */
    };
    vf_detections list = { items, COUNT(items) };
    merge(&list, -1, 0.5f);
    ck_assert_uint_eq(list.count, 2);
    ck_assert_float_eq_tol(items[0].box.x, 101, 1e-3f);
    ck_assert_float_eq(items[0].box.height, 100);
    ck_assert_float_eq(items[0].score, 1);
    ck_assert_float_eq(items[1].box.x, 92);
}
END_TEST

/* Boxes of many sizes and shapes in a square, half of them close to the one before. */
static vf_detections scatter(int seed, int count, double extent, double octaves)
{
    test_random random = { (uint64_t)seed };
    vf_detections list = { calloc((size_t)count, sizeof *list.items), (size_t)count };
    ck_assert_ptr_nonnull(list.items);
    vf_box box = { 0 };
    for (int i = 0; i < count; i++) {
        if (!i || test_between(&random, 0, 1)) {
            box.x = (float)test_uniform(&random, 0, extent);
            box.y = (float)test_uniform(&random, 0, extent);
            box.width = (float)exp2(test_uniform(&random, 0, octaves));
            box.height = box.width * (float)exp2(test_uniform(&random, -2, 2));
        }
        box.x += box.width * (float)test_uniform(&random, -0.2, 0.2);
        box.y += box.height * (float)test_uniform(&random, -0.2, 0.2);
        box.width *= (float)test_uniform(&random, 0.6, 1.5);
        box.height *= (float)test_uniform(&random, 0.6, 1.5);
        const float score = (float)test_uniform(&random, -1, 2);
        list.items[i] = (vf_detection){ box, score, .model = i / 8 % 2 };
    }
    return list;
}

static bool any_hides(const vf_detection *kept, size_t count, vf_detection one, float limit)
{
    bool hidden = false;
    for (size_t i = 0; i < count; i++) {
        const vf_box a = kept[i].box, b = one.box;
        const float smaller = fminf(a.width * a.height, b.width * b.height);
        hidden |=
            kept[i].model == one.model &&
            (vf_box_iou(a, b) > limit || vf_box_intersection(a, b) > (1 + limit) / 2 * smaller);
    }
    return hidden;
}

static vf_box mean_of_near_misses(const vf_detection *items, size_t count)
{
    const double least = vf_least_merged_score(items->score);
    double total = 0, sums[4] = { 0 };
    for (size_t i = 0; i < count; i++) {
        const vf_box box = items[i].box;
        const double weight = items[i].score - least;
        if (weight <= 0 || items[i].model != items->model || vf_box_iou(items->box, box) <= 0.5f)
            continue;
        total += weight;
        for (int n = 0; n < COUNT(sums); n++)
            sums[n] += weight * (float[]){ box.x, box.y, box.width, box.height }[n];
    }
    return total > 0 ? (vf_box){ (float)(sums[0] / total), (float)(sums[1] / total),
                                 (float)(sums[2] / total), (float)(sums[3] / total) }
                     : items->box;
}

static void merge_by_comparing_all_pairs(vf_detections *list, float threshold, float limit)
{
    vf_detections_sort(list);
    size_t kept = 0;
    for (size_t i = 0; i < list->count && list->items[i].score >= threshold; i++) {
        vf_detection moved = list->items[i];
        moved.box = mean_of_near_misses(list->items + i, list->count - i);
        if (!any_hides(list->items, kept, list->items[i], limit) &&
            !any_hides(list->items, kept, moved, limit))
            list->items[kept++] = moved;
    }
    list->count = kept;
}

START_TEST(the_grid_gives_the_same_bits_as_comparing_all_pairs)
{
    for (int seed = 0; seed < SEEDS; seed++) {
        const int count = 1 + seed * seed * 2;
        const double extent = 16 << seed % 4 * 2, octaves = 1 + seed % 5 * 2;
        vf_detections got = scatter(seed, count, extent, octaves);
        vf_detections wanted = scatter(seed, count, extent, octaves);
        merge(&got, -0.5f, limits[_i]);
        merge_by_comparing_all_pairs(&wanted, -0.5f, limits[_i]);
        ck_assert_uint_eq(got.count, wanted.count);
        ck_assert_mem_eq(got.items, wanted.items, got.count * sizeof *got.items);
        free(got.items);
        free(wanted.items);
    }
}
END_TEST

static bool count_visit(void *visits, size_t number)
{
    (void)number;
    ++*(size_t *)visits;
    return false;
}

static size_t visits_for(int count, double extent)
{
    vf_detections list = scatter(1, count, extent, 4);
    vf_box_grid *grid = vf_box_grid_open(&list);
    size_t visits = 0;
    for (int i = 0; i < count; i++) {
        vf_box_grid_add(grid, list.items[i].box);
        vf_box_grid_visit_intersecting(grid, list.items[i].box, count_visit, &visits);
        vf_box_grid_visit_similar(grid, list.items[i].box, count_visit, &visits);
    }
    vf_box_grid_close(grid);
    free(list.items);
    return visits;
}

/* Comparing all pairs would take 256 times as many. */
START_TEST(sixteen_times_the_crowd_takes_under_forty_times_the_comparisons)
{
    ck_assert_uint_lt(visits_for(32000, 4000), 40 * visits_for(2000, 1000));
}
END_TEST

TEST_CASE(suppression)
{
    tcase_add_loop_test(tests, the_grid_gives_the_same_bits_as_comparing_all_pairs, 0,
                        COUNT(limits) - 1);
    tcase_add_test(tests, sixteen_times_the_crowd_takes_under_forty_times_the_comparisons);
    tcase_add_loop_test(tests, merging_leaves_nothing_to_suppress, 0, COUNT(limits));
    tcase_add_loop_test(tests, hits_without_a_say_change_no_detection, 0, COUNT(limits));
    tcase_add_test(tests, a_box_moves_towards_its_near_misses_alone);
    tcase_add_loop_test(tests, drops_just_what_a_better_survivor_of_its_class_hides, 0,
                        COUNT(limits));
    tcase_add_loop_test(tests, the_order_of_the_hits_does_not_matter, 0, COUNT(limits));
}
