/* Questions about whole videos: shots, the camera, top5 and --summary. */
#include <math.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "test/cli/clip.h"
#include "test/cli/program.h"
#include "test/cli/results.h"

typedef double painter(int frame, double x, double y);

static double lattice(int seed, int x, int y)
{
    uint32_t h = (uint32_t)x * 374761393U + (uint32_t)y * 668265263U + (uint32_t)seed * 2246822519U;
    h = (h ^ h >> 13) * 1274126177U;
    return (h ^ h >> 16) % 256;
}

static double octave(int seed, double x, double y)
{
    const int i = (int)floor(x), j = (int)floor(y);
    const double a = (1 - cos(M_PI * (x - i))) / 2, b = (1 - cos(M_PI * (y - j))) / 2;
    return (1 - b) * ((1 - a) * lattice(seed, i, j) + a * lattice(seed, i + 1, j)) +
           b * ((1 - a) * lattice(seed, i, j + 1) + a * lattice(seed, i + 1, j + 1));
}

static double scene(int seed, double x, double y)
{
    return 30 + 0.4 * octave(seed, x / 13, y / 13) + 0.3 * octave(seed + 100, x / 5, y / 5);
}

/* The painter's origin is the centre of a picture of WIDTH x HEIGHT, between bars of this height.
 */
static void write_film(const char *path, painter *paint, int frames, int bar)
{
    FILE *out = fopen(path, "w");
    fprintf(out, "YUV4MPEG2 W%d H%d F%d:1 Cmono XCOLORRANGE=FULL\n", WIDTH, HEIGHT + 2 * bar, FPS);
    for (int frame = 0; frame < frames; frame++) {
        fputs("FRAME\n", out);
        for (int y = -bar; y < HEIGHT + bar; y++)
            for (int x = 0; x < WIDTH; x++) {
                const double value = paint(frame, x + 0.5 - WIDTH / 2.0, y + 0.5 - HEIGHT / 2.0);
                fputc(y < 0 || y >= HEIGHT ? 0 : (int)lround(fmin(value, 255)), out);
            }
    }
    ck_assert_int_eq(fclose(out), 0);
}

static double ramp(int frame, int first, int last)
{
    return fmin(fmax((double)(frame - first) / (last - first), 0), 1);
}

/* A white flash at 4 and 5, a cut at 10, a dissolve from 18 to 26, and a fade from 38 to 48. Each
 * scene pans by half a pixel a frame. */
static double edited(int frame, double x, double y)
{
    x += 0.5 * frame;
    if (frame < 10)
        return frame == 4 || frame == 5 ? 255 : scene(1, x, y);
    if (frame < 43)
        return (1 - ramp(frame, 18, 26)) * scene(2, x, y) +
               ramp(frame, 18, 26) * (1 - ramp(frame, 38, 43)) * scene(3, x, y);
    return ramp(frame, 43, 48) * scene(4, x, y);
}

enum { EDITED_FRAMES = 58 };

START_TEST(shots_begin_at_cuts_dissolves_and_fades)
{
    static const struct {
        const char *transition;
        int earliest, latest;
    } want[] = {
        { "start", 0, 0 }, { "cut", 10, 10 }, { "gradual", 19, 25 }, { "gradual", 41, 47 }
    };
    write_film("a.y4m", edited, EDITED_FRAMES, 20 * _i);
    const char *text = vflow("a.y4m --shots out --json -").out.data;
    ck_assert(!strstr(text, "\"flow\":") && !strstr(text, "speed"));
    json_t *shots = records_of_type(text, "shot");
    ck_assert_int_eq((int)json_array_size(shots), COUNT(want));
    double next = 0;
    for (int i = 0; i < COUNT(want); i++) {
        json_t *shot = json_array_get(shots, (size_t)i);
        ck_assert_str_eq(string_of(shot, "transition"), want[i].transition);
        ck_assert_double_eq(number_of(shot, "first_frame"), next);
        ck_assert(next >= want[i].earliest && next <= want[i].latest);
        next = number_of(shot, "last_frame") + 1;
        ck_assert_double_eq_tol(number_of(shot, "end"), next / FPS, 1e-6);
        ck_assert_int_eq(read_png(text_of("out/shot_%04d.png", i + 1)).width, WIDTH);
    }
    ck_assert_double_eq(next, EDITED_FRAMES);
    ck_assert_int_eq(count_lines(read_file("out/shots.csv").data), 1 + COUNT(want));
}
END_TEST

