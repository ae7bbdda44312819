/* Whole jobs whose sink asks for the analysed frames. */
#include <string.h>
#include <unistd.h>

#include "core/analyses/detect/detect.h"
#include "core/analyses/flow/flow.h"
#include "core/analyses/picture/picture.h"
#include "core/graph/pipeline.h"
#include "core/maths.h"
#include "test/stages/backends.h"
#include "test/support/random.h"
#include "test/support/settings.h"
#include "test/support/source.h"

enum { FRAMES = 30, BATCH = 4 };

typedef struct {
    vf_sink sink;
    vf_settings settings;
    vf_size sizes[FRAMES];
    bool sizes_vary;
    size_t available; /* what the back end is to say of its memory, unless 0 */
    int seen;
    double found[FRAMES]; /* a sum over all that is said of the detections */
    vf_error err;
} viewing;

/* A slow encoder leaves results waiting while later frames are analysed. */
static vf_status dawdle(vf_sink *sink, const vf_result *result, void **work, vf_error *err)
{
    (void)sink, (void)work, (void)err;
    if (result->index % 5 == 0)
        usleep(1000);
    return VF_OK;
}

static vf_status view(vf_sink *sink, const vf_result *result, void *work, vf_error *err)
{
    (void)work, (void)err;
    viewing *v = (viewing *)sink;
    const int frame = v->seen++;
    const vf_size whole = v->sizes[frame];
    const vf_rect asked = v->settings.framing.crop;
    const vf_rect crop = asked.width ? asked : (vf_rect){ 0, 0, whole.width, whole.height };
    ck_assert(result->index == frame && result->stamp.number == frame);
    ck_assert_mem_eq(&result->geometry.crop, &crop, sizeof crop);
    ck_assert(vf_same_size(result->geometry.size, (vf_size){ crop.width, crop.height }));

    const int *counts = vf_data_of(result, &vf_detection_counts_output);
    const vf_value found = vf_value_of(result, &vf_detections_output);
    v->found[frame] = counts ? counts[1] : 0;
    for (size_t i = 0; i < found.count; i++) {
        const vf_detection d = ((const vf_detection *)found.data)[i];
        v->found[frame] += d.score + d.box.x + 3 * d.box.y + 5 * d.box.width + 7 * d.box.height;
    }

    const uint8_t *got = vf_data_of(result, &vf_picture_output);
    for (int y = 0; y < crop.height; y++)
        for (int x = 0; x < 3 * crop.width; x++)
            if (*got++ != test_source_pixel(whole, frame, crop.x + x / 3, crop.y + y))
                ck_abort_msg("frame %d is wrong at (%d, %d)", frame, x / 3, y);
    return VF_OK;
}

static viewing *current;

static size_t available(vf_backend *be)
{
    (void)be;
    return current->available;
}

static vf_status run(viewing *v, vf_backend *be)
{
    v->sink = (vf_sink){ .encode = dawdle, .commit = view };
    vf_inputs_add(&v->sink.inputs, &vf_picture_output, VF_ON_HOST);
    test_source film;
    test_source_init(&film, v->sizes[0], FRAMES);
    film.source.sizes_vary = v->sizes_vary;
    film.sizes = v->sizes;
    vf_job job = { .share = { .host = 1, .device = 1 },
                   .settings = &v->settings,
                   .source = &film.source,
                   .sinks = (vf_sink *[]){ &v->sink },
                   .sink_count = 1 };
    ck_assert_int_eq(vf_geometry_of(&v->settings.framing, v->sizes[0], &job.geometry, &v->err),
                     VF_OK);

    const vf_backend honest = *be;
    vf_device_ops ops = *be->ops;
    ops.available = v->available ? available : ops.available;
    be->ops = &ops;
    be->batch_pixels = BATCH * vf_area(job.geometry.size);
    current = v;
    const vf_status status = vf_run(&job, be, test_pool(), &(vf_job_report){ 0 }, &v->err);
    current = NULL;
    *be = honest;
    ck_assert_int_eq(film.released, film.read);
    return status;
}

static void expect_every_frame(viewing *v, vf_backend *be)
{
    ck_assert_msg(run(v, be) == VF_OK, "%s", v->err.message);
    ck_assert_int_eq(v->seen, FRAMES);
}

/* Runs of one size, some of them longer than a batch. */
static viewing of_many_sizes(int seed)
{
    test_random random = { (uint64_t)seed };
    viewing v = { .settings = new_settings(), .sizes_vary = true };
    for (int i = 0; i < FRAMES;) {
        const int width = test_between(&random, 8, 50), height = test_between(&random, 8, 30);
        const int length = test_between(&random, 0, 1) ? 1 : test_between(&random, 2, BATCH + 2);
        for (const int end = vf_min(i + length, FRAMES); i < end; i++)
            v.sizes[i] = (vf_size){ width, height };
    }
    return v;
}

