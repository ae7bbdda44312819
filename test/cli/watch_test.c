/* --watch, on a camera that comes and goes. test/soak/rtsp has a real server. */
#include <libavutil/avstring.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "test/cli/motion_scene.h"
#include "test/cli/program.h"
#include "test/cli/results.h"
#include "test/support/server.h"

enum { POLL_MICROSECONDS = 5000 };

#define VISIT "10. 8l 5."

/* The camera answers its connections in turn, and from the last of these on in the same way. Each
 * is the script of a scene, or one of the words below.
 * It stalls after the last, and after one that ends with an exclamation mark. */
#define REPLIES(...) ((const char *const[]){ __VA_ARGS__, NULL })

static void reply(int client, const void *context)
{
    const char *const *next = context;
    read_client_request(client);
    for (int n = 0; mkdir(text_of(".connection%d", n), 0700) != 0 && next[1]; n++)
        next++;
    FILE *out = fdopen(client, "w");
    const bool is_file = !strcmp(*next, "file"), is_small = !strcmp(*next, "small");
    fprintf(out, "HTTP/1.1 %s\r\n%s\r\n", strcmp(*next, "down") ? "200 OK" : "404 Not Found",
            is_file ? "Content-Length: 38\r\n" : "");
    if (is_file || is_small)
        fputs("YUV4MPEG2 W2 H2 F10:1 Cmono\nFRAME\nabcd", out);
    else if (strcmp(*next, "down") != 0)
        put_motion_scene(out, keep(strndup(*next, strcspn(*next, "!"))));
    fflush(out);
    if (!next[1] || strchr(*next, '!'))
        stall(client);
}

static const char *camera(const char *const *replies)
{
    return text_of("http://me:hunter2@127.0.0.1:%d/a", start_server(reply, replies));
}

static int count_in(const char *path, const char *words)
{
    int count = 0;
    for (const char *at = exists(path) ? read_file(path).data : ""; (at = strstr(at, words)); at++)
        count++;
    return count;
}

static void await(const char *path, int count, const char *words)
{
    while (count_in(path, words) < count)
        usleep(POLL_MICROSECONDS);
}

static void await_records(int count, const char *type)
{
    await(".stdout", count, text_of("{\"type\":\"%s\"", type));
}

static outcome stop(pid_t process)
{
    kill(process, SIGTERM);
    const outcome run = finish_vflow(process);
    ck_assert_int_eq(run.status, 128 + SIGTERM);
    return run;
}

/* The types of all records but the frames', whose numbers must rise. */
static const char *story_of(const char *text)
{
    static char story[1024];
    *story = '\0';
    double last_frame = -1;
    size_t i;
    json_t *record, *records = parse_records(text);
    json_array_foreach(records, i, record)
    {
        const char *type = string_of(record, "type");
        if (!strcmp(type, "frame")) {
            ck_assert(number_of(record, "frame") > last_frame);
            last_frame = number_of(record, "frame");
            continue;
        }
        av_strlcatf(story, sizeof story, "%s%s", *story ? " " : "", type);
        if (!strcmp(type, "event"))
            av_strlcatf(story, sizeof story, "%g", number_of(record, "id"));
    }
    return story;
}

static const char *const outputs[] = { "--motion out --json -", "--motion out --json - --overwrite",
                                       "--measure motion" };

START_TEST(a_camera_is_lost_and_back_and_its_events_are_numbered_on)
{
    const char *url = camera(REPLIES("down", "down", VISIT, "down", "20.", VISIT));
    const pid_t process = start_vflow(text_of("%s --watch %s", url, outputs[_i]));
    await_records(2, "alert");
    const outcome run = stop(process);
    ck_assert_str_eq(story_of(run.out.data), "lost back start alert event1 end lost back start end "
                                             "lost back start alert event2 end");
    assert_contains(run.err, "lost, and trying again: cannot open: the server has nothing");
    assert_contains(run.out.data, "\"error\":\"the connection was lost\"");
    ck_assert_ptr_null(strstr(text_of("%s%s", run.out.data, run.err), "hunter2"));
    if (exists("out")) {
        ck_assert_int_eq(count_in("out/events.csv", "\n"), 3);
        ck_assert(exists("out/event_0001.png") && exists("out/event_0002.png"));
        ck_assert_ptr_null(strstr(listing("out"), "motion"));
    }
}
END_TEST

