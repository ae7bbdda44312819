/* Tracks of what moves, and their crossings of lines, in scenes whose truth is known. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "test/cli/program.h"
#include "test/cli/results.h"
#include "test/cli/tiny_yolo.h"
#include "test/cli/walkers.h"
#include "test/support/random.h"

/* Down the middle, so that whatever goes to the picture's right ends up on its left. */
#define GATE " --line gate=80,0,80,120"
#define TABLES " --motion out --motion-format events"
#define TRACKS "input,track,label,start,end,start_at,end_at,distance,speed"
#define CROSSINGS "input,line,frame,time,track,label,direction,at\n"

/* clang-format off */
/* They pass the middle at 3 s and at 4 s, at 50 pixels a second. */
#define EASTWARDS(y) { 16, 30, { { 1, -20, y }, { 5, 180, y } } }
#define WESTWARDS(y) { 16, 30, { { 2, 180, y }, { 6, -20, y } } }

static const walker_scene two_ways = { 7, .walkers = { EASTWARDS(30), WESTWARDS(90) } };

static const struct {
    const char *name;
    walker_scene scene;
    const char *line;
    int tracks;
    struct {
        char direction;
        double from, to;
    } crossings[4];
} scenes[] = {
    { "two ways", { 7, .walkers = { EASTWARDS(30), WESTWARDS(90) } },
      GATE, 2, { { 'l', 3, 3 }, { 'r', 4, 4 } } },
    { "a line drawn upwards", { 6, .walkers = { EASTWARDS(30) } },
      " --line 80,120,80,0", 1, { { 'r', 3, 3 } } },
    { "one passes beyond the line's end", { 7, .walkers = { EASTWARDS(30), WESTWARDS(90) } },
      " --line 80,0,80,80", 2, { { 'l', 3, 3 } } },
    { "a line close to the edge", { 6, .walkers = { EASTWARDS(30) } },
      " --line 152,0,152,120", 1, { { 'l', 4.4, 4.6 } } },
    { "they meet on the line",
      { 6, .walkers = { EASTWARDS(58), { 16, 30, { { 1, 180, 62 }, { 5, -20, 62 } } } } },
      GATE, 2, { { 'l', 3, 3 }, { 'r', 3, 3 } } },
    { "one overtakes another on the line",
      { 9, .walkers = { { 16, 30, { { 1, -10, 58 }, { 9, 170, 58 } } },
                        { 16, 30, { { 3.5, -10, 62 }, { 6.5, 170, 62 } } } } },
      GATE, 2, { { 'l', 4.8, 5.2 }, { 'l', 4.8, 5.2 } } },
    { "side by side and touching",
      { 6, .walkers = { { 18, 34, { { 1, 72, -20 }, { 5, 72, 140 } } },
                        { 18, 34, { { 1, 90, -20 }, { 5, 90, 140 } } } } },
      " --line 0,60,160,60", 2, { { 'r', 3, 3 }, { 'r', 3, 3 } } },
    { "close behind each other",
      { 7, .walkers = { { 40, 20, { { 1, -20, 60 }, { 5, 180, 60 } } },
                        { 40, 20, { { 2, -20, 60 }, { 6, 180, 60 } } } } },
      GATE, 2, { { 'l', 3, 3 }, { 'l', 4, 4 } } },
    { "sways on the line and goes on",
      { 11, .walkers = { { 20, 30, { { 1, -20, 60 }, { 3, 86, 60 }, { 4, 74, 60 }, { 5, 87, 62 },
                                     { 6, 73, 58 }, { 7, 86, 60 }, { 8, 76, 60 },
                                     { 10, 180, 60 } } } } },
      GATE, 1, { { 'l', 2.8, 8.2 } } },
    { "sways on the line and turns back",
      { 10, .walkers = { { 20, 30, { { 1, -20, 60 }, { 3, 86, 60 }, { 4, 74, 60 }, { 5, 87, 62 },
                                     { 6, 73, 58 }, { 7, 86, 60 }, { 9, -20, 60 } } } } },
      GATE, .tracks = 1 },
    { "stands on the line until the background has taken it in",
      { 33, .walkers = { { 20, 30, { { 1, -20, 60 }, { 3, 83, 60 }, { 30, 83, 60 },
                                     { 32, 180, 60 } } } } },
      GATE, 1, { { 'l', 2.8, 30.2 } } },
    { "stands there as long, and turns back",
      { 33, .walkers = { { 20, 30, { { 1, -20, 60 }, { 3, 83, 60 }, { 30, 83, 60 },
                                     { 32, -20, 60 } } } } },
      GATE, .tracks = 1 },
    { "goes there and back",
      { 8, .walkers = { { 16, 30, { { 1, -20, 60 }, { 4, 130, 60 }, { 7, -20, 60 } } } } },
      GATE, 1, { { 'l', 3, 3 }, { 'r', 5, 5 } } },
    { "is cut in two by a pole",
      { 6, .walkers = { { 44, 20, { { 1, -20, 60 }, { 5, 180, 60 } } } }, .pole = 8 },
      GATE, 1, { { 'l', 2.9, 3.1 } } },
    { "is hidden by a wall", { 6, .walkers = { EASTWARDS(60) }, .pole = 40 },
      GATE, 1, { { 'l', 2.5, 3.5 } } },
    { "is parked from the start, and leaves its ghost",
      { 10, .walkers = { { 44, 20, { { 0, 60, 60 }, { 5, 60, 60 }, { 9, 180, 60 } } } } },
      GATE, 1, { { 'l', 5.6, 6 } } },
    { "is small and fast", { 3, .walkers = { { 10, 10, { { 1, -10, 60 }, { 2, 170, 60 } } } } },
      GATE, 1, { { 'l', 1.5, 1.5 } } },
    { "is longer than the frame",
      { 8, .walkers = { { 220, 30, { { 1, -110, 60 }, { 7, 270, 60 } } } } },
      GATE, 1, { { 'l', 3.5, 4.5 } } },
};
/* clang-format on */
enum { SCENES = sizeof scenes / sizeof *scenes };

