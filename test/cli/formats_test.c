/* Every format holds the same field as the .flo file. */
#include <math.h>
#include <stdint.h>

#include "test/cli/clip.h"
#include "test/cli/program.h"
#include "test/cli/results.h"

enum { PIXELS = WIDTH * HEIGHT, VALUES = 2 * PIXELS };

/* Writes pan.y4m, and gives its first pair's flow. */
static picture reference(void)
{
    write_clip("pan.y4m", (texture_clip){ .frames = 3, .u = 3, .v = -1, .still_from = 64 });
    vflow("pan.y4m --flow plain");
    return read_flo("plain/flow_000000.flo");
}

static void assert_near(double got, double want, double tolerance)
{
    if (!(fabs(got - want) <= tolerance))
        ck_abort_msg("got %.9g, want %.9g", got, want);
}

static double quantised(double flow, double bound)
{
    return fmin(255, fmax(0, 255 * (flow + bound) / (2 * bound)));
}

static double from_half(uint16_t half)
{
    const int exponent = half >> 10 & 31, fraction = half & 1023;
    const double size = exponent ? ldexp(1024 + fraction, exponent - 25) : ldexp(fraction, -24);
    return half >> 15 ? -size : size;
}

START_TEST(the_default_is_fields_and_their_pictures)
{
    const picture field = reference();
    ck_assert_str_eq(listing("plain"),
                     "flow_000000.flo flow_000000.png flow_000001.flo flow_000001.png vflow.json");
    ck_assert_int_eq(field.width, WIDTH);
    ck_assert_int_eq(field.height, HEIGHT);
}
END_TEST

START_TEST(colour_shows_direction_and_length)
{
    static const struct {
        double u, v;
        const char *scale;
        double rgb[3];
    } cases[] = {
        { 0, 2, "", { 255, 242, 127 } }, /* half of the default, which is 4 at this size */
        { -2, 0, "--max-flow 8", { 191, 243, 255 } },
        { 0, -2, "--max-flow 1", { 52, 0, 153 } },
    };
    write_clip("pan.y4m", (texture_clip){ .frames = 2, .u = cases[_i].u, .v = cases[_i].v });
    vflow(text_of("pan.y4m --flow out --flow-format color %s", cases[_i].scale));
    const picture colours = read_png("out/flow_000000.png");
    for (int c = 0; c < 3; c++)
        assert_near(value_at(colours, WIDTH / 2, HEIGHT / 2, c), cases[_i].rgb[c], 8);
}
END_TEST

static const struct {
    texture_clip scene;
    const char *options;
} coloured[] = {
    { { .frames = 3 }, "" },
    { { .frames = 3, .u = 3, .v = -1 }, "--max-flow 1000" },
    { { .frames = 3, .u = 3, .v = -1, .still_from = 64 }, "--preset fast" },
    { { .frames = 3, .u = 0.5, .cut_at = 2 }, "--max-flow 0.5" },
    { { .frames = 3 }, "--short-side 32" },
};

START_TEST(a_gpu_writes_the_colours_of_the_cpu_in_little_more_space)
{
    write_clip("a.y4m", coloured[_i].scene);
    const char *command = text_of("a.y4m --flow-format color %s", coloured[_i].options);
    vflow(text_of("%s --backward --flow gpu", command));
    vflow(text_of("%s --backward --flow cpu --device cpu", command));
    for (int i = 0; i < 4; i++) {
        const char *name = text_of("%s_%06d.png", i % 2 ? "backward" : "flow", i / 2);
        const char *gpu = text_of("gpu/%s", name), *cpu = text_of("cpu/%s", name);
        const picture got = read_png(gpu), want = read_png(cpu);
        ck_assert(got.width == want.width && got.height == want.height && got.channels == 3);
        for (int at = 0; at < 3 * got.width * got.height; at++)
            assert_near(got.values[at], want.values[at], 0);
        ck_assert_uint_le(10 * read_file(gpu).size, 13 * read_file(cpu).size);
    }
    const bytes streamed = vflow(text_of("%s --flow -", command)).out;
    ck_assert(same_bytes(streamed, vflow(text_of("%s --flow - --device cpu", command)).out));
}
END_TEST

START_TEST(kitti_holds_sixty_fourths)
{
    const picture field = reference();
    vflow("pan.y4m --flow out --flow-format kitti");
    const picture kitti = read_png("out/kitti_000000.png");
    ck_assert_int_eq(kitti.width * kitti.height * kitti.channels, 3 * PIXELS);
    for (int i = 0; i < VALUES; i++) {
        assert_near(kitti.values[i / 2 * 3 + i % 2], 64.0 * field.values[i] + 32767.5, 0.51);
        assert_near(kitti.values[i / 2 * 3 + 2], 1, 0);
    }
}
END_TEST