START_TEST(a_stall_ends_the_event_and_the_connection)
{
    const char *url = camera(REPLIES("10. 8l!", "down"));
    const pid_t process = start_vflow(text_of("%s --watch --measure motion --timeout 0.5", url));
    await_records(1, "lost");
    const outcome run = stop(process);
    ck_assert_str_eq(story_of(run.out.data), "start alert event1 end lost");
    assert_contains(run.out.data, "\"error\":\"timed out\"");
}
END_TEST

START_TEST(regions_keep_their_places_when_the_size_changes)
{
    const char *url = camera(REPLIES("12.", "small", "10. 8r"));
    const pid_t process =
        start_vflow(text_of("%s --watch --measure motion --region right=" RIGHT_HALF, url));
    await_records(1, "alert");
    const outcome run = stop(process);
    assert_contains(run.err, "the size is 2x2 at frame 0 (0.000 s); frames are scaled to 128x96");
    ck_assert_int_eq(count_in(".stdout", "\"width\":128"), 3);
    assert_contains(run.out.data, "\"region\":\"right\",\"frame\":2");
}
END_TEST

START_TEST(a_file_in_place_of_the_stream_replaces_nothing)
{
    const char *url = camera(REPLIES("file", VISIT, "file", VISIT));
    const pid_t process = start_vflow(text_of("%s --watch --motion out --overwrite --json -", url));
    await_records(2, "alert");
    assert_contains(stop(process).err, "a file in place of its live stream");
    ck_assert_int_eq(count_in("out/events.csv", "\n"), 3);
}
END_TEST

START_TEST(the_page_knows_each_connection)
{
    const char *url = camera(REPLIES(VISIT, "30.", VISIT));
    const pid_t process = start_vflow(text_of("%s --watch --motion out --json -", url));
    await_records(2, "alert");
    stop(process);
    json_t *manifest = json_load_file("out/vflow.json", 0, NULL);
    ck_assert_uint_eq(json_array_size(value_of(manifest, "outputs.motion.connections")), 2);
    ck_assert_double_eq_tol(number_of(manifest, "outputs.motion.connections.0.seconds"), 2.3, 0.01);
    ck_assert_double_eq_tol(number_of(manifest, "outputs.motion.connections.1.seconds"), 3, 0.01);
    ck_assert_int_ge(
        count_in("out/index.html", string_of(manifest, "outputs.motion.connections.1.start_at")),
        1);
    json_decref(manifest);
}
END_TEST

START_TEST(named_cameras_share_a_table_that_is_current_and_outlasts_a_kill)
{
    const char *url = camera(REPLIES("10. 8l 70."));
    write_motion_scene("old.y4m", VISIT);
    for (int run = 1; run <= 2; run++) {
        write_text("list", text_of("door=%s%d\nback yard = %s\nold.y4m\n", url, run, url));
        const pid_t process = start_vflow("--from list --watch --motion out --json a.jsonl");
        await("out/events.csv", 1, text_of("door/event_000%d.png", run));
        await("out/events.csv", 1, text_of("back yard/event_000%d.png", run));
        await("out/events.csv", 1, "old/event_0001.png");
        await("out/index.html", 2, text_of("event_000%d.png", run));
        kill(process, SIGKILL);
        ck_assert_str_eq(finish_vflow(process).err, "");
        ck_assert_int_eq(count_in("out/events.csv", "\n"), 2 + 2 * run);
    }
    ck_assert_int_eq(count_in("a.jsonl", "{\"type\":\"alert\""), 4);
    ck_assert_int_eq(count_in("a.jsonl", "127.0.0.1") + count_in("out/events.csv", "127.0.0.1"), 0);
    ck_assert_int_eq(system("! grep -r hunter2 out"), 0); /* NOLINT(cert-env33-c) */
}
END_TEST

