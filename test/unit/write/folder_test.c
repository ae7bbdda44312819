#include <signal.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <sys/wait.h>
#include <unistd.h>

#include "io/write/space.h"
#include "test/support/random.h"
#include "test/support/suite.h"
#include "test/unit/write/rig.h"

#define TWO_PAIRS "flow_000000.flo flow_000001.flo vflow.json"

static rig after_two_pairs(void)
{
    rig r = rig_job();
    ck_assert_int_eq(rig_run(&r, 2), VF_OK);
    return r;
}

static void expect_refusal(rig *r, const char *start)
{
    ck_assert_int_eq(rig_run(r, 3), VF_ERR_OUTPUT);
    ck_assert_msg(strncmp(r->err.message, start, strlen(start)) == 0, "%s", r->err.message);
}

static void expect_member(const char *key, const char *want)
{
    json_t *manifest = json_load_file("out/vflow.json", 0, NULL);
    json_t *wanted = json_loads(want, JSON_DECODE_ANY, NULL);
    ck_assert_msg(json_equal(json_object_get(manifest, key), wanted), "%s is not %s in %s", key,
                  want, read_file("out/vflow.json").data);
    json_decref(wanted);
    json_decref(manifest);
}

/* Leaves a temporary file, and a vflow.json that says "running". */
static void run_and_die(rig *r, int pairs)
{
    const pid_t child = fork();
    if (child == 0) {
        if (rig_open(r) == VF_OK && rig_feed(r, pairs, pairs) == VF_OK) {
            if (strstr(read_file("out/vflow.json").data, "flow_%06d.flo"))
                write_text("out/.flow_000020.flo.vflow-part", "half");
            raise(SIGKILL);
        }
        _exit(1);
    }
    int status;
    ck_assert(waitpid(child, &status, 0) == child && WIFSIGNALED(status));
}

START_TEST(the_manifest_is_exact_and_repeatable)
{
    rig r = rig_job();
    r.first_number = 999998;
    r.settings.selection.every = 2;
    ck_assert_int_eq(rig_run(&r, 3), VF_OK);
    expect_member("format", "2");
    expect_member("state", "\"ok\"");
    expect_member("frames", "4");
    expect_member("settings", "{\"algo\":\"dis\"}");
    expect_member("files", "[{\"output\":\"flow\",\"pattern\":\"flow_%06d.flo\",\"first\":999998,"
                           "\"last\":1000002,\"every\":2,\"bytes\":396}]");
    const char *first = read_file("out/vflow.json").data;
    ck_assert(strstr(first, "\"size\": 5,"));
    ck_assert_int_eq(rig_run(&r, 3), VF_OK);
    ck_assert_str_eq(read_file("out/vflow.json").data, first);
}
END_TEST

START_TEST(format_1_always_opens)
{
    ck_assert_int_eq(mkdir("out", 0777), 0);
    write_text("out/vflow.json",
               "{\"format\":1,\"inputs\":[{\"name\":\"-\",\"path\":\"-\"}],\"later\":[],\"files\":["
               "{\"name\":\"a.npy\"},{\"pattern\":\"b%06d\",\"first\":1,\"last\":3,\"every\":2}]}");
    const char *names[] = { "out/a.npy", "out/b000001", "out/b000002", "out/b000003", "out/b3" };
    for (size_t i = 0; i < sizeof names / sizeof *names; i++)
        write_text(names[i], "");
    rig r = rig_job();
    r.input = "-";
    r.wanted.overwrite = true;
    ck_assert_int_eq(rig_run(&r, 2), VF_OK);
    ck_assert_str_eq(listing("out"), "b000002 b3 " TWO_PAIRS);
}
END_TEST

static rig random_job(test_random *random, const char *folder)
{
    rig r = rig_job();
    r.first_number = test_between(random, 0, 5);
    r.settings.selection.start = (double)r.first_number;
    r.settings.selection.every = test_between(random, 1, 3);
    rig_flow(&r)->destination = folder;
    rig_flow(&r)->formats = (unsigned)test_between(random, 1, 31);
    r.wanted.stack = test_between(random, 0, 1);
    VF_SETTINGS_OF(&r.settings, flow)->backward = test_between(random, 0, 1);
    VF_SETTINGS_OF(&r.settings, flow)->occlusion = test_between(random, 0, 1);
    return r;
}

