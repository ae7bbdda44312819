#include <math.h>

#include "test/cli/clip.h"
#include "test/cli/program.h"
#include "test/cli/results.h"

static const texture_clip half_moving = { .frames = 3, .u = 2, .v = 1, .still_from = 64 };

/* Asserts the numbers at a path against those of the field's columns from left up to right. */
static void assert_numbers(json_t *records, const char *path, picture field, int left, int right)
{
    const double count = (right - left) * field.height;
    double u = 0, v = 0, mean = 0, max = 0;
    for (int y = 0; y < field.height; y++)
        for (int x = left; x < right; x++) {
            const double du = value_at(field, x, y, 0), dv = value_at(field, x, y, 1);
            u += du / count;
            v += dv / count;
            mean += hypot(du, dv) / count;
            max = fmax(max, hypot(du, dv));
        }
    json_t *flow = value_of(records, path);
    ck_assert_double_eq_tol(number_of(flow, "mean_u"), u, 1e-3);
    ck_assert_double_eq_tol(number_of(flow, "mean_v"), v, 1e-3);
    ck_assert_double_eq_tol(number_of(flow, "mean"), mean, 1e-3);
    ck_assert_double_eq_tol(number_of(flow, "max"), max, 1e-3);
}

START_TEST(records_frame_the_job_and_describe_each_pair)
{
    write_clip("a.y4m", half_moving);
    vflow("a.y4m --flow out");
    json_t *records = parse_records(vflow("a.y4m --measure flow").out.data);
    ck_assert_uint_eq(json_array_size(records), 5);
    ck_assert_str_eq(string_of(records, "0.type"), "start");
    ck_assert_str_eq(string_of(records, "0.input"), "a.y4m");
    ck_assert_double_eq(number_of(records, "0.height"), HEIGHT);
    assert_contains(device_under_test(), string_of(records, "0.device"));
    ck_assert_str_eq(string_of(records, "0.settings.preset"), "balanced");

    assert_numbers(records, "1.flow", read_flo("out/flow_000000.flo"), 0, WIDTH);
    assert_numbers(records, "2.flow", read_flo("out/flow_000001.flo"), 0, WIDTH);
    ck_assert_double_eq(number_of(records, "3.frame"), 2);
    ck_assert_ptr_null(value_of(records, "3.flow"));
    ck_assert_str_eq(string_of(records, "4.status"), "ok");
    ck_assert_double_eq(number_of(records, "4.frames"), 3);
}
END_TEST

START_TEST(regions_are_in_source_pixels)
{
    write_clip("a.y4m", half_moving);
    json_t *records = parse_records(vflow("a.y4m --flow out --json - --crop 120x96+8+0 "
                                          "--size 60x48 --region 'l\"é=8,0,48,0,48,96,8,96' "
                                          "--region 88,0,200,0,200,96,88,96")
                                        .out.data);
    const picture field = read_flo("out/flow_000000.flo");
    assert_numbers(records, "1.regions.l\"é.flow", field, 0, 20);
    assert_numbers(records, "1.regions.2.flow", field, 40, 60);
    ck_assert_double_eq_tol(number_of(records, "1.regions.l\"é.flow.mean_u"), 1, 0.15);
    ck_assert_double_lt(number_of(records, "1.regions.2.flow.mean"), 0.15);
}
END_TEST

START_TEST(ignored_pixels_leave_the_numbers_but_not_the_files)
{
    write_clip("a.y4m", half_moving);
    vflow("a.y4m --flow all");
    json_t *records = parse_records(vflow("a.y4m --flow out --json - --ignore 0,0,50,0,50,96,0,96 "
                                          "--region r=40,0,70,0,70,96,40,96")
                                        .out.data);
    const picture field = read_flo("out/flow_000000.flo");
    assert_numbers(records, "1.flow", field, 50, WIDTH);
    assert_numbers(records, "1.regions.r.flow", field, 50, 70);
    ck_assert(same_files("all/flow_000000.flo", "out/flow_000000.flo"));
}
END_TEST

START_TEST(the_table_has_the_same_numbers)
{
    write_clip("a.y4m", half_moving);
    const char *table =
        vflow("a.y4m --measure flow --region r=0,0,40,0,0,40 --json a.json --csv -").out.data;
    assert_contains(table,
                    "input,frame,time,region,flow_mean,flow_mean_u,flow_mean_v,flow_max,"
                    "diff_mean,diff_changed,motion_share,detections,cut,"
                    "camera_dx,camera_dy,camera_zoom,camera_roll,camera_share,camera_residual\n");
    ck_assert_int_eq(count_lines(table), 1 + 3 * 2);

    const char *row = strstr(table, "\"a.y4m\",1,0.100000,\"r\",");
    ck_assert_msg(row, "%s", table);
    double got[4];
    ck_assert_int_eq(
        sscanf(strchr(row, 'r'), "r\",%lf,%lf,%lf,%lf", got, got + 1, got + 2, got + 3), 4);
    json_t *flow = value_of(parse_records(read_file("a.json").data), "2.regions.r.flow");
    static const char *const names[] = { "mean", "mean_u", "mean_v", "max" };
    for (int i = 0; i < COUNT(names); i++)
        ck_assert_double_eq_tol(got[i], number_of(flow, names[i]), 1e-4);
}
END_TEST

START_TEST(only_a_change_of_scene_is_a_cut)
{
    write_clip("a.y4m", (texture_clip){ .frames = 5, .u = 4, .v = 2, .cut_at = 3 });
    json_t *records = parse_records(vflow("a.y4m --measure flow").out.data);
    for (int pair = 0; pair < 4; pair++)
        ck_assert_ptr_eq(value_of(records, text_of("%d.flow.cut", 1 + pair)),
                         json_boolean(pair == 2));
}
END_TEST

