#include <libavutil/bswap.h>
#include <libavutil/crc.h>
#include <libavutil/intreadwrite.h>
#include <libavutil/macros.h>
#include <png.h>
#include <stdlib.h>

#include "test/support/random.h"
#include "test/support/suite.h"
#include "test/unit/input/clips.h"

/* A file that is put together by hand, with little-endian numbers. */
typedef struct {
    uint8_t data[8192];
    size_t size;
} draft;

static void put(draft *d, const void *data, size_t size)
{
    memcpy(d->data + d->size, data, size);
    d->size += size;
}

#define PUT_TEXT(d, text) put(d, text, sizeof(text) - 1)

static void put_number(draft *d, size_t value, int width)
{
    for (int i = 0; i < width; i++)
        d->data[d->size++] = (uint8_t)(value >> 8 * i);
}

static const reading *read_draft(const char *name, const draft *d)
{
    write_bytes(name, d->data, d->size);
    return read_whole(name);
}

static void make_png(const char *name, int width, int height, png_uint_32 format, int byte)
{
    png_image image = { .version = PNG_IMAGE_VERSION,
                        .width = (png_uint_32)width,
                        .height = (png_uint_32)height,
                        .format = format };
    const size_t size = 8 * (size_t)width * (size_t)height;
    ck_assert(
        png_image_write_to_file(&image, name, 0, memset(keep(malloc(size)), byte, size), 0, NULL));
}

static void make_grey(const char *name, int value)
{
    make_png(name, 4, 2, PNG_FORMAT_GRAY, value);
}

static const reading *read_files(const char *const *names, int count)
{
    return read_request((vf_input_request){ .names = names, .count = count, .threads = 3 });
}

START_TEST(mixed_files_come_in_the_order_given)
{
    const char *const names[] = { "z.png", "a.pgm", "deep.png", "rgb.png", "big.png", "z.png" };
    make_grey("z.png", 10);
    write_text("a.pgm", "P5 4 2 255\nAAAAAAAA");
    make_png("deep.png", 4, 2, PNG_FORMAT_LINEAR_Y, 3);
    make_png("rgb.png", 4, 2, PNG_FORMAT_RGB, 40);
    make_png("big.png", 8, 8, PNG_FORMAT_GRAY, 50);

    const reading *r = read_files(names, 6);
    static const int corners[] = { 10, 'A', 0x303, 40, 50, 10 };
    ck_assert_int_eq(r->count, 6);
    for (int n = 0; n < 6; n++) {
        ck_assert_str_eq(r->frames[n].input, names[n]);
        ck_assert_int_eq(r->frames[n].corner, corners[n]);
        ck_assert_double_eq(r->frames[n].time, n / 25.0);
    }
    ck_assert_int_eq(r->frames[3].picture.model, VF_MODEL_RGB);
    ck_assert_int_eq(r->warnings, 1);
    assert_says(r->warning, "big.png: the size is 8x8 at frame 4");
}
END_TEST

static const reading *read_each_framed(vf_rect crop)
{
    static const char *const names[] = { "small.png", "wide.png", "small.png", "tall.png" };
    make_png("small.png", 4, 2, PNG_FORMAT_GRAY, 10);
    make_png("wide.png", 9, 5, PNG_FORMAT_RGB, 20);
    make_png("tall.png", 6, 12, PNG_FORMAT_GRAY, 30);
    return read_request((vf_input_request){
        .names = names, .count = 4, .threads = 3, .frame_each = &(vf_framing){ .crop = crop } });
}

START_TEST(files_may_keep_their_own_sizes)
{
    static const vf_size sizes[] = { { 4, 2 }, { 9, 5 }, { 4, 2 }, { 6, 12 } };
    const reading *r = read_each_framed((vf_rect){ 0 });
    assert_intact(r, 4);
    ck_assert(r->source.sizes_vary);
    for (int n = 0; n < 4; n++)
        ck_assert(vf_same_size(r->frames[n].picture.size, sizes[n]));
}
END_TEST

START_TEST(a_file_that_the_crop_does_not_fit_is_left_out)
{
    const reading *r = read_each_framed((vf_rect){ 1, 1, 5, 4 });
    ck_assert(r->status == VF_OK && r->count == 2 && r->warnings == 2);
    ck_assert(r->frames[0].number == 1 && r->frames[1].number == 3);
    ck_assert(vf_same_size(r->source.size, (vf_size){ 9, 5 }));
    assert_says(r->warning, "small.png: the crop 5x4+1+1 does not fit in frames of 4x2; frame 0");
    ck_assert_ptr_nonnull(r->damage);

    assert_refused(read_each_framed((vf_rect){ 0, 0, 9, 9 }), "does not fit in frames of 4x2");
}
END_TEST