START_TEST(a_used_folder_ends_like_a_fresh_one)
{
    static const char *const foreign[] = { ".hidden", "flow_000040.flo", "flow_0000001.flo",
                                           "flow_1.png", "flow_000001.flo.bak" };
    ck_assert(mkdir("out", 0777) == 0 && mkdir("fresh", 0777) == 0);
    for (size_t i = 0; i < 2 * sizeof foreign / sizeof *foreign; i++) {
        char path[64];
        snprintf(path, sizeof path, "%s/%s", i % 2 ? "out" : "fresh", foreign[i / 2]);
        write_text(path, "mine");
    }
    test_random random = { (uint64_t)_i };
    for (int i = 0; i < 3; i++) {
        rig r = random_job(&random, "out");
        if (test_between(&random, 0, 1))
            run_and_die(&r, test_between(&random, 1, 6));
        else
            ck_assert_int_eq(rig_run(&r, test_between(&random, 1, 6)), VF_OK);
    }
    rig r = random_job(&random, "out");
    ck_assert_int_eq(rig_run(&r, 2), VF_OK);
    rig_flow(&r)->destination = "fresh";
    ck_assert_int_eq(rig_run(&r, 2), VF_OK);
    ck_assert_str_eq(listing("out"), listing("fresh"));
    ck_assert_str_eq(read_file("out/flow_000040.flo").data, "mine");
    ck_assert_str_eq(read_file("out/vflow.json").data, read_file("fresh/vflow.json").data);
}
END_TEST

START_TEST(a_long_job_saves_its_manifest_only_at_its_start_and_end)
{
    rig r = rig_job();
    struct stat before, after;
    ck_assert(rig_open(&r) == VF_OK && rig_feed(&r, 1, 1) == VF_OK);
    ck_assert(link("out/vflow.json", "first") == 0 && rig_feed(&r, 2001, 2001) == VF_OK);
    ck_assert(stat("first", &before) == 0 && stat("out/vflow.json", &after) == 0);
    ck_assert(before.st_ino == after.st_ino);
    ck_assert_int_eq(rig_close(&r, VF_JOB_OK), VF_OK);

    ck_assert_int_eq(rename("first", "out/vflow.json"), 0);
    expect_member("state", "\"running\"");
    expect_member("files", "[{\"output\":\"flow\",\"pattern\":\"flow_%06d.flo\",\"first\":0,"
                           "\"last\":9007199254740991,\"every\":1}]");
    after_two_pairs();
    ck_assert_str_eq(listing("out"), TWO_PAIRS);
}
END_TEST

START_TEST(frames_out_of_step_are_claimed_too)
{
    rig r = rig_job();
    r.settings.selection.every = 3;
    ck_assert_int_eq(rig_open(&r), VF_OK);
    ck_assert_int_eq(rig_feed(&r, 2, 2), VF_OK);
    r.first_number = 1;
    ck_assert_int_eq(rig_feed(&r, 1, 1), VF_OK);
    ck_assert_int_eq(rig_close(&r, VF_JOB_PARTIAL), VF_OK);
    ck_assert_int_eq(access("out/flow_000007.flo", F_OK), 0);
    after_two_pairs();
    ck_assert_str_eq(listing("out"), TWO_PAIRS);
}
END_TEST

START_TEST(a_kill_claims_no_foreign_file)
{
    ck_assert_int_eq(mkdir("out", 0777), 0);
    write_text("out/flow_000009.flo", "mine");
    rig r = rig_job();
    run_and_die(&r, 3);
    expect_member("except", "[\"flow_000009.flo\"]");
    run_and_die(&r, 2);
    ck_assert_int_eq(rig_run(&r, 1), VF_OK);
    ck_assert_str_eq(listing("out"), "flow_000000.flo flow_000009.flo vflow.json");
}
END_TEST

START_TEST(a_foreseen_foreign_file_stops_the_job_before_it_starts)
{
    rig r = after_two_pairs();
    const char *manifest = read_file("out/vflow.json").data;
    write_text("out/flow_000002.flo", "mine");
    r.source.expected_frames = 4;
    expect_refusal(&r, "out/flow_000002.flo: is in the way");
    ck_assert_str_eq(read_file("out/vflow.json").data, manifest);
    r.wanted.overwrite = true;
    ck_assert_int_eq(rig_run(&r, 3), VF_OK);
    after_two_pairs();
    ck_assert_str_eq(listing("out"), TWO_PAIRS);
}
END_TEST

