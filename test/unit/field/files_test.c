/* The readers of flow files. */
#include <fcntl.h>
#include <png.h>
#include <stdlib.h>

#include "core/half.h"
#include "io/formats/flo.h"
#include "io/formats/flow_file.h"
#include "io/formats/kitti.h"
#include "io/formats/npy.h"
#include "io/formats/pfm.h"
#include "test/support/files.h"
#include "test/support/random.h"
#include "test/support/suite.h"

enum { FLO, NPY, KITTI, PFM, FORMATS };

/* A fifth of it is unknown. */
static vf_vectors random_field(test_random *random, int longest_side)
{
    const vf_size size = { test_between(random, 1, longest_side),
                           test_between(random, 1, longest_side) };
    const vf_vectors field = { size, keep(malloc(vf_area(size) * sizeof(vf_vector))) };
    for (size_t i = 0; i < vf_area(size); i++) {
        const float u = (float)test_uniform(random, -512, 511);
        const float v = (float)test_uniform(random, -512, 511);
        field.at[i] = test_between(random, 0, 4) ? (vf_vector){ u, v } : VF_UNKNOWN_VECTOR;
    }
    return field;
}

static bytes encoded(vf_vectors field, int format)
{
    vf_file file = { .fd = open("file", O_WRONLY | O_CREAT | O_TRUNC, 0666) };
    const vf_size size = field.size;
    const float *values = (const float *)field.at;
    if (format == NPY) {
        vf_npy_write_header(&file, VF_DTYPE_F32, (int64_t[]){ size.height, size.width, 2 }, 3);
        vf_npy_write_values(&file, VF_DTYPE_F32, 0, values, 2 * vf_area(size));
    } else if (format == PFM) {
        vf_pfm_write(&file, values, size);
    } else {
        (format == FLO ? vf_flo_write_sparse : vf_kitti_write)(&file, values, size);
    }
    ck_assert_int_eq(vf_file_close(&file), 0);
    return read_file("file");
}

static vf_vectors decoded(bytes content, size_t index)
{
    vf_flow_file file;
    vf_vectors field = { 0 };
    vf_error err;
    if (vf_flow_file_parse(&file, "f", content.data, content.size, &err) != VF_OK ||
        vf_flow_file_read(&file, index, &field, &err) != VF_OK)
        ck_abort_msg("%s", err.message);
    keep(field.at);
    return field;
}

/* By the header alone. The copy has no spare bytes, for the sanitizer's sake. */
static void assert_refused(bytes content, const char *words)
{
    vf_flow_file file;
    vf_error err;
    const void *copy =
        memcpy(keep(malloc(content.size + !content.size)), content.data, content.size);
    ck_assert_int_eq(vf_flow_file_parse(&file, "f", copy, content.size, &err), VF_ERR_INPUT);
    ck_assert_msg(!strncmp(err.message, "f: ", 3) && strstr(err.message, words), "no '%s' in: %s",
                  words, err.message);
}

static void expect_vector(vf_vector got, vf_vector want)
{
    if (vf_is_known(want) ? got.u != want.u || got.v != want.v : !isnan(got.u) || !isnan(got.v))
        ck_abort_msg("got (%.9g, %.9g), want (%.9g, %.9g)", got.u, got.v, want.u, want.v);
}

static vf_vector in_64ths(vf_vector w)
{
    return (vf_vector){ floorf(64 * w.u) / 64, floorf(64 * w.v) / 64 };
}

START_TEST(what_is_written_reads_back_and_writes_the_same_again)
{
    test_random random = { 1 };
    for (int trial = 0; trial < 30; trial++) {
        const vf_vectors field = random_field(&random, trial < 10 ? 3 : 70);
        const bytes file = encoded(field, _i);
        const vf_vectors back = decoded(file, 0);
        ck_assert(vf_same_size(back.size, field.size));
        for (size_t i = 0; i < vf_area(field.size); i++)
            expect_vector(back.at[i], _i == KITTI ? in_64ths(field.at[i]) : field.at[i]);
        ck_assert(same_bytes(encoded(back, _i), file));
    }
}
END_TEST

START_TEST(a_file_that_is_cut_anywhere_is_refused)
{
    const bytes file = encoded(random_field(&(test_random){ 2 }, 6), _i);
    for (size_t length = 0; length < file.size; length++)
        assert_refused((bytes){ file.data, length }, length ? "truncated" : "empty");
}
END_TEST

