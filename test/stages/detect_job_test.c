/* Whole jobs of detection, with seeded models. */
#include <stdlib.h>
#include <string.h>

#include "core/analyses/detect/detect.h"
#include "core/analyses/detect/search.h"
#include "core/graph/pipeline.h"
#include "test/oracle/areas.h"
#include "test/oracle/detect.h"
#include "test/stages/backends.h"
#include "test/support/random.h"
#include "test/support/settings.h"
#include "test/support/source.h"

enum { FRAMES = 3, MOST = 4000, TREES = 2 * VF_TREE_GROUP, EVERY_WINDOW = -1000 };
enum { PERSON, BADGE, WOODED, MODELS };

static vf_tree random_tree(test_random *random, vf_size window)
{
    vf_tree tree;
    for (int i = 0; i < COUNT(tree.splits); i++) {
        vf_probe probes[2];
        const uint8_t channel = (uint8_t)test_between(random, 0, VF_CHANNELS - 1);
        for (int p = 0; p < 2; p++) {
            probes[p].x = (uint8_t)test_between(random, 0, window.width / VF_SQUARE - 1);
            probes[p].y = (uint8_t)test_between(random, 0, window.height / VF_SQUARE - 1);
            probes[p].channel = channel;
        }
        tree.splits[i] = (vf_split){ probes[0], probes[1], (int16_t)test_between(random, -4, 4) };
    }
    for (int i = 0; i < VF_LEAVES; i++)
        tree.leaves[i] = (int16_t)test_between(random, -100, 100);
    return tree;
}

/* OpenCV's people detector but for its weights; an odd one; and one with trees. */
static const vf_model *fresh_models(void)
{
    static float weights[3780];
    static vf_tree trees[TREES];
    static int floors[] = { -300, -400 };
    static const vf_model models[MODELS] = {
        { .hog = { { 64, 128 },
                   { 16, 16 },
                   { 8, 8 },
                   { 8, 8 },
                   9,
                   .gamma = true,
                   .colour = true,
                   .sigma = 4,
                   .clip = 0.2f },
          .object = { 16, 16, 32, 96 },
          .min_height = 96,
          .weights = weights,
          .bias = -0.5f },
        { .hog = { { 19, 20 },
                   { 9, 10 },
                   { 5, 10 },
                   { 3, 5 },
                   7,
                   .is_signed = true,
                   .sigma = 3,
                   .norm = VF_NORM_L2,
                   .clip = 1 },
          .object = { 0, 0, 19, 20 },
          .min_height = 20,
          .weights = weights,
          .bias = 0.25f },
        { .hog = { { 24, 32 }, { 8, 8 }, { 8, 4 }, { 4, 4 }, 6, .sigma = 2, .clip = 0.3f },
          .object = { 5, 3, 13, 24 },
          .min_height = 24,
          .antialias = true,
          .weights = weights,
          .forest = { TREES, trees, floors, -1.5f, 0.5f, 0.002f, 0.125f, 0 } },
    };
    test_random random = { 1 };
    for (int i = 0; i < COUNT(weights); i++)
        weights[i] = (float)test_uniform(&random, -0.25, 0.25);
    for (int i = 0; i < TREES; i++)
        trees[i] = random_tree(&random, models[WOODED].hog.window);
    return models;
}

/* Gives a pixel in each of VF_COLOUR_PLANES. */
typedef int scene(vf_size size, int frame, int plane, int x, int y);

/* The test film, tinted with colours that leave its grey exactly as it is. */
static int tinted_film(vf_size size, int frame, int plane, int x, int y)
{
    static const int tints[VF_COLOUR_PLANES][2] = { { 0, 0 }, { 15, 11 }, { -9, 1 }, { 7, -34 } };
    return 64 + test_source_pixel(size, frame, x, y) / 2 +
           tints[plane][0] * ((x / 5 + y / 7 + frame) % 5 - 2) +
           tints[plane][1] * ((x / 11 + 2 * (y / 3)) % 3 - 1);
}

static int check_image(vf_size size, int frame, int plane, int x, int y)
{
    (void)size, (void)frame, (void)plane;
    return (x * x + 3 * y * y + 5 * x * y) / 16 % 256;
}

typedef struct {
    test_source film;
    vf_status (*read_film)(vf_source *source, vf_frame *frame, vf_error *err);
    scene *shows;
} camera;

