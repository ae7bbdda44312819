/* The rules of docs/batches.md, each by the case in which breaking it would lose data. */
#include <signal.h>
#include <sys/stat.h>
#include <unistd.h>

#include "test/cli/motion_scene.h"
#include "test/cli/program.h"
#include "test/cli/results.h"
#include "test/cli/spots.h"

#define ONE_VISIT "20. 10l 5."
#define TWO_VISITS "20. 10l 30. 10r 10."

static const texture_clip pan = { .frames = 3, .u = 1 }, tilt = { .frames = 4, .v = 2 };

/* The cells of one column below the header, with a space after each. */
static const char *column_of(const char *path, int column)
{
    char *text = read_file(path).data;
    const char *cells = "";
    strsep(&text, "\n");
    for (char *row; (row = strsep(&text, "\n")) && *row;) {
        for (int i = 0; i < column; i++)
            strsep(&row, ",");
        cells = text_of("%s%s ", cells, strsep(&row, ","));
    }
    return cells;
}

START_TEST(an_option_that_swallows_a_name_destroys_nothing)
{
    static const char *const options[] = { "--json", "--csv", "--measure diff --annotate",
                                           "--flow" };
    write_clip("a.y4m", pan);
    vflow("a.y4m --measure diff --annotate a.mp4");
    unlink(".a.mp4.vflow");
    const bytes video = read_file("a.mp4");
    const outcome run = finish_vflow(start_vflow(text_of("%s a.mp4 a.y4m", options[_i])));
    ck_assert_int_gt(run.status, 0);
    assert_contains(run.err, "a.mp4");
    ck_assert(same_bytes(read_file("a.mp4"), video));
}
END_TEST

START_TEST(a_foreign_table_takes_overwrite)
{
    const char *command = text_of("a.y4m --measure diff %s notes", _i ? "--csv" : "--json");
    write_clip("a.y4m", pan);
    write_text("notes", "{\"mine\":1}\n");
    vflow_refuses(1, "--overwrite", command);
    ck_assert_str_eq(read_file("notes").data, "{\"mine\":1}\n");
    vflow(text_of("%s --overwrite", command));
    assert_contains(read_file("notes").data, "a.y4m");
}
END_TEST

START_TEST(another_analysis_in_the_folder_stays)
{
    write_clip("a.y4m", pan);
    vflow("a.y4m --diff out");
    vflow("a.y4m --tensor out --stack");
    ck_assert_str_eq(listing("out"), "diff_000000.png diff_000001.png tensor.npy vflow.json");
    vflow("a.y4m --diff out --frames 2");
    ck_assert_str_eq(listing("out"), "diff_000000.png tensor.npy vflow.json");
    assert_contains(vflow_exits(0, "a.y4m --tensor out --stack --resume --verbose").err,
                    "already done");
}
END_TEST

START_TEST(a_url_is_no_place_to_write)
{
    write_clip("a.y4m", pan);
    vflow_refuses(2, "me:***@host", "--motion rtsp://me:secret@host/live a.y4m");
    ck_assert(!exists("rtsp:"));
}
END_TEST

START_TEST(jobs_that_fail_keep_their_earlier_rows)
{
    const char *command = "a.y4m b.y4m --measure diff --csv t.csv --json t.jsonl --jobs 1";
    write_clip("a.y4m", pan);
    write_clip("b.y4m", tilt);
    vflow_exits(0, command);
    const bytes whole = read_file("t.csv");
    vflow_exits(1, text_of("%s --start 100", command));
    ck_assert(same_bytes(read_file("t.csv"), whole));
    assert_contains(vflow_exits(0, text_of("%s --resume --verbose", command)).err, "2 skipped");

    write_text("a.y4m", "no longer a video");
    finish_vflow(start_vflow(command));
    ck_assert_str_eq(column_of("t.csv", 1), "0 1 2 3 0 1 2 ");
}
END_TEST

START_TEST(a_start_without_results_does_not_stay)
{
    const char *command = "a.y4m --measure diff --json t.jsonl --resume";
    write_clip("a.y4m", pan);
    vflow(command);
    const char *whole = read_file("t.jsonl").data;
    write_text("t.jsonl", text_of("%.*s\n%s", (int)strcspn(whole, "\n"), whole, whole));
    vflow(command);
    ck_assert_str_eq(read_file("t.jsonl").data, whole);
}
END_TEST

START_TEST(a_job_of_one_frame_has_its_row_once)
{
    write_clip("a.y4m", pan);
    write_clip("one.y4m", (texture_clip){ .frames = 1 });
    for (int run = 0; run < 2; run++)
        vflow_exits(3, "a.y4m one.y4m --measure diff --csv t.csv --jobs 1");
    ck_assert_str_eq(column_of("t.csv", 1), "0 1 2 0 ");
}
END_TEST

