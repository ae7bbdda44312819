/* --resume, and two writers at once. Every result is held against that of an uninterrupted run. */
#include <fcntl.h>
#include <ftw.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "test/cli/clip.h"
#include "test/cli/program.h"
#include "test/cli/results.h"
#include "test/support/random.h"

#define ALL_OUTPUTS " --flow out --json r.json --csv r.csv"

static const texture_clip pan = { .frames = 5, .u = 1 }, tilt = { .frames = 3, .v = 2 };

static struct stat about(const char *path)
{
    struct stat file;
    ck_assert_msg(stat(path, &file) == 0, "%s is missing", path);
    return file;
}

static void set_time(const char *path, struct timespec time)
{
    ck_assert_int_eq(utimensat(AT_FDCWD, path, (struct timespec[]){ time, time }, 0), 0);
}

/* Ruins an input, but not its size or time, so that only a job that opens it can tell. */
static void corrupt(const char *path)
{
    const struct stat before = about(path);
    ck_assert(truncate(path, 0) == 0 && truncate(path, before.st_size) == 0);
    set_time(path, before.st_mtim);
}

/* A file that is written again loses the mark. */
static void mark(const char *path)
{
    set_time(path, (struct timespec){ .tv_sec = 1 });
}

static bool is_marked(const char *path)
{
    return about(path).st_mtime == 1;
}

static void assert_same_tree(const char *got, const char *want)
{
    if (!S_ISDIR(about(want).st_mode)) {
        ck_assert_msg(same_files(got, want), "%s differs from %s", got, want);
        return;
    }
    ck_assert_str_eq(listing(got), listing(want));
    char *names = keep(strdup(listing(want)));
    for (const char *name; (name = strsep(&names, " ")) && *name;)
        assert_same_tree(text_of("%s/%s", got, name), text_of("%s/%s", want, name));
}

static int compare_lines(const void *a, const void *b)
{
    return strcmp(*(char *const *)a, *(char *const *)b);
}

static char **sorted_lines(const char *path, int count)
{
    char *text = read_file(path).data, **lines = keep(calloc((size_t)count + 1, sizeof *lines));
    ck_assert_int_eq(count_lines(text), count);
    for (int i = 0; i <= count; i++)
        lines[i] = strsep(&text, "\n");
    qsort(lines, (size_t)count + 1, sizeof *lines, compare_lines);
    return lines;
}

/* Jobs may come in any order. */
static void assert_same_lines(const char *got, const char *want)
{
    const int count = count_lines(read_file(want).data);
    char **a = sorted_lines(got, count), **b = sorted_lines(want, count);
    for (int i = 0; i <= count; i++)
        ck_assert_str_eq(a[i], b[i]);
}

static int remove_entry(const char *path, const struct stat *file, int type, struct FTW *walk)
{
    (void)file, (void)type, (void)walk;
    return remove(path);
}

static void remove_tree(const char *path)
{
    ck_assert(!exists(path) || nftw(path, remove_entry, 8, FTW_DEPTH | FTW_PHYS) == 0);
}

/* Runs the command afresh, with out, r.json and r.csv kept under other names meanwhile. */
static void assert_like_uninterrupted(int status, const char *arguments)
{
    static const char *const outputs[] = { "out", "r.json", "r.csv" };
    for (int i = 0; i < COUNT(outputs); i++)
        rename(outputs[i], text_of("got_%s", outputs[i]));
    vflow_exits(status, arguments);
    for (int i = 0; i < COUNT(outputs); i++) {
        const char *got = text_of("got_%s", outputs[i]);
        if (exists(outputs[i]))
            (i == 0 ? assert_same_tree : assert_same_lines)(got, outputs[i]);
        remove_tree(outputs[i]);
        rename(got, outputs[i]);
    }
}

static const char *state_of(const char *folder)
{
    json_t *manifest = json_load_file(text_of("%s/vflow.json", folder), 0, NULL);
    const char *state = text_of("%s", string_of(manifest, "state"));
    json_decref(manifest);
    return state;
}

