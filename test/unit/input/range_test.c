#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "io/ffmpeg/picture.h"
#include "io/input/range/survey.h"
#include "test/support/random.h"
#include "test/support/suite.h"
#include "test/unit/input/clips.h"
#include "test/unit/input/tiff_files.h"

enum { WIDTH = 160, HEIGHT = 120 };

typedef struct {
    bool floats;
    double low, high; /* of smooth waves */
    double noise;
    double side;          /* of a square at (40, 40) ... */
    double spot;          /* ... with this value, and the same noise unless it is 0 or less */
    vf_range least, most; /* that the range may be; zeros for the format's own */
} scene;

static const scene scenes[] = {
    { false, 0, 65535, 0, 0, 0, { 0, 0 }, { 0, 0 } },
    { false, 10000, 50000, 0, 0, 0, { 0, 0 }, { 0, 0 } },
    { false, 700, 700, 0, 0, 0, { 0, 0 }, { 0, 0 } },
    { false, 0, 4095, 0, 0, 0, { 5, 4090 }, { 0, 4095 } },
    { false, 0, 32767, 0, 0, 0, { 20, 32700 }, { 0, 32767 } },
    /* a hot pixel, a dead one, a border of zeros, and a region without data */
    { false, 100, 600, 2, 1, 4000, { 100, 600 }, { 90, 650 } },
    { false, 29000, 30000, 2, 1, 0, { 29000, 30000 }, { 28900, 30010 } },
    { false, 29000, 30000, 2, 60, 0, { 29000, 30000 }, { 28900, 30010 } },
    { true, 20, 30, 0, 60, -9999, { 20.1, 29.9 }, { 19, 30 } },
    { true, 20, 30, 0, 60, NAN, { 20.1, 29.9 }, { 20, 30 } },
    { true, 20, 30, 0, 60, INFINITY, { 20.1, 29.9 }, { 20, 30 } },
    /* a lamp, a bead on noise, a warm animal in a room, and the sun */
    { false, 190, 400, 1, 17, 40000, { 200, 400 }, { 0, 2000 } },
    { false, 100, 100, 10, 3, 3000, { 95, 2990 }, { 90, 3010 } },
    { true, 20, 22, 0.03, 4, 35, { 20.1, 35 }, { 19.9, 35.1 } },
    { true, 0, 2, 0.001, 6, 5000, { 0.1, 2 }, { -0.1, 6 } },
    { true, 0.1, 0.9, 0, 0, 0, { 0, 1 }, { 0, 1 } },
    { true, 0.1, 0.2, 0, 0, 0, { 0.101, 0.199 }, { 0.099, 0.201 } },
    { true, NAN, NAN, 0, 0, 0, { 0, 1 }, { 0, 1 } },
    { true, 5, 5, 0, 0, 0, { 0, 5 }, { 0, 5 } },
};

static AVFrame *draw(const scene *s)
{
    AVFrame *frame = vf_av_frame_new(s->floats ? AV_PIX_FMT_GRAYF32 : AV_PIX_FMT_GRAY16,
                                     (vf_size){ WIDTH, HEIGHT });
    test_random random = { 1 };
    for (int y = 0; y < HEIGHT; y++)
        for (int x = 0; x < WIDTH; x++) {
            const double noise = test_uniform(&random, -s->noise, s->noise);
            double value =
                s->low + (s->high - s->low) * (1 + sin(x / 9.0) * cos(y / 7.0)) / 2 + noise;
            if (x >= 40 && x < 40 + s->side && y >= 40 && y < 40 + s->side)
                value = s->spot + (s->spot > 0 ? noise : 0);
            uint8_t *row = frame->data[0] + y * frame->linesize[0];
            if (s->floats)
                ((float *)row)[x] = (float)value;
            else
                ((uint16_t *)row)[x] = (uint16_t)lround(value);
        }
    return frame;
}

START_TEST(the_range_holds_the_picture_and_no_more)
{
    const scene *s = &scenes[_i];
    AVFrame *frame = draw(s);
    vf_range_survey survey = vf_range_survey_start();
    vf_range_survey_add(&survey, frame);
    const vf_range range = vf_range_survey_result(&survey, false);
    ck_assert_msg(range.low >= s->most.low && range.low <= s->least.low &&
                      range.high >= s->least.high && range.high <= s->most.high,
                  "%g:%g", range.low, range.high);
    ck_assert(!vf_range_in_use(range) || isinf(s->spot) || !vf_is_clipped(frame, range));
    av_frame_free(&frame);
}
END_TEST

static const reading *read_in_range(const char *name, vf_range range)
{
    return read_request((vf_input_request){ .names = &name, .range = range });
}

static double corner_level(const reading *r, int frame)
{
    ck_assert_msg(r->count > frame, "%s", r->err.message);
    return level_of(&r->frames[frame].picture, r->frames[frame].corner);
}

static void assert_range(vf_range range, double low, double high)
{
    ck_assert_msg(range.low == low && range.high == high, "%g:%g", range.low, range.high);
}