START_TEST(a_gap_in_a_pattern_loses_no_frame)
{
    for (int n = 98; n <= 104; n++)
        if (n != 102)
            make_grey(text_of("5%%_%02d.png", n), n);
    make_grey("5%_007.png", 0);
    make_grey("5%_7.png", 0);
    const reading *r = read_whole("5%%_%02d.png");
    ck_assert_int_eq(r->count, 6);
    ck_assert_int_eq(r->source.expected_frames, 6);
    ck_assert_int_eq(r->frames[4].number, 4);
    ck_assert_int_eq(r->frames[4].corner, 103);
    ck_assert_str_eq(r->frames[0].input, "5%_98.png");
    assert_says(r->warning, "number 102 is missing");
    assert_refused(read_whole("other%d.png"), "no file");

    for (int n = 0; n < 40; n += 10)
        make_grey(text_of("tenth%d.png", n), n);
    assert_intact(read_whole("tenth%d.png"), 4);
}
END_TEST

/* A cover comes first, and in the second case each frame also has its own thumbnail. */
START_TEST(thumbnails_in_a_folder_are_left_out)
{
    const int frames = _i % 2 ? 20 : 2;
    const char *names[64] = { "cover.png" };
    int count = 1;
    make_png(names[0], 4, 2, PNG_FORMAT_GRAY, 0);
    for (int n = 0; n < frames; n++) {
        make_png(names[count++] = text_of("f%d.png", n), 12, 8, PNG_FORMAT_GRAY, n);
        if (_i / 2)
            make_png(names[count++] = text_of("f%d_small.png", n), 4, 2, PNG_FORMAT_GRAY, 0);
    }
    const reading *r =
        read_request((vf_input_request){ .names = names, .count = count, .title = "folder" });
    ck_assert(r->count == frames && r->warnings == 1 && !r->damage);
    ck_assert(vf_same_size(r->source.size, (vf_size){ 12, 8 }) && r->frames[0].number == 1);
    assert_says(r->warning, "cover.png: is a thumbnail");

    const reading *named = read_files(names, count);
    ck_assert(named->count == count && vf_same_size(named->source.size, r->source.size));
}
END_TEST

START_TEST(a_broken_file_is_damage_only_if_selected)
{
    for (int n = 0; n < 5; n++)
        make_grey(text_of("%d.png", n), n);
    write_bytes("1.png", read_file("1.png").data, 40);
    assert_intact(read_selected("%d.png", (vf_selection){ .every = 2 }), 3);

    const reading *r = read_whole("%d.png");
    ck_assert_int_eq(r->count, 4);
    ck_assert_int_eq(r->frames[1].number, 2);
    ck_assert_int_eq(r->frames[1].corner, 2);
    assert_says(r->warning, "1.png: ");
    assert_says(r->damage, "frame 1 (0.040 s)");
    assert_refused(read_files((const char *[]){ "1.png", "1.png" }, 2), "damaged");
    assert_refused(read_files((const char *[]){ "0.png", "9.png" }, 2), "9.png: cannot open");
}
END_TEST

START_TEST(an_oversized_image_is_refused)
{
    make_png("wide.png", VF_MAX_SIDE, 1, PNG_FORMAT_GRAY, 0);
    assert_intact(read_whole("wide.png"), 1);
    make_png("wide.png", VF_MAX_SIDE + 1, 1, PNG_FORMAT_GRAY, 0);
    assert_refused(read_whole("wide.png"), "16385x1 are too large");
}
END_TEST

/* In grey, and in colour. A PFM's last row is the picture's first. */
START_TEST(floats_keep_their_range_of_0_to_1_and_a_pfm_is_upright)
{
    static const float tops[] = { 0, 0.03125F, 0.25F, 0.96875F, 1 };
    const int row = _i ? 3 * 8 : 8;
    for (int n = 0; n < COUNT(tops); n++) {
        draft d = { 0 };
        put(&d, _i ? "PF" : "Pf", 2);
        PUT_TEXT(&d, "\n8 2\n-1.0\n");
        for (int i = 0; i < 2 * row; i++)
            put(&d, &(float){ i < row ? (float)i / (float)row : tops[n] }, sizeof(float));
        const reading *r = read_draft("a.pfm", &d);
        assert_intact(r, 1);
        ck_assert_int_eq(r->frames[0].picture.depth, 16);
        ck_assert_float_eq_tol((float)r->frames[0].corner, 65535 * tops[n], 4);
    }
}
END_TEST

