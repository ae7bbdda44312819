/* Many jobs in one process. */
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include "test/cli/clip.h"
#include "test/cli/program.h"
#include "test/cli/results.h"

static const texture_clip pan = { .frames = 3, .u = 1 };

/* in/0.y4m and so on, each with a motion and length of its own. */
static void write_clips(int count)
{
    ck_assert_int_eq(mkdir("in", 0777), 0);
    for (int i = 0; i < count; i++)
        write_clip(text_of("in/%d.y4m", i),
                   (texture_clip){ .frames = 2 + i % 3, .u = 0.25 * (i % 8) });
}

static void write_torn_clip(const char *path)
{
    write_clip(path, pan);
    ck_assert_int_eq(truncate(path, WIDTH * HEIGHT * 5 / 2), 0);
}

static json_t *records_of(json_t *records, const char *input)
{
    json_t *own = json_array();
    for (size_t i = 0; i < json_array_size(records); i++)
        if (strcmp(string_of(json_array_get(records, i), "input"), input) == 0)
            json_array_append(own, json_array_get(records, i));
    return own;
}

/* Asserts that the job has one end record, its last. */
static const char *status_of(json_t *records, const char *input)
{
    json_t *own = records_of(records, input);
    const int last = (int)json_array_size(own) - 1;
    ck_assert_msg(last >= 0, "%s has no records", input);
    for (int i = 0; i <= last; i++)
        ck_assert_int_eq(strcmp(string_of(own, text_of("%d.type", i)), "end") == 0, i == last);
    const char *status = text_of("%s", string_of(own, text_of("%d.status", last)));
    json_decref(own);
    return status;
}

START_TEST(results_are_those_of_each_job_alone)
{
    static const char *const ways[] = { "", "--jobs 1", "--jobs 5 --threads 2", "--threads 4" };
    enum { JOBS = 5 };
    write_clips(JOBS);
    json_t *records =
        parse_records(vflow(text_of("in --flow out --json - --quiet %s", ways[_i])).out.data);
    ck_assert_str_eq(listing("out"), "0 1 2 3 4");
    for (int i = 0; i < JOBS; i++) {
        const char *input = text_of("in/%d.y4m", i);
        const outcome alone = vflow(text_of("%s --flow alone%d --json -", input, i));
        json_t *own = records_of(records, input);
        ck_assert(json_equal(own, parse_records(alone.out.data)));
        json_decref(own);
        char *names = keep(strdup(listing(text_of("alone%d", i))));
        ck_assert_str_eq(listing(text_of("out/%d", i)), names);
        for (const char *name; (name = strsep(&names, " "));)
            ck_assert(same_files(text_of("out/%d/%s", i, name), text_of("alone%d/%s", i, name)));
    }
}
END_TEST

START_TEST(a_bad_file_fails_alone)
{
    write_clips(2);
    write_text("in/0b.mp4", "Remember to film something.\n");
    write_torn_clip("in/0c.y4m");
    const outcome run = vflow_exits(3, "in gone.mp4 --flow out --json -");
    json_t *records = parse_records(run.out.data);
    ck_assert_str_eq(status_of(records, "in/0.y4m"), "ok");
    ck_assert_str_eq(status_of(records, "in/0b.mp4"), "failed");
    ck_assert_str_eq(status_of(records, "in/0c.y4m"), "partial");
    ck_assert_str_eq(status_of(records, "in/1.y4m"), "ok");
    ck_assert_str_eq(status_of(records, "gone.mp4"), "failed");
    assert_contains(run.err, "vflow: in/0c.y4m: warning: ");
    assert_contains(run.err, "vflow: failed: in/0b.mp4\n");
    assert_contains(run.err, "vflow: failed: gone.mp4\n");
    assert_contains(run.err, "vflow: 5 jobs: 2 done, 1 partial, 2 failed, 0 skipped\n");
    vflow_refuses(3, "gone.mp4: cannot open", "in/1.y4m gone.mp4 --flow again --quiet");
}
END_TEST

START_TEST(a_job_that_is_refused_fails_alone)
{
    write_clips(3);
    vflow("in/1.y4m --flow out/0");
    vflow_refuses(3, "in/0.y4m: out/0", "in --flow out --quiet --jobs 1");
    ck_assert(exists("out/2/flow_000000.flo"));

    const outcome run = vflow_exits(1, "in --measure flow --step 1000 --size 16384x8192");
    assert_contains(run.err, "in/2.y4m: 1004 frames of 16384x8192 need ");
    assert_contains(run.err, "3 jobs: 0 done, 0 partial, 3 failed");
}
END_TEST

