/* Video from an HTTP server, as it arrives. */
#include <signal.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "test/cli/clip.h"
#include "test/cli/program.h"
#include "test/cli/results.h"
#include "test/support/server.h"

enum { FRAMES = 8, FRAME_BYTES = WIDTH * HEIGHT + 6, POLL_MICROSECONDS = 5000 };

/* A reply that sends some of a clip's frames. */
typedef struct {
    const char *headers; /* NULL for silence */
    int frames;
    bool chunked, in_step, stalls;
    const char *ending;
    bytes clip;
} reply;

static void await_records(int count)
{
    for (int lines = 0; lines < count; usleep(POLL_MICROSECONDS)) {
        FILE *records = fopen(".stdout", "r");
        lines = 0;
        for (int c; records && (c = fgetc(records)) != EOF;)
            lines += c == '\n';
        if (records)
            fclose(records);
    }
}

static void send_reply(int client, const void *context)
{
    const reply *r = context;
    read_client_request(client);
    if (r->headers)
        dprintf(client, "HTTP/1.1 %s\r\n%s\r\n", r->headers,
                r->chunked ? "Transfer-Encoding: chunked\r\n" : "");
    for (size_t i = 0, sent = 0; i < (size_t)r->frames; i++) {
        const size_t size = r->clip.size - (FRAMES - 1 - i) * FRAME_BYTES - sent;
        if (r->chunked)
            dprintf(client, "%zx\r\n", size);
        send_bytes(client, r->clip.data + sent, size);
        if (r->chunked)
            dprintf(client, "\r\n");
        sent += size;
        if (r->in_step) /* the start, and each frame that has its pair */
            await_records(i ? 1 + (int)i : 0);
    }
    if (r->ending)
        dprintf(client, "%s", r->ending);
    if (r->stalls)
        stall(client);
}

static int serve(reply r)
{
    write_clip("a.y4m", (texture_clip){ .frames = FRAMES, .u = 1 });
    r.clip = read_file("a.y4m");
    return start_server(send_reply, &r);
}

static const char *measuring(reply r, const char *options)
{
    return text_of("http://127.0.0.1:%d/a --measure flow %s", serve(r), options);
}

static void assert_end(outcome run, int frames, const char *status)
{
    json_t *records = parse_records(run.out.data);
    ck_assert_int_eq((int)json_array_size(records), frames + 2);
    ck_assert_str_eq(string_of(records, text_of("%d.status", frames + 1)), status);
}

START_TEST(each_record_comes_before_the_next_frame_is_sent)
{
    const reply r = { "200 OK", FRAMES, .chunked = true, .in_step = true, .ending = "0\r\n\r\n" };
    assert_end(vflow(measuring(r, "")), FRAMES, "ok");
}
END_TEST

START_TEST(a_sender_that_hangs_up_is_reported)
{
    const char *arguments = measuring((reply){ "200 OK", 3, .chunked = _i }, "");
    assert_end(vflow_refuses(3, "the connection was lost", arguments), 3, "partial");
}
END_TEST

START_TEST(a_stall_ends_with_what_was_seen)
{
    const char *arguments = measuring((reply){ "200 OK", 3, .stalls = true }, "--timeout 1");
    assert_end(vflow_refuses(3, "timed out after frame 2", arguments), 3, "partial");
}
END_TEST

START_TEST(a_stall_before_any_frame_is_a_failure)
{
    const reply r = { _i ? "200 OK" : NULL, .stalls = true };
    vflow_refuses(1, "nothing came for 0.2 s", measuring(r, "--timeout 0.2"));
}
END_TEST

START_TEST(a_named_pipe_without_a_writer_times_out)
{
    ck_assert_int_eq(mkfifo("pipe", 0600), 0);
    vflow_refuses(1, "nothing came for 0.1 s", "pipe --measure flow --timeout 0.1");
}
END_TEST

static outcome interrupt_after(int records, const char *arguments)
{
    const pid_t process = start_vflow(arguments);
    await_records(records);
    kill(process, SIGINT);
    return finish_vflow(process);
}

START_TEST(an_interrupt_is_no_damage)
{
    const outcome run = interrupt_after(3, measuring((reply){ "200 OK", 3, .stalls = true }, ""));
    ck_assert_int_eq(run.status, 130);
    ck_assert_ptr_null(strstr(run.err, "warning"));
    assert_end(run, 3, "partial");
}
END_TEST

static void list_cameras(int count, const char *extension)
{
    const int port = serve((reply){ "200 OK", 3, .stalls = true });
    FILE *list = fopen("list", "a");
    for (int i = 0; i < count; i++)
        fprintf(list, "http://127.0.0.1:%d/%d%s\n", port, i, extension);
    fclose(list);
}

