/* The parts of core/train/, on scenes that are drawn when they are loaded. */
#include <float.h>
#include <stdlib.h>
#include <string.h>

#include "core/analyses/detect/pixel.h"
#include "core/train/boost.h"
#include "core/train/cropping.h"
#include "core/train/evaluate.h"
#include "core/train/mining.h"
#include "core/train/predict.h"
#include "core/train/train.h"
#include "core/train/window.h"
#include "test/support/random.h"
#include "test/support/suite.h"

enum { SCENES = 6, SIDE = 64 };

static const vf_hog usual_hog = { .block = { 16, 16 },
                                  .stride = { 8, 8 },
                                  .cell = { 8, 8 },
                                  .bins = 9,
                                  .gamma = true,
                                  .sigma = 4,
                                  .clip = 0.2f };

static vf_error err;
static vf_train_context alone, together;

static void open_contexts(void)
{
    ck_assert_int_eq(vf_pool_open(1, &alone.pool, &err), VF_OK);
    ck_assert_int_eq(vf_pool_open(3, &together.pool, &err), VF_OK);
}

static void close_contexts(void)
{
    vf_pool_close(alone.pool);
    vf_pool_close(together.pool);
}

/* In a ring that fills one of the boxes. */
static bool is_on_object(const vf_labelled *scene, int x, int y)
{
    for (const vf_box *box = scene->boxes; box < scene->boxes + scene->box_count; box++) {
        const float reach = hypotf(((float)x + 0.5f - box->x) / box->width - 0.5f,
                                   ((float)y + 0.5f - box->y) / box->height - 0.5f);
        if (reach > 0.25f && reach < 0.5f)
            return true;
    }
    return false;
}

static vf_status draw(const vf_images *images, int index, vf_byte_planes frame, vf_error *unused)
{
    (void)unused;
    test_random random = { (uint64_t)index };
    for (int y = 0; y < frame.height; y++) {
        for (int x = 0; x < frame.width; x++) {
            const int light = is_on_object(&images->items[index], x, y) ? 150 : 20;
            for (int plane = 0; plane < VF_COLOUR_PLANES; plane++)
                vf_byte_row(frame, plane, y)[x] = (uint8_t)(light + test_between(&random, 0, 80));
        }
    }
    return VF_OK;
}

static vf_images scenes_of(vf_labelled *scenes, int count, vf_size size, const vf_box *box)
{
    for (int i = 0; i < count; i++)
        scenes[i] = (vf_labelled){ .size = size, .boxes = box, .box_count = box != NULL };
    return (vf_images){ scenes, count, draw };
}

static vf_status fit(vf_model *model, vf_size window, vf_size size, vf_box box)
{
    vf_labelled scene;
    const vf_images images = scenes_of(&scene, 1, size, &box);
    *model = (vf_model){ .hog = usual_hog, .antialias = true };
    model->hog.window = window;
    return vf_fit_window(model, &images, true, &err);
}

START_TEST(a_person_gets_the_classic_window)
{
    vf_model model;
    ck_assert_int_eq(fit(&model, (vf_size){ 0 }, (vf_size){ 96, 160 }, (vf_box){ 28, 32, 40, 96 }),
                     VF_OK);
    ck_assert_int_eq(model.hog.window.width, 64);
    ck_assert_int_eq(model.hog.window.height, 128);
    ck_assert_mem_eq(&model.object, (&(vf_box){ 12, 16, 40, 96 }), sizeof model.object);
    ck_assert_int_eq(model.min_height, 32);
    ck_assert_int_eq(vf_least_training_height(&model), 48);
}
END_TEST

START_TEST(any_object_fits_its_window_and_is_looked_for)
{
    test_random random = { 1 };
    for (int trial = 0; trial < 500; trial++) {
        const int height = 8 << test_between(&random, 0, 6), room = test_between(&random, 0, 50);
        const int width = height * test_between(&random, 1, 24) / 4;
        const vf_box box = { (float)room, (float)room, (float)width, (float)height };
        vf_model model;
        if (fit(&model, (vf_size){ 0 }, (vf_size){ width + 2 * room, height + 2 * room }, box) !=
            VF_OK)
            ck_abort_msg("%dx%d: %s", width, height, err.message);
        const vf_box object = model.object;
        if (object.x < 0 || object.y < 0 ||
            fabsf(object.width / object.height * box.height / box.width - 1) > 0.1f)
            ck_abort_msg("%dx%d becomes %gx%g", width, height, object.width, object.height);
        if (model.min_height > height)
            ck_abort_msg("%dx%d is looked for from %d up", width, height, model.min_height);
    }
}
END_TEST

