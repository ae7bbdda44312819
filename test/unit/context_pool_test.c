/* How jobs share the machine. */
#include <stdatomic.h>

#include "cli/vflow/batch/batch.h"
#include "cli/vflow/command_line.h"
#include "cli/vflow/context_pool.h"
#include "cli/vflow/estimate.h"
#include "core/graph/budget.h"
#include "test/support/random.h"
#include "test/support/suite.h"

enum { UNITS = 8, JOBS_EACH = 100 };

static const vf_size tiny = { 340, 256 }, hd = { 1920, 1080 }, vast = { 16384, 8192 };
static vf_config config;

static void configure(const char *threads)
{
    const char *words[] = { "a", "--flow", "out", "--device", "cpu", "--threads", threads, NULL };
    vf_error err;
    ck_assert_int_eq(vf_config_parse(words, false, &config, &err), VF_OK);
    config.memory = (vf_memory){ INFINITY, INFINITY };
}

START_TEST(larger_frames_get_a_larger_quota)
{
    configure("16");
    const vf_machine machine = { &config, 16, .gpus = _i, .gpu_bytes = SIZE_MAX };
    ck_assert_int_eq(vf_quota_for(&machine, tiny), 1);
    ck_assert_int_eq(vf_quota_for(&machine, hd), 4);
    ck_assert_int_eq(vf_quota_for(&machine, vast), 16);
    /* It is the analysed frame that needs the memory. */
    config.settings.framing.size = vast;
    ck_assert_int_eq(vf_quota_for(&machine, tiny), 16);
    config.jobs = 16;
    ck_assert_int_eq(vf_quota_for(&machine, vast), 1);
}
END_TEST

START_TEST(a_busy_gpu_runs_fewer_jobs_at_once)
{
    configure("16");
    const size_t free_bytes = 500 << 20;
    const vf_machine machine = { &config, 16, .gpus = 1, .gpu_bytes = free_bytes };
    /* A 1080p job and its ring take over 150 MB, so four would not fit. */
    ck_assert_int_le(16 / vf_quota_for(&machine, hd), 2);
    ck_assert_int_le(16 / vf_quota_for(&machine, tiny), 4);
}
END_TEST

START_TEST(the_last_jobs_get_more_decoder_threads)
{
    configure("16");
    const vf_machine machine = { &config, 16, .gpus = 1, .gpu_bytes = SIZE_MAX };
    ck_assert_int_eq(vf_decoder_cpus(&machine, 1, tiny, 100), 1);
    ck_assert_int_eq(vf_decoder_cpus(&machine, 4, hd, 100), 4);
    ck_assert_int_eq(vf_decoder_cpus(&machine, 1, tiny, 1), 8);
    ck_assert_int_eq(vf_decoder_cpus(&machine, 1, vast, 0), 1);
    const vf_machine alone = { &config, 1, .gpus = 1, .gpu_bytes = SIZE_MAX };
    ck_assert_int_eq(vf_decoder_cpus(&alone, 1, vast, 0), 16);
}
END_TEST

START_TEST(a_memory_limit_shrinks_every_use)
{
    configure("16");
    config.jobs = _i ? 16 : 0;
    config.settings.selection.every = 2; /* so that decoding ahead pays */
    const vf_machine machine = { &config, .units = 16 };
    int most_jobs = 16, most_cpus = 16;
    for (int megabytes = 16384; megabytes >= 256; megabytes /= 2) {
        const double limit = megabytes * 1e6;
        config.memory = (vf_memory){ limit, limit };
        const int quota = vf_quota_for(&machine, hd), jobs = 16 / quota;
        const int cpus = vf_decoder_cpus(&machine, 16, hd, 0);
        ck_assert(jobs <= most_jobs && cpus <= most_cpus && cpus >= 1);
        most_jobs = jobs;
        most_cpus = cpus;

        /* Flow at 1080p takes 90 MB at the least, and each further decoder thread 4 MB. */
        const vf_share share = vf_share_of(&machine, quota, hd);
        const double each = 90e6 + 4e6 * vf_decoder_cpus(&machine, quota, hd, 0) +
                            (double)vf_bytes_for_decoding(&config, share, false) +
                            vf_headroom_for(VF_BUDGET_QUEUE, share) +
                            vf_headroom_for(VF_BUDGET_BATCHES, share);
        ck_assert_double_lt(jobs * each, limit);
    }
    ck_assert(most_jobs == 1 && most_cpus == 1 && vf_max_opening_jobs(&config) <= 2);
}
END_TEST

