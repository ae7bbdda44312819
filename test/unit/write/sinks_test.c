#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

#include "test/support/suite.h"
#include "test/unit/write/rig.h"

enum { FIELD_BYTES = RIG_PIXELS * 8, FLO_BYTES = 12 + FIELD_BYTES };

static void expect_field(const char *data, int64_t index, vf_direction direction)
{
    float want[RIG_PIXELS * 2];
    for (int i = 0; i < RIG_PIXELS * 2; i++)
        want[i] = rig_value(index, direction, i);
    ck_assert_mem_eq(data, want, sizeof want);
}

START_TEST(every_kind_has_its_name_and_its_direction)
{
    rig r = rig_job();
    r.first_number = 7;
    rig_set_formats(&r, "flo,color,kitti,npy,xy");
    vf_flow_settings *flow = VF_SETTINGS_OF(&r.settings, flow);
    flow->backward = flow->occlusion = true;
    ck_assert_int_eq(rig_run(&r, 1), VF_OK);
    ck_assert_str_eq(listing("out"),
                     "backward_000007.flo backward_000007.npy backward_000007.png "
                     "backward_kitti_000007.png backward_x_000007.jpg backward_y_000007.jpg "
                     "flow_000007.flo flow_000007.npy flow_000007.png flow_x_000007.jpg "
                     "flow_y_000007.jpg kitti_000007.png occlusion_000007.png vflow.json");
    ck_assert_int_eq(r.written.files, 13);

    const vf_size size = { RIG_WIDTH, RIG_HEIGHT };
    expect_field(read_file("out/flow_000007.flo").data + 12, 0, VF_FORWARD);
    expect_field(read_file("out/backward_000007.flo").data + 12, 0, VF_BACKWARD);
    expect_field(read_file("out/backward_000007.npy").data + 128, 0, VF_BACKWARD);
    ck_assert(strstr(read_file("out/flow_000007.npy").data + 10, "'shape': (3, 5, 2), }"));
    ck_assert_int_eq(rig_read_png("out/flow_000007.png", size, 3, 8)[44], 44);
    ck_assert_int_eq(rig_read_png("out/backward_000007.png", size, 3, 8)[44], 94);
    ck_assert_int_eq(rig_read_png("out/occlusion_000007.png", size, 1, 8)[14], 14);
}
END_TEST

START_TEST(only_what_is_read_is_asked_for)
{
    rig r = rig_job();
    rig_set_formats(&r, "color");
    ck_assert_int_eq(rig_open(&r), VF_OK);
    vf_inputs inputs = { .count = 0 };
    for (int s = 0; s < r.sink_count; s++)
        vf_inputs_merge(&inputs, &r.sinks[s]->inputs);
    ck_assert(inputs.count == 1 && !inputs.frames);
    ck_assert_uint_eq(vf_inputs_read(&inputs, &vf_colour_outputs[VF_FORWARD]), VF_MAYBE_DEFLATED);
    ck_assert_int_eq(rig_close(&r, VF_JOB_FAILED), VF_OK);
}
END_TEST

START_TEST(a_stopped_job_keeps_just_what_it_committed)
{
    rig r = rig_job();
    rig_set_formats(&r, "flo,npy");
    r.wanted.stack = true;
    ck_assert_int_eq(rig_open(&r), VF_OK);
    ck_assert_int_eq(rig_feed(&r, 5, 2), VF_OK);
    ck_assert_int_ne(access("out/flow.npy", F_OK), 0);
    ck_assert_int_eq(rig_close(&r, VF_JOB_PARTIAL), VF_OK);
    ck_assert_str_eq(listing("out"), "flow.npy flow_000000.flo flow_000001.flo vflow.json");

    const bytes stack = read_file("out/flow.npy");
    ck_assert_uint_eq(stack.size, 128 + 2 * FIELD_BYTES);
    ck_assert(strstr(stack.data + 10, "'shape': (2, 3, 5, 2), }"));
    expect_field(stack.data + 128, 0, VF_FORWARD);
    expect_field(stack.data + 128 + FIELD_BYTES, 1, VF_FORWARD);
    ck_assert_int_eq(r.written.bytes, (int64_t)stack.size + 2 * FLO_BYTES);
}
END_TEST

