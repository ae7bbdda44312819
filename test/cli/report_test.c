/* index.html and the reel, as files. test/page/ tries the page in a browser. */
#include <signal.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "test/cli/motion_scene.h"
#include "test/cli/program.h"
#include "test/cli/results.h"
#include "test/support/server.h"

#define ONE_VISIT "20. 10l 5."
#define TABLES " --motion-format report --quiet"

static json_t *data_in(const char *page, const char *id)
{
    const char *text = strstr(read_file(page).data, text_of("<script id=\"%s\"", id));
    ck_assert_ptr_nonnull(text);
    text = strchr(text, '>') + 1;
    /* On one line, it is a record. */
    char *line = keep(strndup(text, strcspn(text, "<")));
    for (char *c = line; (c = strchr(c, '\n'));)
        *c = ' ';
    return json_array_get(parse_records(text_of("%s\n", line)), 0);
}

/* Each job's camera, link and number of events. */
static const char *jobs_in(const char *page)
{
    json_t *jobs = value_of(data_in(page, "results"), "jobs");
    const char *text = "";
    for (size_t i = 0; i < json_array_size(jobs); i++) {
        json_t *job = json_array_get(jobs, i);
        text = text_of("%s%s%s:%s:%zu", text, i ? " " : "", string_of(job, "camera"),
                       string_of(job, "folder"), json_array_size(json_object_get(job, "events")));
    }
    return text;
}

static ino_t inode_of(const char *path)
{
    struct stat about;
    ck_assert_int_eq(stat(path, &about), 0);
    return about.st_ino;
}

static int frames_in(const char *video)
{
    return count_lines(vflow(text_of("%s --json -", video)).out.data) - 2;
}

START_TEST(the_page_shows_all_that_is_stored)
{
    mkdir("door", 0777);
    mkdir("yard", 0777);
    write_motion_scene("door/a.y4m", ONE_VISIT);
    write_motion_scene("door/b.y4m", "5.");
    write_motion_scene("yard/c.y4m", ONE_VISIT);
    vflow("door --motion out --shard 0/2" TABLES);
    vflow("door --motion out --shard 1/2" TABLES);
    vflow("door --motion whole" TABLES);
    ck_assert(same_files("out/index.html", "whole/index.html"));
    ck_assert_str_eq(jobs_in("out/index.html"), "door:a/:1 door:b/:0");

    unlink("door/a.y4m");
    vflow("yard --motion out" TABLES);
    ck_assert_str_eq(jobs_in("out/index.html"), "door:a/:1 door:b/:0 yard:c/:1");
    const ino_t page = inode_of("out/index.html");
    vflow("yard --motion out --resume" TABLES);
    ck_assert_uint_eq(inode_of("out/index.html"), page);
    ck_assert_str_eq(listing("out"),
                     "a b c events-0-of-2.csv events-1-of-2.csv events.csv index.html");

    vflow("yard --motion out --motion-format stills --quiet");
    ck_assert_str_eq(jobs_in("out/index.html"), "door:a/:1 door:b/:0 yard:c/:0");
}
END_TEST

static void send_not_found(int client, const void *context)
{
    (void)context;
    static const char reply[] = "HTTP/1.1 404 Not Found\r\nContent-Length: 0\r\n\r\n";
    if (read_client_request(client))
        send_bytes(client, reply, strlen(reply));
}

START_TEST(crossings_count_from_the_folder_of_the_detections)
{
    mkdir("door", 0777);
    write_motion_scene("door/a.y4m", "20. 30l 5.");
    vflow(text_of("%s --motion out --detect found --line 32,0,32,96" TABLES,
                  _i ? "door" : "door/a.y4m"));
    const int crossings = count_lines(read_file("found/crossings.csv").data) - 1;
    ck_assert_int_gt(crossings, 0);
    json_t *shown = value_of(data_in("out/index.html", "results"), "jobs.0.crossings");
    ck_assert_uint_eq(json_array_size(shown), (size_t)crossings);
}
END_TEST

START_TEST(a_failed_input_is_listed_until_it_succeeds)
{
    mkdir("in", 0777);
    write_text("in/bad.y4m", "no video");
    vflow_exits(1, "in --motion out" TABLES);
    ck_assert(!exists("out"));
    write_motion_scene("in/good.y4m", "5.");
    vflow_exits(3,
                text_of("in 'http://user:hunter2@127.0.0.1:%d/a?token=hunter2' --motion out" TABLES,
                        start_server(send_not_found, NULL)));
    ck_assert_ptr_null(strstr(read_file("out/index.html").data, "hunter2"));
    vflow("in/good.y4m --root in --motion out --resume" TABLES);
    json_t *failures = data_in("out/index.html", "failures");
    ck_assert_uint_eq(json_object_size(failures), 2);
    assert_contains(string_of(json_object_get(failures, "bad/"), "error"), "is text");

    write_motion_scene("in/bad.y4m", "5.");
    vflow("in --motion out --resume" TABLES);
    ck_assert_ptr_null(json_object_get(data_in("out/index.html", "failures"), "bad/"));
}
END_TEST

START_TEST(names_stay_data)
{
    mkdir("in", 0777);
    mkdir("in/<", 0777);
    write_motion_scene("in/</script><!--\"#?%\xff.y4m", ONE_VISIT);
    write_motion_scene("in/index.html.y4m", "5.");
    vflow("in --motion out" TABLES);
    ck_assert_str_eq(jobs_in("out/index.html"),
                     "in/<:%3C/script%3E%3C%21--%22%23%3F%25%FF/:1 in:index.html.y4m/:0");
}
END_TEST