static void write_videos(void)
{
    ck_assert(mkdir("in", 0777) == 0 && mkdir("in/stills", 0777) == 0);
    write_clip("in/a.y4m", pan);
    write_clip("in/b.y4m", tilt);
    for (int i = 1; i <= 3; i++)
        write_image(text_of("in/stills/%d.pgm", i), pan, i, 255);
}

START_TEST(finished_jobs_are_not_opened)
{
    static const char *const outputs[] = {
        " --flow out",
        ALL_OUTPUTS,
        " --flow out --csv r.csv",
        " --measure flow --json r.json --csv r.csv",
        " --flow out --stack --size 401x300 --flow-format npy,color --frames 2",
        " --measure flow --csv r.csv",
        " --measure flow --csv r.csv --json -",
    };
    write_videos();
    write_clip("in/cut.y4m", pan);
    ck_assert_int_eq(truncate("in/cut.y4m", about("in/cut.y4m").st_size - 100), 0);
    vflow_exits(_i == 4 ? 0 : 3, text_of("in%s", outputs[_i]));
    const char *witness = exists("r.csv") ? "r.csv" : "out/a/vflow.json";
    mark(witness);
    corrupt("in/a.y4m");
    corrupt("in/cut.y4m");
    corrupt("in/stills/2.pgm");
    /* A device that cannot be started shows that none is. */
    const outcome run =
        vflow_exits(_i == 4 ? 0 : 3, text_of("in%s --resume --device cuda:99", outputs[_i]));
    assert_contains(run.err, _i == 4 ? "4 skipped" : "1 partial, 0 failed, 3 skipped");
    ck_assert(_i == 4 || strstr(run.err, "in/cut.y4m: warning: truncated after frame 3"));
    ck_assert(is_marked(witness));
}
END_TEST

START_TEST(a_stream_gets_its_numbers_once_and_then_hears_of_the_skip)
{
    write_clip("a.y4m", pan);
    vflow("a.y4m --flow out");
    mark("out/flow_000000.flo");
    for (int i = 0; i < 2; i++) {
        const char *command =
            text_of("./a.y4m --flow out --measure %s --resume", i ? "diff" : "flow");
        ck_assert_int_eq(count_lines(vflow(command).out.data), pan.frames + 2);
        ck_assert_str_eq(
            vflow(command).out.data,
            "{\"type\":\"end\",\"input\":\"./a.y4m\",\"frames\":0,\"status\":\"skipped\"}\n");
    }
    ck_assert(is_marked("out/flow_000000.flo"));
}
END_TEST

START_TEST(a_changed_input_is_done_again)
{
    const char *command = _i ? "in/stills/%d.pgm" ALL_OUTPUTS : "in" ALL_OUTPUTS;
    write_videos();
    vflow_exits(0, command);
    for (int change = 0; change < 3; change++) {
        if (change == 0)
            write_clip("in/a.y4m", tilt);
        write_image(text_of("in/stills/%d.pgm", 2 * change), tilt, change, 255);
        vflow_exits(0, text_of("%s --resume", command));
        assert_like_uninterrupted(0, command);
    }
}
END_TEST

START_TEST(changed_settings_are_refused_by_name)
{
    static const char *const commands[] = { "in --flow out --csv r.csv",
                                            "in --measure flow --json r.json",
                                            "in --measure flow --csv r.csv" };
    const char *command = commands[_i];
    write_videos();
    vflow_exits(0, command);
    const char *records = _i == 1 ? "r.json" : "r.csv";
    mark(records);
    vflow_refuses(1, "--preset was balanced and is now fast",
                  text_of("%s --resume --preset fast", command));
    vflow_refuses(1, "--short-side was not in use",
                  text_of("%s --resume --short-side 64", command));
    ck_assert(is_marked(records));
    vflow_exits(0, text_of("%s --resume --preset fast --overwrite", command));
    assert_like_uninterrupted(0, text_of("%s --preset fast", command));
}
END_TEST