/* Replaces the film's frames. */
static vf_status read_scene(vf_source *source, vf_frame *frame, vf_error *err)
{
    const camera *c = (camera *)source;
    const int number = c->film.read;
    const vf_status status = c->read_film(source, frame, err);
    if (!frame->owner)
        return status;
    frame->bytes *= 3;
    uint8_t *pixels = frame->owner = realloc(frame->owner, frame->bytes);
    frame->picture.model = VF_MODEL_RGB;
    for (int i = 0; i < 3; i++)
        frame->picture.channels[i] =
            (vf_channel){ pixels + i, 3 * (ptrdiff_t)source->size.width, 3 };
    EACH_PIXEL (source->size, x, y)
        for (int plane = VF_RED; plane <= VF_BLUE; plane++)
            *pixels++ = (uint8_t)c->shows(source->size, number, plane, x, y);
    return status;
}

typedef struct {
    vf_detection items[MOST];
    int count;
    int in_area[1 + VF_MAX_REGIONS];
} list;

typedef struct {
    vf_sink sink;
    vf_geometry geometry;
    list frames[FRAMES];
} findings;

static vf_status keep(vf_sink *sink, const vf_result *result, void *work, vf_error *err)
{
    (void)work, (void)err;
    list *kept = &((findings *)sink)->frames[result->index];
    const vf_value found = vf_value_of(result, &vf_detections_output),
                   counts = vf_value_of(result, &vf_detection_counts_output);
    ck_assert_uint_le(found.count, MOST);
    kept->count = (int)found.count;
    memcpy(kept->items, found.data, found.bytes);
    memcpy(kept->in_area, counts.data, counts.bytes);
    return VF_OK;
}

typedef struct {
    vf_backend *be;
    vf_settings settings;
    vf_size size;
    scene *shows;
    int frames;
    size_t batch_pixels; /* which also bounds a pass */
    double pixel_aspect;
} trial;

static vf_detect_settings *detect_of(const trial *t)
{
    return VF_SETTINGS_OF(&t->settings, detect);
}

static void use_models(trial *t, const vf_model *models, int count)
{
    memcpy(detect_of(t)->models.items, models, (size_t)count * sizeof *models);
    detect_of(t)->models.count = count;
}

/* Every window of one frame, at few scales. */
static trial trial_of(int backend, const vf_model *model, vf_size size)
{
    trial t = { test_backend(backend), new_settings(), size, tinted_film, 1, 1 << 20, 1 };
    enable(&t.settings, &vf_detect_analysis);
    *detect_of(&t) = (vf_detect_settings){ .threshold = EVERY_WINDOW, .scale_step = 1.5, .nms = 1 };
    use_models(&t, model, 1);
    return t;
}

static void run(const trial *t, findings *found)
{
    *found = (findings){ .sink.commit = keep };
    camera c = { .shows = t->shows };
    test_source_init(&c.film, t->size, t->frames);
    c.film.source.pixel_aspect = t->pixel_aspect;
    c.read_film = c.film.source.read;
    c.film.source.read = read_scene;
    vf_error err;
    ck_assert_int_eq(vf_geometry_of(&t->settings.framing, t->size, &found->geometry, &err), VF_OK);
    const vf_job job = { .settings = &t->settings,
                         .geometry = found->geometry,
                         .source = &c.film.source,
                         .sinks = (vf_sink *[]){ &found->sink },
                         .sink_count = 1,
                         .share = { .host = 1, .device = 1 } };

    const size_t usual = t->be->batch_pixels;
    t->be->batch_pixels = t->batch_pixels;
    vf_job_report report = { 0 };
    const vf_status status = vf_run(&job, t->be, test_pool(), &report, &err);
    t->be->batch_pixels = usual;
    ck_assert_msg(status == VF_OK, "%s: %s", t->be->name, err.message);
    ck_assert_int_eq(report.frames, t->frames);
}

static findings got, want;

static void expect_same(const list *a, const list *b)
{
    ck_assert_int_gt(b->count, 0);
    ck_assert_int_eq(a->count, b->count);
    for (int i = 0; i < a->count; i++)
        if (!same_detection(a->items[i], b->items[i]))
            ck_abort_msg("detection %d differs", i);
}