/* Pages of 2x1 grey pixels. */
static draft tiff_of(int pages, size_t later_page_type, size_t orientation)
{
    draft d = { 0 };
    PUT_TEXT(&d, "II*\0\x0a\0\0\0AB");
    for (int page = 0; page < pages; page++) {
        const size_t tags[][2] = { { 254, page ? later_page_type : 0 },
                                   { 256, 2 },
                                   { 257, 1 },
                                   { 258, 8 },
                                   { 262, 1 },
                                   { 273, 8 },
                                   { 274, orientation },
                                   { 278, 1 },
                                   { 279, 2 } };
        put_number(&d, FF_ARRAY_ELEMS(tags), 2);
        for (size_t i = 0; i < FF_ARRAY_ELEMS(tags); i++) {
            put_number(&d, tags[i][0], 2);
            PUT_TEXT(&d, "\3\0\1\0\0\0");
            put_number(&d, tags[i][1], 4);
        }
        put_number(&d, page + 1 < pages ? d.size + 4 : 0, 4);
    }
    return d;
}

/* A JPEG that begins with one more segment. */
static draft jpeg_with(uint8_t marker, const draft *segment)
{
    make_clip((clip){ "a.avi", "mjpeg", .frames = 1 });
    const byte_range jpeg = packet_range("a.avi", 0);
    draft d = { 0 };
    put(&d, (uint8_t[]){ 0xff, 0xd8, 0xff, marker, 0, (uint8_t)(2 + segment->size) }, 6);
    put(&d, segment->data, segment->size);
    put(&d, read_file("a.avi").data + jpeg.at + 2, jpeg.size - 2);
    return d;
}

START_TEST(a_file_leaves_no_mark_on_the_next)
{
    enum { COMMENT = 0xfe };
    const draft limited = jpeg_with(COMMENT, &(draft){ "CS=ITU601", 10 });
    const draft full = jpeg_with(COMMENT, &(draft){ "none", 5 });
    write_bytes("0.jpg", limited.data, limited.size);
    write_bytes("1.jpg", full.data, full.size);
    const reading *r = read_whole("%d.jpg");
    assert_intact(r, 2);
    ck_assert(!r->frames[0].picture.full_range);
    ck_assert(r->frames[1].picture.full_range);
}
END_TEST

/* Two grey pixels. */
static draft dpx_of(int orientation)
{
    enum { PIXELS_AT = 1664 };
    draft d = { "XPDS", PIXELS_AT + 4 };
    AV_WL32(d.data + 4, PIXELS_AT);
    AV_WL32(d.data + 660, UINT32_MAX); /* not encrypted */
    AV_WL16(d.data + 768, (uint16_t)orientation);
    AV_WL32(d.data + 772, 2);
    AV_WL32(d.data + 776, 1);
    d.data[800] = 6; /* luma */
    d.data[803] = 8; /* bits */
    return d;
}

static void put_png_chunk(draft *d, const char *type, const draft *body)
{
    uint8_t *chunk = d->data + d->size;
    put_number(d, av_bswap32((uint32_t)body->size), 4);
    put(d, type, 4);
    put(d, body->data, body->size);
    const AVCRC *table = av_crc_get_table(AV_CRC_32_IEEE_LE);
    put_number(d, av_bswap32(~av_crc(table, UINT32_MAX, chunk + 4, 4 + body->size)), 4);
}

/* Two frames of two grey pixels. */
static draft animated_png_with(const draft *exif)
{
    static const draft pixels = { "\x78\1\1\3\0\xfc\xff\0AB\0\xc7\0\x84", 14 };
    draft d = { "\x89PNG\r\n\x1a\n", 8 }, second = { "\0\0\0\2", 4 };
    draft control = { "\0\0\0\0\0\0\0\2\0\0\0\1\0\0\0\0\0\0\0\0\0\1\0\5", 26 };
    put_png_chunk(&d, "IHDR", &(draft){ "\0\0\0\2\0\0\0\1\x08", 13 });
    put_png_chunk(&d, "acTL", &(draft){ "\0\0\0\2", 8 });
    put_png_chunk(&d, "eXIf", exif);
    put_png_chunk(&d, "fcTL", &control);
    put_png_chunk(&d, "IDAT", &pixels);
    control.data[3] = 1;
    put_png_chunk(&d, "fcTL", &control);
    put(&second, pixels.data, pixels.size);
    put_png_chunk(&d, "fdAT", &second);
    put_png_chunk(&d, "IEND", &(draft){ 0 });
    return d;
}

