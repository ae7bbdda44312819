/* What --motion writes, for one job and for a batch. */
#include <signal.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "test/cli/motion_scene.h"
#include "test/cli/program.h"
#include "test/cli/results.h"
#include "test/cli/spots.h"

#define HEADER                                                                                     \
    "input,id,region,start,end,first_frame,last_frame,peak,labels,still,clip,start_at,end_at\n"
/* Frames 20 to 29, and 60 to 69. */
#define TWO_VISITS "20. 10l 30. 10r 10."
#define ONE_VISIT "20. 10l 5."

/* As H.264 or MPEG-4, with nothing drawn on it. */
static void write_video(const char *path, const char *script)
{
    write_motion_scene(".raw.y4m", script);
    vflow(text_of(".raw.y4m --measure diff --annotate %s", path));
}

static json_t *events_in(const char *text)
{
    json_t *records = parse_records(text);
    for (size_t i = json_array_size(records); i-- > 0;)
        if (strcmp(string_of(json_array_get(records, i), "type"), "event") != 0)
            json_array_remove(records, i);
    return records;
}

static json_t *events_of(const char *arguments)
{
    return events_in(vflow(arguments).out.data);
}

/* The square's going is a change too, so the end may be a little late. */
static void assert_times(json_t *events, size_t index, double start, double end)
{
    json_t *event = json_array_get(events, index);
    ck_assert_double_eq_tol(number_of(event, "start"), start, 0.11);
    ck_assert_double_eq_tol(number_of(event, "end"), end + 0.1, 0.21);
}

static int frames_in(const char *video)
{
    return count_lines(vflow(text_of("%s --json -", video)).out.data) - 2;
}

START_TEST(each_event_has_a_row_a_record_a_still_and_a_clip)
{
    write_video("a.mp4", TWO_VISITS);
    json_t *events = events_of("a.mp4 --motion out --json -");
    ck_assert_str_eq(listing("out"), "event_0001.mp4 event_0001.png event_0002.mp4 event_0002.png "
                                     "events.csv index.html motion.png vflow.json");
    ck_assert_uint_eq(json_array_size(events), 2);
    assert_times(events, 0, 2.0, 2.9);
    assert_times(events, 1, 6.0, 6.9);
    const char *table = HEADER;
    for (size_t i = 0; i < 2; i++) {
        json_t *e = json_array_get(events, i);
        ck_assert(json_is_null(value_of(e, "region")));
        table = text_of("%s\"a.mp4\",%zu,,%.6f,%.6f,%.0f,%.0f,%.6f,,\"%s\",\"%s\",,\n", table,
                        i + 1, number_of(e, "start"), number_of(e, "end"),
                        number_of(e, "first_frame"), number_of(e, "last_frame"),
                        number_of(e, "peak"), string_of(e, "still"), string_of(e, "clip"));
    }
    ck_assert_str_eq(read_file("out/events.csv").data, table);
    ck_assert_int_eq(read_png("out/event_0002.png").width, WIDTH);
    ck_assert_int_ge(frames_in("out/event_0001.mp4"), 15 + 10 + 20);
    assert_contains(vflow_on_terminal("a.mp4 --motion out").err, "; 2 events; wrote 6 files");

    vflow("a.mp4 --motion out --event-gap 0:04 --motion-format stills,heatmap");
    ck_assert_str_eq(listing("out"), "event_0001.png heatmap.png vflow.json");
}
END_TEST

START_TEST(times_are_true_where_the_rate_varies)
{
    write_timed_motion_scene("a.mkv", "20. 3- 1. 3- 1. 3- 1. 3- 1. 3- 1. 3- 1. 3- 2. 10l 10.");
    json_t *events = events_of("a.mkv --measure motion");
    ck_assert_uint_eq(json_array_size(events), 1);
    assert_times(events, 0, 4.9, 5.8);
    ck_assert_double_eq_tol(number_of(events, "0.first_frame"), 28, 1.1);
}
END_TEST

START_TEST(a_change_of_light_is_no_event)
{
    static const char *const scripts[] = { "20. 30d", "20. 30f 10.", "20. 40n" };
    write_motion_scene("a.y4m", scripts[_i]);
    ck_assert_str_eq(vflow("a.y4m --motion -").out.data, HEADER);
    vflow("a.y4m --motion out --motion-format events");
    ck_assert_str_eq(read_file("out/events.csv").data, HEADER);
}
END_TEST