/* With a step of 0 there is no flow. */
START_TEST(frames_get_their_pictures_with_or_without_pairs)
{
    for (int step = 0; step <= 2 * BATCH; step += 3) {
        viewing v = { .settings = new_settings() };
        v.settings.step = vf_max(step, 1);
        *VF_SETTINGS_OF(&v.settings, flow) =
            (vf_flow_settings){ VF_ALGO_HS, .alpha = 0.02, .levels = 1, .warps = 1,
                                .iterations = 1 };
        if (step > 0)
            enable(&v.settings, &vf_flow_analysis);
        for (int i = 0; i < FRAMES; i++)
            v.sizes[i] = (vf_size){ 19, 7 };
        expect_every_frame(&v, test_backend(_i));
    }
}
END_TEST

START_TEST(each_frame_keeps_its_own_size)
{
    for (int seed = 0; seed < 6; seed++) {
        viewing v = of_many_sizes(seed);
        if (seed % 3 == 0)
            v.settings.framing.crop = (vf_rect){ 2, 1, 5, 7 };
        expect_every_frame(&v, test_backend(_i));
    }
}
END_TEST

/* Random weights, which find something in every frame that holds their window. */
static vf_settings detecting(void)
{
    static const vf_point corner[] = { { 0, 0 }, { 40, 0 }, { 0, 40 } };
    static float weights[36];
    static const vf_model model = { .hog = { .window = { 16, 16 },
                                             .block = { 16, 16 },
                                             .stride = { 8, 8 },
                                             .cell = { 8, 8 },
                                             .bins = 9,
                                             .sigma = 4,
                                             .clip = 0.2F },
                                    .object = { 0, 0, 16, 16 },
                                    .min_height = 16,
                                    .weights = weights };
    test_random random = { 1 };
    for (int i = 0; i < COUNT(weights); i++)
        weights[i] = (float)test_uniform(&random, 0, 1);
    vf_settings settings = new_settings();
    settings.regions = (vf_polygons){ { { "corner", corner, COUNT(corner) } }, 1 };
    enable(&settings, &vf_detect_analysis);
    *VF_SETTINGS_OF(&settings, detect) = (vf_detect_settings){ { .items = { model }, .count = 1 },
                                                               .scale_step = 1.3,
                                                               .nms = VF_DEFAULT_NMS };
    return settings;
}

START_TEST(detections_do_not_depend_on_the_sizes_of_other_frames)
{
    static const vf_size sizes[] = { { 40, 33 }, { 9, 9 }, { 70, 24 } };
    vf_backend *be = test_backend((int)vf_cpu_best_isa());
    viewing mixed = { .settings = detecting(), .sizes_vary = true };
    for (int i = 0; i < FRAMES; i++)
        mixed.sizes[i] = sizes[i * i / 40 % COUNT(sizes)];
    expect_every_frame(&mixed, be);

    for (int s = 0; s < COUNT(sizes); s++) {
        viewing alike = { .settings = mixed.settings };
        for (int i = 0; i < FRAMES; i++)
            alike.sizes[i] = sizes[s];
        expect_every_frame(&alike, be);
        ck_assert_int_eq(alike.found[0] > 0, sizes[s].width >= 16);
        for (int i = 0; i < FRAMES; i++)
            if (vf_same_size(mixed.sizes[i], sizes[s]))
                ck_assert_double_eq(mixed.found[i], alike.found[i]);
    }
}
END_TEST

START_TEST(frames_before_one_that_is_too_large_are_committed)
{
    viewing v = of_many_sizes(1);
    v.available = 1 << 20;
    v.sizes[11] = (vf_size){ 400, 300 };
    ck_assert_int_eq(run(&v, test_backend(_i)), VF_ERR_MEMORY);
    ck_assert_ptr_nonnull(strstr(v.err.message, "synthetic: "));
    ck_assert_ptr_nonnull(strstr(v.err.message, "400x300 need"));
    ck_assert_int_eq(v.seen, 11);
}
END_TEST

TEST_CASE(picture_job)
{
    ON_EVERY_BACKEND(tests, frames_get_their_pictures_with_or_without_pairs,
                     each_frame_keeps_its_own_size,
                     frames_before_one_that_is_too_large_are_committed);
    tcase_add_test(tests, detections_do_not_depend_on_the_sizes_of_other_frames);
}
