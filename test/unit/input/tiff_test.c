#include <libavutil/intreadwrite.h>
#include <math.h>
#include <stdlib.h>
#include <unistd.h>

#include "io/input/image/image.h"
#include "test/support/random.h"
#include "test/unit/input/clips.h"
#include "test/unit/input/tiff_files.h"
#include "test/unit/support/tree.h"

enum { INT = SAMPLEFORMAT_INT, FLOAT = SAMPLEFORMAT_IEEEFP };

/* Each shows the pattern from black to white, to within so many of 255 levels. */
static const struct {
    page page;
    double tolerance;
} varieties[] = {
    { { .gain = 1 }, 0 },
    { { .gain = 1, .samples = 2, .compression = COMPRESSION_PACKBITS }, 0 },
    { { .gain = 1, .samples = 3, .compression = COMPRESSION_LZW, .predictor = 2 }, 0 },
    { { .gain = 1, .samples = 4, .compression = COMPRESSION_ZSTD }, 0 },
    { { .gain = 1, .samples = 3, .planar = true, .compression = COMPRESSION_LZMA }, 0 },
    { { .gain = 1, .compression = COMPRESSION_JPEG }, 20 },
    { { .gain = 1, .samples = 3, .compression = COMPRESSION_JPEG }, 20 },
    { { .gain = 1,
        .samples = 3,
        .compression = COMPRESSION_JPEG,
        .photometric = PHOTOMETRIC_YCBCR },
      20 },
    { { .offset = 255, .gain = -1, .white_is_zero = true }, 0 },
    { { .offset = 255, .gain = -1, .photometric = PHOTOMETRIC_PALETTE }, 0 },
    { { .offset = 0.5, .gain = 1 / 255.0, .bits = 1, .compression = COMPRESSION_CCITTFAX4 }, 127 },
    { { .offset = 1.5, .gain = -1 / 255.0, .bits = 1, .white_is_zero = true }, 127 },
    { { .offset = 0.5, .gain = 15 / 255.0, .bits = 4 }, 9 },
    { { .gain = 16, .bits = 12 }, 0 },
    { { .gain = 257, .bits = 16, .samples = 3, .compression = COMPRESSION_ADOBE_DEFLATE }, 0 },
    { { .offset = 29000, .gain = 2, .bits = 16, .samples = 3, .planar = true }, 0 },
    { { .offset = 4080, .gain = -16, .bits = 16, .white_is_zero = true }, 0 },
    { { .offset = -128, .gain = 1, .format = INT }, 0 },
    { { .offset = -300, .gain = 4, .bits = 16, .format = INT }, 0 },
    { { .offset = -1e6, .gain = 1e4, .bits = 32, .format = INT }, 0 },
    { { .offset = 3e9, .gain = 1e6, .bits = 32 }, 0 },
    { { .offset = -2, .gain = 0.125, .bits = 16, .format = FLOAT }, 0 },
    { { .offset = 293, .gain = 0.05, .bits = 32, .format = FLOAT, .compression = COMPRESSION_LZW },
      0 },
    { { .gain = 1e-9, .bits = 32, .format = FLOAT, .samples = 3 }, 0 },
    { { .offset = 7, .gain = -1, .bits = 64, .format = FLOAT, .white_is_zero = true }, 0 },
};

static void assert_shows_pattern(const char *name, double tolerance)
{
    const vf_input_request request = {
        .names = &name, .count = 1, .threads = 1, .selection.every = 1
    };
    vf_source *source;
    vf_frame frame;
    vf_error err;
    ck_assert_msg(vf_input_open(&request, &source, &err) == VF_OK, "%s", err.message);
    ck_assert_int_eq(source->read(source, &frame, &err), VF_OK);
    ck_assert_ptr_null(vf_input_damage(source));
    const vf_picture *picture = &frame.picture;
    ck_assert(vf_same_size(picture->size, (vf_size){ PAGE_WIDTH, PAGE_HEIGHT }));
    const bool is_palette = picture->model == VF_MODEL_RGB &&
                            sample_at(picture, 2, 9, 9) == sample_at(picture, 0, 9, 9);
    for (int c = 0; c < (picture->model == VF_MODEL_GREY || is_palette ? 1 : 3); c++)
        for (int y = 0; y < PAGE_HEIGHT; y++)
            for (int x = 0; x < PAGE_WIDTH; x++) {
                const double level = level_of(picture, sample_at(picture, c, x, y));
                if (!(fabs(level - page_pattern(x, y, c)) <= tolerance + 0.1))
                    ck_abort_msg("%s: channel %d at (%d,%d) is %g, not %d", name, c, x, y, level,
                                 page_pattern(x, y, c));
            }
    source->release(source, &frame);
    vf_input_close(source);
}

