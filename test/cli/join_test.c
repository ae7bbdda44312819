/* --clock, and --join against the same scene in one file. */
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "test/cli/motion_scene.h"
#include "test/cli/program.h"
#include "test/cli/results.h"
#include "test/support/random.h"

#define HALVES " --region " LEFT_HALF " --region " RIGHT_HALF
#define START "2024-05-17T23:59:50"
static const time_t start = 1715990390;

/* A file of whole.y4m's frames from one second to another, named by its time and so much later. */
static const char *write_part(const char *prefix, int first, int end, int later)
{
    enum { SECOND = FPS * (sizeof "FRAME\n" - 1 + WIDTH * HEIGHT) };
    const bytes whole = read_file("whole.y4m");
    const size_t header = strcspn(whole.data, "\n") + 1;
    char date[32];
    strftime(date, sizeof date, "%Y%m%d_%H%M%S", gmtime(&(time_t){ start + first + later }));
    const char *path = text_of("cctv/%s%s.y4m", prefix, date);
    mkdir("cctv", 0700);
    write_bytes(path, whole.data, header);
    write_bytes("frames", whole.data + header + (size_t)first * SECOND,
                (size_t)(end - first) * SECOND);
    append_file(path, "frames");
    return path;
}

static int by_text(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

/* A line of start_at, end_at and the region for each row, in order. */
static const char *times_in(const char *table)
{
    const char *lines[64], *all = "";
    size_t count = 0;
    char *text = read_file(table).data;
    strsep(&text, "\n");
    for (char *row; *(row = strsep(&text, "\n"));) {
        const char *cells[13];
        for (int i = 0; i < 13; i++)
            cells[i] = strsep(&row, ",");
        lines[count++] = text_of("%s %s %s\n", cells[11], cells[12], cells[2]);
    }
    qsort(lines, count, sizeof *lines, by_text);
    for (size_t i = 0; i < count; i++)
        all = text_of("%s%s", all, lines[i]);
    return all;
}

static const char *times_of_whole(const char *options)
{
    vflow(text_of("whole.y4m --motion whole --motion-format events --clock " START "%s", options));
    return times_in("whole/events.csv");
}

static const char *start_of_first_event(const char *arguments)
{
    json_t *at = value_of(records_of_type(vflow(arguments).out.data, "event"), "0.start_at");
    return json_is_null(at) ? "null" : json_string_value(at);
}

START_TEST(the_clock_comes_from_the_option_the_name_or_the_container)
{
    write_motion_scene("whole.y4m", "20. 10l 30.");
    const char *named = write_part("", 0, 6, 0);
    ck_assert_str_eq(start_of_first_event("whole.y4m --measure motion"), "null");
    ck_assert_str_eq(start_of_first_event(text_of("%s --measure motion --clock none", named)),
                     "null");
    ck_assert_str_eq(start_of_first_event(text_of("%s --motion out --json - --start 1", named)),
                     "2024-05-17T23:59:52.000");
    ck_assert_str_eq(
        start_of_first_event("whole.y4m --motion given --json - --clock 2020-02-29T23:59:59-03:00"),
        "2020-03-01T00:00:01.000-03:00");
    /* Each frame is a key frame, so a clip begins 1.5 s before its event. */
    const char *clip = strstr(listing("out"), "event_0001.m");
    json_t *records = parse_records(vflow(text_of("out/%.14s --json -", clip)).out.data);
    ck_assert_str_eq(string_of(records, "0.start_at"), "2024-05-17T23:59:50.500");
    vflow_refuses(2, "--clock: expected auto, none or a time",
                  "whole.y4m --measure motion --clock 05-06-2024T10:00");
}
END_TEST

START_TEST(a_live_source_has_the_systems_clock)
{
    write_motion_scene("whole.y4m", "20. 10l 5.");
    ck_assert_int_eq(mkfifo("pipe", 0600), 0);
    setenv("TZ", "XYZ-5:30", 1);
    const time_t before = time(NULL);
    const pid_t process = start_vflow("pipe --measure motion");
    append_file("pipe", "whole.y4m");
    const char *at =
        string_of(records_of_type(finish_vflow(process).out.data, "event"), "0.start_at");
    struct tm parts = { 0 };
    ck_assert_str_eq(strptime(at, "%FT%T", &parts) + 4, "+05:30");
    const time_t began = timegm(&parts) - 19800 - 2;
    ck_assert(began >= before - 1 && began <= time(NULL));
}
END_TEST

START_TEST(an_event_spans_files_and_belongs_to_the_first)
{
    write_motion_scene("whole.y4m", "35. 40l 45.");
    write_part("", 0, 3, 0);
    const char *second = write_part("", 3, 6, 0);
    write_part("", 6, 9, 0);
    write_part("", 9, 12, 0);
    json_t *events =
        records_of_type(vflow("cctv --quiet --join --motion out --json -").out.data, "event");
    ck_assert_str_eq(times_in("out/events.csv"), times_of_whole(""));
    ck_assert_uint_eq(json_array_size(events), 1);
    ck_assert_str_eq(string_of(events, "0.input"), second);
    ck_assert_double_eq_tol(number_of(events, "0.start"), 0.5, 0.01);
    ck_assert_double_eq(number_of(events, "0.first_frame"), 5);
    const char *clip = text_of("out/20240517_235953/%s --json -", string_of(events, "0.clip"));
    json_t *frames = records_of_type(vflow(clip).out.data, "frame");
    ck_assert_double_eq_tol((double)json_array_size(frames), 15 + 40 + 20, 2.5);
    ck_assert(exists("out/20240517_235959/motion.png"));
}
END_TEST

START_TEST(frames_keep_the_numbers_of_their_files_and_pairs_span_them)
{
    write_motion_scene("whole.y4m", "20l");
    write_part("", 0, 1, 0);
    const char *second = write_part("", 1, 2, 0);
    json_t *frames =
        records_of_type(vflow("cctv --quiet --join --diff out --json -").out.data, "frame");
    ck_assert_double_gt(number_of(frames, "9.diff.mean"), 0);
    ck_assert_str_eq(string_of(frames, "10.input"), second);
    ck_assert_double_eq(number_of(frames, "10.frame") + number_of(frames, "10.time"), 0);
    ck_assert(exists("out/20240517_235950/diff_000009.png") &&
              exists("out/20240517_235951/diff_000000.png"));
}
END_TEST

START_TEST(tracks_and_crossings_span_files)
{
    write_motion_scene("whole.y4m", "20. 60l 40.");
    vflow("whole.y4m --motion whole --line 32,0,32,96");
    for (int first = 0; first < 12; first += 2) {
        write_part("", first, first + 2, 0);
        vflow("cctv --quiet --join --motion out --line 32,0,32,96 --resume");
    }
    const char *crossings = read_file("out/crossings.csv").data;
    ck_assert_int_gt(count_lines(crossings), 3);
    ck_assert_int_eq(count_lines(crossings), count_lines(read_file("whole/crossings.csv").data));
    ck_assert_msg(!strstr(crossings, ",-"), "%s", crossings);
    ck_assert_int_eq(count_lines(read_file("out/tracks.csv").data),
                     count_lines(read_file("whole/tracks.csv").data));
}
END_TEST

START_TEST(a_gap_ends_an_event_and_keeps_the_clock)
{
    write_motion_scene("whole.y4m", "20. 40l 20.");
    write_part("", 0, 4, 0);
    write_part("", 4, 8, _i ? 3600 : 5);
    json_t *events =
        records_of_type(vflow("cctv --quiet --join --measure motion").out.data, "event");
    ck_assert_uint_eq(json_array_size(events), 2);
    ck_assert_str_eq(string_of(events, "0.end_at"), "2024-05-17T23:59:53.900");
    assert_contains(string_of(events, "1.start_at"),
                    _i ? "2024-05-18T00:59:54" : "2024-05-17T23:59:59");
}
END_TEST

START_TEST(cameras_in_one_folder_and_shards_keep_recordings_whole)
{
    write_motion_scene("whole.y4m", "20. 20l 20.");
    const char *expected = times_of_whole("");
    write_part("ch1_", 0, 3, 0);
    write_part("ch1_", 3, 6, 0);
    write_motion_scene("whole.y4m", "60d");
    write_part("ch2_", 0, 3, 0);
    write_part("ch2_", 3, 6, 0);
    vflow("cctv --quiet --join --motion out --shard 0/2");
    ck_assert_str_eq(times_in("out/events-0-of-2.csv"), expected);
    ck_assert(exists("out/ch1_20240517_235953") && !exists("out/ch2_20240517_235950"));
}
END_TEST

START_TEST(an_event_spans_the_folders_of_two_days)
{
    write_motion_scene("whole.y4m", "80. 40l 20.");
    const char *before = write_part("", 0, 10, 0), *after = write_part("", 10, 14, 0);
    ck_assert_int_eq(mkdir("cctv/2024-05-17", 0700) | mkdir("cctv/2024-05-18", 0700), 0);
    ck_assert_int_eq(rename(before, "cctv/2024-05-17/235950.y4m"), 0);
    ck_assert_int_eq(rename(after, "cctv/2024-05-18/000000.y4m"), 0);
    vflow("cctv --quiet --join --motion out");
    ck_assert_str_eq(times_in("out/events.csv"), times_of_whole(""));
}
END_TEST

START_TEST(an_event_spans_files_that_overlap)
{
    write_motion_scene("whole.y4m", "20. 80l 20.");
    write_part("", 0, 8, 0);
    write_part("", 4, 12, 0);
    json_t *events =
        records_of_type(vflow("cctv --quiet --join --motion out --json -").out.data, "event");
    ck_assert_str_eq(times_in("out/events.csv"), times_of_whole(""));
    ck_assert_double_eq_tol(number_of(events, "0.last_frame"), 99, 1.5);
    const char *clip = text_of("out/20240517_235950/%s --json -", string_of(events, "0.clip"));
    json_t *frames = records_of_type(vflow(clip).out.data, "frame");
    ck_assert_double_eq_tol((double)json_array_size(frames), 15 + 80 + 20, 2.5);
}
END_TEST

/* In one run, and with --resume after each file. */
START_TEST(what_files_repeat_counts_once)
{
    write_motion_scene("whole.y4m", "20. 30l 50. 60l 60. 20l 40.");
    const char *command =
        "cctv --quiet --join --motion out --line 32,0,32,96 --resume --json all.jsonl";
    for (int first = 0; first < 24; first += 4) {
        write_part("", first, first + (first < 20 ? 7 : 8), 0);
        if (_i)
            vflow(command);
    }
    vflow(command);
    ck_assert_str_eq(times_in("out/events.csv"), times_of_whole(" --line 32,0,32,96"));
    const int crossings = count_lines(read_file("whole/crossings.csv").data);
    ck_assert_int_gt(crossings, 3);
    ck_assert_int_eq(count_lines(read_file("out/crossings.csv").data), crossings);
    ck_assert_uint_eq(json_array_size(records_of_type(read_file("all.jsonl").data, "frame")), 280);
}
END_TEST

START_TEST(files_that_only_seem_to_overlap_lose_no_frame)
{
    write_clip("whole.y4m", (texture_clip){ .frames = 80, .u = 0.3 });
    write_part("", 0, 5, 0);
    write_part("", 5, 8, -2);
    const char *records = vflow("cctv --quiet --join --measure motion").out.data;
    ck_assert_uint_eq(json_array_size(records_of_type(records, "frame")), 80);
}
END_TEST

START_TEST(a_long_event_stays_within_the_limit_on_open_files)
{
    write_motion_scene("whole.y4m", "20. 1180l");
    for (int first = 0; first < 120; first++)
        write_part("", first, first + 1, 0);
    setrlimit(RLIMIT_NOFILE, &(struct rlimit){ 512, 512 });
    assert_contains(vflow_exits(0, "cctv --join --motion out --threads 2").err, "120 done");
}
END_TEST

/* Each file in turn is missing, or broken, for the first runs. */
START_TEST(a_late_file_joins_those_around_it)
{
    const char *resume = "cctv --join --motion out --motion-format events --resume";
    const int late = 3 * (_i / 2), is_broken = _i % 2;
    write_motion_scene("whole.y4m", "20. 110l 50.");
    for (int first = 0; first < 18; first += 3)
        if (first != late)
            write_part("", first, first + 3, 0);
        else if (is_broken)
            write_text(write_part("", first, first + 3, 0), "broken");
    vflow_exits(3 * is_broken, resume);
    assert_contains(vflow_exits(3 * is_broken, resume).err, " 0 done");
    write_part("", late, late + 3, 0);
    vflow_exits(0, resume);
    ck_assert_str_eq(times_in("out/events.csv"), times_of_whole(""));
}
END_TEST

START_TEST(an_event_whose_first_file_is_deleted_is_not_told_twice)
{
    write_motion_scene("whole.y4m", "20. 90l 30.");
    const char *oldest = write_part("", 0, 3, 0);
    write_part("", 3, 6, 0);
    write_part("", 6, 9, 0);
    vflow("cctv --quiet --join --motion out");
    ck_assert_int_eq(unlink(oldest), 0);
    write_part("", 9, 14, 0);
    vflow("cctv --quiet --join --motion out --resume");
    const char *times = times_in("out/events.csv");
    ck_assert_int_eq(count_lines(times), 2);
    assert_contains(times, "T23:59:52.000 2024-05-17T23:59:58.900 \n2024-05-17T23:59:59.000 ");
}
END_TEST

START_TEST(a_broken_file_is_reported_and_the_rest_go_on)
{
    write_motion_scene("whole.y4m", "20. 10l 80. 10r 10.");
    write_part("", 0, 6, 0);
    const char *broken = write_part("", 6, 9, 0);
    write_part("", 9, 13, 0);
    write_text(broken, "broken");
    const outcome run = vflow_exits(3, "cctv --quiet --join --motion out");
    assert_contains(run.err, broken);
    ck_assert_int_eq(count_lines(run.err), 1);
    ck_assert_str_eq(times_in("out/events.csv"), times_of_whole(""));
}
END_TEST

START_TEST(files_without_dates_follow_their_names_and_a_given_clock)
{
    write_motion_scene("whole.y4m", "20. 20l 20.");
    rename(write_part("", 0, 3, 0), "cctv/part9.y4m");
    rename(write_part("", 3, 6, 0), "cctv/part10.y4m");
    vflow("cctv --quiet --join --motion out --clock " START);
    ck_assert_str_eq(times_in("out/events.csv"), times_of_whole(""));
}
END_TEST

/* The recorder adds files of any length and deletes old ones, and --resume follows now and then. */
START_TEST(resuming_gives_the_events_of_the_whole)
{
    test_random random = { (uint64_t)_i };
    const char *script = "20.", *options = _i % 2 ? HALVES : "", *paths[64] = { "", "" };
    int tenths = 20, count = 0;
    while (tenths < 400) {
        const int moving = test_between(&random, 5, 60), quiet = test_between(&random, 5, 70);
        script = text_of("%s %d%c %d.", script, moving, "lr"[test_between(&random, 0, 1)], quiet);
        tenths += moving + quiet;
    }
    write_motion_scene("whole.y4m", text_of("%s %d.", script, 10 - tenths % 10));
    const int seconds = tenths / 10 + 1;
    for (int first = 0, end; first < seconds; first = end) {
        end = first + test_between(&random, 3, 8);
        end = end < seconds ? end : seconds;
        paths[count++] = write_part("", first, end, 0);
        if (end == seconds || test_between(&random, 0, 2))
            vflow(text_of("cctv --quiet --join --motion out --motion-format events --resume "
                          "--json all.jsonl%s",
                          options));
    }
    const char *expected = times_of_whole(options);
    ck_assert_str_eq(times_in("out/events.csv"), expected);
    json_t *frames = records_of_type(read_file("all.jsonl").data, "frame");
    ck_assert_uint_eq(json_array_size(frames), (size_t)seconds * FPS);

    ck_assert_int_eq(unlink(paths[0]) | unlink(paths[1]), 0);
    const char *again =
        text_of("cctv --join --motion out --motion-format events --resume%s", options);
    assert_contains(vflow_exits(0, again).err, " 0 done");
    ck_assert_str_eq(times_in("out/events.csv"), expected);
}
END_TEST

START_TEST(after_a_quiet_end_only_the_new_file_is_done)
{
    write_motion_scene("whole.y4m", "20. 10l 60. 10l 10.");
    write_part("", 0, 4, 0);
    write_part("", 4, 8, 0);
    vflow("cctv --quiet --join --motion out");
    write_part("", 8, 11, 0);
    assert_contains(vflow_exits(0, "cctv --join --motion out --resume").err,
                    "1 done, 0 partial, 0 failed, 2 skipped");
    ck_assert_str_eq(times_in("out/events.csv"), times_of_whole(""));
    vflow_refuses(1, "--join was in use", "cctv --motion out --resume");
    vflow_refuses(2, "--join cannot be used with --start", "cctv --join --motion out --start 1");
}
END_TEST

/* The table of a batch, and that of a live source, as they were before events had dates. */
START_TEST(an_earlier_table_gains_the_columns)
{
    static const char earlier[] =
        "input,id,region,start,end,first_frame,last_frame,peak,labels,still,clip\n"
        "\"gone.mp4\",1,,2.000000,3.000000,20,30,0.100000,,\"gone/event_0001.png\",\n";
    write_motion_scene("whole.y4m", "20. 10l 10.");
    write_part("", 0, 4, 0);
    const char *command = _i ? "cctv --quiet --motion out" : "- --motion out <pipe";
    ck_assert_int_eq(mkfifo("pipe", 0600), 0);
    for (int run = 0; run < 2; run++) {
        if (run)
            write_text("out/events.csv", earlier);
        const pid_t process = start_vflow(command);
        if (!_i)
            append_file("pipe", "whole.y4m");
        ck_assert_int_eq(finish_vflow(process).status, 0);
    }
    const char *table = read_file("out/events.csv").data;
    assert_contains(table, "still,clip,start_at,end_at\n\"gone.mp4\",1,");
    assert_contains(table, "\"gone/event_0001.png\",,,\n");
    ck_assert_int_eq(count_lines(table), 3);
}
END_TEST

PROGRAM_CASE(join)
{
    tcase_add_test(tests, the_clock_comes_from_the_option_the_name_or_the_container);
    tcase_add_test(tests, a_live_source_has_the_systems_clock);
    tcase_add_test(tests, an_event_spans_files_and_belongs_to_the_first);
    tcase_add_test(tests, frames_keep_the_numbers_of_their_files_and_pairs_span_them);
    tcase_add_test(tests, tracks_and_crossings_span_files);
    tcase_add_loop_test(tests, a_gap_ends_an_event_and_keeps_the_clock, 0, 2);
    tcase_add_test(tests, cameras_in_one_folder_and_shards_keep_recordings_whole);
    tcase_add_test(tests, an_event_spans_the_folders_of_two_days);
    tcase_add_test(tests, an_event_spans_files_that_overlap);
    tcase_add_loop_test(tests, what_files_repeat_counts_once, 0, 2);
    tcase_add_test(tests, files_that_only_seem_to_overlap_lose_no_frame);
    tcase_add_test(tests, a_long_event_stays_within_the_limit_on_open_files);
    tcase_add_loop_test(tests, a_late_file_joins_those_around_it, 0, 10);
    tcase_add_test(tests, an_event_whose_first_file_is_deleted_is_not_told_twice);
    tcase_add_test(tests, a_broken_file_is_reported_and_the_rest_go_on);
    tcase_add_test(tests, files_without_dates_follow_their_names_and_a_given_clock);
    tcase_add_loop_test(tests, resuming_gives_the_events_of_the_whole, 0, 4);
    tcase_add_test(tests, after_a_quiet_end_only_the_new_file_is_done);
    tcase_add_loop_test(tests, an_earlier_table_gains_the_columns, 0, 2);
}