START_TEST(either_part_makes_a_vector_unknown)
{
    vf_vector values[] = { { 1e9F, -1e9F }, { 1.1e9F, 0 }, { 0, -1e10F },
                           { 0, NAN },      { NAN, 0 },    { INFINITY, 0 } };
    const vf_vectors field = decoded(encoded((vf_vectors){ { 6, 1 }, values }, _i), 0);
    for (int i = 0; i < COUNT(values); i++)
        expect_vector(field.at[i], i ? VF_UNKNOWN_VECTOR : values[0]);
}
END_TEST

START_TEST(a_flo_of_absurd_size_or_length_is_refused)
{
    static const int32_t sizes[][2] = {
        { 0, 1 }, { 1, -1 }, { -2, -2 }, { 16385, 1 }, { 16384, 8193 }, { INT32_MAX, INT32_MAX },
    };
    char file[28] = "PIEH";
    for (int i = 0; i < COUNT(sizes); i++) {
        memcpy(file + 4, sizes[i], sizeof *sizes);
        assert_refused((bytes){ file, sizeof file }, text_of("%dx%d", sizes[i][0], sizes[i][1]));
    }
    memcpy(file + 4, (int32_t[]){ 16384, 8192 }, 8);
    assert_refused((bytes){ file, sizeof file }, "truncated: it has 16 of the 1073741824 bytes");
    memcpy(file + 4, (int32_t[]){ 1, 1 }, 8);
    assert_refused((bytes){ file, sizeof file }, "too long for flow of 1x1, by 8 bytes");
}
END_TEST

START_TEST(kitti_counts_what_it_cannot_hold)
{
    vf_vector values[] = { { -512, 511.99F }, { 512, 0 }, { 0, -512.01F }, VF_UNKNOWN_VECTOR };
    ck_assert_uint_eq(vf_kitti_count_clipped((vf_vectors){ { 2, 2 }, values }), 2);
}
END_TEST

/* Written by libpng, with a gamma that must not be applied. Red and blue are 99 y + 7 x, and green
 * is one more. */
static bytes png_of(int depth, int colours, int interlace)
{
    enum { SIDE = 9 };
    uint8_t samples[SIDE][SIDE * 8] = { 0 }, *rows[SIDE];
    for (int y = 0; y < SIDE; y++) {
        rows[y] = samples[y];
        for (int i = 0; i < 3 * SIDE; i++)
            png_save_uint_16(rows[y] + 2 * i, (unsigned)(99 * y + 7 * (i / 3) + i % 3 % 2));
    }
    FILE *file = fopen("file", "w");
    png_structp png = png_create_write_struct(PNG_LIBPNG_VER_STRING, NULL, NULL, NULL);
    png_infop info = png_create_info_struct(png);
    png_init_io(png, file);
    png_set_IHDR(png, info, SIDE, SIDE, depth, colours, interlace, 0, 0);
    png_set_gAMA(png, info, 0.45);
    png_set_rows(png, info, rows);
    png_write_png(png, info, PNG_TRANSFORM_IDENTITY, NULL);
    png_destroy_write_struct(&png, &info);
    ck_assert_int_eq(fclose(file), 0);
    return read_file("file");
}

START_TEST(a_kitti_png_may_be_interlaced_and_blue_alone_says_what_is_known)
{
    const vf_vectors field = decoded(png_of(16, PNG_COLOR_TYPE_RGB, _i), 0);
    expect_vector(field.at[0], VF_UNKNOWN_VECTOR);
    for (int i = 1; i < 81; i++) {
        const int red = 99 * (i / 9) + 7 * (i % 9);
        expect_vector(field.at[i],
                      (vf_vector){ (float)red / 64 - 512, (float)(red + 1) / 64 - 512 });
    }
}
END_TEST

START_TEST(other_pngs_are_refused_and_count_as_no_field)
{
    assert_refused(png_of(8, PNG_COLOR_TYPE_RGB, 0), "8-bit samples, not flow");
    assert_refused(png_of(16, PNG_COLOR_TYPE_RGBA, 0), "and alpha, not flow");
    assert_refused(png_of(16, PNG_COLOR_TYPE_GRAY, 0), "of grey, not flow");
    ck_assert_uint_eq(vf_flow_file_count("file"), 0);
}
END_TEST