START_TEST(a_clock_makes_no_event_and_joins_none)
{
    write_motion_scene("a.y4m", "20c 10l 30. 10r 40.");
    json_t *events = events_of("a.y4m --measure motion");
    ck_assert_uint_eq(json_array_size(events), 2);
    assert_times(events, 0, 2.0, 2.9);
    assert_times(events, 1, 6.0, 6.9);
}
END_TEST

START_TEST(one_frame_of_a_small_thing_is_an_event_only_at_a_low_rate)
{
    write_motion_scene_images("frames", "20. 1l 5.");
    ck_assert_uint_eq(json_array_size(events_of("frames --measure motion --input-fps 25 --quiet")),
                      0);
    json_t *events = events_of("frames --measure motion --input-fps 1 --quiet");
    ck_assert_uint_eq(json_array_size(events), 1);
    assert_times(events, 0, 20, 20);
}
END_TEST

START_TEST(a_large_object_is_an_event_however_short_unless_min_event_is_given)
{
    write_motion_scene_images("frames", "20. 1o 5.");
    json_t *events = events_of("frames --measure motion --quiet");
    ck_assert_uint_eq(json_array_size(events), 1);
    assert_times(events, 0, 0.8, 0.8);
    ck_assert_uint_eq(json_array_size(events_of("frames --measure motion --min-event 0.1 --quiet")),
                      0);
}
END_TEST

START_TEST(one_frame_of_light_or_damage_is_no_event)
{
    write_motion_scene_images("frames",
                              (const char *[]){ "20. 1b 5.", "20. 1s 5.", "20. 1w 5." }[_i]);
    ck_assert_uint_eq(json_array_size(events_of("frames --measure motion --quiet")), 0);
}
END_TEST

/* The ground is at most half as bright as the square, which is 20 pixels wide and high. */
START_TEST(a_still_shows_its_subject_whole_and_in_its_own_colours)
{
    write_motion_scene("a.y4m", ONE_VISIT);
    vflow("a.y4m --motion out --motion-format stills --crop 108x96+20+0");
    const picture still = read_png("out/event_0001.png");
    int of_square = 0;
    for (int i = 36 * still.width; i < 56 * still.width; i++) {
        const double red = still.values[3 * (ptrdiff_t)i], green = still.values[3 * i + 1];
        of_square += green >= 190 && red == green;
    }
    ck_assert_int_eq(of_square, 400);
}
END_TEST

START_TEST(masks_agree_with_the_records)
{
    write_motion_scene("a.y4m", ONE_VISIT);
    json_t *records = parse_records(
        vflow("a.y4m --motion out --motion-format masks --json - --csv a.csv").out.data);
    const picture mask = read_png("out/mask_000025.png");
    ck_assert(mask.width == WIDTH && mask.height == HEIGHT && mask.channels == 1);
    double share = 0;
    for (int i = 0; i < WIDTH * HEIGHT; i++)
        share += mask.values[i] / 255.0 / (WIDTH * HEIGHT);
    ck_assert_double_gt(share, 0.02);
    ck_assert_double_eq_tol(number_of(records, "26.motion.share"), share, 1e-6);
    ck_assert_double_eq_tol(number_of(records, "26.motion.boxes.0.y"), 36, 4);
    assert_contains(read_file("a.csv").data, text_of(",25,2.500000,,,,,,,,%.6f,", share));
}
END_TEST

START_TEST(regions_have_their_own_events)
{
    write_motion_scene("a.y4m", TWO_VISITS);
    write_text("right.txt", "(64, 0) (128, 0) (128, 96) (64, 96)\r\n");
    json_t *events =
        events_of("a.y4m --measure motion --region-file right.txt --region door=" LEFT_HALF);
    ck_assert_uint_eq(json_array_size(events), 2);
    ck_assert_str_eq(string_of(events, "0.region"), "door");
    ck_assert_str_eq(string_of(events, "1.region"), "2");
    assert_times(events, 1, 6.0, 6.9);
    events = events_of("a.y4m --measure motion --ignore " LEFT_HALF);
    ck_assert_uint_eq(json_array_size(events), 1);
    assert_times(events, 0, 6.0, 6.9);
}
END_TEST