static json_t *crossings_of(const char *arguments)
{
    return records_of_type(vflow(text_of("%s --json -", arguments)).out.data, "crossing");
}

static int count_between(json_t *crossings, char direction, double from, double to)
{
    int count = 0;
    for (size_t i = 0; i < json_array_size(crossings); i++) {
        json_t *c = json_array_get(crossings, i);
        count += *string_of(c, "direction") == direction && number_of(c, "time") >= from - 0.25 &&
                 number_of(c, "time") <= to + 0.25;
    }
    return count;
}

START_TEST(each_thing_has_one_track_and_counts_once)
{
    const int s = _i % SCENES, fps = _i < SCENES ? 10 : scenes[s].scene.seconds < 8 ? 25 : 4;
    write_walkers("a.y4m", &scenes[s].scene, fps);
    json_t *found = crossings_of(text_of("a.y4m" TABLES "%s", scenes[s].line));
    const char *tracks = read_file("out/tracks.csv").data,
               *rows = read_file("out/crossings.csv").data;
    bool is_right = count_lines(tracks) == 1 + scenes[s].tracks;
    size_t count = 0;
    for (; scenes[s].crossings[count].direction; count++)
        is_right &=
            count_between(found, scenes[s].crossings[count].direction,
                          scenes[s].crossings[count].from, scenes[s].crossings[count].to) > 0;
    ck_assert_msg(is_right && json_array_size(found) == count, "%s, at %d a second:\n%s%s",
                  scenes[s].name, fps, tracks, rows);
}
END_TEST