/* OpenCV's values, each picked out by a single weight. */
START_TEST(describes_the_check_image_as_opencv_does)
{
    static const double values[] = { 0.0047, 0.0091, 0.3607 };
    vf_model model = fresh_models()[PERSON];
    model.object = (vf_box){ 0, 0, 64, 128 };
    model.min_height = 128;
    model.bias = 0;
    trial t = trial_of(_i, &model, model.hog.window);
    t.shows = check_image;
    for (int i = 0; i < COUNT(values); i++) {
        memset(model.weights, 0, (size_t)vf_hog_features(&model.hog) * sizeof *model.weights);
        model.weights[i] = 1;
        run(&t, &got);
        ck_assert_int_eq(got.frames->count, 1);
        ck_assert_double_eq_tol(got.frames->items->score, values[i], 2e-4);
    }
}
END_TEST

static bool is_near(vf_detection a, vf_detection b)
{
    return fabsf(a.score - b.score) < 2e-3f && fabsf(a.box.x - b.box.x) + fabsf(a.box.y - b.box.y) +
                                                       fabsf(a.box.width - b.box.width) +
                                                       fabsf(a.box.height - b.box.height) <
                                                   1e-3f;
}

/* Uses up `wanted`. */
static void expect_near_in_any_order(const list *found, list *wanted)
{
    ck_assert_int_gt(wanted->count, 0);
    ck_assert_int_eq(found->count, wanted->count);
    for (int i = 0; i < found->count; i++) {
        const vf_detection one = found->items[i];
        int twin = 0;
        while (twin < wanted->count && !is_near(one, wanted->items[twin]))
            twin++;
        if (twin == wanted->count)
            ck_abort_msg("the oracle has no score of %g for %gx%g at (%g, %g)", one.score,
                         one.box.width, one.box.height, one.box.x, one.box.y);
        wanted->items[twin] = wanted->items[--wanted->count];
    }
}

START_TEST(reports_every_window_of_every_scale_as_the_oracle_scores_it)
{
    static const struct {
        int model, window_stride, min_height, first_power;
        vf_size size;
    } searches[] = { { PERSON, 0, 0, 0, { 67, 149 } },
                     { PERSON, 16, 0, 0, { 33, 97 } },
                     { BADGE, 0, 12, -1, { 71, 53 } },
                     { WOODED, 0, 0, 0, { 83, 91 } },
                     { WOODED, 8, 16, -1, { 45, 58 } } };
    for (int i = 0; i < COUNT(searches); i++) {
        const vf_model *model = &fresh_models()[searches[i].model];
        trial t = trial_of(_i, model, searches[i].size);
        const int stride = detect_of(&t)->window_stride = searches[i].window_stride;
        detect_of(&t)->min_height = searches[i].min_height;
        run(&t, &got);

        oracle_image frame[VF_COLOUR_PLANES];
        for (int plane = 0; plane < VF_COLOUR_PLANES; plane++) {
            frame[plane] = oracle_new_image(t.size);
            EACH_PIXEL (t.size, x, y)
                AT(frame[plane], x, y) = t.shows(t.size, 0, plane, x, y);
        }
        list *all = want.frames;
        all->count = 0;
        for (int power = searches[i].first_power; power < 9; power++)
            all->count = oracle_search(frame, model, pow(detect_of(&t)->scale_step, power),
                                       stride ? (vf_size){ stride, stride } : model->hog.stride,
                                       all->items, all->count);
        expect_near_in_any_order(got.frames, all);
        oracle_free_images();
    }
}
END_TEST

/* The limits count in source pixels. Boxes that the frame's edge cuts may be lower. */
START_TEST(covers_the_heights_between_the_limits)
{
    test_random random = { 2 };
    for (int i = 0; i < 8; i++) {
        const int shrinking = 1 + i % 2;
        trial t = trial_of(_i, &fresh_models()[BADGE], (vf_size){ 70 * shrinking, 80 * shrinking });
        t.settings.framing.size = (vf_size){ 70, 80 };
        vf_detect_settings *detect = detect_of(&t);
        detect->scale_step = test_uniform(&random, 1.1, 1.3);
        detect->min_height = test_between(&random, 15 * shrinking, 30 * shrinking);
        detect->max_height = detect->min_height + (i < 2 ? 0 : test_between(&random, 1, 20));
        run(&t, &got);
        double least = INFINITY, most = 0;
        for (int n = 0; n < got.frames->count; n++) {
            const vf_box box = got.frames->items[n].box;
            most = fmax(most, (double)box.height * shrinking);
            if (box.y > 0 && box.y + box.height < 79.9f)
                least = fmin(least, (double)box.height * shrinking);
        }
        ck_assert_double_ge(least, detect->min_height - 1e-3);
        ck_assert_double_lt(least, detect->min_height * detect->scale_step);
        ck_assert_double_le(most, detect->max_height + 1e-3);
        ck_assert_double_gt(most, detect->max_height / detect->scale_step);
    }
}
END_TEST