START_TEST(every_variety_shows_its_picture)
{
    static const char *const modes[] = { "w", "wb", "w8", "wb8" };
    page p = varieties[_i].page;
    for (int i = 0; i < 2 * COUNT(modes); i++) {
        p.tiled = i % 2;
        const char *name = text_of("%s-%s.tif", modes[i / 2], p.tiled ? "tiles" : "strips");
        write_tiff(name, modes[i / 2], &p, 1);
        assert_shows_pattern(name, varieties[_i].tolerance);
    }
}
END_TEST

/* Page n is filled with n. */
static page *numbered_pages(int count, const char *description)
{
    page *pages = keep(calloc((size_t)count, sizeof *pages));
    for (int n = 0; n < count; n++)
        pages[n] = (page){ .width = 8, .height = 6, .offset = n % 256 };
    pages[0].description = description;
    return pages;
}

static const char *corners_of(const reading *r)
{
    ck_assert_msg(r->status == VF_OK, "%s", r->err.message);
    const char *text = "";
    for (int n = 0; n < r->count; n++)
        text = text_of("%s %d", text, r->frames[n].corner);
    return text + 1;
}

START_TEST(a_stack_is_a_video)
{
    write_tiff("a.tif", "w", numbered_pages(100, NULL), 100);
    const reading *r =
        read_request((vf_input_request){ .names = (const char *[]){ "a.tif" }, .threads = 3 });
    assert_intact(r, 100);
    ck_assert_int_eq(r->source.expected_frames, 100);
    for (int n = 0; n < 100; n++)
        ck_assert(r->frames[n].corner == n && r->frames[n].time == n / 25.0);
    ck_assert_str_eq(corners_of(read_selected("a.tif", (vf_selection){ .start = 3.6, .every = 4 })),
                     "90 94 98");

    write_tiff("b.tif", "w", numbered_pages(2, NULL), 2);
    write_tiff("c.tif", "w", numbered_pages(1, NULL), 1);
    write_tiff("d.tif", "w", numbered_pages(2, "ImageJ=1.54\nchannels=2\nmode=composite\n"), 2);
    assert_jobs(".", "./a.tif=a ./b.tif=b .[./c.tif,./d.tif]=");
    assert_refused(read_request((vf_input_request){ .names = (const char *[]){ "b.tif", "c.tif" },
                                                    .count = 2 }),
                   "is a stack");
}
END_TEST

#define OME(attributes) "<OME><Image><Pixels PhysicalSizeZ=\"9\" " attributes "/></Image></OME>"