START_TEST(transitions_and_bars_count_for_nothing)
{
    write_film("a.y4m", edited, EDITED_FRAMES, 20 * _i);
    const char *text = vflow("a.y4m --measure camera --summary s.csv --json -").out.data;
    json_t *frames = records_of_type(text, "frame"), *summary = records_of_type(text, "summary");
    for (int pair = 0; pair < EDITED_FRAMES - 1; pair++)
        ck_assert_ptr_eq(value_of(frames, text_of("%d.flow.cut", pair)), json_boolean(pair == 9));
    ck_assert(json_is_null(value_of(frames, "9.camera")));
    const double speed = 0.5 * FPS / HEIGHT;
    ck_assert_double_eq(number_of(summary, "0.shots"), 4);
    ck_assert_double_eq_tol(number_of(summary, "0.speed"), speed, 0.1 * speed);
    ck_assert_double_eq_tol(number_of(summary, "0.camera_speed"), speed, 0.05 * speed);
    ck_assert_double_lt(number_of(summary, "0.object_speed"), 0.05 * speed);
}
END_TEST

static double pixel_dissolve(int frame, double x, double y)
{
    return scene(lattice(7, (int)floor(x), (int)floor(y)) < 256 * ramp(frame, 6, 16) ? 2 : 1, x / 2,
                 y / 2);
}

START_TEST(a_dissolve_may_swap_single_pixels)
{
    write_film("a.y4m", pixel_dissolve, 24, 120);
    const char *table = vflow("a.y4m --shots -").out.data;
    ck_assert_int_eq(count_lines(table), 3);
    assert_contains(table, "gradual");
}
END_TEST

static double long_flash(int frame, double x, double y)
{
    return frame >= 3 && frame < 9 ? 255 : scene(1, x + frame, y);
}

static double whip_pan(int frame, double x, double y)
{
    return scene(1, x + (frame < 3 ? 0 : 27 * fmin(frame - 3, 6)), y);
}

static double passing_body(int frame, double x, double y)
{
    return fabs(x + 180 - 30 * frame) < 90 ? 25 : scene(1, x, y);
}

START_TEST(fast_motion_or_a_flash_is_no_transition)
{
    painter *const painters[] = { whip_pan, passing_body, long_flash };
    write_film("a.y4m", painters[_i], 13, 0);
    ck_assert_int_eq(count_lines(vflow("a.y4m --shots -").out.data), 2);
    assert_contains(vflow("a.y4m --input-fps 30 --summary -").out.data, ",30.000000,1,");
}
END_TEST

START_TEST(a_live_source_numbers_its_shots_on)
{
    write_clip("a.y4m", (texture_clip){ .frames = 4, .cut_at = 2 });
    vflow("- --shots out < a.y4m");
    vflow("- --shots out < a.y4m");
    ck_assert(exists("out/shot_0004.png"));
    ck_assert_int_eq(count_lines(read_file("out/shots.csv").data), 5);
}
END_TEST

/* The background moves by (1.5, -1), grows by 1 % and turns by half a degree. A mover covers a
 * quarter of it. */
static double swinging(int frame, double x, double y)
{
    if (fabs(x + 3 * frame - 10) < WIDTH / 4.0 && fabs(y - 2 * frame) < HEIGHT / 4.0)
        return scene(2, x + 3 * frame, y - 2 * frame);
    const double angle = frame * 0.5 * M_PI / 180, zoom = 1 + 0.01 * frame;
    x -= 1.5 * frame;
    y += frame;
    return scene(1, (x * cos(angle) + y * sin(angle)) / zoom,
                 (y * cos(angle) - x * sin(angle)) / zoom);
}

START_TEST(a_mover_does_not_pull_the_camera)
{
    static const char *const algorithms[] = { "dis", "tvl1" };
    write_film("a.y4m", swinging, 2, 16);
    json_t *records =
        parse_records(vflow(text_of("a.y4m --measure camera --algo %s", algorithms[_i])).out.data);
    ck_assert_double_eq_tol(number_of(records, "1.camera.dx"), 1.5, 0.1);
    ck_assert_double_eq_tol(number_of(records, "1.camera.dy"), -1, 0.1);
    ck_assert_double_eq_tol(number_of(records, "1.camera.zoom"), 1.01, 0.002);
    ck_assert_double_eq_tol(number_of(records, "1.camera.roll"), 0.5, 0.1);
    ck_assert_double_eq_tol(number_of(records, "1.camera.share"), 0.75, 0.1);
    ck_assert_double_eq_tol(number_of(records, "1.camera.residual"), hypot(4.5, 3) / 4, 0.4);
}
END_TEST