START_TEST(the_summary_names_the_first_failures)
{
    ck_assert_int_eq(mkdir("in", 0777), 0);
    vflow_refuses(1, "in: holds no video", "in --flow out");
    for (int i = 0; i < 23; i++)
        write_text(text_of("in/%d.mp4", i), "");
    const outcome run = vflow_exits(1, "in --flow out --jobs 4");
    ck_assert_int_eq(count_lines(run.err), 23 + 20 + 2);
    assert_contains(run.err, "failed: in/0.mp4\nvflow: failed: in/1.mp4\n");
    assert_contains(run.err, "failed: in/19.mp4\nvflow: failed: and 3 more\n");
    ck_assert(!exists("out"));
}
END_TEST

static const struct {
    const char *arguments, *words;
} dooms[] = {
    { "--json /dev/full", "/dev/full: No space" },
    { "--csv /dev/full", "/dev/full: No space" },
    { "--json nowhere/a.json", "nowhere/a.json: No such file" },
    { "--flow in/0.y4m/out", "in/0.y4m/out: Not a directory" },
    { "--device cuda:999", "cuda" },
    { "--device cuda:0,999", "cuda" },
};

START_TEST(what_would_fail_every_job_ends_the_batch)
{
    write_clips(6);
    vflow_refuses(1, dooms[_i].words, text_of("in --flow out --jobs 2 %s", dooms[_i].arguments));
    ck_assert(!exists("out/5"));
}
END_TEST

START_TEST(shards_share_the_jobs_out)
{
    write_clips(3);
    const char *all = "";
    for (int k = 0; k < 4; k++) {
        const outcome run = vflow_exits(0, text_of("in --flow out --json - --shard %d/4", k));
        all = text_of("%s%s", all, run.out.data);
    }
    for (int i = 0; i < 3; i++)
        ck_assert_str_eq(status_of(parse_records(all), text_of("in/%d.y4m", i)), "ok");
    vflow_refuses(2, "--shard", "in --flow out --shard 4/4");
}
END_TEST

START_TEST(a_dry_run_only_lists)
{
    write_clips(1);
    write_text("in/not\033[2J.mp4", "");
    ck_assert_int_eq(mkfifo("pipe.mkv", 0600), 0); /* opening it would wait for ever */
    ck_assert_str_eq(
        vflow("in pipe.mkv --flow out --json a.json --dry-run --device cuda:999").out.data,
        "in/0.y4m\tout/0\nin/not\033[2J.mp4\tout/not\033[2J\npipe.mkv\tout/pipe\n");
    ck_assert_str_eq(listing("."), ".stderr .stdout in pipe.mkv");
    assert_contains(vflow_on_terminal("in --flow out --dry-run").err,
                    "in/not\\x1b[2J.mp4\tout/not\\x1b[2J");
    ck_assert_str_eq(vflow("rtsp://me:hush@127.0.0.1/a --measure flow --dry-run").out.data,
                     "rtsp://me:***@127.0.0.1/a\n");
    vflow_refuses(1, "standard output", "in --flow out --dry-run >/dev/full");
}
END_TEST

START_TEST(a_list_names_the_inputs)
{
    write_clips(3);
    write_text("list", "in/2.y4m\r\nin/0.y4m\r\n");
    vflow("--from - --root . --flow out --quiet <list");
    ck_assert_str_eq(listing("out/in"), "0 2");
    vflow_refuses(1, "list: is an input", "--from list --json list");
    vflow_refuses(2, "-0 needs --from", "in -0 --flow out");
}
END_TEST

START_TEST(a_stream_takes_one_job)
{
    write_clips(2);
    ck_assert_uint_eq(vflow_refuses(2, "--flow - streams one job", "in --flow -").out.size, 0);
}
END_TEST

START_TEST(stats_sum_over_the_jobs)
{
    write_clips(3);
    const char *stats = vflow_exits(0, "in --measure flow --stats --quiet --jobs 1").err;
    assert_contains(stats, "jobs:       up to 1 at once");
    assert_contains(stats, "6 pairs in ");
}
END_TEST

START_TEST(auto_says_once_that_the_batch_fell_back)
{
    setenv("CUDA_VISIBLE_DEVICES", "", 1);
    write_clips(4);
    const char *said = vflow_exits(0, "in --measure flow --device auto --jobs 3").err;
    assert_contains(said, "on the CPU");
    ck_assert_ptr_null(strstr(strstr(said, "on the CPU") + 1, "on the CPU"));
}
END_TEST

