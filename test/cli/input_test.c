/* Which frames and pixels are analysed, and what becomes of bad input. */
#include <sys/stat.h>
#include <unistd.h>

#include "test/cli/clip.h"
#include "test/cli/program.h"
#include "test/cli/results.h"

static const texture_clip pan = { .frames = 3, .u = 4, .v = -2 };

static const struct {
    const char *options, *frames;
} selections[] = {
    { "--start 0.9", " 9@0.9 10@1 11@1.1" },
    { "--start 0:00.25 --end 0:00:00.5", " 3@0.3 4@0.4" },
    { "--every 5", " 0@0 5@0.5 10@1" },
    { "--fps 4", " 0@0 3@0.3 5@0.5 8@0.8 10@1" },
    { "--start 0.1 --every 2 --frames 3", " 1@0.1 3@0.3 5@0.5" },
    { "--input-fps 4/2 --start 5", " 10@5 11@5.5" },
};

START_TEST(selected_frames_keep_their_numbers_and_times)
{
    write_clip("a.y4m", (texture_clip){ .frames = 12 });
    json_t *records =
        parse_records(vflow(text_of("a.y4m --json - %s", selections[_i].options)).out.data);
    const char *frames = "";
    for (size_t i = 1; i + 1 < json_array_size(records); i++) {
        json_t *record = json_array_get(records, i);
        frames = text_of("%s %g@%g", frames, number_of(record, "frame"), number_of(record, "time"));
    }
    ck_assert_str_eq(frames, selections[_i].frames);
}
END_TEST

START_TEST(pairs_are_of_selected_frames)
{
    write_clip("a.y4m", (texture_clip){ .frames = 7, .u = 1 });
    vflow("a.y4m --flow out --flow-format flo --every 3");
    ck_assert_str_eq(listing("out"), "flow_000000.flo flow_000003.flo vflow.json");
    assert_pan(read_flo("out/flow_000003.flo"), 3, 0, 0.2);
}
END_TEST

static const struct {
    const char *options;
    int width, height;
    double u, v;
} framings[] = {
    { "--crop 61x75+3+20", 61, 75, 4, -2 },
    { "--short-side 48", 64, 48, 2, -1 },
    { "--size 64x144", 64, 144, 2, -3 },
    { "--crop 48x96+0+0 --short-side 72", 72, 144, 6, -3 },
};

START_TEST(flow_is_in_pixels_of_the_analysed_frame)
{
    write_clip("a.y4m", pan);
    vflow(text_of("a.y4m --flow out %s", framings[_i].options));
    const picture field = read_flo("out/flow_000000.flo");
    ck_assert_int_eq(field.width, framings[_i].width);
    ck_assert_int_eq(field.height, framings[_i].height);
    assert_pan(field, framings[_i].u, framings[_i].v, 0.2);
}
END_TEST

START_TEST(every_kind_of_input_gives_the_same_flow)
{
    write_clip("a.y4m", pan);
    write_clip("-a:%d.y4m", pan);
    for (int frame = 0; frame < pan.frames; frame++) {
        write_image(text_of("%02d.pgm", frame), pan, frame, 255);
        write_image(text_of("deep%d.pgm", frame), pan, frame, 4095);
    }
    const bytes flow = vflow("a.y4m --flow -").out;
    static const char *const inputs[] = {
        "- <a.y4m",
        "-- -a:%d.y4m",
        "00.pgm 01.pgm 02.pgm",
        "%02d.pgm",
        "deep%d.pgm --input-range 0:4095",
    };
    for (int i = 0; i < COUNT(inputs); i++)
        ck_assert_msg(same_bytes(vflow(text_of("--flow - %s", inputs[i])).out, flow), "%s differs",
                      inputs[i]);
}
END_TEST