START_TEST(changed_settings_are_spelt_as_they_are_typed)
{
    static const struct {
        const char *before, *now, *said;
    } changes[] = {
        { "--flow out", "--flow out --flow-format flo,npy",
          "--flow-format was flo,color and is now flo,npy;" },
        { "--flow out", "--flow out --backward", "--backward was not in use and is now in use;" },
        { "--tensor out", "--tensor out --offset 1,2.5,-3",
          "--offset was 0,0,0 and is now 1,2.5,-3;" },
        { "--diff out --ignore 0,0,9,0,9,9.5", "--diff out",
          "--ignore was 0,0,9,0,9,9.5 and is now not in use;" },
        { "--diff out", "--diff out --region a=0,0,9,0,9,9 --region b=1,1,8,1,8,8",
          "and is now a=0,0,9,0,9,9 b=1,1,8,1,8,8;" },
        { "--measure diff --csv r.csv", "--measure detect --csv r.csv",
          "--measure was diff and is now detect;" },
    };
    write_clip("a.y4m", tilt);
    vflow(text_of("a.y4m %s", changes[_i].before));
    vflow_refuses(1, changes[_i].said, text_of("a.y4m --resume %s", changes[_i].now));
}
END_TEST

START_TEST(a_long_setting_is_cut_short)
{
    write_clip("a.y4m", tilt);
    vflow("a.y4m --diff out");
    vflow_refuses(1, "000...; put it back",
                  text_of("a.y4m --diff out --resume --region %0100d=0,0,9,0,9,9", 0));
}
END_TEST

START_TEST(only_missing_files_are_made_and_leading_pairs_are_not_analysed)
{
    write_clip("a.y4m", (texture_clip){ .frames = 9, .u = 1 });
    vflow("a.y4m --flow out --step 2");
    ck_assert(unlink("out/flow_000004.png") == 0 && truncate("out/flow_000005.flo", 0) == 0);
    mark("out/flow_000004.flo");
    mark("out/flow_000006.png");
    const outcome run = vflow_exits(0, "a.y4m --flow out --step 2 --resume --verbose");
    assert_contains(run.err, "3 pairs");
    ck_assert(is_marked("out/flow_000004.flo") && is_marked("out/flow_000006.png"));
    assert_like_uninterrupted(0, "a.y4m --flow out --step 2");
}
END_TEST

START_TEST(missing_records_are_made_without_touching_the_files)
{
    write_videos();
    vflow_exits(0, "in --stack" ALL_OUTPUTS);
    mark("out/a/flow.npy");
    ck_assert(unlink("r.json") == 0 && unlink("r.csv") == 0);
    vflow_exits(0, "in --stack --resume" ALL_OUTPUTS);
    for (int i = 0; i < 2; i++) {
        const char *records = i ? "r.csv" : "r.json";
        ck_assert_int_eq(truncate(records, about(records).st_size - 9), 0);
        const outcome run = vflow_exits(0, "in --stack --resume" ALL_OUTPUTS);
        assert_contains(run.err, "2 skipped");
        assert_like_uninterrupted(0, "in --stack" ALL_OUTPUTS);
    }
    /* What a kill leaves between a job's last write and its tidying up. */
    write_text("out/a/.lock.vflow-part", "");
    vflow_exits(0, "in --stack --resume --flow out");
    ck_assert_str_eq(listing("out/a"), "flow.npy vflow.json");
    ck_assert(is_marked("out/a/flow.npy"));
}
END_TEST

START_TEST(a_table_of_other_settings_is_not_taken_for_ours)
{
    write_videos();
    vflow_exits(0, "in --flow out --csv r.csv");
    vflow_exits(0, "in --measure flow --preset fast --csv r.csv");
    vflow_refuses(1, "r.csv: cannot resume", "in --flow out --csv r.csv --resume");
    vflow_exits(0, "in --flow out --csv r.csv --resume --overwrite");
    assert_like_uninterrupted(0, "in --flow out --csv r.csv");
}
END_TEST