START_TEST(an_unforeseen_foreign_file_stops_the_job_when_it_is_met)
{
    rig r = rig_job();
    ck_assert_int_eq(rig_open(&r), VF_OK);
    if (_i == 0)
        write_text("out/flow_000002.flo", "mine");
    ck_assert_int_eq(rig_feed(&r, 1, 1), VF_OK);
    write_text("out/flow_000002.flo", "mine");
    ck_assert_int_eq(rig_feed(&r, 3, 3), VF_ERR_OUTPUT);
    ck_assert_int_eq(rig_close(&r, VF_JOB_FAILED), VF_OK);
    ck_assert_int_eq(rig_run(&r, 1), VF_OK);
    ck_assert_str_eq(listing("out"), "flow_000000.flo flow_000002.flo vflow.json");
    ck_assert_str_eq(read_file("out/flow_000002.flo").data, "mine");
}
END_TEST

START_TEST(another_input_needs_overwrite)
{
    rig r = after_two_pairs();
    write_text("in.mp4", "edited");
    r.input = "./in.mp4";
    ck_assert_int_eq(rig_run(&r, 2), VF_OK);

    write_text("a\xfe", "video");
    write_text("a\xff", "another");
    r.input = "a\xfe";
    expect_refusal(&r, "out: holds the results of another input");
    ck_assert_str_eq(listing("out"), TWO_PAIRS);
    r.wanted.overwrite = true;
    ck_assert_int_eq(rig_run(&r, 1), VF_OK);
    r.wanted.overwrite = false;
    ck_assert_int_eq(rig_run(&r, 1), VF_OK);
    r.input = "a\xff";
    expect_refusal(&r, "out: holds the results of another input");
}
END_TEST

START_TEST(a_folder_may_move_with_its_input)
{
    rig r = after_two_pairs();
    ck_assert(mkdir("moved", 0777) == 0 && rename("in.mp4", "moved/in.mp4") == 0 &&
              rename("out", "moved/out") == 0 && chdir("moved") == 0);
    ck_assert_int_eq(rig_run(&r, 1), VF_OK);
}
END_TEST

START_TEST(an_input_is_never_replaced)
{
    static const char *const inputs[] = { "out/flow_000001.png", "link", "out/flow_%06d.png" };
    rig r = rig_job();
    rig_set_formats(&r, "color");
    ck_assert_int_eq(rig_run(&r, 2), VF_OK);
    ck_assert_int_eq(symlink("out/flow_000001.png", "link"), 0);
    r.input = inputs[_i];
    r.wanted.overwrite = true;
    expect_refusal(&r, "out/flow_00000");
    ck_assert(strstr(r.err.message, "is an input"));
    ck_assert_str_eq(listing("out"), "flow_000000.png flow_000001.png vflow.json");
}
END_TEST

#define INPUTS "\"inputs\":[{\"name\":\"-\",\"path\":\"-\"}]"

static const char *const bad_manifests[] = {
    "{\"format\":3}",
    "[]",
    "no JSON",
    "{\"format\":1,\"files\":[]}",
    ("{\"format\":1," INPUTS ",\"files\":[{\"name\":\"../in.mp4\"}]}"),
    ("{\"format\":1," INPUTS
     ",\"files\":[{\"pattern\":\"a%06d\",\"first\":0,\"last\":1,\"every\":0}]}"),
    ("{\"format\":2," INPUTS
     ",\"outputs\":{},\"files\":[{\"output\":\"flow\",\"pattern\":\"a\"}]}"),
};

START_TEST(an_unusable_manifest_takes_overwrite_and_a_newer_one_stays)
{
    rig r = after_two_pairs();
    write_text("out/vflow.json", bad_manifests[_i]);
    r.wanted.overwrite = _i == 0;
    expect_refusal(&r, _i ? "out/vflow.json: is damaged" : "out/vflow.json: written by a newer");
    ck_assert_str_eq(listing("out"), TWO_PAIRS);
    ck_assert_str_eq(read_file("out/vflow.json").data, bad_manifests[_i]);
    r.wanted.overwrite = true;
    ck_assert_int_eq(rig_run(&r, 2), _i ? VF_OK : VF_ERR_OUTPUT);
    ck_assert_str_eq(read_file("in.mp4").data, "video");
}
END_TEST

