#include <locale.h>
#include <string.h>

#include "cli/console.h"
#include "cli/progress.h"
#include "io/units.h"
#include "test/support/random.h"
#include "test/support/suite.h"

static const char *line_of(int64_t done, int64_t total, double seconds, int width)
{
    static char line[VF_PROGRESS_SIZE];
    vf_progress_line(&(vf_progress){ .total = total, .done = done }, seconds, width, line);
    return line;
}

START_TEST(progress_shows_what_is_known_and_fits)
{
    ck_assert_str_eq(line_of(250, 1000, 25, 76),
                     " 25% [=====               ]  1:15 left  frame 250 of 1000  10.0 fps");
    ck_assert_str_eq(line_of(250, 1000, 25, 20), " 25%  1:15 left");
    ck_assert_str_eq(line_of(250, 0, 4000, 76), "1:06:40  frame 250  0.06 fps");
    ck_assert_str_eq(line_of(250, 249, 1, 76), "0:01  frame 250  250 fps");
}
END_TEST

START_TEST(a_batch_counts_running_jobs_and_not_skipped_ones)
{
    vf_batch_progress batch = {
        .total = 100, .ended = 52, .skipped = 50, .failed = 1, .frames = 200
    };
    vf_batch_progress_add(&batch, &(vf_progress){ .total = 100, .done = 50 });
    char line[VF_PROGRESS_SIZE];
    vf_batch_progress_line(&batch, 10, 76, line);
    ck_assert_str_eq(line,
                     " 52% [==========          ]  52 of 100 jobs  3:10 left  1 failed  25.0 fps");
    vf_batch_progress_line(&(vf_batch_progress){ .total = 2 }, 1, 40, line);
    ck_assert_str_eq(line, "  0%  0 of 2 jobs  0.00 fps");
}
END_TEST

START_TEST(progress_never_wraps)
{
    test_random random = { 1 };
    for (int i = 0; i < 2000; i++) {
        const int width = test_between(&random, 1, 300), most = 1 << test_between(&random, 0, 30);
        const char *line = line_of(test_between(&random, 1, most), test_between(&random, 0, most),
                                   test_uniform(&random, 0.1, 1e5), width);
        ck_assert_int_le((int)strlen(line), width);
    }
}
END_TEST

START_TEST(quantities_carry_when_they_round_up)
{
    ck_assert_str_eq(vf_clock_text(59.6).text, "1:00");
    ck_assert_str_eq(vf_clock_text(3599.6).text, "1:00:00");
    ck_assert_str_eq(vf_rounded_text(9.999).text, "10.0");
    ck_assert_str_eq(vf_count_text(1, "pair").text, "1 pair");
}
END_TEST

static const char *escaped(const char *text, bool terminal)
{
    static char shown[128];
    FILE *out = fmemopen(shown, sizeof shown, "w");
    vf_write_escaped(out, text, terminal);
    fclose(out);
    return shown;
}

START_TEST(a_terminal_gets_only_printable_text)
{
    ck_assert_ptr_nonnull(setlocale(LC_CTYPE, "C.UTF-8"));
    const char *name = "é\033\n\xc2\x9b\xff\xe2\x82";
    ck_assert_str_eq(escaped(name, true), "é\\x1b\\x0a\\xc2\\x9b\\xff\\xe2\\x82");
    ck_assert_str_eq(escaped(name, false), "é\033\\x0a\xc2\x9b\xff\xe2\x82");
}
END_TEST

START_TEST(frames_passed_over_count_but_do_not_set_the_pace)
{
    const vf_progress resumed = { .total = 1000, .done = 100, .skipped = 400 };
    char line[VF_PROGRESS_SIZE];
    vf_progress_line(&resumed, 10, 60, line);
    ck_assert_str_eq(line, " 50%  0:50 left  frame 500 of 1000  10.0 fps");
    vf_batch_progress batch = { .total = 1 };
    vf_batch_progress_add(&batch, &resumed);
    ck_assert_double_eq(batch.under_way, 0.5);
    ck_assert_int_eq(batch.frames, 100);
}
END_TEST

TEST_CASE(report)
{
    tcase_add_test(tests, progress_shows_what_is_known_and_fits);
    tcase_add_test(tests, a_batch_counts_running_jobs_and_not_skipped_ones);
    tcase_add_test(tests, progress_never_wraps);
    tcase_add_test(tests, quantities_carry_when_they_round_up);
    tcase_add_test(tests, a_terminal_gets_only_printable_text);
    tcase_add_test(tests, frames_passed_over_count_but_do_not_set_the_pace);
}
