/* Whole jobs of Dense Inverse Search, on a camera that pans across a scene. */
#include <math.h>

#include "test/stages/flow_job.h"
#include "test/support/random.h"

/* The first three are just large enough for their presets to stop where they do on large frames. */
static const struct shot {
    vf_flow_preset preset;
    vf_size size;
    vf_point pan; /* from one frame to the next */
    double contrast;
} shots[] = {
    { VF_PRESET_FAST, { 203, 195 }, { 13.4, -7.7 }, 40 },
    { VF_PRESET_BALANCED, { 197, 193 }, { -11.3, 9.6 }, 40 },
    { VF_PRESET_BEST, { 75, 53 }, { 5.6, 3.3 }, 40 },
    { VF_PRESET_BALANCED, { 37, 18 }, { 0, 0 }, 0 },
    { VF_PRESET_FAST, { 3, 1 }, { 0, 0 }, 40 },
};

/* Noise at three scales, so that every level has something to match. */
static double scene_at(oracle_image noise, double x, double y)
{
    double sum = 128;
    for (int scale = 3; scale <= 27; scale *= 3)
        sum += oracle_bilinear(noise, x / scale + scale, y / scale + scale, oracle_mirror);
    return sum;
}

static flow_job job_of(const struct shot *shot)
{
    const oracle_image noise = oracle_new_image(shot->size);
    test_random random = { 1 };
    EACH_PIXEL (shot->size, x, y)
        AT(noise, x, y) = test_uniform(&random, -shot->contrast, shot->contrast);

    flow_job job = { .settings = { .algo = VF_ALGO_DIS, .preset = shot->preset } };
    for (int i = 0; i < COUNT(job.frames); i++) {
        job.frames[i] = oracle_new_image(shot->size);
        EACH_PIXEL (shot->size, x, y)
            AT(job.frames[i], x, y) =
                floor(scene_at(noise, x - i * shot->pan.x, y - i * shot->pan.y));
    }
    return job;
}

static void try_each_shot(job_manner how)
{
    for (int i = 0; i < COUNT(shots); i++) {
        const flow_job job = job_of(&shots[i]);
        expect_reference_bits(&job, how);
        oracle_free_images();
    }
}

START_TEST(both_ways_have_the_same_bits_anywhere)
{
    try_each_shot((job_manner){ test_backend(_i), test_pool(), JOB_PAIRS, .batch = 2, BOTH_WAYS });
}
END_TEST

START_TEST(forward_alone_has_the_same_bits_anywhere)
{
    try_each_shot((job_manner){ test_backend(_i), test_pool(), 1, .batch = 1, FORWARD });
}
END_TEST

START_TEST(backward_alone_has_the_same_bits_anywhere)
{
    try_each_shot((job_manner){ test_backend(_i), test_pool(), 2, .batch = 2, BACKWARD });
}
END_TEST

/* Also at the pixels that leave the frame. The tests above extend this to every back end. */
START_TEST(finds_the_pan)
{
    const struct shot *shot = &shots[_i];
    const flow_job job = job_of(shot);
    const job_fields got = reference_flow_of(&job, JOB_PAIRS);
    for (int d = 0; d < VF_DIRECTIONS; d++) {
        const oracle_flow truth = oracle_new_flow(shot->size);
        EACH_PIXEL (shot->size, x, y) {
            AT(truth.u, x, y) = d == VF_FORWARD ? shot->pan.x : -shot->pan.x;
            AT(truth.v, x, y) = d == VF_FORWARD ? shot->pan.y : -shot->pan.y;
        }
        for (int pair = 0; pair < JOB_PAIRS; pair++) {
            const oracle_image errors = oracle_distances(got.at[pair][d], truth);
            ck_assert_double_lt(oracle_mean(errors), 0.25);
            ck_assert_double_lt(oracle_largest(errors), 1.5);
        }
    }
    oracle_free_images();
}
END_TEST

TEST_CASE(dis_job)
{
    ON_EVERY_BACKEND(tests, both_ways_have_the_same_bits_anywhere,
                     forward_alone_has_the_same_bits_anywhere,
                     backward_alone_has_the_same_bits_anywhere);
    tcase_add_loop_test(tests, finds_the_pan, 0, COUNT(shots));
}