START_TEST(hidden_records_count_only_with_their_rows)
{
    const char *command = "in --measure flow --csv r.csv";
    write_videos();
    vflow_exits(0, command);
    char *rows = read_file("r.csv").data;
    *strrchr(rows, '.') = '0';
    write_text("r.csv", rows);
    assert_contains(vflow_exits(0, text_of("%s --resume", command)).err, " 2 skipped");
    assert_like_uninterrupted(0, command);
    ck_assert_int_eq(unlink(".r.csv.vflow"), 0);
    assert_contains(vflow_exits(0, text_of("%s --resume", command)).err, " 0 skipped");
    assert_like_uninterrupted(0, command);
    ck_assert_int_eq(unlink("r.csv"), 0);
    vflow_exits(0, text_of("%s --resume --preset fast", command));
    assert_like_uninterrupted(0, text_of("%s --preset fast", command));
}
END_TEST

START_TEST(only_a_file_of_csv_has_hidden_records_and_they_do_not_grow)
{
    write_videos();
    vflow_exits(0, "in --csv - --json r.json --resume");
    vflow_exits(0, "in --csv /dev/null --resume");
    ck_assert_str_eq(listing("."), ".stderr .stdout in r.json");
    vflow("in/b.y4m --csv a.csv");
    for (int i = 0; i < 3; i++)
        vflow("in/a.y4m --csv a.csv");
    ck_assert_int_eq(count_lines(read_file(".a.csv.vflow").data), 4);
}
END_TEST

START_TEST(another_directory_loses_no_records)
{
    const char *output = _i ? "--json ../r" : "--csv ../r";
    write_videos();
    ck_assert(mkdir("other", 0777) == 0 && chdir("in") == 0);
    vflow_exits(0, text_of("a.y4m b.y4m %s", output));
    const int lines = count_lines(read_file("../r").data);
    mark("../r");
    ck_assert_int_eq(chdir("../other"), 0);
    vflow(text_of("../in/a.y4m %s --resume", output));
    write_clip("b.y4m", pan);
    vflow_refuses(1, "another input called b.y4m", text_of("b.y4m %s", output));
    ck_assert(is_marked("../r"));

    vflow(text_of("../in/a.y4m %s", output));
    ck_assert_int_eq(count_lines(read_file("../r").data), lines);
    vflow(text_of("b.y4m %s --resume --overwrite", output));
    ck_assert_int_eq(count_lines(read_file("../r").data), lines + pan.frames - tilt.frames);
}
END_TEST

START_TEST(odd_names_keep_their_records)
{
    static const char *const names[] = { "a\xfe.y4m", "a\xff.y4m", "a\ufffd.y4m", "=\"b,\n.y4m" };
    for (int i = 0; i < COUNT(names); i++)
        write_clip(names[i], (texture_clip){ .frames = 2 + i, .u = 1 });
    const char *command = _i ? "*.y4m --measure flow --json r.json --csv r.csv"
                             : "*.y4m --measure flow --json r.json";
    vflow_exits(0, command);
    write_clip(names[1], tilt);
    const outcome run = vflow_exits(0, text_of("%s --resume", command));
    /* A table cannot tell the first three apart. */
    assert_contains(run.err, _i ? "1 skipped" : "3 skipped");
    assert_like_uninterrupted(0, command);
}
END_TEST

START_TEST(failures_of_a_batch_replace_their_earlier_records)
{
    write_text("a.mp4", "no");
    write_text("b.mp4", "no");
    for (int i = 0; i < 2; i++) {
        const char *file = _i ? "out/r.json" : "r.json";
        vflow_exits(1, text_of("a.mp4 b.mp4 --flow out --json %s %s", file, i ? "--resume" : ""));
        json_t *records = parse_records(read_file(file).data);
        ck_assert_uint_eq(json_array_size(records), 2);
        ck_assert_str_eq(string_of(records, "1.status"), "failed");
    }
}
END_TEST

