/* What vflow says of its libraries and devices. The emulated build has CUDA 13.0, with kernels for
 * the compute capabilities 7.2, 8.6 and 9.0. */
#include <libavutil/avutil.h>
#include <stdlib.h>

#include "test/cli/clip.h"
#include "test/cli/program.h"
#include "test/cli/results.h"

static const char *emulated(const char *variables, const char *arguments)
{
    const outcome run = finish_vflow(start_emulated(variables, arguments));
    ck_assert_int_eq(run.status, 0);
    ck_assert_str_eq(run.err, "");
    return run.out.data;
}

/* All that follows the CPU's line. */
static const char *gpus(const char *variables)
{
    return strchr(emulated(variables, "--list-devices"), '\n') + 1;
}

START_TEST(the_version_names_ffmpeg_and_cuda)
{
    const char *version = vflow("--version").out.data;
    ck_assert_int_eq(count_lines(version), 3);
    assert_contains(version, text_of("\nFFmpeg %s\nCUDA ", av_version_info()));
}
END_TEST

START_TEST(the_cpu_is_listed_as_a_run_names_it)
{
    setenv("CUDA_VISIBLE_DEVICES", "", 1);
    const char *list = vflow("--list-devices").out.data;
    char set[32];
    ck_assert_int_eq(sscanf(list, "cpu %31[^,]", set), 1);
    ck_assert_int_eq(count_lines(list), 2);
    assert_contains(list, "\ncuda     none: ");

    write_clip("a.y4m", (texture_clip){ .frames = 2 });
    assert_contains(vflow_exits(0, "a.y4m --measure diff --device cpu --verbose").err, set);
}
END_TEST

START_TEST(the_version_names_the_driver)
{
    assert_contains(emulated("EMU_DRIVER=13020", "--version"), "\nCUDA 13.0, driver for 13.2\n");
    assert_contains(emulated("EMU_DRIVER=0", "--version"), "\nCUDA 13.0, no driver\n");
}
END_TEST

START_TEST(each_card_has_a_line)
{
    ck_assert_str_eq(gpus("EMU_CARDS=2"),
                     "cuda:0   emulated GPU, 2.15 GB, compute capability 9.0\n"
                     "cuda:1   emulated GPU, 2.15 GB, compute capability 9.0\n");
}
END_TEST

static const struct {
    const char *variables, *reason;
} lacks[] = {
    { "EMU_DRIVER=0", "no NVIDIA driver is installed" },
    { "EMU_DRIVER=12040",
      "the NVIDIA driver is too old: it supports CUDA 12.4, and this build has 13.0" },
    { "EMU_CARDS=0", "no CUDA-capable device is detected" },
};

START_TEST(the_list_says_why_there_is_no_card)
{
    ck_assert_str_eq(gpus(lacks[_i].variables), text_of("cuda     none: %s\n", lacks[_i].reason));
}
END_TEST

static const struct {
    int capability;
    bool usable;
} kinds[] = { { 70, false }, { 75, true }, { 87, false }, { 120, true } };

START_TEST(a_card_runs_jobs_unless_the_list_says_otherwise)
{
    const char *variables = text_of("EMU_CAPABILITY=%d", kinds[_i].capability);
    ck_assert_int_eq(!strstr(gpus(variables), "; unusable: "), kinds[_i].usable);

    write_clip("a.y4m", (texture_clip){ .frames = 2 });
    const outcome run = finish_vflow(start_emulated(variables, "a.y4m --measure diff"));
    ck_assert_int_eq(run.status, !kinds[_i].usable);
    ck_assert_int_eq(!strstr(run.err, "this build has no kernels for"), kinds[_i].usable);
    if (!kinds[_i].usable)
        ck_assert_int_eq(count_lines(run.err), 1);

    const outcome automatic =
        finish_vflow(start_emulated(variables, "a.y4m --measure diff --device auto"));
    ck_assert_int_eq(automatic.status, 0);
    assert_contains(automatic.out.data, "\"frames\":2,");
    ck_assert_int_eq(!strstr(automatic.err, "running on the CPU: this build has no kernels"),
                     kinds[_i].usable);
}
END_TEST

PROGRAM_CASE(devices)
{
    tcase_add_test(tests, the_version_names_ffmpeg_and_cuda);
    tcase_add_test(tests, the_cpu_is_listed_as_a_run_names_it);
    if (!has_emulated_vflow()) {
        test_skip(2 + COUNT(lacks) + COUNT(kinds),
                  "listing GPUs needs test/vflow-emulated beside vflow");
        return;
    }
    tcase_add_test(tests, the_version_names_the_driver);
    tcase_add_test(tests, each_card_has_a_line);
    tcase_add_loop_test(tests, the_list_says_why_there_is_no_card, 0, COUNT(lacks));
    tcase_add_loop_test(tests, a_card_runs_jobs_unless_the_list_says_otherwise, 0, COUNT(kinds));
}