START_TEST(only_vflows_own_files_are_replaced)
{
    const char *name = _i ? "reel.mkv" : "index.html", *path = text_of("out/%s", name);
    const char *command = "a.y4m --motion out --motion-format report,reel";
    write_motion_scene("a.y4m", ONE_VISIT);
    mkdir("out", 0777);
    write_text(path, "mine");
    vflow_refuses(1, text_of("%s: is in the way", path), command);
    ck_assert_str_eq(listing("out"), name);
    vflow("a.y4m --motion out --motion-format events,clips");
    ck_assert_str_eq(read_file(path).data, "mine");
    vflow(text_of("%s --resume --overwrite", command));
    const bytes whole = read_file(path);
    ck_assert_uint_gt(whole.size, 1000);

    /* As a power cut and a kill leave them. */
    write_bytes(path, (char[64]){ 0 }, 64);
    write_text(text_of("out/.%s.vflow-part", name), "part");
    vflow(text_of("%s --resume", command));
    ck_assert(same_bytes(read_file(path), whole));
    ck_assert_str_eq(listing("out"), "event_0001.mkv events.csv index.html reel.mkv vflow.json");
    vflow("a.y4m --motion out --motion-format events");
    ck_assert_str_eq(listing("out"), "events.csv vflow.json");
}
END_TEST

START_TEST(resuming_adds_the_page_to_finished_results)
{
    const char *const formats[] = { "", " --motion-format events,plot,stills,clips,report" };
    write_motion_scene("a.y4m", ONE_VISIT);
    vflow("a.y4m --motion out --motion-format events,plot,stills,clips");
    ck_assert(!exists("out/index.html"));
    const outcome run =
        vflow_exits(0, text_of("a.y4m --motion out --resume --verbose%s", formats[_i]));
    assert_contains(run.err, "already done");
    assert_contains(jobs_in("out/index.html"), "::1");
}
END_TEST

START_TEST(the_reel_shows_each_frame_once)
{
    mkdir("in", 0777);
    /* The clips of a's two visits overlap, and cover all of it. */
    write_motion_scene("in/a.y4m", "12. 10l 25. 10r 5.");
    write_motion_scene("in/b.y4m", "5.");
    const char *command = "in --motion in --motion-format reel --resume --quiet";
    vflow(command);
    ck_assert(frames_in("in/a/event_0001.mkv") + frames_in("in/a/event_0002.mkv") > 62);
    /* The frames of the pause are all alike, so some more of them pass for overlap. */
    const int frames = frames_in("in/reel.mkv");
    ck_assert(frames > 50 && frames <= 62);
    const ino_t reel = inode_of("in/reel.mkv");
    vflow(command);
    ck_assert_uint_eq(inode_of("in/reel.mkv"), reel);
    vflow_refuses(1, "is an input", "in in/reel.mkv --motion in --motion-format reel --overwrite");

    write_motion_scene("in/c.y4m", "10. 10r 5.");
    vflow(command);
    ck_assert_int_gt(frames_in("in/reel.mkv"), frames + 10);
    ck_assert_str_eq(listing("in"), "a a.y4m b b.y4m c c.y4m events.csv reel.mkv");
}
END_TEST

START_TEST(the_reel_keeps_events_that_only_look_alike)
{
    mkdir("in", 0777);
    write_motion_scene("in/a.y4m", "20. 10l 80. 10l 30.");
    write_motion_scene("in/b.y4m", "20. 10l 30.");
    vflow("in --motion out --motion-format reel --quiet");
    ck_assert_int_eq(frames_in("out/reel.mkv"), frames_in("out/a/event_0001.mkv") +
                                                    frames_in("out/a/event_0002.mkv") +
                                                    frames_in("out/b/event_0001.mkv"));
}
END_TEST

START_TEST(a_watched_source_has_a_current_page)
{
    ck_assert_int_eq(mkfifo("pipe", 0666), 0);
    const pid_t process = start_vflow("pipe --watch --motion out --motion-format report,reel");
    write_motion_scene("pipe", ONE_VISIT);
    while (!exists("out/index.html") || strcmp(jobs_in("out/index.html"), "pipe::1") != 0)
        usleep(50000);
    kill(process, SIGTERM);
    finish_vflow(process);
    ck_assert_int_ge(frames_in("out/reel.mkv"), 10);
    ck_assert_str_eq(string_of(data_in("out/index.html", "results"), "reel"), "reel.mkv");
}
END_TEST

PROGRAM_CASE(report)
{
    tcase_add_test(tests, the_page_shows_all_that_is_stored);
    tcase_add_loop_test(tests, crossings_count_from_the_folder_of_the_detections, 0, 2);
    tcase_add_test(tests, a_failed_input_is_listed_until_it_succeeds);
    tcase_add_test(tests, names_stay_data);
    tcase_add_loop_test(tests, only_vflows_own_files_are_replaced, 0, 2);
    tcase_add_loop_test(tests, resuming_adds_the_page_to_finished_results, 0, 2);
    tcase_add_test(tests, the_reel_shows_each_frame_once);
    tcase_add_test(tests, the_reel_keeps_events_that_only_look_alike);
    tcase_add_test(tests, a_watched_source_has_a_current_page);
}