START_TEST(exif_orientation_is_applied)
{
    /* The stored corner that EXIF's values 1 to 8 show at the top left. */
    static const bool right[] = { 0, 1, 1, 0, 0, 0, 1, 1 }, bottom[] = { 0, 0, 1, 1, 0, 1, 1, 0 };
    enum { APP1 = 0xe1 };
    const draft exif = tiff_of(1, 0, (size_t)_i + 1);
    draft segment = { "Exif", 6 };
    put(&segment, exif.data, exif.size);
    static const int in_dpx[] = { 0, 1, 3, 2, 4, 5, 7, 6 };
    const draft d = jpeg_with(APP1, &segment), dpx = dpx_of(in_dpx[_i]),
                png = animated_png_with(&exif);

    const reading *const readings[] = { read_draft("a.png", &png), read_draft("a.jpg", &d),
                                        read_draft("a.tif", &exif), read_draft("a.dpx", &dpx) };
    for (int i = 0; i < 4; i++) {
        assert_intact(readings[i], i ? 1 : 2);
        const vf_orientation o = readings[i]->frames[0].picture.orientation;
        ck_assert_int_eq(o.transpose, _i >= 4);
        ck_assert_int_eq(o.transpose ? o.flip_y : o.flip_x, right[_i]);
        ck_assert_int_eq(o.transpose ? o.flip_x : o.flip_y, bottom[_i]);
    }
}
END_TEST

/* Frames of one pixel that last 0.2 s. */
static draft gif_of(int frames)
{
    draft d = { 0 };
    PUT_TEXT(&d, "GIF89a\1\0\1\0\x80\0\0AAABBB");
    for (int n = 0; n < frames; n++)
        PUT_TEXT(&d, "!\xf9\4\0\x14\0\0\0,\0\0\0\0\1\0\1\0\0\2\2\x44\1\0");
    PUT_TEXT(&d, ";");
    return d;
}

START_TEST(an_animated_gif_is_a_video_only_when_alone)
{
    const draft still = gif_of(1), moving = gif_of(3);
    const reading *r = read_draft("moving.gif", &moving);
    assert_intact(r, 3);
    ck_assert_double_eq_tol(r->frames[2].time, 0.4, 1e-9);
    assert_intact(read_draft("still.gif", &still), 1);
    assert_intact(read_files((const char *[]){ "still.gif", "still.gif" }, 2), 2);
    assert_refused(read_files((const char *[]){ "moving.gif", "still.gif" }, 2), "animation");
}
END_TEST

/* A lossless patch of 2x1 pixels and one colour, which lasts 0.05 s. */
static void put_webp_frame(draft *d, size_t x, uint64_t red, uint64_t alpha, size_t flags)
{
    PUT_TEXT(d, "ANMF\x28\0\0\0");
    put_number(d, x / 2, 3);
    PUT_TEXT(d, "\0\0\0\1\0\0\0\0\0\x32\0\0");
    put_number(d, flags, 1);
    PUT_TEXT(d, "VP8L\x10\0\0\0\x2f\1\0\0\x10");
    const uint64_t symbols[] = { 0, red, 0, alpha, 0 }; /* five codes of one symbol each */
    uint64_t bits = 0;
    for (int i = 0; i < 5; i++)
        bits |= (5 | symbols[i] << 3) << (3 + 11 * i);
    put_number(d, bits, 8);
    put_number(d, 0, 3);
}

static draft animated_webp(void)
{
    enum { BLEND = 0, ERASE = 1 };
    draft d = { 0 };
    PUT_TEXT(&d, "RIFF....WEBPVP8X\x0a\0\0\0\x12\0\0\0\3\0\0\0\0\0ANIM\6\0\0\0\0\0\0\0\0\0");
    put_webp_frame(&d, 0, 200, 255, BLEND);
    put_webp_frame(&d, 2, 50, 255, BLEND);
    put_webp_frame(&d, 0, 100, 51, ERASE);
    put_webp_frame(&d, 2, 50, 255, BLEND);
    AV_WL32(d.data + 4, (uint32_t)d.size - 8);
    return d;
}

START_TEST(an_animated_webp_is_painted_frame_by_frame)
{
    draft d = animated_webp();
    const reading *r = read_draft("a.webp", &d);
    static const int corners[] = { 200, 200, 180, 0 };
    assert_intact(r, 4);
    for (int n = 0; n < 4; n++) {
        ck_assert_int_eq(r->frames[n].corner, corners[n]);
        ck_assert_double_eq_tol(r->frames[n].time, n * 0.05, 1e-9);
    }
    ck_assert_int_eq(read_selected("a.webp", (vf_selection){ .start = 0.1 })->frames[0].corner,
                     180);
    d.size--;
    assert_says(read_draft("cut.webp", &d)->damage, "after frame 2");
}
END_TEST