START_TEST(a_damaged_png_is_refused)
{
    const bytes png = png_of(16, PNG_COLOR_TYPE_RGB, 0);
    vf_flow_file file;
    vf_vectors field;
    vf_error err;
    png.data[png.size - 30] ^= 1;
    ck_assert_int_eq(vf_flow_file_parse(&file, "f", png.data, png.size, &err), VF_OK);
    ck_assert_int_eq(vf_flow_file_read(&file, 0, &field, &err), VF_ERR_INPUT);
    ck_assert_ptr_nonnull(strstr(err.message, "f: a damaged PNG: "));
    free(field.at);

    memcpy(png.data + 16, (char[]){ 0, 0, 32, 0, 0, 0, 32, 0 }, 8);
    assert_refused(png, "not a whole PNG of 8192x8192");
    png.data[16] = '\xff';
    assert_refused(png, "size of 4278198272x8192");
}
END_TEST

/* Its values, which are the file's last bytes, start as zero. */
static bytes npy_of(int version, const char *dictionary, size_t value_bytes)
{
    const size_t start = version == 1 ? 10 : 12, length = strlen(dictionary);
    const bytes file = { keep(calloc(start + length + value_bytes + 1, 1)),
                         start + length + value_bytes };
    stpcpy(file.data, "\x93NUMPY")[0] = (char)version;
    file.data[8] = (char)length;
    stpcpy(file.data + start, dictionary);
    return file;
}

static void put_value(char *out, double value, int size, bool big_endian)
{
    const uint16_t half = vf_half_of((float)value);
    const float single = (float)value;
    const char *in = size == 2   ? (const char *)&half
                     : size == 4 ? (const char *)&single
                                 : (const char *)&value;
    for (int i = 0; i < size; i++)
        out[i] = in[big_endian ? size - 1 - i : i];
}

/* The axes are n for the field, y, x and c for the part. */
static const struct {
    const char *shape, *axes;
} arrays[] = {
    { "5, 4, 2", "yxc" }, { "2, 5, 4", "cyx" }, { "3, 5, 4, 2", "nyxc" }, { "3, 2, 5, 4", "ncyx" }
};

/* The digits of the value at a position in the file are its n, y, x and c. */
static int digits_at(int position, const char *axes, bool fortran)
{
    static const char names[] = "nyxc";
    static const int sides[] = { 3, 5, 4, 2 }, weights[] = { 500, 100, 10, 1 };
    const int count = (int)strlen(axes);
    int digits = 0;
    for (int i = 0; i < count; i++) {
        const long axis = strchr(names, axes[fortran ? i : count - 1 - i]) - names;
        digits += weights[axis] * (position % sides[axis]);
        position /= sides[axis];
    }
    return digits;
}

START_TEST(an_npy_may_have_any_version_float_order_and_arrangement)
{
    const int fields = *arrays[_i].axes == 'n' ? 3 : 1, count = fields * 40;
    for (int variant = 0; variant < 3 * 3 * 2 * 2; variant++) {
        const int version = 1 + variant % 3, size = 2 << variant / 3 % 3;
        const bool big_endian = variant / 9 % 2, fortran = variant / 18;
        const bytes file = npy_of(
            version,
            text_of("{'descr': '%cf%d', 'fortran_order': %s, 'shape': (%s), } \n",
                    big_endian ? '>' : '<', size, fortran ? "True" : "False", arrays[_i].shape),
            (size_t)(count * size));
        for (int i = 0; i < count; i++)
            put_value(file.data + file.size - (count - i) * size,
                      digits_at(i, arrays[_i].axes, fortran), size, big_endian);
        for (int n = 0; n < fields; n++) {
            const vf_vectors field = decoded(file, (size_t)n);
            ck_assert(vf_same_size(field.size, (vf_size){ 4, 5 }));
            for (int i = 0; i < 20; i++) {
                const int u = 500 * n + 100 * (i / 4) + 10 * (i % 4);
                expect_vector(field.at[i], (vf_vector){ (float)u, (float)(u + 1) });
            }
        }
    }
}
END_TEST

START_TEST(an_npy_header_may_be_spelt_as_other_writers_do)
{
    const char *header = "{\"shape\" :(2L,3L,2L,),\"fortran_order\":False,\"descr\":\"<f4\"}";
    ck_assert(vf_same_size(decoded(npy_of(1, header, 48), 0).size, (vf_size){ 3, 2 }));
}
END_TEST