/* A limit on file size stands in for a full disk. */
START_TEST(a_failed_write_names_the_file_and_leaves_no_draft)
{
    rig r = rig_job();
    rig_set_formats(&r, "npy");
    r.wanted.stack = _i;
    ck_assert_int_eq(rig_open(&r), VF_OK);
    ck_assert_int_eq(rig_feed(&r, 1, 1), VF_OK);

    struct rlimit usual;
    getrlimit(RLIMIT_FSIZE, &usual);
    signal(SIGXFSZ, SIG_IGN);
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){ 200, usual.rlim_max });
    const vf_status status = rig_feed(&r, 1, 1);
    setrlimit(RLIMIT_FSIZE, &usual);

    ck_assert_int_eq(status, VF_ERR_OUTPUT);
    ck_assert_str_eq(r.err.message,
                     _i ? "out/flow.npy: File too large" : "out/flow_000001.npy: File too large");
    ck_assert_int_eq(rig_close(&r, VF_JOB_FAILED), VF_OK);
    ck_assert_str_eq(listing("out"), _i ? "flow.npy vflow.json" : "flow_000000.npy vflow.json");
}
END_TEST

static vf_status stream_to(int fd, const char *format)
{
    rig r = rig_job();
    rig_flow(&r)->destination = "-";
    rig_set_formats(&r, format);
    r.source.selected_fps = 2.5;
    const int usual = dup(STDOUT_FILENO);
    dup2(fd, STDOUT_FILENO);
    const vf_status status = rig_run(&r, 2);
    dup2(usual, STDOUT_FILENO);
    close(usual);
    close(fd);
    return status;
}

START_TEST(streams_are_back_to_back)
{
    ck_assert_int_eq(stream_to(creat("flo", 0666), "flo"), VF_OK);
    const bytes flo = read_file("flo");
    ck_assert_uint_eq(flo.size, 2 * (size_t)FLO_BYTES);
    expect_field(flo.data + FLO_BYTES + 12, 1, VF_FORWARD);

    static const char header[] = "YUV4MPEG2 W5 H3 F5:2 Ip A1:1 C420jpeg\n";
    ck_assert_int_eq(stream_to(creat("y4m", 0666), "color"), VF_OK);
    const bytes y4m = read_file("y4m");
    ck_assert_mem_eq(y4m.data, header, strlen(header));
    ck_assert_uint_eq(y4m.size, strlen(header) + 2 * (strlen("FRAME\n") + 15 + 6 + 6));
    ck_assert_str_eq(listing("."), "flo in.mp4 y4m");
}
END_TEST

START_TEST(a_closed_pipe_is_told_from_a_full_disk)
{
    int ends[2];
    ck_assert(pipe(ends) == 0 && close(ends[0]) == 0);
    signal(SIGPIPE, SIG_IGN);
    ck_assert_int_eq(stream_to(ends[1], "npy"), VF_ERR_CLOSED_PIPE);
    ck_assert_int_eq(stream_to(open("/dev/full", O_WRONLY), "npy"), VF_ERR_OUTPUT);
}
END_TEST

TEST_CASE(sinks)
{
    tcase_add_checked_fixture(tests, rig_enter, leave_scratch);
    tcase_add_test(tests, every_kind_has_its_name_and_its_direction);
    tcase_add_test(tests, only_what_is_read_is_asked_for);
    tcase_add_test(tests, a_stopped_job_keeps_just_what_it_committed);
    tcase_add_loop_test(tests, a_failed_write_names_the_file_and_leaves_no_draft, 0, 2);
    tcase_add_test(tests, streams_are_back_to_back);
    tcase_add_test(tests, a_closed_pipe_is_told_from_a_full_disk);
}