START_TEST(an_unusable_window_is_a_usage_error)
{
    const vf_size size = { 400, 100 };
    const vf_box box = { 40, 40, 320, 20 };
    vf_model model;
    ck_assert_int_eq(fit(&model, (vf_size){ 128, 32 }, size, box), VF_OK);
    ck_assert_int_eq(fit(&model, (vf_size){ 130, 32 }, size, box), VF_ERR_USAGE);
    ck_assert_int_eq(fit(&model, (vf_size){ 16, 128 }, size, box), VF_ERR_USAGE);
}
END_TEST

/* Views pass through pictures so low that rounding their height changes their shape. */
START_TEST(low_objects_fill_a_wide_window_in_every_view)
{
    const vf_size size = { 64, 8 };
    const vf_box box = { 0, 0, 64, 8 };
    vf_model model;
    ck_assert_int_eq(fit(&model, (vf_size){ 512, 64 }, size, box), VF_OK);
    model.weights = calloc((size_t)vf_hog_features(&model.hog), sizeof *model.weights);
    vf_labelled scene;
    const vf_images images = scenes_of(&scene, 1, size, &box);
    const vf_crop_settings crops = { .wanted = 8,
                                     .seed = 7 }; /* one is 70x11 before it is widened */
    vf_samples samples = vf_samples_for(&model);
    ck_assert_int_eq(vf_crop_objects(&model, &images, crops, &alone, &samples, &err), VF_OK);

    ck_assert_int_eq(samples.count, crops.wanted);
    const float *features = vf_sample_at(&samples, 0);
    for (int i = 0; i < samples.count * vf_hog_features(&model.hog); i++)
        if (!(features[i] >= 0 && features[i] <= 1))
            ck_abort_msg("feature %d is %g", i, features[i]);
    free(samples.rows);
    vf_model_free(&model);
}
END_TEST

/* With random weights, and a window that is not square. */
static vf_model random_model(void)
{
    vf_model model;
    ck_assert_int_eq(
        fit(&model, (vf_size){ 24, 32 }, (vf_size){ 24, 32 }, (vf_box){ 0, 0, 24, 32 }), VF_OK);
    test_random random = { 2 };
    model.weights = calloc((size_t)vf_hog_features(&model.hog), sizeof *model.weights);
    for (int f = 0; f < vf_hog_features(&model.hog); f++)
        model.weights[f] = (float)test_between(&random, -100, 100) / 100;
    return model;
}

static vf_samples mined(const vf_model *model, vf_mining_settings mining,
                        const vf_train_context *context)
{
    vf_labelled scenes[SCENES];
    const vf_images images = scenes_of(scenes, SCENES, (vf_size){ SIDE, SIDE }, NULL);
    vf_samples samples = vf_samples_for(model);
    ck_assert_int_eq(vf_mine(model, &images, mining, context, &samples, &err), VF_OK);
    return samples;
}

/* Without weights all windows tie. */
START_TEST(mining_keeps_the_best_windows_on_any_cpus)
{
    enum { FEW = 20, PLENTY = 10000 };
    const bool at_random = _i == 1, tied = _i == 2;
    vf_model model = random_model();
    if (tied)
        memset(model.weights, 0, (size_t)vf_hog_features(&model.hog) * sizeof *model.weights);
    const vf_samples all =
        mined(&model, (vf_mining_settings){ PLENTY, at_random, .seed = 5 }, &alone);
    const vf_samples few =
        mined(&model, (vf_mining_settings){ FEW, at_random, .seed = 5 }, &together);
    ck_assert(all.count > 2 * FEW && all.count < PLENTY);
    ck_assert_int_eq(few.count, FEW);
    ck_assert_mem_eq(few.rows, all.rows, FEW * few.row_bytes);
    free(all.rows);
    free(few.rows);
    vf_model_free(&model);
}
END_TEST