START_TEST(one_range_serves_all_frames_whatever_is_selected)
{
    const double base = _i ? -300 : 300;
    page pages[] = { { .offset = base, .gain = 1 },
                     { .offset = base + 745, .gain = 1 },
                     { .offset = base + 400, .gain = 1 } };
    for (int n = 0; n < 3; n++) {
        pages[n].bits = 16;
        pages[n].format = _i ? SAMPLEFORMAT_INT : SAMPLEFORMAT_UINT;
        write_tiff(text_of("%d.tif", n), "w", &pages[n], 1);
    }
    write_tiff("a.tif", "w", pages, 3);
    assert_same_frames(read_whole("a.tif"), read_whole("%d.tif"));
    assert_range(read_whole("%d.tif")->source.measured_range, base, base + 1000);
    ck_assert_double_eq_tol(corner_level(read_whole("a.tif"), 2), 102, 0.01);
    ck_assert_double_eq_tol(
        corner_level(read_selected("a.tif", (vf_selection){ .start = 0.08 }), 0), 102, 0.01);

    const reading *given = read_in_range("a.tif", (vf_range){ base + 200, base + 1200 });
    ck_assert_double_eq_tol(corner_level(given, 2), 51, 0.01);
    assert_range(given->source.measured_range, 0, 0);
}
END_TEST

START_TEST(a_given_range_is_in_the_units_of_floats_or_in_16_bits)
{
    write_tiff("a.tif", "w",
               &(page){ .bits = 32, .format = SAMPLEFORMAT_IEEEFP, .offset = 0.1, .gain = 0.002 },
               1);
    ck_assert_double_eq_tol(corner_level(read_in_range("a.tif", (vf_range){ 0, 0.5 }), 0), 51,
                            0.01);
    ck_assert_double_eq_tol(corner_level(read_in_range("a.tif", (vf_range){ 0, 32768 }), 0), 51,
                            0.01);
}
END_TEST

/* Frames of 8x8 grey words. Those from the given one on are brighter by 3000. */
static void write_deep_video(const char *name, const char *format, int frames, int bright)
{
    FILE *file = fopen(name, "wb");
    ck_assert_ptr_nonnull(file);
    fprintf(file, "YUV4MPEG2 W8 H8 F25:1 Ip A1:1 C%s\n", format);
    for (int n = 0; n < frames; n++) {
        fputs("FRAME\n", file);
        for (int i = 0; i < 64; i++) {
            const int value = 200 + i + (n >= bright ? 3000 : 0);
            fputc(value & 255, file);
            fputc(value >> 8, file);
        }
    }
    ck_assert_int_eq(fclose(file), 0);
}

START_TEST(a_video_file_is_surveyed_to_its_end)
{
    const int frames = _i ? 3000 : 30;
    write_deep_video("a.y4m", "mono16", frames, frames - 1);
    const reading *r = read_selected("a.y4m", (vf_selection){ .frames = 2 });
    assert_intact(r, 2);
    assert_range(r->source.measured_range, 200, 3263);
    assert_range(r->frames[1].picture.range, 200, 3263);

    write_deep_video("a.y4m", "mono10", 2, 2);
    assert_range(read_whole("a.y4m")->frames[0].picture.range, 0, 0);
}
END_TEST

static const reading *read_piped(const char *name)
{
    FILE *sender = popen(text_of("cat %s", name), "r"); // NOLINT(cert-env33-c)
    ck_assert_ptr_nonnull(sender);
    const reading *r = read_whole(text_of("/dev/fd/%d", fileno(sender)));
    pclose(sender);
    return r;
}

START_TEST(a_stream_is_surveyed_for_a_second_and_tells_of_clipping)
{
    write_deep_video("a.y4m", "mono16", 20, 19);
    assert_same_frames(read_piped("a.y4m"), read_whole("a.y4m"));
    assert_range(read_piped("a.y4m")->source.measured_range, 200, 3263);

    write_deep_video("a.y4m", "mono16", 40, 30);
    const reading *r = read_piped("a.y4m");
    ck_assert(r->count == 40 && r->warnings == 1 && !r->damage);
    assert_says(r->warning, "frame 30 (1.200 s) lies outside the range 168:295");
}
END_TEST

TEST_CASE(input_range)
{
    tcase_add_checked_fixture(tests, enter_scratch, leave_scratch);
    tcase_add_loop_test(tests, the_range_holds_the_picture_and_no_more, 0, COUNT(scenes));
    tcase_add_loop_test(tests, one_range_serves_all_frames_whatever_is_selected, 0, 2);
    tcase_add_test(tests, a_given_range_is_in_the_units_of_floats_or_in_16_bits);
    tcase_add_loop_test(tests, a_video_file_is_surveyed_to_its_end, 0, 2);
    tcase_add_test(tests, a_stream_is_surveyed_for_a_second_and_tells_of_clipping);
}
