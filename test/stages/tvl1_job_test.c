/* Whole jobs of TV-L1. */
#include "test/oracle/film.h"
#include "test/oracle/tvl1.h"
#include "test/stages/flow_job.h"

static flow_job job_of(vf_size size, int levels, int warps, int iterations)
{
    flow_job job = { .settings = { .algo = VF_ALGO_TVL1,
                                   .levels = levels,
                                   .warps = warps,
                                   .iterations = iterations } };
    for (int i = 0; i < COUNT(job.frames); i++)
        job.frames[i] = oracle_film_frame(size, i);
    return job;
}

static void expect_near_the_oracle(const flow_job *job, double median, double mean)
{
    const job_fields got = reference_flow_of(job, 1);
    for (int d = 0; d < VF_DIRECTIONS; d++) {
        const oracle_image distances = oracle_distances(
            got.at[0][d], oracle_tvl1(job->frames[d], job->frames[1 - d], &job->settings));
        ck_assert_double_gt(oracle_share_within(distances, median), 0.5);
        ck_assert_double_le(oracle_mean(distances), mean);
    }
    oracle_free_images();
}

static const struct {
    vf_size size;
    int levels;
} pyramids[] = {
    { { 1, 1 }, 5 },   { { 15, 9 }, 5 },  /* a frame is used however small it is */
    { { 19, 40 }, 5 }, { { 40, 19 }, 5 }, /* 15.2 is too small for a level */
    { { 20, 41 }, 5 }, { { 41, 20 }, 5 }, /* but 16 is not */
    { { 62, 53 }, 1 }, { { 62, 53 }, 4 }, /* the setting is the limit */
    { { 62, 53 }, 9 },                    /* the sides are, and they round with each remainder */
};

/* With so few iterations, each level leaves its mark on the result. */
START_TEST(levels_match_the_oracle)
{
    const flow_job job = job_of(pyramids[_i].size, pyramids[_i].levels, 1, 3);
    expect_near_the_oracle(&job, 1e-5, 1e-5);
}
END_TEST

START_TEST(defaults_match_the_oracle)
{
    const flow_job job =
        job_of((vf_size){ 75, 53 }, VF_TVL1_LEVELS, VF_TVL1_WARPS, VF_TVL1_ITERATIONS);
    expect_near_the_oracle(&job, 1e-4, 1e-3);
}
END_TEST

START_TEST(backward_flow_is_that_of_the_frames_swapped)
{
    const flow_job job = job_of((vf_size){ 45, 34 }, 3, 2, 40);
    const flow_job swapped = { job.settings, { job.frames[1], job.frames[0] } };
    ck_assert(same_field(reference_flow_of(&job, 1).at[0][VF_BACKWARD],
                         reference_flow_of(&swapped, 1).at[0][VF_FORWARD]));
    oracle_free_images();
}
END_TEST

START_TEST(identical_frames_have_no_flow)
{
    const vf_size size = { 45, 34 };
    flow_job job = job_of(size, VF_TVL1_LEVELS, VF_TVL1_WARPS, VF_TVL1_ITERATIONS);
    job.frames[1] = job.frames[0];
    const job_fields got =
        flow_of(&job, (job_manner){ test_backend(_i), test_pool(), 1, .batch = 1, FORWARD });
    ck_assert_double_eq(
        oracle_largest(oracle_distances(got.at[0][VF_FORWARD], oracle_new_flow(size))), 0);
    oracle_free_images();
}
END_TEST

/* Full batches are played back from a recorded schedule, in which the pairs take other courses. */
START_TEST(any_batches_and_directions_have_the_same_bits)
{
    static const unsigned directions[] = { FORWARD, BOTH_WAYS, BACKWARD };
    flow_job job = job_of((vf_size){ 45, 34 }, 3, 2, 25);
    job.frames[2] = job.frames[1];
    for (int i = 0; i < COUNT(directions); i++)
        expect_reference_bits(&job, (job_manner){ test_backend(_i), test_pool(), JOB_PAIRS,
                                                  .batch = i + 1, directions[i] });
    oracle_free_images();
}
END_TEST

/* Wide and tall enough for the CPU to cut it both ways. */
START_TEST(sharing_a_pair_out_changes_no_bit)
{
    const flow_job job = job_of((vf_size){ 499, 67 }, 1, 1, 21);
    expect_reference_bits(&job,
                          (job_manner){ test_backend(_i), test_pool(), 1, .batch = 1, FORWARD });
    oracle_free_images();
}
END_TEST

/* The oracle faces the baseline, and the tests of bits extend that to every back end. */
TEST_CASE(tvl1_job)
{
    tcase_add_loop_test(tests, levels_match_the_oracle, 0, COUNT(pyramids));
    tcase_add_test(tests, defaults_match_the_oracle);
    tcase_add_test(tests, backward_flow_is_that_of_the_frames_swapped);
    ON_EVERY_BACKEND(tests, identical_frames_have_no_flow,
                     any_batches_and_directions_have_the_same_bits,
                     sharing_a_pair_out_changes_no_bit);
}