static double summary_of(painter *paint, int frames, const char *score)
{
    write_film("a.y4m", paint, frames, 0);
    return number_of(records_of_type(vflow("a.y4m --summary s.csv --json -").out.data, "summary"),
                     text_of("0.%s", score));
}

/* A pan of one pixel a frame, in 64 of the rows. */
static double above_one_bar(int frame, double x, double y)
{
    return y < 16 ? scene(1, x + frame, y) : 0;
}

static double with_logo_in_bar(int frame, double x, double y)
{
    return fabs(y) < 32 ? scene(1, x + frame, y) : 255 * (y > -44 && y < -38 && x > 40);
}

static double with_subtitle_on_edge(int frame, double x, double y)
{
    if (fabs(y - 36) < 6 && fabs(x) < 40 && lround(x + 40.5) % 4 < 2)
        return 255;
    return fabs(y) < 32 ? scene(1, x + frame, y) : 0;
}

START_TEST(bars_may_be_uneven_and_hold_text)
{
    painter *const painters[] = { above_one_bar, with_logo_in_bar, with_subtitle_on_edge };
    ck_assert_double_eq_tol(summary_of(painters[_i], 3, "speed"), FPS / 64.0, 0.05 * FPS / 64);
}
END_TEST

static double plain(int frame, double x, double y)
{
    (void)frame, (void)x, (void)y;
    return 90;
}

static double noise(int frame, double x, double y)
{
    return 90 + lattice(frame, (int)floor(x), (int)floor(y)) / 20;
}

static double lone_ball(int frame, double x, double y)
{
    return hypot(x - 2 * frame, y) < 12 ? scene(1, x - 2 * frame, y) + 50 : 90;
}

static double cars_on_plain_road(int frame, double x, double y)
{
    if (fabs(fabs(x) - 30) < 14 && fabs(y - 2 * frame) < 30)
        return scene(2, x, y - 2 * frame);
    return 20 + 0.01 * octave(1, x / 9, y / 9) + 3 * frame;
}

START_TEST(movers_with_most_of_the_texture_are_no_camera)
{
    ck_assert_double_lt(summary_of(cars_on_plain_road, 3, "camera_speed"), 0.2 * 2 * FPS / HEIGHT);
}
END_TEST

START_TEST(nothing_to_match_gives_no_camera)
{
    painter *const painters[] = { plain, noise, lone_ball };
    write_film("a.y4m", painters[_i], 2, 0);
    ck_assert(json_is_null(
        value_of(parse_records(vflow("a.y4m --measure camera").out.data), "1.camera")));
}
END_TEST

static int descending(const void *a, const void *b)
{
    return (*(const double *)a < *(const double *)b) - (*(const double *)a > *(const double *)b);
}

START_TEST(top5_is_the_mean_of_the_longest_vectors)
{
    write_clip("a.y4m", (texture_clip){ .frames = 2, .u = 3, .still_from = 1 + 5 * _i * _i });
    json_t *records =
        parse_records(vflow("a.y4m --flow out --json - --region r=0,0,20,0,20,96,0,96").out.data);
    const picture field = read_flo("out/flow_000000.flo");
    for (int is_region = 0; is_region < 2; is_region++) {
        static double lengths[WIDTH * HEIGHT];
        const int width = is_region ? 20 : WIDTH, count = width * HEIGHT, longest = count / 20;
        for (int i = 0; i < count; i++)
            lengths[i] = hypotf(value_at(field, i % width, i / width, 0),
                                value_at(field, i % width, i / width, 1));
        qsort(lengths, (size_t)count, sizeof *lengths, descending);
        double want = 0;
        for (int i = 0; i < longest; i++)
            want += lengths[i] / longest;
        ck_assert_double_eq_tol(
            number_of(records, is_region ? "1.regions.r.flow.top5" : "1.flow.top5"), want,
            0.01 * want + 1e-5);
    }
}
END_TEST

static void write_collection(void)
{
    ck_assert_int_eq(mkdir("in", 0777), 0);
    write_clip("in/a.y4m", (texture_clip){ .frames = 9, .u = 1 });
    write_clip("in/one.y4m", (texture_clip){ .frames = 1 });
    write_clip("in/two.y4m", (texture_clip){ .frames = 2, .u = 1 });
    write_text("in/bad.mp4", "no video");
}