START_TEST(a_bad_region_is_refused_before_any_work)
{
    write_motion_scene("a.y4m", "2.");
    write_text("two.txt", "0 0 9 9\n");
    vflow_refuses(2, "three or more", "a.y4m --motion out --region 0,0,9,9");
    vflow_refuses(2, "two.txt:1", "a.y4m --motion out --region-file two.txt");
    vflow_refuses(1, "would be overwritten",
                  "a.y4m --motion out --region-file two.txt --csv two.txt");
    vflow_refuses(1, "'far' lies outside the 128x96 frame",
                  "a.y4m --motion out --region far=200,0,300,0,300,50");
    vflow_refuses(1, "outside the 32x32 crop",
                  "a.y4m --diff out --crop 32x32+0+0 --region " RIGHT_HALF);
    ck_assert(!exists("out"));
    vflow_refuses(0, "warning", "a.y4m --measure flow --region 200,0,300,0,300,50");
}
END_TEST

START_TEST(require_searches_only_what_moves)
{
    write_spots("a.y4m", "--------------------xxxxxxxxxx");
    write_spot_model("spot.yml", "spot", -1.5);
    write_spot_model("never.yml", "never", -100);
    const char *text = vflow("a.y4m --measure motion --require spot " FIND_SPOTS).out.data;
    ck_assert_ptr_null(value_of(parse_records(text), "5.detections"));
    ck_assert_str_eq(string_of(events_in(text), "0.labels.0"), "spot");
    text = vflow("a.y4m --measure motion,detect --require spot " FIND_SPOTS).out.data;
    ck_assert_ptr_nonnull(value_of(parse_records(text), "5.detections"));

    assert_contains(vflow("a.y4m --motion - --require spot " FIND_SPOTS).out.data,
                    ",\"spot\",,,,\n");
    ck_assert_str_eq(
        vflow("a.y4m --motion - --require never --model never.yml " FIND_SPOTS).out.data, HEADER);
    vflow_refuses(2, "no model finds 'cat', only 'spot'",
                  "a.y4m --motion - --require cat " FIND_SPOTS);
    vflow_refuses(2, "--require needs --motion", "a.y4m --detect - --require person");
}
END_TEST

#define REQUIRE_NEVER " --require never --model never.yml --motion-format events"

START_TEST(require_lists_and_counts_what_it_turns_down)
{
    write_motion_scene("a.y4m", TWO_VISITS);
    write_spot_model("never.yml", "never", -100);
    const char *all = vflow("a.y4m --motion -").out.data;
    assert_contains(vflow_on_terminal("a.y4m --motion out" REQUIRE_NEVER).err,
                    "; 0 events, 2 rejected events;");
    ck_assert_str_eq(read_file("out/events.csv").data, HEADER);
    ck_assert_str_eq(read_file("out/rejected.csv").data, all);

    ck_assert_int_eq(unlink("out/rejected.csv"), 0);
    vflow("a.y4m --motion out --resume" REQUIRE_NEVER);
    ck_assert_str_eq(read_file("out/rejected.csv").data, all);
    vflow("a.y4m --motion out --motion-format events");
    ck_assert_str_eq(listing("out"), "events.csv vflow.json");
    write_text("out/rejected.csv", "mine\n");
    vflow_refuses(1, "out/rejected.csv: is in the way", "a.y4m --motion out" REQUIRE_NEVER);

    for (int run = 0; run < 2; run++)
        vflow("- --motion live" REQUIRE_NEVER " <a.y4m");
    ck_assert_int_eq(count_lines(read_file("live/rejected.csv").data), 5);
    assert_contains(read_file("live/rejected.csv").data, "\n\"-\",4,");
}
END_TEST

START_TEST(a_batch_merges_the_events_that_require_rejects)
{
    ck_assert_int_eq(mkdir("in", 0700), 0);
    write_motion_scene("in/a.y4m", ONE_VISIT);
    write_spot_model("never.yml", "never", -100);
    vflow("in --motion out --quiet" REQUIRE_NEVER);
    write_motion_scene("in/b.y4m", ONE_VISIT);
    vflow("in --motion out --quiet --resume" REQUIRE_NEVER);
    ck_assert_str_eq(read_file("out/rejected.csv").data,
                     vflow("in --motion - --quiet --jobs 1").out.data);
    ck_assert_int_eq(count_lines(read_file("out/rejected.csv").data), 3);
    vflow("in --motion out --quiet --motion-format events");
    ck_assert_str_eq(listing("out"), "a b events.csv");
}
END_TEST

