#include <fcntl.h>
#include <isa-l/igzip_lib.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

#include <jpeglib.h>

#include "io/formats/flo.h"
#include "io/formats/jpeg.h"
#include "io/formats/kitti.h"
#include "io/formats/npy.h"
#include "io/formats/png.h"
#include "io/formats/y4m.h"
#include "test/support/random.h"
#include "test/support/suite.h"
#include "test/unit/write/rig.h"

/* Tiny, odd, several strips high, and as wide as can be. */
static const vf_size sizes[] = {
    { 1, 1 }, { 1, 7 }, { 2, 2 }, { 67, 19 }, { 401, 333 }, { VF_MAX_SIDE, 3 },
};
enum { SIZES = sizeof sizes / sizeof *sizes };

static vf_file create(void)
{
    return (vf_file){ .fd = open("file", O_WRONLY | O_CREAT | O_TRUNC, 0666) };
}

static bytes read_back(vf_file *file)
{
    ck_assert_int_eq(vf_file_close(file), 0);
    return read_file("file");
}

static float *random_field(vf_size size, double bound)
{
    test_random random = { vf_area(size) };
    float *field = rig_alloc(vf_area(size) * 2 * sizeof *field);
    for (size_t i = 0; i < vf_area(size) * 2; i++)
        field[i] = (float)test_uniform(&random, -bound, bound);
    return field;
}

static uint8_t *random_bytes(size_t count, int highest)
{
    test_random random = { count };
    uint8_t *values = rig_alloc(count);
    for (size_t i = 0; i < count; i++)
        values[i] = (uint8_t)test_between(&random, 0, highest);
    return values;
}

static void expect_near(double got, double want, double tolerance, size_t at)
{
    if (!(fabs(got - want) <= tolerance))
        ck_abort_msg("at %zu: got %.9g, want %.9g", at, got, want);
}

START_TEST(flo_is_a_header_and_the_field)
{
    const vf_size size = { 258, 3 };
    const float *field = random_field(size, 50);
    vf_file file = create();
    vf_flo_write(&file, field, size);
    const bytes written = read_back(&file);
    ck_assert_uint_eq(written.size, 12 + vf_area(size) * 8);
    ck_assert_mem_eq(written.data, "PIEH\2\1\0\0\3\0\0\0", 12);
    ck_assert_mem_eq(written.data + 12, field, written.size - 12);
}
END_TEST

START_TEST(png_decodes_to_the_same_pixels)
{
    static const int highest[] = { 0, 1, 255 }; /* flat, compressible and noise */
    const vf_size size = sizes[_i];
    for (int channels = 1; channels <= 3; channels += 2) {
        for (int h = 0; h < 3; h++) {
            const size_t count = vf_area(size) * (size_t)channels;
            const uint8_t *pixels = random_bytes(count, highest[h]);
            vf_file file = create();
            vf_png_write(&file, &(vf_png){ size, channels, 8, pixels, NULL });
            ck_assert_int_eq(vf_file_close(&file), 0);
            ck_assert_mem_eq(rig_read_png("file", size, channels, 8), pixels, count);
        }
    }
}
END_TEST

/* Noise, which takes more than one chunk. */
START_TEST(png_wraps_a_ready_stream)
{
    enum { WIDTH = 701, HEIGHT = 600, ROW = 3 * WIDTH, FILTERED = (1 + ROW) * HEIGHT };
    const uint8_t *pixels = random_bytes((size_t)ROW * HEIGHT, 255);
    uint8_t *rows = rig_alloc(FILTERED), *stream = rig_alloc((size_t)2 * FILTERED);
    for (size_t y = 0; y < HEIGHT; y++) {
        rows[y * (1 + ROW)] = 0;
        memcpy(rows + y * (1 + ROW) + 1, pixels + y * ROW, ROW);
    }
    static struct isal_zstream deflater;
    isal_deflate_stateless_init(&deflater);
    deflater.gzip_flag = IGZIP_ZLIB;
    deflater.next_in = rows;
    deflater.avail_in = FILTERED;
    deflater.next_out = stream;
    deflater.avail_out = 2 * FILTERED;
    ck_assert_int_eq(isal_deflate_stateless(&deflater), COMP_OK);

    const vf_size size = { WIDTH, HEIGHT };
    vf_file file = create();
    vf_png_wrap(&file, &(vf_png){ size, 3, 8, NULL, NULL }, stream, deflater.total_out);
    ck_assert_int_eq(vf_file_close(&file), 0);
    ck_assert_mem_eq(rig_read_png("file", size, 3, 8), pixels, (size_t)ROW * HEIGHT);
}
END_TEST