static int parts_mined(const vf_model *model, const vf_box *box)
{
    vf_labelled scenes[SCENES];
    const vf_images images = scenes_of(scenes, SCENES, (vf_size){ 96, 96 }, box);
    const vf_mining_settings mining = { 1000, .seed = 4, .parts = true };
    vf_samples samples = vf_samples_for(model);
    ck_assert_int_eq(vf_mine(model, &images, mining, &together, &samples, &err), VF_OK);
    free(samples.rows);
    return samples.count;
}

/* The surroundings of a box may show objects that nobody labelled. */
START_TEST(parts_are_neither_whole_objects_nor_their_surroundings)
{
    vf_model model = random_model();
    const float least = (float)model.min_height;
    ck_assert_int_gt(parts_mined(&model, &(vf_box){ 18, 8, 60, 80 }), 0);
    ck_assert_int_eq(parts_mined(&model, &(vf_box){ 32, 32, 0.75f * least, least }), 0);
    ck_assert_int_eq(parts_mined(&model, NULL), 0);
    vf_model_free(&model);
}
END_TEST

static void plant_trees(vf_model *model)
{
    model->forest = (vf_forest){ .count = VF_TREE_GROUP,
                                 .trees = calloc(VF_TREE_GROUP, sizeof(vf_tree)),
                                 .floors = calloc(1, sizeof(int)),
                                 .entry = -FLT_MAX,
                                 .leaf_gain = 1 };
    model->forest.floors[0] = -1000000;
}

/* As the model would score a window with these features. */
static float score_of(const vf_model *model, const void *row)
{
    const vf_squares squares = { row, model->hog.window.width / VF_SQUARE };
    float score = 0;
    for (int t = 0; t < model->forest.count; t++)
        score += (float)vf_tree_leaf(&model->forest.trees[t], squares);
    for (int f = 0; !model->forest.count && f < vf_hog_features(&model->hog); f++)
        score += model->weights[f] * ((const float *)row)[f];
    return score;
}

/* Objects differ from the rest only in that one probe exceeds its neighbour. */
static vf_samples planted(const vf_model *model, bool objects)
{
    enum { COUNT = 300 };
    test_random random = { objects };
    vf_samples samples = vf_samples_for(model);
    ck_assert_int_eq(vf_samples_reserve(&samples, COUNT, &err), VF_OK);
    const int at = vf_probe_offset((vf_probe){ 2, 5, 3 }, model->hog.window.width / VF_SQUARE);
    for (; samples.count < COUNT; samples.count++) {
        uint8_t *row = vf_sample_at(&samples, samples.count);
        for (size_t i = 0; i < samples.row_bytes; i++)
            row[i] = (uint8_t)test_between(&random, 40, 200);
        row[at] = (uint8_t)(row[at + 1] + (objects ? 40 : -40));
    }
    return samples;
}

/* Returns the objects' typical sum. */
static int boost(vf_model *model, const vf_samples *objects, const vf_samples *others)
{
    int typical = 0;
    ck_assert_int_eq(vf_boost(model, objects, others, 1, &together, &typical, &err), VF_OK);
    return typical;
}

START_TEST(trees_find_a_planted_difference)
{
    vf_model model = random_model();
    plant_trees(&model);
    vf_samples objects = planted(&model, true), others = planted(&model, false);
    const int all = objects.count;
    objects.count = others.count = all / 2;
    const int typical = boost(&model, &objects, &others);

    int above = 0, mistakes = 0;
    for (int i = 0; i < objects.count; i++)
        above += score_of(&model, vf_sample_at(&objects, i)) > (float)typical;
    for (int i = objects.count; i < all; i++)
        mistakes += (score_of(&model, vf_sample_at(&objects, i)) <= 0) +
                    (score_of(&model, vf_sample_at(&others, i)) >= 0);
    ck_assert(above <= objects.count / 2 && above > objects.count / 3);
    ck_assert_int_le(mistakes, all / 10);
    free(objects.rows);
    free(others.rows);
    vf_model_free(&model);
}
END_TEST