START_TEST(default_heights_do_not_depend_on_the_size_of_the_frame)
{
    const vf_model *model = &fresh_models()[BADGE];
    for (int side = 30; side < 10000; side *= 3) {
        vf_search search;
        vf_search_plan(&search, model, (vf_size){ side, side }, (vf_search_range){ .step = 1.5 },
                       &(vf_arena){ 0 });
        ck_assert_float_eq(vf_search_box(&search, 0, 0, 0).height, (float)model->min_height);
    }
}
END_TEST

static int film_with_columns_twice(vf_size size, int frame, int plane, int x, int y)
{
    return tinted_film((vf_size){ size.width / 2, size.height }, frame, plane, x / 2, y);
}

START_TEST(searches_narrow_pixels_as_square_ones_and_reports_stored_ones)
{
    trial t = trial_of(_i, fresh_models() + BADGE, (vf_size){ 50, 44 });
    detect_of(&t)->max_height = 20;
    run(&t, &want);
    for (int i = 0; i < want.frames->count; i++) {
        want.frames->items[i].box.x *= 2;
        want.frames->items[i].box.width *= 2;
    }
    t.size.width *= 2;
    t.pixel_aspect = 0.5;
    t.shows = film_with_columns_twice;
    run(&t, &got);
    expect_same(got.frames, want.frames);
}
END_TEST

START_TEST(resizing_that_makes_pixels_square_is_not_corrected_again)
{
    trial t = trial_of(_i, fresh_models() + BADGE, (vf_size){ 30, 44 });
    t.settings.framing.size = (vf_size){ 60, 44 };
    detect_of(&t)->max_height = 20;
    for (int aspect = 1; aspect <= 2; aspect++) {
        t.pixel_aspect = aspect;
        run(&t, &got);
        ck_assert_int_gt(got.frames->count, 0);
        ck_assert_float_eq_tol(got.frames->items->box.width, 19 * 2.0f / (float)aspect, 1e-3f);
    }
}
END_TEST

START_TEST(finds_nothing_in_frames_smaller_than_the_object)
{
    static const vf_size sizes[] = { { 1, 1 }, { 12, 200 }, { 200, 19 } };
    for (int i = 0; i < COUNT(sizes); i++) {
        trial t = trial_of(_i, fresh_models(), sizes[i]);
        use_models(&t, fresh_models(), MODELS);
        t.frames = FRAMES;
        run(&t, &got);
        for (int frame = 0; frame < FRAMES; frame++)
            ck_assert_int_eq(got.frames[frame].count, 0);
    }
}
END_TEST

static void expect_baseline_whatever_the_batch(trial t)
{
    trial baseline = t;
    baseline.be = test_backend(VF_ISA_BASELINE);
    run(&baseline, &want);
    const size_t batches[] = { 1, 2 * vf_area(t.size), t.batch_pixels };
    for (int i = 0; i < COUNT(batches); i++) {
        t.batch_pixels = batches[i];
        run(&t, &got);
        for (int frame = 0; frame < t.frames; frame++)
            expect_same(&got.frames[frame], &want.frames[frame]);
    }
}

START_TEST(has_the_same_bits_whatever_the_batch_and_the_pass)
{
    trial t = trial_of(_i, fresh_models() + BADGE, (vf_size){ 47, 61 });
    use_models(&t, fresh_models() + BADGE, 2);
    t.frames = FRAMES;
    expect_baseline_whatever_the_batch(t);
    ck_assert_float_ne(got.frames[0].items->score, got.frames[1].items->score);
    ck_assert_float_ne(got.frames[1].items->score, got.frames[2].items->score);
}
END_TEST

