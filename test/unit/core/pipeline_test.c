#include <string.h>

#include "core/frame/tone.h"
#include "core/graph/queue.h"
#include "test/support/random.h"
#include "test/support/suite.h"
#include "test/unit/core/trial.h"

enum { SEEDS = 12 };

/* The step may exceed the batch and the length, and the estimate of the length may be wrong. */
static trial_plan random_plan(int seed, trial_fault fault)
{
    test_random random = { (uint64_t)(seed * 8) + fault };
    trial_plan plan = { .fault = fault };
    plan.length = test_between(&random, 1, seed % 3 ? 90 : 6);
    plan.step = test_between(&random, 1, seed % 2 ? 3 : 20);
    plan.batch = test_between(&random, 1, seed % 5 ? 8 : 70);
    plan.cpus = test_between(&random, 1, 6);
    plan.expected_frames = seed % 4 ? 0 : test_between(&random, 1, 2 * plan.length);
    plan.fault_at = test_between(&random, 0, plan.length - 1);
    return plan;
}

static void expect_completion(trial_outcome outcome, trial_plan plan)
{
    ck_assert_msg(outcome.status == VF_OK, "%s", outcome.err.message);
    ck_assert_int_eq(outcome.report.frames, plan.length);
}

static void expect_failure(trial_outcome outcome, vf_status status, const char *message)
{
    ck_assert_int_eq(outcome.status, status);
    ck_assert_str_eq(outcome.err.message, message);
}

START_TEST(every_frame_comes_once_in_order_with_its_pair)
{
    trial_plan plan = random_plan(_i, FAULT_NONE);
    plan.without_flow = _i % 10 == 9;
    expect_completion(trial_run(plan), plan);
}
END_TEST

START_TEST(with_nothing_to_spare_a_job_runs_in_its_least_memory)
{
    trial_plan plan = random_plan(_i, FAULT_NONE);
    plan.headroom = 1;
    const trial_outcome tight = trial_run(plan);
    expect_completion(tight, plan);
    ck_assert_int_eq(tight.report.batch, 1);

    plan.headroom = 0;
    plan.batch = plan.cpus = 1;
    ck_assert_uint_lt(tight.report.device_bytes, trial_run(plan).report.device_bytes);
}
END_TEST

START_TEST(the_longest_step_works_with_the_largest_batch)
{
    const trial_plan plan = {
        .length = VF_MAX_STEP + 150, .step = VF_MAX_STEP, .batch = 1000, .cpus = 2
    };
    expect_completion(trial_run(plan), plan);
}
END_TEST

START_TEST(all_that_a_failing_source_gave_is_committed)
{
    const trial_plan plan = random_plan(_i, FAULT_READ);
    const trial_outcome outcome = trial_run(plan);
    expect_failure(outcome, VF_ERR_INPUT, "cannot read");
    ck_assert_int_eq(outcome.report.frames, plan.fault_at);
}
END_TEST

START_TEST(nothing_is_committed_from_a_failed_batch_on)
{
    const trial_plan plan = {
        .length = 60, .step = 1, .batch = 4, .cpus = 3, .fault = FAULT_DEVICE, .fault_at = _i
    };
    const trial_outcome outcome = trial_run(plan);
    expect_failure(outcome, VF_ERR_DEVICE, "cannot analyse");
    ck_assert_int_le(outcome.report.frames, _i ? _i * plan.batch - plan.step : 0);
}
END_TEST

START_TEST(nothing_is_committed_from_a_failed_encoding_on)
{
    const trial_plan plan = random_plan(_i, FAULT_ENCODE);
    const trial_outcome outcome = trial_run(plan);
    expect_failure(outcome, VF_ERR_OUTPUT, "cannot encode");
    ck_assert_int_le(outcome.report.frames, plan.fault_at);
}
END_TEST

START_TEST(a_failed_commit_is_the_last)
{
    const trial_plan plan = random_plan(_i, FAULT_COMMIT);
    const trial_outcome outcome = trial_run(plan);
    expect_failure(outcome, VF_ERR_OUTPUT, "cannot commit");
    ck_assert_int_eq(outcome.report.frames, plan.fault_at);
}
END_TEST

START_TEST(an_interrupt_stops_the_job_and_its_reader)
{
    trial_plan plan = random_plan(_i, FAULT_INTERRUPT);
    plan.length = 5000;
    const trial_outcome outcome = trial_run(plan);
    expect_failure(outcome, VF_ERR_INTERRUPTED, "interrupted");
    ck_assert_int_eq(outcome.report.frames, plan.fault_at + 1);
    ck_assert_int_lt(outcome.read, plan.length);
}
END_TEST