/* Of 12 pages. */
static const struct {
    const char *description, *corners;
    double fps;
    const char *warning;
} described[] = {
    { "ImageJ=1.54\nimages=12\nslices=12\nfps=7\n", "0 1 2 3 4 5 6 7 8 9 10 11", 7, NULL },
    { "ImageJ=1.11a\nimages=12\nchannels=12\nmode=grayscale\n", "0 1 2 3 4 5 6 7 8 9 10 11", 25,
      NULL },
    { "ImageJ=1.54\nimages=12\nchannels=2\nframes=6\nfinterval=2\ntunit=min\nfps=7\n",
      "0 2 4 6 8 10", 1 / 120.0, "first of its 2 channels" },
    { "ImageJ=1.54\nimages=12\nchannels=2\nslices=3\nframes=2\n", "4 10", 25,
      "maximum of 3 slices" },
    { "ImageJ=1.54\nimages=12\nchannels=3\nslices=4\n", "0 3 6 9", 25, "3 channels" },
    { "ImageJ=1.54\nimages=40\nchannels=2\nframes=20\n", "0 1 2 3 4 5 6 7 8 9 10 11", 25,
      "12 of the 40" },
    { OME("DimensionOrder=\"XYTCZ\" SizeC=\"2\" SizeT=\"6\" SizeZ=\"1\" TimeIncrementUnit=\"ms\" "
          "TimeIncrement=\"20\""),
      "0 1 2 3 4 5", 50, "2 channels" },
    { OME("DimensionOrder='XYTZC' SizeC='1' SizeT='3' SizeZ='2'"), "3 4 5", 25, "first series" },
    { "{\"shape\": [4, 3, 6, 8], \"axes\": \"TZYX\"}", "2 5 8 11", 25, "3 slices" },
    { "{\"shape\": [2, 6, 8], \"axes\": \"CYX\"}", "0 2 4 6 8 10", 25, "2 channels" },
};

START_TEST(a_frame_is_a_time_point)
{
    write_tiff("a.tif", "w", numbered_pages(12, described[_i].description), 12);
    const reading *r = read_whole("a.tif");
    ck_assert_str_eq(corners_of(r), described[_i].corners);
    ck_assert_double_eq_tol(r->source.fps, described[_i].fps, 1e-9);
    ck_assert(!r->damage && r->warnings == (described[_i].warning != NULL));
    if (r->warnings)
        assert_says(r->warning, described[_i].warning);
}
END_TEST

START_TEST(thumbnails_and_pyramids_are_no_frames)
{
    const page pages[] = {
        { .width = 9, .height = 5, .offset = 9 },
        { .offset = 1 },
        { .width = 19, .height = 11, .offset = 9 },
        { .offset = 9, .subfile_type = FILETYPE_MASK },
        { .offset = 2 },
        { .width = 30, .offset = 9, .subfile_type = FILETYPE_REDUCEDIMAGE },
    };
    write_tiff("a.tif", "w", pages, COUNT(pages));
    assert_intact(read_whole("a.tif"), 2);
    ck_assert_str_eq(corners_of(read_whole("a.tif")), "1 2");
    write_tiff("a.tif", "w", pages, 4);
    ck_assert(!vf_image_is_video("a.tif"));
    ck_assert_str_eq(corners_of(read_whole("a.tif")), "1");
}
END_TEST

/* One directory, its description, and then pages of 2x1 pixels, as ImageJ lays them out. */
static void write_bare(const char *name, uint32_t width, uint32_t compression, const char *pixels)
{
    static const char description[] = "ImageJ=1.54\nimages=3\nframes=3\n";
    enum { TAGS = 8, TEXT_AT = 14 + 12 * TAGS, PIXELS_AT = TEXT_AT + sizeof description };
    const uint32_t tags[TAGS][2] = { { 256, width },       { 257, 1 }, { 258, 8 },
                                     { 259, compression }, { 262, 1 }, { 270, TEXT_AT },
                                     { 273, PIXELS_AT },   { 279, 2 } };
    uint8_t file[256] = "II*\0\x08\0\0\0\x08";
    for (int i = 0; i < TAGS; i++) {
        uint8_t *entry = file + 10 + 12 * i;
        const bool is_text = tags[i][0] == TIFFTAG_IMAGEDESCRIPTION;
        AV_WL16(entry, (uint16_t)tags[i][0]);
        AV_WL16(entry + 2, is_text ? TIFF_ASCII : TIFF_LONG);
        AV_WL32(entry + 4, is_text ? sizeof description : 1);
        AV_WL32(entry + 8, tags[i][1]);
    }
    memcpy(file + TEXT_AT, description, sizeof description);
    memcpy(file + PIXELS_AT, pixels, strlen(pixels) + 1);
    write_bytes(name, file, PIXELS_AT + strlen(pixels));
}