START_TEST(a_full_disk_is_resumed)
{
    const char *command = "a.y4m --flow out --stack --flow-format npy,color";
    write_clip("a.y4m", (texture_clip){ .frames = 80, .u = 1 });
    limit_next_files(78 * 8 * WIDTH * HEIGHT);
    vflow_refuses(1, "out/flow.npy", command);
    ck_assert(!exists("out") || strcmp(state_of("out"), "failed") == 0);
    vflow(text_of("%s --resume", command));
    assert_like_uninterrupted(0, command);
}
END_TEST

START_TEST(a_second_writer_is_refused)
{
    write_clip("a.y4m", pan);
    ck_assert_int_eq(mkfifo("pipe", 0600), 0);
    const pid_t first = start_vflow("pipe" ALL_OUTPUTS);
    FILE *camera = fopen("pipe", "we");
    put_clip(camera, (texture_clip){ .frames = 40, .u = 1 });
    fflush(camera);
    while (!exists("out/flow_000001.flo"))
        usleep(1000);
    vflow_refuses(1, "out: another vflow", "a.y4m --flow out --overwrite");
    vflow_refuses(1, "r.json: another vflow", "a.y4m --json r.json");
    vflow_refuses(1, "r.csv: another vflow", "a.y4m --csv r.csv --resume");
    kill(first, _i ? SIGKILL : SIGINT);
    finish_vflow(first);
    fclose(camera);
    ck_assert_str_eq(state_of("out"), _i ? "running" : "interrupted");
    vflow("a.y4m --overwrite" ALL_OUTPUTS);
    assert_like_uninterrupted(0, "a.y4m" ALL_OUTPUTS);
}
END_TEST

START_TEST(a_foreign_file_in_a_gap_is_kept)
{
    write_clip("a.y4m", (texture_clip){ .frames = 10, .u = 1 });
    const char *command = "a.y4m --flow out --flow-format flo --fps 4";
    vflow(command);
    ck_assert(exists("out/flow_000003.flo") && !exists("out/flow_000002.flo"));
    write_text("out/flow_000002.flo", "mine");
    const bytes manifest = read_file("out/vflow.json");
    vflow(command);
    ck_assert_str_eq(read_file("out/flow_000002.flo").data, "mine");
    ck_assert(same_bytes(read_file("out/vflow.json"), manifest));
    corrupt("a.y4m");
    vflow(text_of("%s --resume", command));
}
END_TEST

START_TEST(no_job_replaces_another_jobs_input)
{
    write_videos();
    vflow_exits(0, "in/a.y4m in/b.y4m --flow out");
    const char *inputs = "in/a.y4m in/b.y4m out/a/flow_000000.png out/a/flow_000001.png";
    mark("out/a/flow_000000.png");
    const outcome run = vflow_exits(3, text_of("%s --flow out", inputs));
    assert_contains(run.err, "is an input");
    vflow_refuses(2, "is a video or an image", text_of("%s --json out/a/flow_000000.png", inputs));
    ck_assert(is_marked("out/a/flow_000000.png"));
}
END_TEST

/* Some of the runs that are killed have other settings. */
START_TEST(kills_change_nothing)
{
    static const char *const outputs[] = { " --flow out --fps 7", ALL_OUTPUTS,
                                           " --flow out --stack --flow-format npy,xy --csv r.csv",
                                           " --measure flow --json r.json --csv r.csv",
                                           " --measure flow --csv r.csv" };
    enum { JOBS = 5, KILLS = 10 };
    test_random random = { (uint64_t)_i };
    write_videos();
    write_clip("in/one.y4m", (texture_clip){ .frames = 1 });
    for (int i = 0; i < JOBS; i++)
        write_clip(text_of("in/%d.y4m", i), (texture_clip){ .frames = 25, .u = i });
    const char *command = text_of("in --jobs 2%s", outputs[_i % COUNT(outputs)]);
    for (int i = 0; i < KILLS; i++) {
        const char *other = test_between(&random, 0, 4) ? "" : "--preset fast";
        const pid_t process = start_vflow(text_of("%s --resume --overwrite %s", command, other));
        usleep((useconds_t)test_between(&random, 0, 120000));
        kill(process, test_between(&random, 0, 2) ? SIGKILL : SIGINT);
        finish_vflow(process);
    }
    vflow_exits(3, text_of("%s --resume --overwrite", command));
    assert_like_uninterrupted(3, command);
}
END_TEST

