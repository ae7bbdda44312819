/* Signals and closed pipes. Named pipes hold the program at a known point meanwhile. */
#include <signal.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "test/cli/clip.h"
#include "test/cli/program.h"
#include "test/cli/results.h"

enum { POLL_MICROSECONDS = 10000 };

static bool has_ended(pid_t process)
{
    siginfo_t about = { 0 };
    ck_assert_int_eq(waitid(P_PID, (id_t)process, &about, WEXITED | WNOHANG | WNOWAIT), 0);
    return about.si_pid != 0;
}

static bool catches(pid_t process, int number)
{
    const char *line = strstr(read_file(text_of("/proc/%d/status", process)).data, "SigCgt:");
    return line && strtoull(line + strlen("SigCgt:"), NULL, 16) >> (number - 1) & 1;
}

static long cpu_ticks(pid_t process)
{
    enum { FIELDS_BEFORE_USER_TIME = 12 };
    const char *field = strrchr(read_file(text_of("/proc/%d/stat", process)).data, ')');
    for (int i = 0; i < FIELDS_BEFORE_USER_TIME; i++)
        field = strchr(field, ' ') + 1;
    return strtol(field, NULL, 10);
}

/* Starts vflow with "pipe" among its arguments, and opens the other end. */
static FILE *start_with_pipe(const char *arguments, const char *mode, pid_t *process)
{
    ck_assert_int_eq(mkfifo("pipe", 0600), 0);
    *process = start_vflow(arguments);
    FILE *end = fopen("pipe", mode);
    ck_assert_ptr_nonnull(end);
    return end;
}

START_TEST(a_signal_leaves_only_whole_files)
{
    const int number = (int[]){ SIGINT, SIGTERM, SIGHUP }[_i];
    signal(SIGHUP, SIG_DFL);
    pid_t process;
    FILE *camera =
        start_with_pipe("- --flow out --flow-format flo --json a.json <pipe", "w", &process);
    put_clip(camera, (texture_clip){ .frames = 40, .u = 1 });
    fflush(camera);
    while (!exists("out/flow_000001.flo") && !has_ended(process))
        usleep(POLL_MICROSECONDS);
    kill(process, number);
    kill(process, number); /* as timeout(1) does */
    ck_assert_int_eq(finish_vflow(process).status, 128 + number);
    fclose(camera);

    json_t *records = parse_records(read_file("a.json").data);
    const int frames = (int)json_array_size(records) - 2;
    ck_assert_str_eq(string_of(records, text_of("%d.status", frames + 1)), "partial");
    const char *files = "";
    for (int i = 0; value_of(records, text_of("%d.flow", i + 1)); i++) {
        files = text_of("%sflow_%06d.flo ", files, i);
        assert_pan(read_flo(text_of("out/flow_%06d.flo", i)), 1, 0, 0.2);
    }
    ck_assert_str_eq(listing("out"), text_of("%svflow.json", files));
}
END_TEST

START_TEST(a_signal_ends_the_wait_for_a_first_frame)
{
    pid_t process;
    FILE *camera = start_with_pipe("pipe --flow out", "w", &process);
    kill(process, SIGINT);
    ck_assert_int_eq(finish_vflow(process).status, 130);
    ck_assert(!exists("out"));
    fclose(camera);
}
END_TEST

/* The pair would take hours, whether it comes from a file or waits behind a live source. */
START_TEST(a_signal_ends_a_slow_solver)
{
    const char *slow = "--size 2000x2000 --algo hs --iterations 100000 --warps 100 --device cpu";
    pid_t process;
    write_clip("a.y4m", (texture_clip){ .frames = 2 });
    const char *arguments = text_of("%s --flow out --json a.json %s", _i ? "pipe" : "a.y4m", slow);
    FILE *camera = _i ? start_with_pipe(arguments, "w", &process) : NULL;
    if (camera) {
        put_clip(camera, (texture_clip){ .frames = 40, .u = 1 });
        fflush(camera);
    } else {
        process = start_vflow(arguments);
    }
    while (cpu_ticks(process) < sysconf(_SC_CLK_TCK) / 2 && !has_ended(process))
        usleep(POLL_MICROSECONDS);
    kill(process, SIGTERM);
    ck_assert_int_eq(finish_vflow(process).status, 128 + SIGTERM);
    ck_assert(!exists("out/flow_000000.flo"));
    if (camera)
        fclose(camera);
}
END_TEST

/* As in a script's background job, or as a container's first process. */
START_TEST(a_signal_with_no_default_action_ends_the_listing)
{
    signal(SIGINT, SIG_IGN);
    pid_t process;
    FILE *list = start_with_pipe("--from pipe --flow out", "w", &process);
    kill(process, SIGINT);
    ck_assert_int_eq(finish_vflow(process).status, 130);
    fclose(list);
}
END_TEST

START_TEST(a_second_signal_kills)
{
    write_clip("a.y4m", (texture_clip){ .frames = 2 });
    pid_t process;
    /* One field is more than a pipe holds, and the reader takes no more than its start. */
    FILE *reader = start_with_pipe("a.y4m --size 640x480 --flow - >pipe", "r", &process);
    ck_assert_int_eq(fgetc(reader), 'P');
    for (; !has_ended(process); usleep(POLL_MICROSECONDS))
        kill(process, SIGTERM);
    ck_assert_int_eq(finish_vflow(process).status, -SIGTERM);
    fclose(reader);
}
END_TEST