START_TEST(pages_without_directories_are_read)
{
    write_bare("a.tif", 2, COMPRESSION_NONE, "AaBbCc");
    assert_intact(read_whole("a.tif"), 3);
    ck_assert_str_eq(corners_of(read_whole("a.tif")), "65 66 67");
    write_bare("a.tif", 2, COMPRESSION_NONE, "AaBbC");
    assert_says(read_whole("a.tif")->damage, "cut short after frame 1");
    write_bare("a.tif", 2, COMPRESSION_NONE, "Aa");
    assert_intact(read_whole("a.tif"), 1);
}
END_TEST

START_TEST(a_refusal_names_its_cause)
{
    write_bare("a.tif", 2, 34712, "Aa");
    assert_refused(read_whole("a.tif"), "compression number 34712");
    write_bare("a.tif", 20000, COMPRESSION_NONE, "Aa");
    assert_refused(read_whole("a.tif"), "20000x1 are too large");
    write_bare("a.tif", 2, COMPRESSION_NONE, "A");
    assert_refused(read_whole("a.tif"), "cut short");
    write_tiff("a.tif", "w", &(page){ .bits = 32, .format = SAMPLEFORMAT_COMPLEXINT }, 1);
    assert_refused(read_whole("a.tif"), "complex samples");
    write_tiff("a.tif", "w",
               &(page){ .bits = 16, .samples = 4, .photometric = PHOTOMETRIC_SEPARATED }, 1);
    assert_refused(read_whole("a.tif"), "16-bit CMYK samples");
    ck_assert_int_eq(rename("a.tif", "a.dat"), 0);
    assert_refused(read_whole("a.dat"), "named .tif");
}
END_TEST

START_TEST(damage_costs_only_its_own_pages)
{
    page *pages = numbered_pages(4, NULL);
    pages[0].compression = COMPRESSION_ADOBE_DEFLATE;
    write_tiff("a.tif", "w", pages, 4);
    const bytes file = read_file("a.tif");
    write_bytes("cut.tif", file.data, file.size - 40);
    ck_assert_str_eq(corners_of(read_whole("cut.tif")), "0 1 2");
    assert_says(read_whole("cut.tif")->damage, "cut short after frame 2");
    assert_intact(read_selected("cut.tif", (vf_selection){ .frames = 3 }), 3);

    memset(file.data + 8, 0xff, 4);
    write_bytes("a.tif", file.data, file.size);
    ck_assert_str_eq(corners_of(read_whole("a.tif")), "1 2 3");
    assert_says(read_whole("a.tif")->damage, "frame 0 (0.000 s) is left out");
}
END_TEST

START_TEST(mangled_stacks_are_read_or_refused)
{
    test_random random = { 1 };
    int refused = 0;
    for (int i = 0; i < COUNT(varieties); i++) {
        page pages[] = { varieties[i].page, varieties[i].page };
        pages[0].description = "ImageJ=1.54\nimages=2\nframes=2\n";
        write_tiff("a.tif", "w", pages, 2);
        for (int trial = 0; trial < 8; trial++) {
            const bytes file = read_file("a.tif");
            const int tag_byte = (int)AV_RL32(file.data + 4) + test_between(&random, 0, 150);
            file.data[tag_byte] = (char)test_between(&random, 0, 4);
            write_bytes("b.tif", file.data, file.size);
            const reading *r = read_whole("b.tif");
            ck_assert_msg(r->status == VF_OK || r->err.damaged, "%s", r->err.message);
            refused += !r->count;
        }
    }
    ck_assert_int_gt(refused, 0);
}
END_TEST

TEST_CASE(input_tiff)
{
    tcase_add_checked_fixture(tests, enter_scratch, leave_scratch);
    tcase_add_loop_test(tests, every_variety_shows_its_picture, 0, COUNT(varieties));
    tcase_add_test(tests, a_stack_is_a_video);
    tcase_add_loop_test(tests, a_frame_is_a_time_point, 0, COUNT(described));
    tcase_add_test(tests, thumbnails_and_pyramids_are_no_frames);
    tcase_add_test(tests, pages_without_directories_are_read);
    tcase_add_test(tests, a_refusal_names_its_cause);
    tcase_add_test(tests, damage_costs_only_its_own_pages);
    tcase_add_test(tests, mangled_stacks_are_read_or_refused);
}