/* Two things of any size and speed pass the middle from any side, one after the other. */
START_TEST(any_straight_path_crosses_a_line_across_it_once)
{
    test_random random = { (unsigned)_i };
    const double heading = test_uniform(&random, 0, 2 * M_PI);
    const int fps = test_between(&random, 4, 15);
    walker_scene scene = { .seconds = 1 };
    double times[2];
    for (int i = 0; i < 2; i++) {
        const double angle = heading + i * M_PI + test_uniform(&random, -0.7, 0.7);
        const double half = test_uniform(&random, 1.5, 3.5), x = 130 * cos(angle),
                     y = 130 * sin(angle);
        times[i] = scene.seconds + half;
        scene.walkers[i] = (walker){ test_uniform(&random, 14, 50),
                                     test_uniform(&random, 14, 50),
                                     { { times[i] - half, 80 - x, 60 - y },
                                       { times[i] + half, 80 + x, 60 + y } } };
        scene.seconds += 2 * half;
    }
    write_walkers("a.y4m", &scene, fps);
    const double x = 40 * sin(heading), y = -40 * cos(heading);
    json_t *found =
        crossings_of(text_of("a.y4m" TABLES " --line=%f,%f,%f,%f", 80 + x, 60 + y, 80 - x, 60 - y));
    ck_assert_msg(json_array_size(found) == 2 && count_between(found, 'l', times[0], times[0]) &&
                      count_between(found, 'r', times[1], times[1]),
                  "at %d a second, not %.1f and %.1f: %s", fps, times[0], times[1],
                  read_file("out/crossings.csv").data);
    ck_assert_int_eq(count_lines(read_file("out/tracks.csv").data), 3);
}
END_TEST

/* The cell of a table, counting from 0 with the header. No cell may have a comma. */
static const char *cell_of(const char *table, int row, int column)
{
    while (row-- > 0)
        table = strchr(table, '\n') + 1;
    while (column-- > 0)
        table = strchr(table, ',') + 1;
    return text_of("%.*s", (int)strcspn(table, ",\n"), table);
}

static double number_in(const char *table, int row, int column)
{
    return strtod(cell_of(table, row, column), NULL);
}

START_TEST(lines_and_distances_are_in_source_pixels)
{
    static const char *const framings[] = { "", "--size 320x120",
                                            "--crop 120x120+30+0 --size 90x90", "--fps 4" };
    write_walkers("a.y4m", &two_ways, 10);
    json_t *found =
        crossings_of(text_of("a.y4m" TABLES " --line 105,-50,105,500 %s", framings[_i]));
    ck_assert_uint_eq(json_array_size(found), 2);
    ck_assert(count_between(found, 'l', 3.5, 3.5) && count_between(found, 'r', 3.5, 3.5));
    ck_assert_double_eq_tol(number_in(read_file("out/tracks.csv").data, 1, 8), 47, 6);
}
END_TEST

START_TEST(tables_records_and_the_closing_line_agree)
{
    write_walkers("a.y4m", &two_ways, 10);
    const outcome run =
        vflow_exits(0, "a.y4m" TABLES GATE " --line 0,60,160,60 --json a.jsonl --verbose "
                       "--region top=50x60+20+0 --region 'a,b=160x60+0+60'");
    assert_contains(run.err, "; 2 tracks, 2 crossings; wrote");
    ck_assert_str_eq(read_file("out/crossings.csv").data,
                     CROSSINGS "\"a.y4m\",\"gate\",30,3.000000,1,,\"left\",\n"
                               "\"a.y4m\",\"gate\",40,4.000000,2,,\"right\",\n");
    const char *records = read_file("a.jsonl").data, *tracks = read_file("out/tracks.csv").data;
    const char *first = strstr(
        records, "{\"type\":\"crossing\",\"input\":\"a.y4m\",\"line\":\"gate\",\"frame\":30,"
                 "\"time\":3.0,\"track\":1,\"label\":null,\"direction\":\"left\",\"at\":null}\n");
    ck_assert(first && first < strstr(records, "\"frame\":35,"));
    ck_assert_ptr_null(strstr(records, "\"detections\""));
    json_t *box = value_of(
        parse_records(strstr(records, "{\"type\":\"frame\",\"input\":\"a.y4m\",\"frame\":30,")),
        "0.tracks.0");
    ck_assert_double_eq_tol(number_of(box, "x") + number_of(box, "w") / 2, 80, 2);
    ck_assert(number_of(box, "track") == 1 && json_is_null(value_of(box, "label")));

    assert_contains(tracks, TRACKS ",seconds_in_top,\"seconds_in_a,b\"\n\"a.y4m\",1,,");
    const double seconds = number_in(tracks, 1, 4) - number_in(tracks, 1, 3);
    ck_assert_double_eq_tol(seconds, 3.2, 0.4);
    ck_assert_double_eq_tol(number_in(tracks, 1, 7), seconds * number_in(tracks, 1, 8), 0.01);
    ck_assert_double_eq_tol(number_in(tracks, 1, 9), 1, 0.11);
    ck_assert(number_in(tracks, 1, 10) == 0 && number_in(tracks, 2, 9) == 0);
    ck_assert_double_eq_tol(number_in(tracks, 2, 10), 3.2, 0.4);
}
END_TEST