START_TEST(damage_or_a_signal_ends_the_open_event)
{
    write_motion_scene("a.y4m", "20. 10l");
    ck_assert_int_eq(truncate("a.y4m", (off_t)read_file("a.y4m").size - 99), 0);
    vflow_exits(3, "a.y4m --motion cut --motion-format events,stills");
    assert_contains(read_file("cut/events.csv").data, ",28,");
    ck_assert(exists("cut/event_0001.png"));

    ck_assert_int_eq(mkfifo("pipe", 0600), 0);
    const pid_t process = start_vflow("- --motion out --motion-format events,stills,masks <pipe");
    FILE *camera = fopen("pipe", "w");
    ck_assert_ptr_nonnull(camera);
    put_motion_scene(camera, "20. 20l");
    fflush(camera);
    while (!exists("out/mask_000025.png"))
        usleep(10000);
    kill(process, SIGINT);
    ck_assert_int_eq(finish_vflow(process).status, 128 + SIGINT);
    fclose(camera);
    ck_assert_int_eq(count_lines(read_file("out/events.csv").data), 2);
    ck_assert(exists("out/event_0001.png"));
}
END_TEST

START_TEST(an_event_outlives_its_clip)
{
    write_video("a.mp4", ONE_VISIT);
    ck_assert_int_eq(mkdir("out", 0700), 0);
    write_text("out/event_0001.mp4", "mine");
    vflow_refuses(1, "out/event_0001.mp4", "a.mp4 --motion out");
    ck_assert_str_eq(read_file("out/event_0001.mp4").data, "mine");
    assert_contains(read_file("out/events.csv").data, ",\"event_0001.png\",,,\n");

    write_motion_scene_images("frames", TWO_VISITS);
    vflow_refuses(0, "images give no clips", "frames --motion seen --input-fps 10 --quiet");
    ck_assert_str_eq(
        listing("seen"),
        ".events.csv event_0001.png event_0002.png events.csv index.html motion.png vflow.json");
    assert_contains(read_file("seen/events.csv").data, ",\"event_0002.png\",,,\n");
}
END_TEST

START_TEST(a_clip_that_does_not_fit_leaves_the_job_to_resume)
{
    write_video("a.mp4", ONE_VISIT);
    vflow("a.mp4 --motion whole --motion-format clips");
    limit_next_files(read_file("whole/event_0001.mp4").size - 1);
    vflow_refuses(1, "out/event_0001.mp4: File too large",
                  "a.mp4 --motion out --motion-format clips");
    vflow("a.mp4 --motion out --motion-format clips --resume");
    ck_assert(same_files("whole/event_0001.mp4", "out/event_0001.mp4"));
}
END_TEST

static void write_cameras(const char *first)
{
    ck_assert_int_eq(mkdir("in", 0700), 0);
    write_video("in/a,1.mp4", first);
    write_video("in/b.mp4", "3.");
    write_video("in/c.mp4", ONE_VISIT);
}

START_TEST(a_batch_merges_its_events_however_it_ran)
{
    write_cameras(TWO_VISITS);
    vflow("in --motion one --jobs 1 --quiet");
    const char *table = read_file("one/events.csv").data;
    ck_assert_int_eq(count_lines(table), 4);
    assert_contains(table, ",\"a,1/event_0002.png\",\"a,1/event_0002.mp4\",,\n\"in/c.mp4\",1,");

    vflow("in --motion out --jobs 3 --quiet --shard 0/2");
    vflow("in --motion out --jobs 3 --quiet --shard 1/2");
    ck_assert_str_eq(read_file("out/events-0-of-2.csv").data, table);
    ck_assert_str_eq(read_file("out/events-1-of-2.csv").data, HEADER);
    ck_assert_int_eq(unlink("out/c/event_0001.mp4"), 0);
    assert_contains(vflow_exits(0, "in --motion out --jobs 3 --resume").err, "2 skipped");
    ck_assert_str_eq(read_file("out/events.csv").data, table);
    ck_assert(same_files("one/c/event_0001.mp4", "out/c/event_0001.mp4"));

    const char *stream = vflow("in --motion - --quiet").out.data;
    ck_assert(count_lines(stream) == 4 && strstr(stream, HEADER) == stream);
}
END_TEST