/* The search ranks the mined windows, so their rows must rank alike. */
START_TEST(samples_score_as_their_windows_did)
{
    vf_model model = random_model();
    if (_i) {
        plant_trees(&model);
        const vf_samples some = mined(&model, (vf_mining_settings){ 100, true, .seed = 1 }, &alone);
        const vf_samples more = mined(&model, (vf_mining_settings){ 100, true, .seed = 2 }, &alone);
        boost(&model, &some, &more);
        free(some.rows);
        free(more.rows);
    }
    const vf_samples finds = mined(&model, (vf_mining_settings){ 40, false, .seed = 3 }, &alone);
    ck_assert_int_eq(finds.count, 40);
    ck_assert_float_gt(score_of(&model, finds.rows), score_of(&model, vf_sample_at(&finds, 39)));
    for (int i = 1; i < finds.count; i++)
        ck_assert_float_le(score_of(&model, vf_sample_at(&finds, i)),
                           score_of(&model, vf_sample_at(&finds, i - 1)) + 1e-4f);
    free(finds.rows);
    vf_model_free(&model);
}
END_TEST

static vf_evaluation evaluated(const vf_model *model, const vf_images *images)
{
    vf_detections found[SCENES] = { 0 };
    vf_evaluation score;
    ck_assert_int_eq(vf_detect_in_images(model, images, VF_LOWEST_SCORE, &alone, found, &err),
                     VF_OK);
    ck_assert_int_eq(vf_evaluate(images->items, found, SCENES, 1, &score, &err), VF_OK);
    for (int i = 0; i < SCENES; i++)
        free(found[i].items);
    return score;
}

/* The second objects are smaller than any window's. */
START_TEST(a_model_finds_its_objects_and_is_the_same_on_any_cpus)
{
    const float side = _i ? 12 : 28;
    const vf_size size = { (int)side + 24, (int)side + 24 };
    const vf_box taught = { 12, 12, side, side }, moved = { 17, 6, side, side };
    vf_labelled scenes[3][SCENES];
    const vf_images positives = scenes_of(scenes[0], SCENES, size, &taught);
    const vf_images negatives = scenes_of(scenes[1], SCENES, size, NULL);
    const vf_images tests = scenes_of(scenes[2], SCENES, size, &moved);
    const vf_train_settings settings = { usual_hog, .rounds = 1, .cost = 0.01, .mirror = true,
                                         .seed = 1 };

    vf_model model, again;
    ck_assert_int_eq(vf_train(&settings, &positives, &negatives, &alone, &model, &err), VF_OK);
    ck_assert_int_eq(vf_train(&settings, &positives, &negatives, &together, &again, &err), VF_OK);
    ck_assert_mem_eq(model.weights, again.weights,
                     (size_t)vf_hog_features(&model.hog) * sizeof *model.weights);
    const vf_evaluation score = evaluated(&model, &tests);
    ck_assert_double_eq(score.recall, 1);
    ck_assert_double_eq(score.precision, 1);
    vf_model_free(&model);
    vf_model_free(&again);
}
END_TEST

START_TEST(negatives_that_are_too_narrow_are_refused_with_the_size_they_need)
{
    vf_labelled scenes[2];
    const vf_images positives =
        scenes_of(scenes, 1, (vf_size){ 48, 16 }, &(vf_box){ 0, 0, 48, 16 });
    const vf_images negatives = scenes_of(scenes + 1, 1, (vf_size){ 30, 100 }, NULL);
    vf_model model;
    ck_assert_int_eq(vf_train(&(vf_train_settings){ usual_hog, .cost = 1 }, &positives, &negatives,
                              &alone, &model, &err),
                     VF_ERR_INPUT);
    ck_assert_str_eq(err.message,
                     "no negative image is large enough for an object of 36x12 pixels");
}
END_TEST

TEST_CASE(learning)
{
    tcase_add_checked_fixture(tests, open_contexts, close_contexts);
    tcase_add_test(tests, a_person_gets_the_classic_window);
    tcase_add_test(tests, any_object_fits_its_window_and_is_looked_for);
    tcase_add_test(tests, an_unusable_window_is_a_usage_error);
    tcase_add_test(tests, low_objects_fill_a_wide_window_in_every_view);
    tcase_add_loop_test(tests, mining_keeps_the_best_windows_on_any_cpus, 0, 3);
    tcase_add_test(tests, parts_are_neither_whole_objects_nor_their_surroundings);
    tcase_add_test(tests, negatives_that_are_too_narrow_are_refused_with_the_size_they_need);
    tcase_add_test(tests, trees_find_a_planted_difference);
    tcase_add_loop_test(tests, samples_score_as_their_windows_did, 0, 2);
    tcase_add_loop_test(tests, a_model_finds_its_objects_and_is_the_same_on_any_cpus, 0, 2);
}