START_TEST(a_rectangle_is_its_four_corners)
{
    write_walkers("a.y4m", &two_ways, 2);
    ck_assert_str_eq(
        vflow("a.y4m --measure diff --region door=30x20+5+10 --ignore 4x3+9+20").out.data,
        vflow("a.y4m --measure diff --region door=5,10,35,10,35,30,5,30 --ignore "
              "9,20,13,20,13,23,9,23")
            .out.data);
}
END_TEST

START_TEST(a_line_that_nothing_can_cross_is_refused)
{
    static const struct {
        int status;
        const char *options, *words;
    } cases[] = {
        { 2, "--line 5,5,5,5", "--line: '5,5,5,5' has no length" },
        { 2, "--line 5,5,9", "expected X1,Y1,X2,Y2" },
        { 2, "--line 1,2,3,4,5,6", "expected X1,Y1,X2,Y2" },
        { 2, "--line a=1,2,3,4 --line a=5,6,7,8", "two lines are called 'a'" },
        { 1, "--line far=200,0,200,120", "line 'far' lies outside the 160x120 frame" },
        { 1, "--line 0,0,0,120", "or on its edge" },
        { 1, "--line -30,20,20,-30", "line '1' lies outside" },
        { 1, GATE " --crop 60x120+0+0", "outside the 60x120 crop" },
    };
    write_walkers("a.y4m", &two_ways, 1);
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++)
        vflow_refuses(cases[i].status, cases[i].words,
                      text_of("a.y4m" TABLES " %s", cases[i].options));
    vflow_refuses(2, "--line needs --detect DIR, --motion DIR", "a.y4m --diff out" GATE);
    ck_assert_str_eq(listing("."), ".stderr .stdout a.y4m");
}
END_TEST

/* A red square steps to the right, and is centred at 32 in frame 6. */
static void write_red_square(void)
{
    for (int f = 0; f < 10; f++) {
        FILE *out = fopen(text_of("%d.ppm", f), "w");
        fputs("P6 64 64 255\n", out);
        for (int i = 0; i < 3 * 64 * 64; i++)
            fputc(i % 3 == 0 && f > 2 && (i / 3 % 64 + 4) / 8 == f - 2 && (i / 3 / 64 + 4) / 8 == 4
                      ? 255
                      : 0,
                  out);
        ck_assert_int_eq(fclose(out), 0);
    }
}

START_TEST(a_detector_adds_its_label_and_no_second_track)
{
    static const char *const cases[][3] = {
        { "--motion m", "m", "" },
        { "--motion m --model a.onnx", "m", "\"0\"" },
        { "--motion m --model a.onnx --model a.onnx", "m", "\"0\"" },
        { "--motion m --detect d --model a.onnx", "d", "\"0\"" },
        { "--motion m --detect - --model a.onnx", "m", "\"0\"" },
        { "--detect d --model a.onnx", "d", "\"0\"" },
    };
    write_tiny_yolo("a.onnx", (tiny_yolo){ .family = TINY_YOLOV8 });
    write_red_square();
    vflow_exits(0, text_of("%%d.ppm --input-fps 2 --line 30,0,30,64 %s", cases[_i][0]));
    ck_assert_str_eq(
        read_file(text_of("%s/crossings.csv", cases[_i][1])).data,
        text_of(CROSSINGS "\"%%d.ppm\",\"1\",6,3.000000,1,%s,\"left\",\n", cases[_i][2]));
    ck_assert_int_eq(count_lines(read_file(text_of("%s/tracks.csv", cases[_i][1])).data), 2);
    ck_assert(_i != 3 || !strstr(listing("m"), "tracks.csv"));
}
END_TEST