/* The records are edited to look like those of a vflow whose default was another. */
START_TEST(a_changed_default_is_no_other_setting)
{
    write_clip("a.y4m", pan);
    vflow("a.y4m --measure flow --json r.json");
    char *records = read_file("r.json").data, *number = strstr(records, "\"every\":1");
    ck_assert_ptr_nonnull(number);
    strchr(number, ':')[1] = '9';
    write_text("r.json", records);
    corrupt("a.y4m");
    vflow("a.y4m --measure flow --json r.json --resume");
    ck_assert_str_eq(read_file("r.json").data, records);
    vflow_refuses(1, "was 9 and is now 5", "a.y4m --measure flow --json r.json --resume --every 5");
}
END_TEST

START_TEST(a_setting_may_lose_its_decimal_point)
{
    write_clip("a.y4m", pan);
    vflow("a.y4m --max-flow 7" ALL_OUTPUTS);
    char *records = read_file("r.json").data, *number = strstr(records, "\"max_flow\":7.0");
    ck_assert_ptr_nonnull(number);
    memset(strchr(number, '.'), ' ', 2);
    write_text("r.json", records);
    corrupt("a.y4m");
    vflow("a.y4m --max-flow 7 --resume" ALL_OUTPUTS);
    vflow_refuses(1, "was 7 and is now 7.5", "a.y4m --max-flow 7.5 --resume" ALL_OUTPUTS);
}
END_TEST

PROGRAM_CASE(resume)
{
    tcase_add_loop_test(tests, finished_jobs_are_not_opened, 0, 7);
    tcase_add_test(tests, a_stream_gets_its_numbers_once_and_then_hears_of_the_skip);
    tcase_add_loop_test(tests, a_changed_input_is_done_again, 0, 2);
    tcase_add_loop_test(tests, changed_settings_are_refused_by_name, 0, 3);
    tcase_add_loop_test(tests, changed_settings_are_spelt_as_they_are_typed, 0, 6);
    tcase_add_test(tests, a_long_setting_is_cut_short);
    tcase_add_test(tests, only_missing_files_are_made_and_leading_pairs_are_not_analysed);
    tcase_add_test(tests, missing_records_are_made_without_touching_the_files);
    tcase_add_test(tests, a_table_of_other_settings_is_not_taken_for_ours);
    tcase_add_test(tests, hidden_records_count_only_with_their_rows);
    tcase_add_test(tests, only_a_file_of_csv_has_hidden_records_and_they_do_not_grow);
    tcase_add_loop_test(tests, another_directory_loses_no_records, 0, 3);
    tcase_add_loop_test(tests, odd_names_keep_their_records, 0, 2);
    tcase_add_loop_test(tests, failures_of_a_batch_replace_their_earlier_records, 0, 2);
    tcase_add_test(tests, a_full_disk_is_resumed);
    tcase_add_loop_test(tests, a_second_writer_is_refused, 0, 2);
    tcase_add_test(tests, a_foreign_file_in_a_gap_is_kept);
    tcase_add_test(tests, no_job_replaces_another_jobs_input);
    tcase_add_loop_test(tests, kills_change_nothing, 0, 5);
    tcase_add_test(tests, a_changed_default_is_no_other_setting);
    tcase_add_test(tests, a_setting_may_lose_its_decimal_point);
}