START_TEST(jobs_stay_within_the_limit_on_open_files)
{
    write_clips(60);
    setrlimit(RLIMIT_NOFILE, &(struct rlimit){ 40, 40 });
    vflow("in --flow out --size 32x32 --stack --jobs 60 --threads 2 --device cpu --quiet");
}
END_TEST

START_TEST(one_card_can_be_listed_twice)
{
    write_clips(4);
    vflow("in --flow one --quiet --jobs 1");
    vflow("in --flow two --quiet --threads 1 --device cuda:0,0");
    for (int i = 0; i < 4; i++)
        ck_assert(
            same_files(text_of("one/%d/flow_000000.flo", i), text_of("two/%d/flow_000000.flo", i)));
}
END_TEST

START_TEST(a_shard_spares_the_inputs_and_records_of_the_others)
{
    write_clips(2);
    vflow_refuses(2, "in/1.y4m: that is a video", "in --shard 0/2 --json in/1.y4m");
    vflow("in --shard 1/2 --json r.json --quiet");
    const bytes other = read_file("r.json");
    vflow("in --shard 0/2 --json r.json --resume --quiet");
    assert_contains(read_file("r.json").data, other.data);
}
END_TEST

START_TEST(an_empty_shard_leaves_empty_records)
{
    write_clips(1);
    if (_i == 1)
        vflow("in --json r.json --csv r.csv --quiet");
    for (int run = 0; run < 2; run++) {
        vflow(text_of("in --shard 1/2 --json r.json --csv r.csv --quiet %s", _i == 2 ? "--resume"
                                                                             : _i == 1
                                                                                 ? "--overwrite"
                                                                                 : ""));
        ck_assert_uint_eq(read_file("r.json").size, 0);
        ck_assert_int_eq(count_lines(read_file("r.csv").data), 1);
    }
}
END_TEST

START_TEST(a_folder_of_images_has_one_name)
{
    ck_assert_int_eq(mkdir("in", 0777), 0);
    for (int i = 0; i < 2; i++)
        write_image(text_of("in/%d.pgm", i), pan, i, 255);
    const char *command = "in --flow out --json - --resume --quiet";
    json_t *records = parse_records(vflow(command).out.data);
    ck_assert_str_eq(string_of(records, "0.input"), "in");
    ck_assert_str_eq(string_of(records, "1.input"), "in/0.pgm");
    ck_assert_str_eq(status_of(records, "in"), "ok");
    ck_assert_str_eq(status_of(parse_records(vflow(command).out.data), "in"), "skipped");
    write_text("in/0.pgm", "no");
    write_text("in/1.pgm", "no");
    ck_assert_str_eq(status_of(parse_records(vflow_exits(1, command).out.data), "in"), "failed");
    vflow_refuses(1, "in: in/0.pgm: ", command);
}
END_TEST

PROGRAM_CASE(batch)
{
    tcase_add_loop_test(tests, results_are_those_of_each_job_alone, 0, 4);
    tcase_add_test(tests, a_bad_file_fails_alone);
    tcase_add_test(tests, a_job_that_is_refused_fails_alone);
    tcase_add_test(tests, the_summary_names_the_first_failures);
    tcase_add_loop_test(tests, what_would_fail_every_job_ends_the_batch, 0, COUNT(dooms));
    tcase_add_test(tests, shards_share_the_jobs_out);
    tcase_add_test(tests, a_dry_run_only_lists);
    tcase_add_test(tests, a_list_names_the_inputs);
    tcase_add_test(tests, a_stream_takes_one_job);
    tcase_add_test(tests, stats_sum_over_the_jobs);
    tcase_add_test(tests, auto_says_once_that_the_batch_fell_back);
    tcase_add_test(tests, jobs_stay_within_the_limit_on_open_files);
    tcase_add_test(tests, a_shard_spares_the_inputs_and_records_of_the_others);
    tcase_add_loop_test(tests, an_empty_shard_leaves_empty_records, 0, 3);
    tcase_add_test(tests, a_folder_of_images_has_one_name);
    if (strncmp(device_under_test(), "cuda", 4) == 0)
        tcase_add_test(tests, one_card_can_be_listed_twice);
    else
        test_skip(1, "two contexts on one GPU need VFLOW_DEVICE=cuda");
}