/* Four files and four cameras, or eight URLs that may be either, with and without --jobs. */
START_TEST(live_inputs_and_files_share_one_limit)
{
    configure("4");
    config.jobs = _i & 1 ? 8 : 0;
    config.memory = (vf_memory){ 2e9, 2e9 };
    const char *names[] = { "a.mp4", "rtsp://camera", "http://server/a", "http://server/b" };
    vf_listed_job jobs[8];
    for (int i = 0; i < 8; i++)
        jobs[i] = (vf_listed_job){ .inputs = &names[(_i & 2) + i % 2] };
    vf_job_queues queues;
    vf_pool *pool;
    vf_context_pool *mixed;
    vf_error err;
    const vf_listing listing = { .jobs = jobs, .count = 8 };
    ck_assert_int_eq(vf_job_queues_make(&listing, config.jobs, &queues, &err), VF_OK);
    const vf_concurrency concurrency = vf_batch_concurrency(&config, &queues);
    ck_assert_int_eq(vf_pool_open(1, &pool, &err), VF_OK);
    ck_assert_int_eq(vf_context_pool_open(&config, false, pool, concurrency, &mixed, &err), VF_OK);

    vf_reservation reservations[8];
    double headroom = 0;
    for (int i = 0; i < 8; i++) {
        reservations[i] = (vf_reservation){ .contexts = mixed, .has_no_quota = i % 2 };
        vf_backend *be;
        vf_share share;
        ck_assert_int_eq(
            vf_reserve_context(&reservations[i], (vf_size){ 320, 240 }, &be, &share, &err), VF_OK);
        headroom += share.headroom;
    }
    ck_assert(headroom > 0.5e9 && headroom < 2e9);
    for (int i = 0; i < 8; i++)
        vf_reservation_release(&reservations[i]);
    ck_assert(vf_context_pool_close(mixed));
    vf_pool_close(pool);
    vf_job_queues_free(&queues);
}
END_TEST

START_TEST(only_a_job_that_cannot_fit_the_limit_is_refused)
{
    configure("16");
    config.memory = (vf_memory){ .limit = 200e6, .available = 0 };
    const vf_machine machine = { &config, .units = 16 };
    vf_error err;
    ck_assert_int_eq(vf_check_memory(&machine, hd, 20000000, &err), VF_OK);
    ck_assert_int_eq(vf_check_memory(&machine, hd, 200000000, &err), VF_ERR_MEMORY);
    ck_assert_int_eq(vf_check_memory(&machine, (vf_size){ 3840, 2160 }, 0, &err), VF_ERR_MEMORY);
    ck_assert_ptr_nonnull(strstr(err.message, "limit is 200 MB; raise it, or try --short-side"));
}
END_TEST

static vf_context_pool *contexts;
static atomic_int units_taken;
static atomic_bool overfull, shared;

static void *run_jobs(void *random)
{
    for (int i = 0; i < JOBS_EACH; i++) {
        const vf_size sizes[] = { tiny, tiny, hd, vast };
        vf_reservation reservation = { .contexts = contexts };
        vf_reserve_quota(&reservation, sizes[test_between(random, 0, 3)], VF_SOURCE_FILE);
        vf_backend *be;
        vf_share share;
        vf_error err;
        if (vf_reserve_context(&reservation, sizes[test_between(random, 0, 3)], &be, &share,
                               &err) != VF_OK)
            ck_abort_msg("%s", err.message);

        if (atomic_fetch_add(&units_taken, reservation.quota) + reservation.quota > UNITS)
            overfull = true;
        be->batch_pixels = (size_t)random;
        sched_yield();
        if (be->batch_pixels != (size_t)random)
            shared = true;
        atomic_fetch_sub(&units_taken, reservation.quota);
        vf_reservation_release(&reservation);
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
    ck_assert_int_eq(vf_context_pool_open(&config, true, pool,
                                          (vf_concurrency){ .files = UNITS, .total = UNITS },
                                          &contexts, &err),
                     VF_OK);
    ck_assert_int_eq(vf_context_pool_wait(contexts, &fallback, &err), VF_OK);

    pthread_t threads[UNITS];
    test_random randoms[UNITS];
    for (int i = 0; i < UNITS; i++) {
        randoms[i] = (test_random){ (unsigned)i + 1 };
        ck_assert_int_eq(pthread_create(&threads[i], NULL, run_jobs, &randoms[i]), 0);
    }
    for (int i = 0; i < UNITS; i++)
        pthread_join(threads[i], NULL);
    ck_assert(!overfull && !shared);
    ck_assert(vf_context_pool_close(contexts));
    vf_pool_close(pool);
}
END_TEST

TEST_CASE(context_pool)
{
    tcase_add_loop_test(tests, larger_frames_get_a_larger_quota, 0, 2);
    tcase_add_test(tests, a_busy_gpu_runs_fewer_jobs_at_once);
    tcase_add_test(tests, the_last_jobs_get_more_decoder_threads);
    tcase_add_loop_test(tests, a_memory_limit_shrinks_every_use, 0, 2);
    tcase_add_loop_test(tests, live_inputs_and_files_share_one_limit, 0, 4);
    tcase_add_test(tests, only_a_job_that_cannot_fit_the_limit_is_refused);
    tcase_add_test(tests, any_mix_of_sizes_gets_through_and_never_overfills);
}