START_TEST(the_table_marks_cuts)
{
    write_clip("a.y4m", (texture_clip){ .frames = 5, .u = 4, .v = 2, .cut_at = 3 });
    const char *end = strchr(vflow("a.y4m --measure flow --csv -").out.data, '\n');
    for (const char *want = "0010,"; *want; want++) {
        end = strchr(end + 1, '\n');
        ck_assert_int_eq(end[-1 - (int)strlen(",,,,,,")], *want);
    }
}
END_TEST

START_TEST(a_pair_has_its_seconds)
{
    write_clip("a.y4m", (texture_clip){ .frames = 11, .u = 1 });
    json_t *records = parse_records(vflow("a.y4m --measure flow --every 2 --step 3").out.data);
    for (int pair = 0; pair < 3; pair++)
        ck_assert_double_eq(number_of(records, text_of("%d.flow.seconds", 1 + pair)), 6.0 / FPS);
}
END_TEST

/* A frame of the clip at a strength from 0 to 1, fading to the given grey, inside black borders. */
static void write_framed(const char *path, int frame, double strength, int grey, int border)
{
    const texture_clip scene = { .u = 2, .cut_at = 3 };
    FILE *out = fopen(path, "w");
    fprintf(out, "P5 %d %d 255\n", WIDTH + 2 * border, HEIGHT + 2 * border);
    for (int y = -border; y < HEIGHT + border; y++)
        for (int x = -border; x < WIDTH + border; x++) {
            const bool inside = x >= 0 && x < WIDTH && y >= 0 && y < HEIGHT;
            fputc(inside ? grey + (int)(strength * (clip_sample(scene, frame, 2 * x, 2 * y) - grey))
                         : 0,
                  out);
        }
    ck_assert_int_eq(fclose(out), 0);
}

static void assert_cuts(const char *input, const char *want)
{
    json_t *records = parse_records(vflow(text_of("%s --measure flow", input)).out.data);
    for (int pair = 0; want[pair]; pair++)
        ck_assert_msg(value_of(records, text_of("%d.flow.cut", 1 + pair)) ==
                          json_boolean(want[pair] == '1'),
                      "pair %d is not as in %s", pair, want);
}

START_TEST(a_cut_inside_black_borders_is_one)
{
    for (int frame = 0; frame < 5; frame++)
        write_framed(text_of("%d.pgm", frame), frame, 1, 0, 21 * _i);
    assert_cuts("%d.pgm", "0010");
}
END_TEST

/* The step is to another scene, since a brief white gap in one is a flash. */
START_TEST(a_fade_is_no_cut_but_a_step_from_blank_is)
{
    static const double strengths[] = { 0, 0.25, 0.5, 1, 0.6, 0.3, 0.05, 0, 1, 0 };
    for (int i = 0; i < COUNT(strengths); i++)
        write_framed(text_of("%d.pgm", i), i < 8 ? 0 : 3, strengths[i], _i == 1 ? 255 : 0,
                     _i == 2 ? 30 : 0);
    assert_cuts("%d.pgm", "000000011");
}
END_TEST

START_TEST(values_that_the_bound_clips_are_counted)
{
    write_clip("a.y4m", (texture_clip){ .frames = 3, .u = 4 });
    const char *half = text_of("a.y4m: warning: --bound 2 clipped %d of %d flow values (50.0 %%)",
                               2 * WIDTH * HEIGHT, 4 * WIDTH * HEIGHT);
    vflow_refuses(0, half, "a.y4m --flow xy --flow-format xy,npy --bound 2");
    vflow_refuses(0, half, "a.y4m --flow stack --stack --flow-dtype u8 --bound 2");
    vflow_refuses(0, half, "a.y4m --flow - --flow-format npy --flow-dtype u8 --bound 2");
    assert_contains(denseflow_exits(0, "a.y4m -s=1 -b=2").err, "a.y4m: warning: --bound 2 clipped");
    vflow("a.y4m --flow fits --flow-format xy --bound 6");
}
END_TEST

START_TEST(an_area_without_pixels_gets_a_warning)
{
    write_clip("a.y4m", half_moving);
    vflow_refuses(0, "a.y4m: warning: region 'door' has no pixel",
                  "a.y4m --measure flow --crop 64x96+0+0 --region 0,95,1,95,1,96,0,96 "
                  "--region door=70,0,90,0,90,50");
    vflow_refuses(0, "region '1' has no pixel",
                  "a.y4m --measure flow --region 0,0,9,0,9,9 --ignore 0,0,20,0,20,20,0,20");
    vflow_refuses(0, "--ignore leaves no pixel", "a.y4m --measure flow --ignore 0,0,999,0,0,999");
}
END_TEST

PROGRAM_CASE(records)
{
    tcase_add_test(tests, records_frame_the_job_and_describe_each_pair);
    tcase_add_test(tests, regions_are_in_source_pixels);
    tcase_add_test(tests, ignored_pixels_leave_the_numbers_but_not_the_files);
    tcase_add_test(tests, the_table_has_the_same_numbers);
    tcase_add_test(tests, only_a_change_of_scene_is_a_cut);
    tcase_add_test(tests, the_table_marks_cuts);
    tcase_add_test(tests, a_pair_has_its_seconds);
    tcase_add_test(tests, values_that_the_bound_clips_are_counted);
    tcase_add_loop_test(tests, a_cut_inside_black_borders_is_one, 1, 5);
    tcase_add_loop_test(tests, a_fade_is_no_cut_but_a_step_from_blank_is, 0, 3);
    tcase_add_test(tests, an_area_without_pixels_gets_a_warning);
}