START_TEST(a_batch_merges_its_tables_whatever_the_regions)
{
    write_walkers("a.y4m", &two_ways, 5);
    write_walkers("b.y4m", &two_ways, 5);
    write_walkers("c.y4m", &two_ways, 5);
    vflow("a.y4m b.y4m --quiet" TABLES GATE " --region all=160x120+0+0");
    const char *first = read_file("out/tracks.csv").data;
    ck_assert_int_eq(count_lines(first), 5);
    ck_assert_double_gt(number_in(first, 4, 9), 2);
    vflow("a.y4m b.y4m --quiet" TABLES GATE " --region all=160x120+0+0 --resume");
    ck_assert_str_eq(read_file("out/tracks.csv").data, first);
    vflow_refuses(1, "--line was gate=80,0,80,120 and is now gate=81,0,81,120",
                  "a.y4m b.y4m" TABLES
                  " --line gate=81,0,81,120 --region all=160x120+0+0 --resume");

    vflow("b.y4m c.y4m --quiet" TABLES GATE " --region 160x60+0+0 --region 160x60+0+60");
    const char *tracks = read_file("out/tracks.csv").data;
    assert_contains(tracks, TRACKS ",seconds_in_1,seconds_in_2\n\"a.y4m\",1,");
    assert_contains(tracks, text_of(",%s,,\n\"a.y4m\",2,", cell_of(first, 1, 8)));
    ck_assert(count_lines(tracks) == 7 && number_in(tracks, 6, 10) > 2);
    ck_assert_int_eq(count_lines(read_file("out/crossings.csv").data), 7);
}
END_TEST

START_TEST(a_live_table_grows_only_under_its_own_regions)
{
    write_walkers("a.y4m", &two_ways, 5);
    for (int run = 0; run < 2; run++)
        vflow("- <a.y4m" TABLES GATE " --region a=160x60+0+0");
    ck_assert_str_eq(cell_of(read_file("out/tracks.csv").data, 4, 1), "4");
    const char *other = "- <a.y4m" TABLES GATE " --region b=160x60+0+60";
    vflow_refuses(1, "out/tracks.csv: has the columns of other regions", other);
    ck_assert_int_eq(rename("out/tracks.csv", "earlier.csv"), 0);
    vflow(other);
    assert_contains(read_file("out/tracks.csv").data, TRACKS ",seconds_in_b\n\"-\",5,");
}
END_TEST

static bool differs_in(picture a, picture b, int left, int top, int width, int height)
{
    bool differs = false;
    for (int y = top; y < top + height; y++)
        for (int x = left; x < left + width; x++)
            differs |= fabsf(value_at(a, x, y, 0) - value_at(b, x, y, 0)) > 60;
    return differs;
}

START_TEST(pictures_show_the_line_the_tracks_and_the_counts_so_far)
{
    write_walkers("a.y4m", &(walker_scene){ 6, .walkers = { EASTWARDS(95) } }, 5);
    vflow("a.y4m --measure motion --annotate seen --line 80,0,80,120");
    vflow("a.y4m --measure motion --annotate plain");
    const picture before = read_png("seen/frame_000012.png"),
                  after = read_png("seen/frame_000020.png");
    ck_assert(value_at(before, 80, 70, 2) > value_at(before, 80, 70, 0) + 100);
    ck_assert(differs_in(after, read_png("plain/frame_000020.png"), 110, 66, 40, 12));
    ck_assert(differs_in(before, after, 84, 0, 76, 60));
    ck_assert(!differs_in(before, after, 0, 0, 76, 60));
}
END_TEST

PROGRAM_CASE(counting)
{
    tcase_add_loop_test(tests, each_thing_has_one_track_and_counts_once, 0, 2 * SCENES);
    tcase_add_loop_test(tests, any_straight_path_crosses_a_line_across_it_once, 0, 6);
    tcase_add_loop_test(tests, lines_and_distances_are_in_source_pixels, 0, 4);
    tcase_add_test(tests, tables_records_and_the_closing_line_agree);
    tcase_add_test(tests, a_rectangle_is_its_four_corners);
    tcase_add_test(tests, a_line_that_nothing_can_cross_is_refused);
    tcase_add_loop_test(tests, a_detector_adds_its_label_and_no_second_track, 0, 6);
    tcase_add_test(tests, a_batch_merges_its_tables_whatever_the_regions);
    tcase_add_test(tests, a_live_table_grows_only_under_its_own_regions);
    tcase_add_test(tests, pictures_show_the_line_the_tracks_and_the_counts_so_far);
}