/* Each camera gives a start and two pairs. One that is named like a file is taken for one at first.
 */
START_TEST(all_cameras_and_the_files_behind_them_run_on_one_cpu)
{
    enum { CAMERAS = 20 };
    list_cameras(CAMERAS, _i ? ".mp4" : "");
    FILE *list = fopen("list", "a");
    fputs("a.y4m\n", list);
    fclose(list);
    const outcome run =
        interrupt_after(3 * CAMERAS + FRAMES + 1, "--from list --measure flow --threads 1");
    assert_contains(run.err, "1 done");
    ck_assert_ptr_null(strstr(run.err, "warning"));
}
END_TEST

static void await_message(const char *words)
{
    while (access(".stderr", F_OK) || !strstr(read_file(".stderr").data, words))
        usleep(POLL_MICROSECONDS);
}

START_TEST(a_camera_that_hangs_up_is_reported_while_the_others_go_on)
{
    list_cameras(2, "");
    const int port = serve((reply){ "200 OK", 3, .stalls = false });
    FILE *list = fopen("list", "a");
    fprintf(list, "http://127.0.0.1:%d/door\n", port);
    fclose(list);
    const pid_t process = start_vflow("--from list --measure flow --threads 1");
    await_message("the connection was lost");
    kill(process, SIGINT);
    assert_contains(finish_vflow(process).err, "/door: ");
}
END_TEST

START_TEST(cameras_that_jobs_keeps_waiting_are_told_of)
{
    list_cameras(3, "");
    const pid_t process = start_vflow("--from list --measure flow --jobs 2");
    await_message("1 job must wait until a live input ends, since --jobs allows only 2");
    kill(process, SIGINT);
    ck_assert_int_eq(finish_vflow(process).status, 130);
}
END_TEST

static const char *const refusals[][2] = {
    { "401 Unauthorized", "password is missing or wrong (401)" },
    { "404 Not Found", "nothing at this address (404)" },
    { "503 Busy", "the server has failed" },
    { NULL, "no proper answer" },
};

START_TEST(a_refusal_is_explained)
{
    vflow_refuses(1, refusals[_i][1], measuring((reply){ .headers = refusals[_i][0] }, ""));
}
END_TEST

static const struct {
    int status;
    const char *arguments;
} uses[] = {
    { 3, "$URL --flow out --json a.json --csv a.csv --verbose --stats" },
    { 3, "$URL a.y4m --flow out --json - --verbose" },
    { 3, "$URL a.y4m --motion out --detect out --annotate seen.mkv" },
    { 0, "$URL a.y4m --flow out --dry-run" },
    { 2, "$URL --flow out --every $URL" },
    { 2, "--$URL" },
    { 1, "$URL --flow out --start 100 --json -" },
};

START_TEST(a_password_appears_in_no_output)
{
    const int port = serve((reply){ "200 OK", 3, .chunked = true });
    setenv("URL", text_of("http://me:hun@ter2@127.0.0.1:%d/a?loginpas=ter2&ter2&channel=1", port),
           1);
    const outcome run = vflow_exits(uses[_i].status, uses[_i].arguments);
    assert_contains(text_of("%s%s", run.out.data, run.err), "me:***@127.0.0.1");
    /* NOLINTNEXTLINE(cert-env33-c) */
    ck_assert_int_eq(system("! grep -r ter2 . && ! find . | grep ter2"), 0);
}
END_TEST

PROGRAM_CASE(live)
{
    tcase_add_test(tests, each_record_comes_before_the_next_frame_is_sent);
    tcase_add_loop_test(tests, a_sender_that_hangs_up_is_reported, 0, 2);
    tcase_add_test(tests, a_stall_ends_with_what_was_seen);
    tcase_add_loop_test(tests, a_stall_before_any_frame_is_a_failure, 0, 2);
    tcase_add_test(tests, a_named_pipe_without_a_writer_times_out);
    tcase_add_test(tests, an_interrupt_is_no_damage);
    tcase_add_loop_test(tests, all_cameras_and_the_files_behind_them_run_on_one_cpu, 0, 2);
    tcase_add_test(tests, a_camera_that_hangs_up_is_reported_while_the_others_go_on);
    tcase_add_test(tests, cameras_that_jobs_keeps_waiting_are_told_of);
    tcase_add_loop_test(tests, a_refusal_is_explained, 0, COUNT(refusals));
    tcase_add_loop_test(tests, a_password_appears_in_no_output, 0, COUNT(uses));
}