START_TEST(every_job_has_a_row)
{
    write_collection();
    write_clip("=x.y4m", (texture_clip){ .frames = 2 });
    const char *table = vflow_exits(3, "in =x.y4m --summary -").out.data;
    ck_assert_int_eq(count_lines(table), 6);
    assert_contains(table, "input,status,error,frames,duration,width,height,fps,shots,speed,"
                           "speed_top5,camera_speed,object_speed,still_share,events,tracks\n");
    assert_contains(table, "\"in/a.y4m\",\"ok\",,9,0.900000,128,96,10.000000,1,0.10");
    assert_contains(table, "\"in/two.y4m\",\"ok\",,2,0.200000,128,96,10.000000,1,0.10");
    assert_contains(table, "\"in/one.y4m\",\"ok\",,1,0.100000,128,96,10.000000,1,,,,,,,\n");
    assert_contains(table, "\"in/bad.mp4\",\"failed\",\"");
    assert_contains(table, "\"'=x.y4m\",\"ok\",,2,0.200000,128,96,10.000000,1,0.000000,0.000000,0."
                           "000000,0.000000,1.000000,,\n");
}
END_TEST

START_TEST(the_summary_keeps_one_row_for_each_input)
{
    write_collection();
    const char *command = "gone.mp4 in --summary s.csv --json r.json --resume --jobs 1";
    vflow_exits(3, command);
    const int records = count_lines(read_file("r.json").data);
    assert_contains(vflow_exits(3, command).err, "2 failed, 3 skipped");
    ck_assert_int_eq(count_lines(read_file("s.csv").data), 6);
    ck_assert_int_eq(count_lines(read_file("r.json").data), records);
    vflow_refuses(1, "fps", "in --summary s.csv --resume --fps 2");

    /* A mended input gets a new row, and one that now fails keeps its own. */
    write_clip("in/bad.mp4", (texture_clip){ .frames = 2 });
    write_text("in/a.y4m", "no video");
    vflow_exits(3, "in/a.y4m in/bad.mp4 --summary s.csv");
    const char *table = read_file("s.csv").data;
    ck_assert_int_eq(count_lines(table), 6);
    assert_contains(table, "\"in/bad.mp4\",\"ok\"");
    assert_contains(table, "\"in/a.y4m\",\"ok\"");
    vflow_refuses(1, "is not a table", "in --summary r.json");
}
END_TEST

START_TEST(a_sequence_of_images_has_one_row)
{
    for (int i = 0; i < 3; i++)
        write_image(text_of("%d.pgm", i), (texture_clip){ .u = 1 }, i, 255);
    for (int run = 0; run < 2; run++)
        vflow(_i ? "%d.pgm --summary s.csv" : "0.pgm 1.pgm 2.pgm --summary s.csv");
    ck_assert_int_eq(count_lines(read_file("s.csv").data), 2);
}
END_TEST

START_TEST(the_summary_counts_what_other_analyses_find)
{
    write_clip("a.y4m", (texture_clip){ .frames = 3 });
    assert_contains(vflow("a.y4m --measure motion --summary -").out.data, ",10.000000,,,,,,,0,\n");
}
END_TEST

PROGRAM_CASE(whole)
{
    tcase_add_loop_test(tests, shots_begin_at_cuts_dissolves_and_fades, 0, 2);
    tcase_add_loop_test(tests, transitions_and_bars_count_for_nothing, 0, 2);
    tcase_add_test(tests, a_dissolve_may_swap_single_pixels);
    tcase_add_loop_test(tests, fast_motion_or_a_flash_is_no_transition, 0, 3);
    tcase_add_test(tests, a_live_source_numbers_its_shots_on);
    tcase_add_loop_test(tests, a_mover_does_not_pull_the_camera, 0, 2);
    tcase_add_loop_test(tests, bars_may_be_uneven_and_hold_text, 0, 3);
    tcase_add_test(tests, movers_with_most_of_the_texture_are_no_camera);
    tcase_add_loop_test(tests, nothing_to_match_gives_no_camera, 0, 3);
    tcase_add_loop_test(tests, top5_is_the_mean_of_the_longest_vectors, 0, 4);
    tcase_add_test(tests, every_job_has_a_row);
    tcase_add_test(tests, the_summary_keeps_one_row_for_each_input);
    tcase_add_loop_test(tests, a_sequence_of_images_has_one_row, 0, 2);
    tcase_add_test(tests, the_summary_counts_what_other_analyses_find);
}
