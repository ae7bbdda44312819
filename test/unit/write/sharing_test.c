/* What jobs that run at once have in common, and the exact lists of their files. */
#include <errno.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "io/directory.h"
#include "io/store/series.h"
#include "test/support/random.h"
#include "test/support/settings.h"
#include "test/support/suite.h"
#include "test/unit/write/rig.h"

enum { THREADS = 4, ROUNDS = 300 };

typedef struct {
    pthread_t thread;
    char path[32];
    vf_records *records;
    int failures;
} worker;

static void *fail_jobs(void *argument)
{
    const vf_job_outcome failure = { .status = VF_JOB_FAILED, .error = "why" };
    worker *w = argument;
    for (int i = 0; i < ROUNDS; i++) {
        vf_directory directory;
        vf_error err;
        w->failures +=
            vf_directory_lock(&directory, w->path, ".lock", strlen("out"), w->path, &err) != VF_OK;
        vf_directory_close(&directory);
        w->failures += vf_records_end(w->records, w->path, &failure, &err) != VF_OK;
    }
    return NULL;
}

START_TEST(jobs_share_parents_and_records)
{
    const vf_settings settings = new_settings();
    const vf_write_settings output = { .json = "json", .csv = "csv" };
    const vf_listing batch = { .is_batch = true };
    const vf_recorded_settings recorded = { 0 };
    vf_records *records;
    vf_error err;
    ck_assert_int_eq(vf_records_open(&settings, &output, &recorded, &batch, NULL, &records, &err),
                     VF_OK);
    worker workers[THREADS];
    for (int i = 0; i < THREADS; i++) {
        workers[i] = (worker){ .records = records };
        snprintf(workers[i].path, sizeof workers[i].path, "out/a/b/%d", i);
        ck_assert_int_eq(pthread_create(&workers[i].thread, NULL, fail_jobs, &workers[i]), 0);
    }
    for (int i = 0; i < THREADS; i++) {
        pthread_join(workers[i].thread, NULL);
        ck_assert_int_eq(workers[i].failures, 0);
    }
    ck_assert_int_eq(vf_records_close(records, true, &err), VF_OK);
    ck_assert_str_eq(listing("out"), "");
    ck_assert_int_eq(count_lines(read_file("json").data), THREADS * ROUNDS);
    ck_assert_int_eq(count_lines(read_file("csv").data), 1);
}
END_TEST

/* As on an SMB share, while the flag is set. */
static bool is_smb;

int flock(int fd, int operation)
{
    const int result = (int)syscall(SYS_flock, fd, operation);
    if (result != 0 && errno == EWOULDBLOCK && is_smb)
        errno = EACCES;
    return result;
}

START_TEST(a_lock_that_smb_refuses_is_held)
{
    rig first = rig_job(), second = rig_job();
    first.wanted.json = "json";
    second.wanted.json = _i ? "json" : NULL;
    is_smb = true;
    ck_assert_int_eq(rig_open(&first), VF_OK);
    ck_assert_int_eq(rig_open(&second), VF_ERR_OUTPUT);
    is_smb = false;
    ck_assert_str_eq(second.err.message,
                     text_of("%s: another vflow is writing there", _i ? "json" : "out"));
    ck_assert_int_eq(rig_close(&first, VF_JOB_FAILED), VF_OK);
}
END_TEST

START_TEST(a_bitmap_holds_its_numbers_and_no_others)
{
    enum { NUMBERS = 700 };
    test_random random = { 1 };
    for (int round = 0; round < 200; round++) {
        bool added[NUMBERS] = { false };
        vf_bitmap bitmap = { 0 };
        const int every = test_between(&random, 1, 7), first = test_between(&random, 0, 600);
        for (int i = test_between(&random, 0, 30); i > 0; i--) {
            const int number = first + every * test_between(&random, 0, 12);
            ck_assert(vf_bitmap_add(&bitmap, number));
            added[number] = true;
        }
        vf_series series = { 0 };
        ck_assert(vf_bitmap_describe(&bitmap, &series));
        int wrong = 0;
        for (int number = 0; number < NUMBERS; number++)
            wrong += vf_series_holds(&series, number) != added[number] ||
                     vf_bitmap_holds(&bitmap, number) != added[number];
        ck_assert_int_eq(wrong, 0);
        free(series.present);
        free(bitmap.bits);
    }
}
END_TEST

START_TEST(an_unfinished_job_keeps_files_only_of_its_own_kind_of_device)
{
    rig r = rig_job();
    ck_assert(rig_open(&r) == VF_OK && rig_feed(&r, 2, 2) == VF_OK);
    ck_assert_int_eq(rig_close(&r, VF_JOB_INTERRUPTED), VF_OK);
    r.wanted.resume = true;
    r.device = _i ? "cuda" : "cpu";
    ck_assert_int_eq(rig_run(&r, 3), VF_OK);
    ck_assert_int_eq(r.written.files, _i ? 3 : 1);
}
END_TEST

START_TEST(a_second_interruption_still_owns_the_files_ahead)
{
    rig r = rig_job();
    ck_assert(rig_run(&r, 4) == VF_OK && remove("out/flow_000001.flo") == 0);
    r.wanted.resume = true;
    ck_assert(rig_open(&r) == VF_OK && rig_feed(&r, 2, 2) == VF_OK);
    ck_assert_int_eq(rig_close(&r, VF_JOB_INTERRUPTED), VF_OK);
    r.wanted.resume = false;
    ck_assert_int_eq(rig_run(&r, 1), VF_OK);
    ck_assert_str_eq(listing("out"), "flow_000000.flo vflow.json");
}
END_TEST

TEST_CASE(sharing)
{
    tcase_add_checked_fixture(tests, rig_enter, leave_scratch);
    tcase_add_test(tests, jobs_share_parents_and_records);
    tcase_add_loop_test(tests, a_lock_that_smb_refuses_is_held, 0, 2);
    tcase_add_test(tests, a_bitmap_holds_its_numbers_and_no_others);
    tcase_add_loop_test(tests, an_unfinished_job_keeps_files_only_of_its_own_kind_of_device, 0, 2);
    tcase_add_test(tests, a_second_interruption_still_owns_the_files_ahead);
}