START_TEST(rows_of_archived_images_stay)
{
    const char *command = "photos --measure diff --csv t.csv --resume";
    ck_assert_int_eq(mkdir("photos", 0777), 0);
    for (int i = 0; i < 4; i++)
        write_image(text_of("photos/%d.pgm", i), tilt, i, 255);
    vflow_exits(0, command);
    unlink("photos/0.pgm");
    vflow_exits(0, command);
    ck_assert_str_eq(column_of("t.csv", 1), "0 0 1 2 ");
    const outcome again = vflow_exits(0, command);
    assert_contains(again.err, "already done");
    assert_contains(read_file("t.csv").data, "photos/0.pgm");
}
END_TEST

START_TEST(rows_of_archived_inputs_stay)
{
    ck_assert_int_eq(mkdir("in", 0777), 0);
    const char *command = text_of("in --measure diff --csv t.csv --quiet %s", _i ? "--resume" : "");
    write_clip("in/a.y4m", (texture_clip){ .frames = 2 });
    vflow(command);
    unlink("in/a.y4m");
    write_clip("in/b.y4m", (texture_clip){ .frames = 2 });
    vflow(command);
    ck_assert_str_eq(column_of("t.csv", 0), "\"in/a.y4m\" \"in/a.y4m\" \"in/b.y4m\" \"in/b.y4m\" ");
}
END_TEST

START_TEST(a_table_of_another_analysis_is_not_resumed)
{
    write_clip("a.y4m", pan);
    vflow("a.y4m --measure flow --csv t.csv");
    const bytes table = read_file("t.csv");
    vflow_refuses(1, "--overwrite", "a.y4m --measure diff --csv t.csv --resume");
    ck_assert(same_bytes(read_file("t.csv"), table));
}
END_TEST

START_TEST(a_batchs_events_stay_beside_the_next_batchs)
{
    ck_assert(mkdir("mon", 0777) == 0 && mkdir("tue", 0777) == 0);
    write_motion_scene("mon/m.y4m", ONE_VISIT);
    write_motion_scene("tue/t.y4m", ONE_VISIT);
    vflow("mon --motion out --motion-format events --resume --quiet");
    vflow("tue --motion out --motion-format events --resume --quiet");
    ck_assert_str_eq(column_of("out/events.csv", 0), "\"mon/m.y4m\" \"tue/t.y4m\" ");
}
END_TEST

START_TEST(a_live_sources_events_are_numbered_on)
{
    const char *command = "- --motion out --motion-format events,stills,plot";
    write_motion_scene("night.y4m", TWO_VISITS);
    write_motion_scene("morning.y4m", ONE_VISIT);
    vflow(text_of("%s <night.y4m", command));
    const bytes still = read_file("out/event_0001.png"), plot = read_file("out/motion.png");
    vflow(text_of("%s %s <morning.y4m", command, _i ? "--resume" : ""));
    ck_assert_str_eq(listing("out"), "event_0001.png event_0002.png event_0003.png events.csv "
                                     "motion-002.png motion.png vflow.json");
    ck_assert_str_eq(column_of("out/events.csv", 1), "1 2 3 ");
    ck_assert(same_bytes(read_file("out/event_0001.png"), still));
    ck_assert(same_bytes(read_file("out/motion.png"), plot));

    vflow(text_of("%s --overwrite <morning.y4m", command));
    ck_assert_str_eq(listing("out"), "event_0001.png events.csv motion.png vflow.json");
}
END_TEST

START_TEST(a_live_sources_frames_and_tracks_are_numbered_on)
{
    write_spots("a.y4m", "xxxx");
    write_spot_model("spot.yml", "spot", -1.5);
    const char *output = _i ? "--detect out --detect-format csv --json -" : "--json r.json";
    json_t *runs[2];
    for (int run = 0; run < 2; run++) {
        const outcome o =
            vflow(text_of("- --measure detect --track " FIND_SPOTS " %s <a.y4m", output));
        runs[run] = parse_records(_i ? o.out.data : read_file("r.json").data);
    }
    ck_assert_uint_eq(json_array_size(runs[1]), _i ? 6 : 12);
    json_t *first = json_array_get(runs[0], 4), *second = json_array_get(runs[1], _i ? 4 : 10);
    ck_assert_double_eq(number_of(second, "frame"), 7);
    ck_assert_double_gt(number_of(second, "detections.0.track"),
                        number_of(first, "detections.0.track"));
}
END_TEST