START_TEST(other_arrays_are_refused_with_the_cause)
{
    static const char *const cases[][3] = {
        { "'<f4'", "(3, 4, 5)", "shape (3, 4, 5), not flow" },
        { "'<f4'", "(4, 2)", "shape (4, 2), not flow" },
        { "'<f4'", "()", "shape (), not flow" },
        { "'<f4'", "(1, 1, 1, 1, 2)", "not flow" },
        { "'<f4'", "(0, 1, 1, 2)", "no fields" },
        { "'<f4'", "(4294967297, 1, 2)", "size of 1x4294967297" },
        { "'<f4'", "(2305843009213693953, 1, 1, 2)", "truncated" },
        { "'<f4'", "(99999999999999999999, 1, 2)", "makes no sense" },
        { "'<f4'", "(-1, 1, 2)", "makes no sense" },
        { "'<f4'", "(1, 1, 2", "makes no sense" },
        { "'<f2'", "(1, 1, 2)", "too long" },
        { "'|u1'", "(2, 2, 2)", "--flow-dtype f32" },
        { "'<i4'", "(1, 1, 2)", "array of <i4" },
        { "[('u', '<f4')]", "(1, 1, 2)", "array of records" },
    };
    for (int i = 0; i < COUNT(cases); i++)
        assert_refused(npy_of(1,
                              text_of("{'descr': %s, 'fortran_order': False, 'shape': %s}",
                                      cases[i][0], cases[i][1]),
                              8),
                       cases[i][2]);
    assert_refused(npy_of(4, "{}", 8), "version 4");
}
END_TEST

START_TEST(each_half_is_the_float_that_rounds_to_it)
{
    for (int half = 0; half <= UINT16_MAX; half++) {
        const float value = vf_float_of_half((uint16_t)half);
        if ((half & 0x7fff) > 0x7c00 ? !isnan(value) : vf_half_of(value) != half)
            ck_abort_msg("%#x gives %g", half, value);
    }
    ck_assert_float_eq(vf_float_of_half(0x3c01), 1 + 0x1p-10F);
    ck_assert_float_eq(vf_float_of_half(0x8001), -0x1p-24F);
}
END_TEST

#define LITERAL(text) ((bytes){ text, sizeof(text) - 1 })

START_TEST(a_pfm_has_rows_from_the_bottom_up_in_either_byte_order)
{
    const bytes files[] = {
        LITERAL("PF\n1 2\n-1.0\n"
                "\0\0\x80\x3f\0\0\0\x40\0\0\0\0"
                "\0\0\0\xc0\0\0\0\x3f\0\0\0\0"),
        LITERAL("PF\r\n1\r\n2\r\n1\r\n"
                "\x3f\x80\0\0\x40\0\0\0\0\0\0\0"
                "\xc0\0\0\0\x3f\0\0\0\0\0\0\0"),
    };
    for (int i = 0; i < COUNT(files); i++) {
        const vf_vectors field = decoded(files[i], 0);
        expect_vector(field.at[0], (vf_vector){ -2, 0.5F });
        expect_vector(field.at[1], (vf_vector){ 1, 2 });
    }
    assert_refused(LITERAL("Pf\n1 1\n-1\n\0\0\0\0"), "one channel");
    assert_refused(LITERAL("PF\n99999 1\n-1\n"), "the limits are");
    assert_refused(LITERAL("PF\nwide 1\n-1\n"), "makes no sense");
}
END_TEST

TEST_CASE(flow_files)
{
    tcase_add_checked_fixture(tests, enter_scratch, leave_scratch);
    tcase_add_loop_test(tests, what_is_written_reads_back_and_writes_the_same_again, 0, FORMATS);
    tcase_add_loop_test(tests, a_file_that_is_cut_anywhere_is_refused, 0, FORMATS);
    tcase_add_loop_test(tests, either_part_makes_a_vector_unknown, FLO, NPY + 1);
    tcase_add_test(tests, a_pfm_has_rows_from_the_bottom_up_in_either_byte_order);
    tcase_add_test(tests, a_flo_of_absurd_size_or_length_is_refused);
    tcase_add_test(tests, kitti_counts_what_it_cannot_hold);
    tcase_add_loop_test(tests, a_kitti_png_may_be_interlaced_and_blue_alone_says_what_is_known, 0,
                        2);
    tcase_add_test(tests, other_pngs_are_refused_and_count_as_no_field);
    tcase_add_test(tests, a_damaged_png_is_refused);
    tcase_add_loop_test(tests, an_npy_may_have_any_version_float_order_and_arrangement, 0,
                        COUNT(arrays));
    tcase_add_test(tests, an_npy_header_may_be_spelt_as_other_writers_do);
    tcase_add_test(tests, other_arrays_are_refused_with_the_cause);
    tcase_add_test(tests, each_half_is_the_float_that_rounds_to_it);
}
