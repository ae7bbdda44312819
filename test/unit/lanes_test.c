/* How jobs share the machine. */
#include <stdatomic.h>

#include "cli/vflow/batch/appetite.h"
#include "cli/vflow/batch/lanes.h"
#include "test/support/random.h"
#include "test/support/suite.h"

enum { SEATS = 8, JOBS_EACH = 100 };

static const vf_size tiny = { 340, 256 }, hd = { 1920, 1080 }, vast = { 16384, 8192 };
static vf_config config;

static void configure(const char *threads)
{
    const char *words[] = { "a", "--flow", "out", "--device", "cpu", "--threads", threads, NULL };
    vf_error err;
    ck_assert_int_eq(vf_config_parse(words, false, &config, &err), VF_OK);
}

START_TEST(larger_frames_take_more_seats)
{
    configure("16");
    const vf_machine machine = { &config, 16, .cards = _i, .card_bytes = SIZE_MAX };
    ck_assert_int_eq(vf_seats_for(&machine, tiny), 1);
    ck_assert_int_eq(vf_seats_for(&machine, hd), 4);
    ck_assert_int_eq(vf_seats_for(&machine, vast), 16);
    /* It is the analysed frame that needs the memory. */
    config.settings.framing.size = vast;
    ck_assert_int_eq(vf_seats_for(&machine, tiny), 16);
    config.jobs = 16;
    ck_assert_int_eq(vf_seats_for(&machine, vast), 1);
}
END_TEST

START_TEST(a_busy_card_runs_fewer_jobs_at_once)
{
    configure("16");
    const size_t free_bytes = 500 << 20;
    const vf_machine machine = { &config, 16, .cards = 1, .card_bytes = free_bytes };
    /* A 1080p job and its ring take over 150 MB, so four would not fit. */
    ck_assert_int_le(16 / vf_seats_for(&machine, hd), 2);
    ck_assert_int_le(16 / vf_seats_for(&machine, tiny), 4);
}
END_TEST

START_TEST(the_last_jobs_get_more_decoder_threads)
{
    configure("16");
    const vf_machine machine = { &config, 16, .cards = 1, .card_bytes = SIZE_MAX };
    ck_assert_int_eq(vf_decoder_cpus(&machine, 1, tiny, 100), 1);
    ck_assert_int_eq(vf_decoder_cpus(&machine, 4, hd, 100), 4);
    ck_assert_int_eq(vf_decoder_cpus(&machine, 1, tiny, 1), 8);
    ck_assert_int_eq(vf_decoder_cpus(&machine, 1, vast, 0), 1);
    const vf_machine alone = { &config, 1, .cards = 1, .card_bytes = SIZE_MAX };
    ck_assert_int_eq(vf_decoder_cpus(&alone, 1, vast, 0), 16);
}
END_TEST

static vf_lanes *lanes;
static atomic_int seats_taken;
static atomic_bool overfull, shared;

static void *run_jobs(void *random)
{
    for (int i = 0; i < JOBS_EACH; i++) {
        const vf_size sizes[] = { tiny, tiny, hd, vast };
        vf_claim claim = { .lanes = lanes };
        vf_claim_seats(&claim, sizes[test_between(random, 0, 3)], VF_SOURCE_FILE);
        vf_backend *be;
        vf_share share;
        vf_error err;
        if (vf_claim_lane(&claim, sizes[test_between(random, 0, 3)], &be, &share, &err) != VF_OK)
            ck_abort_msg("%s", err.message);

        if (atomic_fetch_add(&seats_taken, claim.seats) + claim.seats > SEATS)
            overfull = true;
        be->batch_pixels = (size_t)random;
        sched_yield();
        if (be->batch_pixels != (size_t)random)
            shared = true;
        atomic_fetch_sub(&seats_taken, claim.seats);
        vf_claim_release(&claim);
    }
    return NULL;
}

START_TEST(any_mix_of_sizes_gets_through_and_never_overfills)
{
    configure("8");
    vf_pool *pool;
    vf_error err;
    const char *fallback;
    ck_assert_int_eq(vf_pool_open(1, &pool, &err), VF_OK);
    ck_assert_int_eq(
        vf_lanes_open(&config, true, pool, (vf_width){ SEATS, 0, SEATS }, &lanes, &err), VF_OK);
    ck_assert_int_eq(vf_lanes_settle(lanes, &fallback, &err), VF_OK);

    pthread_t threads[SEATS];
    test_random randoms[SEATS];
    for (int i = 0; i < SEATS; i++) {
        randoms[i] = (test_random){ (unsigned)i + 1 };
        ck_assert_int_eq(pthread_create(&threads[i], NULL, run_jobs, &randoms[i]), 0);
    }
    for (int i = 0; i < SEATS; i++)
        pthread_join(threads[i], NULL);
    ck_assert(!overfull && !shared);
    ck_assert(vf_lanes_close(lanes));
    vf_pool_close(pool);
}
END_TEST

TEST_CASE(lanes)
{
    tcase_add_loop_test(tests, larger_frames_take_more_seats, 0, 2);
    tcase_add_test(tests, a_busy_card_runs_fewer_jobs_at_once);
    tcase_add_test(tests, the_last_jobs_get_more_decoder_threads);
    tcase_add_test(tests, any_mix_of_sizes_gets_through_and_never_overfills);
}