START_TEST(results_are_no_inputs_and_tables_are_not_lost)
{
    write_cameras("3.");
    vflow("in --motion in/out --motion-format events,plot,stills,clips,masks,heatmap --quiet");
    ck_assert_str_eq(vflow("in --motion x --dry-run").out.data,
                     "in/a,1.mp4\tx/a,1\nin/b.mp4\tx/b\nin/c.mp4\tx/c\n");
    vflow("in --motion in/out --motion-format stills --quiet");
    ck_assert_str_eq(listing("in/out"), "a,1 b c");

    vflow("in/b.mp4 --motion out");
    vflow_refuses(1, "events of a single job", "in --motion out");
    vflow("in --motion out --overwrite --quiet");
    vflow("in --motion out --resume --quiet");
    vflow_refuses(1, "out/events.csv: is in the way", "in/b.mp4 --motion out");
    vflow("in/b.mp4 --motion out --overwrite");
    ck_assert_str_eq(read_file("out/events.csv").data, HEADER);
    write_text("out/events.csv", "mine\n");
    vflow_refuses(1, "--overwrite", "in --motion out");
}
END_TEST

START_TEST(resuming_makes_the_events_of_an_unfinished_job_again)
{
    write_video("a.mp4", ONE_VISIT);
    vflow("a.mp4 --motion out");
    const bytes still = read_file("out/event_0001.png"), manifest = read_file("out/vflow.json");
    const char *state = strstr(manifest.data, "\"ok\"");
    write_text("out/vflow.json", text_of("%.*s\"interrupted\"%s", (int)(state - manifest.data),
                                         manifest.data, state + 4));
    write_text("out/event_0001.png", "of an event that was cut short");
    vflow("a.mp4 --motion out --resume");
    ck_assert(same_bytes(read_file("out/event_0001.png"), still));
    ck_assert(same_bytes(read_file("out/vflow.json"), manifest));
}
END_TEST

START_TEST(a_mix_gives_the_files_of_each_alone)
{
    static const char *const parts[] = {
        "--preset fast --flow",
        (FIND_SPOTS " --detect"),
        "--diff",
        "--dtype f16 --tensor",
        "--motion-format events,plot,stills,clips,masks,heatmap --motion",
    };
    write_video("a.mp4", "20. 6l");
    write_spot_model("spot.yml", "spot", -1.5);
    const char *mix = "a.mp4";
    for (int i = 0; i < COUNT(parts); i++)
        mix = text_of("%s %s mix", mix, parts[i]);
    vflow(mix);
    ck_assert(exists("mix/event_0001.png") && exists("mix/detect_000022.png"));
    for (int i = 0; i < COUNT(parts); i++) {
        vflow(text_of("a.mp4 %s alone", parts[i]));
        char *names = keep(strdup(listing("alone")));
        for (const char *name; (name = strsep(&names, " "));)
            ck_assert_msg(!strcmp(name, "vflow.json") ||
                              same_files(text_of("alone/%s", name), text_of("mix/%s", name)),
                          "%s differs", name);
    }
}
END_TEST

PROGRAM_CASE(motion)
{
    tcase_add_test(tests, each_event_has_a_row_a_record_a_still_and_a_clip);
    tcase_add_test(tests, times_are_true_where_the_rate_varies);
    tcase_add_loop_test(tests, a_change_of_light_is_no_event, 0, 3);
    tcase_add_test(tests, a_clock_makes_no_event_and_joins_none);
    tcase_add_test(tests, one_frame_of_a_small_thing_is_an_event_only_at_a_low_rate);
    tcase_add_test(tests, a_large_object_is_an_event_however_short_unless_min_event_is_given);
    tcase_add_loop_test(tests, one_frame_of_light_or_damage_is_no_event, 0, 3);
    tcase_add_test(tests, a_still_shows_its_subject_whole_and_in_its_own_colours);
    tcase_add_test(tests, masks_agree_with_the_records);
    tcase_add_test(tests, regions_have_their_own_events);
    tcase_add_test(tests, a_bad_region_is_refused_before_any_work);
    tcase_add_test(tests, require_searches_only_what_moves);
    tcase_add_test(tests, require_lists_and_counts_what_it_turns_down);
    tcase_add_test(tests, a_batch_merges_the_events_that_require_rejects);
    tcase_add_test(tests, damage_or_a_signal_ends_the_open_event);
    tcase_add_test(tests, an_event_outlives_its_clip);
    tcase_add_test(tests, a_clip_that_does_not_fit_leaves_the_job_to_resume);
    tcase_add_test(tests, a_batch_merges_its_events_however_it_ran);
    tcase_add_test(tests, results_are_no_inputs_and_tables_are_not_lost);
    tcase_add_test(tests, resuming_makes_the_events_of_an_unfinished_job_again);
    tcase_add_test(tests, a_mix_gives_the_files_of_each_alone);
}