START_TEST(a_live_sources_video_and_bare_table_are_kept)
{
    const char *command = "- --measure diff --csv t.csv --annotate v.mp4 <a.y4m";
    write_clip("a.y4m", pan);
    vflow(command);
    unlink(".t.csv.vflow");
    assert_contains(vflow_exits(0, text_of("--verbose %s", command)).err, "v-002.mp4");
    ck_assert(exists("v.mp4") && exists("v-002.mp4"));
    ck_assert_str_eq(column_of("t.csv", 1), "0 1 2 3 4 5 ");
    vflow(text_of("--overwrite %s", command));
    ck_assert(!exists("v-003.mp4"));
}
END_TEST

START_TEST(a_killed_live_job_keeps_its_events)
{
    const char *output = "--motion out --motion-format events,stills";
    ck_assert_int_eq(mkfifo("camera", 0666), 0);
    const pid_t first = start_vflow(text_of("- %s <camera", output));
    FILE *camera = fopen("camera", "w");
    put_motion_scene(camera, ONE_VISIT " 80.");
    fflush(camera);
    while (!exists("out/events.csv") || count_lines(read_file("out/events.csv").data) < 2)
        usleep(1000);
    kill(first, SIGKILL);
    finish_vflow(first);
    fclose(camera);

    write_motion_scene("morning.y4m", ONE_VISIT);
    vflow(text_of("- %s <morning.y4m", output));
    ck_assert_str_eq(listing("out"), "event_0001.png event_0002.png events.csv vflow.json");
    ck_assert_str_eq(column_of("out/events.csv", 1), "1 2 ");
}
END_TEST

START_TEST(a_skipped_job_repeats_its_damage)
{
    static const char *const outputs[] = { "--diff out", "--measure diff --json r.json",
                                           "--measure diff --csv t.csv" };
    write_clip("a.y4m", tilt);
    ck_assert_int_eq(truncate("a.y4m", (off_t)read_file("a.y4m").size - 100), 0);
    const char *command = text_of("a.y4m --resume %s", outputs[_i]);
    const outcome first = vflow_exits(3, command), again = vflow_exits(3, command);
    assert_contains(first.err, "a.y4m: warning");
    assert_contains(again.err, "a.y4m: warning");
}
END_TEST

/* A power cut leaves files that were not synced empty, short or filled with zeros. */
START_TEST(what_a_power_cut_damaged_is_made_again)
{
    static const char *const files[] = {
        "out/flow_000001.flo", "out/flow_000000.png", "out/vflow.json", "r.json", "t.csv",
        ".t.csv.vflow"
    };
    const char *command = "a.y4m --flow out --json r.json --csv t.csv --resume";
    const char *damaged = files[_i / 3];
    write_clip("a.y4m", tilt);
    vflow(command);
    bytes whole[COUNT(files)];
    for (int i = 0; i < COUNT(files); i++)
        whole[i] = read_file(files[i]);
    const off_t size = (off_t)whole[_i / 3].size;
    ck_assert_int_eq(truncate(damaged, _i % 3 == 1 ? size / 2 : 0), 0);
    ck_assert(_i % 3 < 2 || truncate(damaged, size) == 0);
    vflow(command);
    /* The table's hidden records are needless beside those of --json. */
    for (int i = 0; i < COUNT(files) - 1; i++)
        ck_assert_msg(same_bytes(read_file(files[i]), whole[i]), "%s differs", files[i]);
}
END_TEST

PROGRAM_CASE(store)
{
    tcase_add_loop_test(tests, an_option_that_swallows_a_name_destroys_nothing, 0, 4);
    tcase_add_loop_test(tests, a_foreign_table_takes_overwrite, 0, 2);
    tcase_add_test(tests, another_analysis_in_the_folder_stays);
    tcase_add_test(tests, a_url_is_no_place_to_write);
    tcase_add_test(tests, jobs_that_fail_keep_their_earlier_rows);
    tcase_add_test(tests, a_start_without_results_does_not_stay);
    tcase_add_test(tests, a_job_of_one_frame_has_its_row_once);
    tcase_add_test(tests, rows_of_archived_images_stay);
    tcase_add_loop_test(tests, rows_of_archived_inputs_stay, 0, 2);
    tcase_add_test(tests, a_table_of_another_analysis_is_not_resumed);
    tcase_add_test(tests, a_batchs_events_stay_beside_the_next_batchs);
    tcase_add_loop_test(tests, a_live_sources_events_are_numbered_on, 0, 2);
    tcase_add_loop_test(tests, a_live_sources_frames_and_tracks_are_numbered_on, 0, 2);
    tcase_add_test(tests, a_live_sources_video_and_bare_table_are_kept);
    tcase_add_test(tests, a_killed_live_job_keeps_its_events);
    tcase_add_loop_test(tests, a_skipped_job_repeats_its_damage, 0, 3);
    tcase_add_loop_test(tests, what_a_power_cut_damaged_is_made_again, 0, 18);
}