START_TEST(a_signal_ends_a_write_to_a_stalled_reader)
{
    write_clip("a.y4m", (texture_clip){ .frames = 2 });
    pid_t process;
    /* With the messages in the same pipe, saying "interrupted" stalls too. */
    FILE *reader = start_with_pipe("a.y4m --size 640x480 --flow - >pipe 2>&1", "r", &process);
    ck_assert_int_eq(fgetc(reader), 'P');
    kill(process, SIGINT);
    ck_assert_int_eq(finish_vflow(process).status, 130);
    fclose(reader);
}
END_TEST

/* Nobody opens the other end of "lonely". */
START_TEST(a_signal_ends_the_wait_to_open_a_pipe)
{
    const char *use = (const char *[]){ "lonely --jobs 2", "a.y4m --json lonely" }[_i];
    write_clip("a.y4m", (texture_clip){ .frames = 2 });
    write_clip("b.y4m", (texture_clip){ .frames = 2 });
    ck_assert_int_eq(mkfifo("lonely", 0600), 0);
    const pid_t process = start_vflow(text_of("%s b.y4m --flow out", use));
    while (!(_i ? catches(process, SIGURG) : exists("out/b")) && !has_ended(process))
        usleep(POLL_MICROSECONDS);
    kill(process, SIGINT);
    ck_assert_int_eq(finish_vflow(process).status, 130);
}
END_TEST

START_TEST(a_signal_starts_no_more_jobs)
{
    write_clip("a.y4m", (texture_clip){ .frames = 2 });
    write_clip("z.y4m", (texture_clip){ .frames = 2 });
    pid_t process;
    FILE *camera = start_with_pipe("a.y4m pipe z.y4m --flow out --jobs 1", "w", &process);
    kill(process, SIGINT);
    const outcome run = finish_vflow(process);
    fclose(camera);
    ck_assert_int_eq(run.status, 130);
    assert_contains(run.err,
                    "1 done, 0 partial, 0 failed, 0 skipped, 1 interrupted, 1 not started");
    ck_assert_str_eq(listing("out"), "a");
}
END_TEST

START_TEST(a_closed_pipe_ends_a_batch_quietly)
{
    write_clip("z.y4m", (texture_clip){ .frames = 2 });
    ck_assert_int_eq(mkfifo("camera", 0600), 0);
    pid_t process;
    fclose(start_with_pipe("camera z.y4m --flow out --jobs 1 --json - >pipe", "r", &process));
    signal(SIGPIPE, SIG_IGN); /* vflow may end before it has read the clip */
    FILE *camera = fopen("camera", "w");
    put_clip(camera, (texture_clip){ .frames = 2 });
    fclose(camera);
    const outcome run = finish_vflow(process);
    ck_assert_int_eq(run.status, 128 + SIGPIPE);
    ck_assert_str_eq(run.err, "");
    ck_assert(!exists("out/z"));
}
END_TEST

START_TEST(a_closed_pipe_ends_it_quietly)
{
    write_clip("a.y4m", (texture_clip){ .frames = 30 });
    pid_t process;
    FILE *reader = start_with_pipe("a.y4m --device auto --flow - >pipe", "r", &process);
    ck_assert_int_eq(fgetc(reader), 'P');
    fclose(reader);
    const outcome run = finish_vflow(process);
    ck_assert_int_eq(run.status, 128 + SIGPIPE);
    ck_assert_str_eq(run.err, "");
}
END_TEST

START_TEST(an_ignored_hangup_stays_ignored)
{
    signal(SIGHUP, SIG_IGN);
    pid_t process;
    FILE *camera = start_with_pipe("pipe --flow out", "w", &process);
    kill(process, SIGHUP);
    put_clip(camera, (texture_clip){ .frames = 2 });
    fclose(camera);
    ck_assert_int_eq(finish_vflow(process).status, 0);
}
END_TEST

PROGRAM_CASE(stopping)
{
    tcase_add_loop_test(tests, a_signal_leaves_only_whole_files, 0, 3);
    tcase_add_test(tests, a_signal_ends_the_wait_for_a_first_frame);
    tcase_add_loop_test(tests, a_signal_ends_a_slow_solver, 0, 2);
    tcase_add_test(tests, a_signal_with_no_default_action_ends_the_listing);
    tcase_add_test(tests, a_second_signal_kills);
    tcase_add_test(tests, a_signal_ends_a_write_to_a_stalled_reader);
    tcase_add_loop_test(tests, a_signal_ends_the_wait_to_open_a_pipe, 0, 2);
    tcase_add_test(tests, a_signal_starts_no_more_jobs);
    tcase_add_test(tests, a_closed_pipe_ends_a_batch_quietly);
    tcase_add_test(tests, a_closed_pipe_ends_it_quietly);
    tcase_add_test(tests, an_ignored_hangup_stays_ignored);
}