static void put_exif_chunk(draft *d, bool with_prefix)
{
    enum { QUARTER_CLOCKWISE = 6 };
    const draft exif = tiff_of(1, 0, QUARTER_CLOCKWISE);
    PUT_TEXT(d, "EXIF");
    put_number(d, exif.size + (with_prefix ? 6 : 0), 4);
    put(d, "Exif\0", with_prefix ? 6 : 0);
    put(d, exif.data, exif.size);
    AV_WL32(d->data + 4, (uint32_t)d->size - 8);
}

START_TEST(a_webp_is_turned_as_its_exif_says)
{
    enum { FRAME_HEADER = 24 };
    draft moving = animated_webp(), frame = { 0 }, still = { 0 };
    put_webp_frame(&frame, 0, 200, 255, 0);
    PUT_TEXT(&still, "RIFF....WEBPVP8X\x0a\0\0\0\x08\0\0\0\1\0\0\0\0\0");
    put(&still, frame.data + FRAME_HEADER, frame.size - FRAME_HEADER);
    put_exif_chunk(&still, _i);
    put_exif_chunk(&moving, _i);
    const reading *one = read_draft("a.webp", &still), *four = read_draft("b.webp", &moving);
    assert_intact(one, 1);
    assert_intact(four, 4);
    ck_assert(vf_same_size(one->source.size, (vf_size){ 1, 2 }));
    ck_assert(vf_same_size(four->source.size, (vf_size){ 1, 4 }));
}
END_TEST

START_TEST(broken_exif_is_no_damage_to_a_jpeg)
{
    enum { APP1 = 0xe1 };
    const draft d = jpeg_with(APP1, &(draft){ "Exif\0\0no TIFF header", 20 });
    assert_intact(read_draft("a.jpg", &d), 1);
}
END_TEST

START_TEST(mangled_images_are_read_or_refused)
{
    const draft originals[] = { tiff_of(2, 1, 6), gif_of(2), animated_webp() };
    test_random random = { 1 };
    int refused = 0;
    for (int trial = 0; trial < 300; trial++) {
        draft d = originals[trial % 3];
        d.data[test_between(&random, 4, (int)d.size - 1)] = (uint8_t)test_between(&random, 0, 3);
        d.size -= (size_t)test_between(&random, 0, trial % 2 * ((int)d.size - 1));
        const reading *r = read_draft("a.png", &d);
        ck_assert_int_eq(r->status, r->count ? VF_OK : VF_ERR_INPUT);
        refused += !r->count;
    }
    ck_assert(refused > 0 && refused < 300);
}
END_TEST

START_TEST(any_changed_byte_of_a_png_is_damage)
{
    const char *const names[] = { "a.png", "b.png" };
    make_grey("a.png", 10);
    const bytes file = read_file("a.png");
    for (size_t at = 0; at < file.size; at++) {
        file.data[at] ^= 4;
        write_bytes("b.png", file.data, file.size);
        file.data[at] ^= 4;
        const reading *r = read_files(names, 2);
        ck_assert_msg(r->damage || (r->status != VF_OK && r->err.damaged), "byte %zu", at);
    }
}
END_TEST

TEST_CASE(input_images)
{
    tcase_add_checked_fixture(tests, enter_scratch, leave_scratch);
    tcase_add_test(tests, any_changed_byte_of_a_png_is_damage);
    tcase_add_test(tests, mixed_files_come_in_the_order_given);
    tcase_add_test(tests, files_may_keep_their_own_sizes);
    tcase_add_test(tests, a_file_that_the_crop_does_not_fit_is_left_out);
    tcase_add_test(tests, a_gap_in_a_pattern_loses_no_frame);
    tcase_add_loop_test(tests, thumbnails_in_a_folder_are_left_out, 0, 4);
    tcase_add_test(tests, a_broken_file_is_damage_only_if_selected);
    tcase_add_test(tests, an_oversized_image_is_refused);
    tcase_add_loop_test(tests, floats_keep_their_range_of_0_to_1_and_a_pfm_is_upright, 0, 2);
    tcase_add_test(tests, a_file_leaves_no_mark_on_the_next);
    tcase_add_loop_test(tests, exif_orientation_is_applied, 0, 8);
    tcase_add_test(tests, an_animated_gif_is_a_video_only_when_alone);
    tcase_add_test(tests, an_animated_webp_is_painted_frame_by_frame);
    tcase_add_loop_test(tests, a_webp_is_turned_as_its_exif_says, 0, 2);
    tcase_add_test(tests, broken_exif_is_no_damage_to_a_jpeg);
    tcase_add_test(tests, mangled_images_are_read_or_refused);
}