START_TEST(a_fruitless_job_leaves_no_trace)
{
    rig r = after_two_pairs();
    ck_assert_int_eq(rig_run(&r, 0), VF_OK);
    ck_assert_str_eq(listing("out"), TWO_PAIRS);
    expect_member("state", "\"ok\"");

    ck_assert_int_eq(mkdir("empty", 0777), 0);
    rig_flow(&r)->destination = "empty/a//b/";
    ck_assert_int_eq(rig_open(&r), VF_OK);
    ck_assert_int_eq(rig_feed(&r, 2, 0), VF_OK);
    ck_assert_int_eq(rig_close(&r, VF_JOB_FAILED), VF_OK);
    ck_assert_str_eq(listing("empty"), "");

    rig_flow(&r)->destination = "in.mp4";
    expect_refusal(&r, "in.mp4: Not a directory");
}
END_TEST

START_TEST(what_cannot_fit_is_refused)
{
    rig r = rig_job();
    r.source.expected_frames = 1 + 100000000000000;
    expect_refusal(&r, "out: not enough disk space: needs at least 12.0 PB, and ");
    ck_assert(strstr(r.err.message, "--flow-dtype f16 (6.00 PB)"));
    ck_assert(strstr(r.err.message, "--flow-format xy (about "));
    ck_assert_str_eq(listing("."), "in.mp4");
}
END_TEST

START_TEST(freed_space_counts_and_compression_is_trusted)
{
    struct statvfs disk;
    ck_assert_int_eq(statvfs(".", &disk), 0);
    const int64_t room = (int64_t)(disk.f_bavail * disk.f_frsize);
    rig r = rig_job();
    r.source.expected_frames = 2 * room / 8000000 + 1;
    const vf_write_job job = {
        .source = &r.source, .size = { 1000, 1000 }, .settings = &r.settings, .output = &r.wanted
    };
    vf_directory here;
    ck_assert(vf_directory_peek(&here, "."));
    vf_output_space spaces[VF_MAX_ANALYSES] = { 0 }, *own = &spaces[rig_destination(&r)],
                    *other = own + 1;
    *own = (vf_output_space){ &here, 0 };
    ck_assert_int_eq(vf_space_check(&job, spaces, &r.err), VF_ERR_OUTPUT);
    own->freed = 2 * room;
    ck_assert_int_eq(vf_space_check(&job, spaces, &r.err), VF_OK);
    *other = *own;
    own->freed = 0;
    ck_assert_int_eq(vf_space_check(&job, spaces, &r.err), VF_OK);
    *other = (vf_output_space){ 0 };
    rig_set_formats(&r, "color,kitti");
    r.source.expected_frames *= 100;
    ck_assert_int_eq(vf_space_check(&job, spaces, &r.err), VF_OK);
    vf_directory_close(&here);
}
END_TEST

TEST_CASE(folder)
{
    tcase_add_checked_fixture(tests, rig_enter, leave_scratch);
    tcase_add_test(tests, the_manifest_is_exact_and_repeatable);
    tcase_add_test(tests, format_1_always_opens);
    tcase_add_loop_test(tests, a_used_folder_ends_like_a_fresh_one, 0, 12);
    tcase_add_test(tests, a_long_job_saves_its_manifest_only_at_its_start_and_end);
    tcase_add_test(tests, frames_out_of_step_are_claimed_too);
    tcase_add_test(tests, a_kill_claims_no_foreign_file);
    tcase_add_test(tests, a_foreseen_foreign_file_stops_the_job_before_it_starts);
    tcase_add_loop_test(tests, an_unforeseen_foreign_file_stops_the_job_when_it_is_met, 0, 2);
    tcase_add_test(tests, another_input_needs_overwrite);
    tcase_add_test(tests, a_folder_may_move_with_its_input);
    tcase_add_loop_test(tests, an_input_is_never_replaced, 0, 3);
    tcase_add_loop_test(tests, an_unusable_manifest_takes_overwrite_and_a_newer_one_stays, 0,
                        sizeof bad_manifests / sizeof *bad_manifests);
    tcase_add_test(tests, a_fruitless_job_leaves_no_trace);
    tcase_add_test(tests, what_cannot_fit_is_refused);
    tcase_add_test(tests, freed_space_counts_and_compression_is_trusted);
}