static const struct {
    const char *arguments, *file, *cause;
} refusals[] = {
    { "missing.mp4", "missing.mp4: ", "No such file" },
    { "empty.mp4", "empty.mp4: ", "empty" },
    { "notes.mp4", "notes.mp4: ", "video" },
    { "- <notes.mp4", "standard input: ", "video" },
    { "huge.y4m", "huge.y4m: ", "too large" },
    { "none.y4m", "none.y4m: ", "before its first whole frame" },
    { "one.y4m", "one.y4m: ", "2 frames" },
    { "one.pgm", "one.pgm: ", "2 frames" },
    { "torn.y4m", "torn.y4m: ", "2 frames" },
    { "one.pgm missing.pgm", "missing.pgm", "No such file" },
    { "a.y4m --step 3", "a.y4m: ", "4 frames" },
    { "a.y4m --frames 1", "a.y4m: ", "2 frames" },
    { "a.y4m --start 60", "a.y4m: ", "frame" },
    { "a.y4m --crop 100x100+0+0", "a.y4m: ", "crop" },
    { "a.y4m --device cuda:999", "a.y4m: ", "cuda" },
    { "'two\nlines.mp4'", "two\\x0alines.mp4: ", "No such file" },
};

START_TEST(unusable_input_gets_one_line)
{
    write_clip("a.y4m", pan);
    write_clip("one.y4m", (texture_clip){ .frames = 1 });
    write_clip("torn.y4m", pan);
    ck_assert_int_eq(truncate("torn.y4m", WIDTH * HEIGHT * 3 / 2), 0);
    write_image("one.pgm", pan, 0, 255);
    write_text("empty.mp4", "");
    write_text("notes.mp4", "Remember to film something.\n");
    write_text("none.y4m", "YUV4MPEG2 W16 H16 F25:1 Cmono\n");
    write_text("huge.y4m", "YUV4MPEG2 W20000 H16 F25:1 Cmono\nFRAME\n");

    /* With auto, a machine without a GPU has something more that it could say. */
    const char *arguments = text_of("--device auto --flow out --json - %s", refusals[_i].arguments);
    const outcome run = vflow_refuses(1, refusals[_i].file, arguments);
    assert_contains(strstr(run.err, refusals[_i].file) + strlen(refusals[_i].file),
                    refusals[_i].cause);
    json_t *records = parse_records(run.out.data);
    json_t *end = json_array_get(records, json_array_size(records) - 1);
    ck_assert_str_eq(string_of(end, "status"), "failed");
    ck_assert(!exists("out/flow_000000.flo"));
}
END_TEST

START_TEST(a_truncated_clip_gives_all_that_it_has)
{
    write_clip("a.y4m", (texture_clip){ .frames = 4, .u = 1 });
    ck_assert_int_eq(truncate("a.y4m", WIDTH * HEIGHT * 7 / 2), 0);
    const outcome run =
        vflow_refuses(3, "a.y4m: warning: ", "a.y4m --flow out --flow-format flo --json - --quiet");
    ck_assert_str_eq(listing("out"), "flow_000000.flo flow_000001.flo vflow.json");
    json_t *records = parse_records(run.out.data);
    ck_assert_str_eq(string_of(records, "4.status"), "partial");
    assert_contains(run.err, string_of(records, "4.error"));
}
END_TEST

START_TEST(a_bad_image_after_good_ones_is_damage)
{
    write_image("0.pgm", pan, 0, 255);
    write_image("1.pgm", pan, 1, 255);
    write_text("2.pgm", "not a picture");
    vflow_refuses(3, "2.pgm", "0.pgm 1.pgm 2.pgm --flow out");
    assert_pan(read_flo("out/flow_000000.flo"), pan.u, pan.v, 0.2);
}
END_TEST

PROGRAM_CASE(input)
{
    tcase_add_loop_test(tests, selected_frames_keep_their_numbers_and_times, 0, COUNT(selections));
    tcase_add_test(tests, pairs_are_of_selected_frames);
    tcase_add_loop_test(tests, flow_is_in_pixels_of_the_analysed_frame, 0, COUNT(framings));
    tcase_add_test(tests, every_kind_of_input_gives_the_same_flow);
    tcase_add_loop_test(tests, unusable_input_gets_one_line, 0, COUNT(refusals));
    tcase_add_test(tests, a_truncated_clip_gives_all_that_it_has);
    tcase_add_test(tests, a_bad_image_after_good_ones_is_damage);
}