START_TEST(kitti_is_limited_and_truncated)
{
    const vf_size size = sizes[_i];
    float *field = random_field(size, 600);
    field[0] = -1e-6F;
    vf_file file = create();
    vf_kitti_write(&file, field, size);
    ck_assert_int_eq(vf_file_close(&file), 0);
    const uint8_t *samples = rig_read_png("file", size, 3, 16);
    for (size_t i = 0; i < vf_area(size) * 3; i++) {
        const double want =
            i % 3 == 2 ? 1 : fmin(fmax(floor(64.0 * field[i / 3 * 2 + i % 3]) + 32768, 0), 65535);
        expect_near(samples[2 * i] * 256 + samples[2 * i + 1], want, 0, i);
    }
}
END_TEST

START_TEST(npy_header_has_one_length)
{
    vf_file file = create();
    vf_npy_write_header(&file, VF_DTYPE_F16, (int64_t[]){ INT64_MAX, 16384, 16384, 2 }, 4);
    const bytes written = read_back(&file);
    ck_assert_uint_eq(written.size, 128);
    ck_assert_mem_eq(written.data, "\x93NUMPY\1\0\x76\0", 10);
    char want[128];
    snprintf(want, sizeof want, "%-117s\n",
             "{'descr': '<f2', 'fortran_order': False, "
             "'shape': (9223372036854775807, 16384, 16384, 2), }");
    ck_assert_str_eq(written.data + 10, want);
}
END_TEST

static float value_of_half(int half)
{
    const int exponent = half >> 10, fraction = half & 1023;
    return ldexpf((float)(exponent ? 1024 + fraction : fraction), (exponent ? exponent : 1) - 25);
}

/* Every finite half, and the floats at and around the point midway to the next. */
START_TEST(f16_rounds_to_nearest_even)
{
    enum { FINITE = 0x7c00, CASES = 8, COUNT = FINITE * CASES };
    float *values = rig_alloc(COUNT * sizeof *values);
    uint16_t *want = rig_alloc(COUNT * sizeof *want);
    for (int half = 0; half < FINITE; half++) {
        const float middle = (value_of_half(half) + value_of_half(half + 1)) / 2;
        const float near[] = { value_of_half(half), nextafterf(middle, 0), middle,
                               nextafterf(middle, INFINITY) };
        const int rounded[] = { half, half, half + half % 2, half + 1 };
        for (int i = 0; i < CASES; i++) {
            values[half * CASES + i] = i < 4 ? near[i] : -near[i - 4];
            want[half * CASES + i] = (uint16_t)(rounded[i % 4] | (i < 4 ? 0 : 0x8000));
        }
    }
    vf_file file = create();
    vf_npy_write_values(&file, VF_DTYPE_F16, 0, values, COUNT);
    vf_npy_write_values(&file, VF_DTYPE_F16, 0, (float[]){ 1e30F, -INFINITY, NAN, 1e-44F }, 4);
    const bytes written = read_back(&file);
    const uint16_t *got = (const uint16_t *)written.data;
    ck_assert_uint_eq(written.size, (COUNT + 4) * sizeof *got);
    for (size_t i = 0; i < COUNT; i++)
        expect_near(got[i], want[i], 0, i);
    ck_assert_mem_eq(got + COUNT, ((uint16_t[]){ 0x7c00, 0xfc00, 0x7e00, 0 }), 8);
}
END_TEST

static double quantised(float value, double bound)
{
    return fmin(fmax(nearbyint(255 * (value + bound) / (2 * bound)), 0), 255);
}

START_TEST(u8_is_quantised_with_ties_to_even)
{
    const vf_size size = { 301, 211 };
    const float *field = random_field(size, 25);
    vf_file file = create();
    vf_npy_write_values(&file, VF_DTYPE_U8, 20, (float[]){ 0, -8, 8, -20, 20, 1e30F }, 6);
    vf_npy_write_values(&file, VF_DTYPE_U8, 20, field, vf_area(size) * 2);
    const bytes written = read_back(&file);
    const uint8_t *got = (const uint8_t *)written.data;
    ck_assert_uint_eq(written.size, 6 + vf_area(size) * 2);
    ck_assert_mem_eq(got, ((uint8_t[]){ 128, 76, 178, 0, 255, 255 }), 6);
    for (size_t i = 0; i < vf_area(size) * 2; i++)
        expect_near(got[6 + i], quantised(field[i], 20), 0, i);
}
END_TEST