START_TEST(npy_holds_the_field_in_each_type)
{
    const picture field = reference();
    vflow("pan.y4m --flow f32 --flow-format npy");
    vflow("pan.y4m --flow f16 --flow-format npy --flow-dtype f16");
    vflow_refuses(0, "clipped", "pan.y4m --flow u8 --flow-format npy --flow-dtype u8 --bound 2");
    const char *shape = "(96, 128, 2)";
    const float *singles = read_npy("f32/flow_000000.npy", "<f4", shape, 4 * VALUES);
    const uint16_t *halves = read_npy("f16/flow_000000.npy", "<f2", shape, 2 * VALUES);
    const uint8_t *levels = read_npy("u8/flow_000000.npy", "|u1", shape, VALUES);
    for (int i = 0; i < VALUES; i++) {
        const double flow = field.values[i];
        assert_near(singles[i], flow, 0);
        assert_near(from_half(halves[i]), flow, fabs(flow) * 0x1p-11 + 0x1p-25);
        assert_near(levels[i], quantised(flow, 2), 0.501);
    }
}
END_TEST

START_TEST(xy_is_a_grey_jpeg_for_each_component)
{
    const picture field = reference();
    vflow("pan.y4m --flow out --flow-format xy --bound 5");
    for (int c = 0; c < 2; c++) {
        const picture grey = read_jpeg(text_of("out/flow_%c_000000.jpg", "xy"[c]));
        ck_assert_int_eq(grey.width * grey.height, PIXELS);
        double error = 0;
        for (int i = 0; i < PIXELS; i++)
            error += fabs(grey.values[i] - quantised(field.values[2 * i + c], 5));
        ck_assert_double_lt(error / PIXELS, 1);
    }
}
END_TEST

START_TEST(a_stack_holds_every_pair)
{
    const picture first = reference(), second = read_flo("plain/flow_000001.flo");
    vflow("pan.y4m --flow out --stack");
    ck_assert_str_eq(listing("out"), "flow.npy vflow.json");
    const float *stack = read_npy("out/flow.npy", "<f4", "2, 96, 128, 2)", 2 * 4 * VALUES);
    for (int i = 0; i < VALUES; i++) {
        assert_near(stack[i], first.values[i], 0);
        assert_near(stack[VALUES + i], second.values[i], 0);
    }
}
END_TEST

START_TEST(a_stream_is_the_files_back_to_back)
{
    const char *format = _i ? "npy" : "flo";
    reference();
    vflow(text_of("pan.y4m --flow out --flow-format %s", format));
    const bytes stream = vflow(text_of("pan.y4m --flow - %s", _i ? "--flow-format npy" : "")).out;
    const size_t half = stream.size / 2;
    for (size_t pair = 0; pair < 2; pair++)
        ck_assert(same_bytes((bytes){ stream.data + pair * half, half },
                             read_file(text_of("out/flow_%06zu.%s", pair, format))));
}
END_TEST

START_TEST(streamed_colour_is_a_video)
{
    reference();
    vflow("pan.y4m --flow - --flow-format color >colour.y4m");
    json_t *records = parse_records(vflow("colour.y4m --json -").out.data);
    ck_assert_double_eq(number_of(records, "0.width"), WIDTH);
    ck_assert_double_eq(number_of(records, "0.fps"), FPS);
    ck_assert_double_eq(number_of(records, "3.frames"), 2);

    /* The first plane is the brightness of the picture, in video range. */
    const picture colours = read_png("plain/flow_000000.png");
    const char *frame = strstr(read_file("colour.y4m").data, "FRAME\n");
    ck_assert_ptr_nonnull(frame);
    for (int i = 0; i < PIXELS; i++) {
        const float *rgb = &colours.values[3 * i];
        const double luma = 0.299 * rgb[0] + 0.587 * rgb[1] + 0.114 * rgb[2];
        assert_near((uint8_t)frame[6 + i], 16 + luma * 219 / 255, 1.5);
    }
}
END_TEST

PROGRAM_CASE(formats)
{
    tcase_add_test(tests, the_default_is_fields_and_their_pictures);
    tcase_add_loop_test(tests, colour_shows_direction_and_length, 0, 3);
    if (strncmp(device_under_test(), "cuda", 4) == 0)
        tcase_add_loop_test(tests, a_gpu_writes_the_colours_of_the_cpu_in_little_more_space, 0,
                            COUNT(coloured));
    else
        test_skip(COUNT(coloured), "comparing a GPU's pictures needs VFLOW_DEVICE=cuda");
    tcase_add_test(tests, kitti_holds_sixty_fourths);
    tcase_add_test(tests, npy_holds_the_field_in_each_type);
    tcase_add_test(tests, xy_is_a_grey_jpeg_for_each_component);
    tcase_add_test(tests, a_stack_holds_every_pair);
    tcase_add_loop_test(tests, a_stream_is_the_files_back_to_back, 0, 2);
    tcase_add_test(tests, streamed_colour_is_a_video);
}