/* One that is named like a recording waits among the files. */
START_TEST(a_camera_that_never_answers_holds_up_nothing)
{
    write_motion_scene("old.y4m", VISIT);
    const char *arguments =
        text_of("%s.mp4 old.y4m --watch --measure motion --threads 1 --json a.jsonl",
                camera(REPLIES("down")));
    for (int run = 1; run <= 2; run++) {
        const pid_t process = start_vflow(arguments);
        await("a.jsonl", run, "\"lost\"");
        await("a.jsonl", 1, "\"status\":\"ok\"");
        stop(process);
    }
    assert_contains(read_file("a.jsonl").data, "\"frames\":0,\"status\":\"failed\"");
}
END_TEST

START_TEST(a_named_pipe_is_opened_again)
{
    ck_assert_int_eq(mkfifo("pipe", 0600), 0);
    const pid_t process = start_vflow("pipe --watch --measure motion");
    for (int n = 1; n <= 2; n++) {
        write_motion_scene("pipe", VISIT);
        await_records(n, "lost");
    }
    ck_assert_str_eq(story_of(stop(process).out.data),
                     "start alert event1 end lost back start alert event2 end lost");
}
END_TEST

START_TEST(motion_that_never_stops_is_cut_into_events_each_with_its_alert)
{
    const char *url = camera(REPLIES("5. 150l"));
    const pid_t process =
        start_vflow(text_of("%s --watch --measure motion --input-fps 0.2 --event-gap 100", url));
    await_records(2, "alert");
    const outcome run = stop(process);
    ck_assert_str_eq(story_of(run.out.data), "start alert event1 alert event2 end");
    json_t *alert =
        json_loads(strstr(run.out.data, "{\"type\":\"alert\""), JSON_DISABLE_EOF_CHECK, NULL);
    ck_assert_int_eq(
        count_in(".stdout", text_of("\"start_at\":\"%s\"", string_of(alert, "start_at"))), 2);
    json_decref(alert);
}
END_TEST

START_TEST(a_download_is_read_once)
{
    vflow_refuses(0, "was read once",
                  text_of("%s.mp4 --watch --measure motion", camera(REPLIES("file"))));
}
END_TEST

static const struct {
    int status;
    const char *words, *arguments;
} refusals[] = {
    { 2, "needs a camera's URL or a pipe", "old.y4m --motion out" },
    { 2, "cannot be used with --frames", "$URL --motion out --frames 5" },
    { 2, "cannot be used with --clock", "$URL --motion out --clock 2024-05-17T14:30:05" },
    { 2, "--watch makes many", "$URL --annotate -" },
    { 1, "does not read this kind of URL", "rstp://127.0.0.1/a --motion out" },
    { 1, "outside", "$URL --motion out --region 500,500,600,500,600,600" },
    { 1, "outside", "$URL --motion out --line 500,500,600,500" },
    { 1, "128x96", "$URL --motion out --crop 500x500+0+0" },
    { 1, "old.y4m/out", "$URL --motion old.y4m/out" },
};

START_TEST(what_no_connection_can_mend_is_refused)
{
    write_motion_scene("old.y4m", "2.");
    setenv("URL", camera(REPLIES(VISIT)), 1);
    vflow_refuses(refusals[_i].status, refusals[_i].words,
                  text_of("--watch %s", refusals[_i].arguments));
}
END_TEST

PROGRAM_CASE(watch)
{
    tcase_add_loop_test(tests, a_camera_is_lost_and_back_and_its_events_are_numbered_on, 0,
                        COUNT(outputs));
    tcase_add_test(tests, a_stall_ends_the_event_and_the_connection);
    tcase_add_test(tests, regions_keep_their_places_when_the_size_changes);
    tcase_add_test(tests, a_file_in_place_of_the_stream_replaces_nothing);
    tcase_add_test(tests, the_page_knows_each_connection);
    tcase_add_test(tests, named_cameras_share_a_table_that_is_current_and_outlasts_a_kill);
    tcase_add_test(tests, a_camera_that_never_answers_holds_up_nothing);
    tcase_add_test(tests, a_named_pipe_is_opened_again);
    tcase_add_test(tests, motion_that_never_stops_is_cut_into_events_each_with_its_alert);
    tcase_add_test(tests, a_download_is_read_once);
    tcase_add_loop_test(tests, what_no_connection_can_mend_is_refused, 0, COUNT(refusals));
}