START_TEST(searches_more_scales_than_a_pass_holds)
{
    trial t = trial_of(_i, fresh_models() + BADGE, (vf_size){ 40, 40 });
    detect_of(&t)->scale_step = 1.01;
    expect_baseline_whatever_the_batch(t);
    float tallest = 0;
    for (int i = 0; i < got.frames->count; i++)
        tallest = fmaxf(tallest, got.frames->items[i].box.height);
    ck_assert_double_gt(tallest, 20 * pow(1.01, VF_MAX_PASS_SCALES + 1));
}
END_TEST

/* Suppression too keeps to each class. */
START_TEST(each_model_finds_what_it_would_alone)
{
    trial t = trial_of(_i, fresh_models(), (vf_size){ 50, 100 });
    detect_of(&t)->nms = VF_DEFAULT_NMS;
    use_models(&t, fresh_models(), MODELS);
    t.frames = 2;
    run(&t, &got);
    for (int model = 0; model < MODELS; model++) {
        use_models(&t, fresh_models() + model, 1);
        run(&t, &want);
        for (int frame = 0; frame < t.frames; frame++) {
            static list own;
            own.count = 0;
            for (int i = 0; i < got.frames[frame].count; i++)
                if (got.frames[frame].items[i].model == model) {
                    own.items[own.count] = got.frames[frame].items[i];
                    own.items[own.count++].model = 0;
                }
            expect_same(&own, &want.frames[frame]);
        }
    }
}
END_TEST

START_TEST(a_score_on_the_threshold_is_a_hit)
{
    trial t = trial_of(_i, fresh_models() + BADGE, (vf_size){ 60, 50 });
    run(&t, &want);
    want.frames->count /= 3;
    detect_of(&t)->threshold = want.frames->items[want.frames->count - 1].score;
    run(&t, &got);
    expect_same(got.frames, want.frames);
}
END_TEST

static bool is_centred_in(const trial *t, int area, vf_box box)
{
    return oracle_in_area(&t->settings, &got.geometry, area, (int)(box.x + box.width / 2),
                          (int)(box.y + box.height / 2));
}

START_TEST(a_detection_lies_where_its_centre_does)
{
    static const vf_point left[] = { { 0, 0 }, { 90, 0 }, { 50, 140 }, { 0, 140 } };
    static const vf_point low[] = { { 20, 70 }, { 170, 60 }, { 90, 140 } };
    static const vf_point clock[] = { { 40, 30 }, { 110, 45 }, { 60, 100 } };
    trial t = trial_of(_i, fresh_models() + BADGE, (vf_size){ 170, 140 });
    t.settings.framing = (vf_framing){ .crop = { 9, 5, 150, 130 }, .size = { 75, 65 } };
    run(&t, &want);
    t.settings.regions = (vf_polygons){ { { "left", left, 4 }, { "low", low, 3 } }, 2 };
    t.settings.ignored = (vf_polygons){ { { NULL, clock, 3 } }, 1 };
    run(&t, &got);

    list *included = want.frames;
    const int all = included->count;
    included->count = 0;
    for (int i = 0; i < all; i++)
        if (is_centred_in(&t, 0, included->items[i].box))
            included->items[included->count++] = included->items[i];
    ck_assert_int_lt(included->count, all);
    expect_same(got.frames, included);
    for (int region = 0; region < t.settings.regions.count; region++) {
        int inside = 0;
        for (int i = 0; i < included->count; i++)
            inside += is_centred_in(&t, 1 + region, included->items[i].box);
        ck_assert_int_gt(inside, 0);
        ck_assert_int_eq(got.frames->in_area[1 + region], inside);
    }
}
END_TEST

TEST_CASE(detect_job)
{
    ON_EVERY_BACKEND(tests, describes_the_check_image_as_opencv_does,
                     reports_every_window_of_every_scale_as_the_oracle_scores_it,
                     covers_the_heights_between_the_limits,
                     searches_narrow_pixels_as_square_ones_and_reports_stored_ones,
                     resizing_that_makes_pixels_square_is_not_corrected_again,
                     finds_nothing_in_frames_smaller_than_the_object,
                     has_the_same_bits_whatever_the_batch_and_the_pass,
                     searches_more_scales_than_a_pass_holds, each_model_finds_what_it_would_alone,
                     a_score_on_the_threshold_is_a_hit, a_detection_lies_where_its_centre_does);
    tcase_add_test(tests, default_heights_do_not_depend_on_the_size_of_the_frame);
}