START_TEST(a_slow_sink_holds_the_reader_back)
{
    /* Frames so large that one fills the queue, and then so small that only their number does. */
    const int queued = _i ? VF_QUEUE_CAPACITY : 1;
    const trial_plan plan = { .length = 400,
                              .step = 1,
                              .batch = 2,
                              .cpus = 2,
                              .slow_sink = true,
                              .frame_bytes = _i ? 1 : 1 << 30 };
    const trial_outcome outcome = trial_run(plan);
    expect_completion(outcome, plan);
    /* The reader and the ingest each have a frame in hand. */
    ck_assert_int_le(outcome.most_held, queued + 2);
    ck_assert_int_le(outcome.most_ahead, queued + 2 + (VF_MAX_SLOTS + 1) * plan.batch + plan.step);
}
END_TEST

/* The sender waits for results, so these hang if a batch has to fill or waiting takes a CPU. */
static const trial_plan live = { .length = 20, .step = 2, .batch = 8, .cpus = 1, .live = true };

START_TEST(a_live_source_gets_results_at_once)
{
    const trial_outcome outcome = trial_run(live);
    expect_completion(outcome, live);
    ck_assert_int_eq(outcome.report.batch, live.batch);
}
END_TEST

START_TEST(a_failure_ends_the_wait_for_a_live_source)
{
    trial_plan plan = live;
    plan.fault = FAULT_COMMIT;
    plan.fault_at = 5;
    expect_failure(trial_run(plan), VF_ERR_OUTPUT, "cannot commit");
}
END_TEST

static const trial_plan roomy = { .length = 40, .step = 1, .batch = 16, .cpus = 2 };

/* The back end says that memory is short, or else it only fails to give it. */
START_TEST(the_batch_shrinks_to_fit)
{
    const vf_job_report full = trial_run(roomy).report;
    ck_assert_int_eq(full.batch, roomy.batch);
    trial_plan plan = roomy;
    const size_t fixed = sizeof(vf_tone_tables), room = fixed + (full.device_bytes - fixed) / 3;
    *(_i ? &plan.reservable : &plan.available) = room;
    const trial_outcome outcome = trial_run(plan);
    expect_completion(outcome, plan);
    ck_assert_int_gt(outcome.report.batch, 1);
    ck_assert_uint_le(outcome.report.device_bytes, room);
}
END_TEST

START_TEST(a_job_that_cannot_fit_is_refused_before_it_reads)
{
    trial_plan plan = roomy;
    *(_i ? &plan.reservable : &plan.available) = 100;
    const trial_outcome outcome = trial_run(plan);
    ck_assert_int_eq(outcome.status, VF_ERR_MEMORY);
    ck_assert_ptr_nonnull(
        strstr(outcome.err.message, _i ? "cannot reserve" : "frames of 9x6 need 1 MB"));
    ck_assert_int_eq(outcome.read, 0);
}
END_TEST

TEST_CASE(pipeline)
{
    tcase_add_loop_test(tests, every_frame_comes_once_in_order_with_its_pair, 0, 5 * SEEDS);
    tcase_add_loop_test(tests, with_nothing_to_spare_a_job_runs_in_its_least_memory, 0, SEEDS);
    tcase_add_test(tests, the_longest_step_works_with_the_largest_batch);
    tcase_add_loop_test(tests, all_that_a_failing_source_gave_is_committed, 0, SEEDS);
    tcase_add_loop_test(tests, nothing_is_committed_from_a_failed_batch_on, 0, 4);
    tcase_add_loop_test(tests, nothing_is_committed_from_a_failed_encoding_on, 0, SEEDS);
    tcase_add_loop_test(tests, a_failed_commit_is_the_last, 0, SEEDS);
    tcase_add_loop_test(tests, an_interrupt_stops_the_job_and_its_reader, 0, SEEDS);
    tcase_add_loop_test(tests, a_slow_sink_holds_the_reader_back, 0, 2);
    tcase_add_test(tests, a_live_source_gets_results_at_once);
    tcase_add_test(tests, a_failure_ends_the_wait_for_a_live_source);
    tcase_add_loop_test(tests, the_batch_shrinks_to_fit, 0, 2);
    tcase_add_loop_test(tests, a_job_that_cannot_fit_is_refused_before_it_reads, 0, 2);
}