START_TEST(jpeg_holds_one_component)
{
    const vf_size size = sizes[_i / 2];
    const int component = _i % 2;
    const float *field = random_field(size, 12);
    vf_file file = create();
    vf_jpeg_write_flow(&file, field, size, component, 10);
    const bytes written = read_back(&file);

    struct jpeg_error_mgr errors;
    struct jpeg_decompress_struct jpeg = { .err = jpeg_std_error(&errors) };
    jpeg_create_decompress(&jpeg);
    jpeg_mem_src(&jpeg, (const unsigned char *)written.data, written.size);
    jpeg_read_header(&jpeg, TRUE);
    ck_assert(jpeg.num_components == 1 && !jpeg.progressive_mode);
    ck_assert((int)jpeg.image_width == size.width && (int)jpeg.image_height == size.height);
    ck_assert_int_eq(jpeg.quant_tbl_ptrs[0]->quantval[63], 10); /* 99 at quality 50 */
    jpeg_start_decompress(&jpeg);
    JSAMPROW row = rig_alloc((size_t)size.width);
    for (size_t i = 0; i < vf_area(size); i++) {
        const size_t x = i % (size_t)size.width;
        if (x == 0)
            jpeg_read_scanlines(&jpeg, &row, 1);
        expect_near(row[x], quantised(field[2 * i + (size_t)component], 10), 10, i);
    }
    jpeg_finish_decompress(&jpeg);
    ck_assert_int_eq(errors.num_warnings, 0);
    jpeg_destroy_decompress(&jpeg);
}
END_TEST

/* BT.601 by its definition. Past the edge, pixels repeat. */
static double level_at(const uint8_t *rgb, vf_size size, int plane, int x, int y)
{
    const uint8_t *p = rgb + 3 * ((y - (y == size.height)) * size.width + x - (x == size.width));
    const double luma = 0.299 * p[0] + 0.587 * p[1] + 0.114 * p[2];
    if (plane == 0)
        return 16 + luma * 219 / 255;
    return 128 + (plane == 1 ? (p[2] - luma) / 1.772 : (p[0] - luma) / 1.402) * 224 / 255;
}

START_TEST(y4m_is_limited_range_bt601)
{
    const vf_size size = sizes[_i];
    const uint8_t *rgb = random_bytes(vf_area(size) * 3, 255);
    vf_file file = create();
    vf_y4m_write_header(&file, (vf_video_format){ size, 30000.0 / 1001, 1 });
    vf_y4m_write_frame(&file, rgb, size);
    const bytes written = read_back(&file);
    const uint8_t *got = (const uint8_t *)written.data;

    char header[128];
    size_t at = (size_t)snprintf(header, sizeof header,
                                 "YUV4MPEG2 W%d H%d F30000:1001 Ip A1:1 C420jpeg\nFRAME\n",
                                 size.width, size.height);
    ck_assert_mem_eq(got, header, at);
    const vf_size chroma = { (size.width + 1) / 2, (size.height + 1) / 2 };
    ck_assert_uint_eq(written.size, at + vf_area(size) + 2 * vf_area(chroma));
    for (int plane = 0; plane < 3; plane++) {
        const int span = plane ? 2 : 1;
        for (int y = 0; y < size.height; y += span) {
            for (int x = 0; x < size.width; x += span, at++) {
                double sum = 0;
                for (int i = 0; i < span * span; i++)
                    sum += level_at(rgb, size, plane, x + i % 2, y + i / 2);
                expect_near(got[at], sum / (span * span), 0.51, at);
            }
        }
    }
}
END_TEST

TEST_CASE(formats)
{
    tcase_add_checked_fixture(tests, rig_enter, leave_scratch);
    tcase_add_test(tests, flo_is_a_header_and_the_field);
    tcase_add_loop_test(tests, png_decodes_to_the_same_pixels, 0, SIZES);
    tcase_add_test(tests, png_wraps_a_ready_stream);
    tcase_add_loop_test(tests, kitti_is_limited_and_truncated, 0, SIZES);
    tcase_add_test(tests, npy_header_has_one_length);
    tcase_add_test(tests, f16_rounds_to_nearest_even);
    tcase_add_test(tests, u8_is_quantised_with_ties_to_even);
    tcase_add_loop_test(tests, jpeg_holds_one_component, 0, 2 * SIZES);
    tcase_add_loop_test(tests, y4m_is_limited_range_bt601, 0, SIZES);
}
