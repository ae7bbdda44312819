/* What --diff and --tensor write. */
#include <math.h>
#include <stdlib.h>

#include "test/cli/clip.h"
#include "test/cli/program.h"
#include "test/cli/results.h"

enum { PIXELS = WIDTH * HEIGHT };

static const texture_clip pan = { .frames = 4, .u = 2, .still_from = WIDTH / 2 };

static int difference(int first, int second, int i)
{
    return abs(clip_sample(pan, first, i % WIDTH, i / WIDTH) -
               clip_sample(pan, second, i % WIDTH, i / WIDTH));
}

START_TEST(a_difference_is_exact_in_files_streams_and_records)
{
    write_clip("a.y4m", pan);
    vflow("a.y4m --diff out --step 2 --json a.json --csv a.csv --region still=64,0,128,0,128,96");
    ck_assert_str_eq(listing("out"), "diff_000000.png diff_000001.png vflow.json");
    const picture image = read_png("out/diff_000001.png");
    const bytes stream = vflow("a.y4m --diff - --step 2").out;
    assert_contains(stream.data, " Cmono XCOLORRANGE=FULL\nFRAME\n");
    const uint8_t *streamed = (const uint8_t *)stream.data + stream.size - PIXELS;
    double sum = 0, changed = 0;
    for (int i = 0; i < PIXELS; i++) {
        const int want = difference(1, 3, i);
        if (image.values[i] != (float)want || streamed[i] != want)
            ck_abort_msg("pixel %d is not %d", i, want);
        sum += want;
        changed += want > 25;
    }
    json_t *records = parse_records(read_file("a.json").data);
    ck_assert_double_eq_tol(number_of(records, "2.diff.mean"), sum / PIXELS, 1e-6);
    ck_assert_double_eq_tol(number_of(records, "2.diff.changed"), changed / PIXELS, 1e-6);
    ck_assert_double_eq(number_of(records, "2.regions.still.diff.mean"), 0);
    ck_assert_ptr_null(value_of(records, "3.diff"));
    assert_contains(read_file("a.csv").data, text_of(",1,0.100000,,,,,,%.6f,%.6f,,,,,,,,,\n",
                                                     sum / PIXELS, changed / PIXELS));
}
END_TEST

START_TEST(a_threshold_or_a_chain_makes_the_picture)
{
    write_clip("a.y4m", pan);
    vflow("a.y4m --diff cut --diff-threshold 0");
    vflow("a.y4m --diff root --diff-map sqrt");
    const picture cut = read_png("cut/diff_000000.png"), root = read_png("root/diff_000000.png");
    for (int i = 0; i < PIXELS; i++) {
        const int d = difference(0, 1, i);
        if (cut.values[i] != (d > 0 ? 255.0 : 0.0) ||
            !(fabs(root.values[i] - sqrt(255.0 * d)) < 0.51))
            ck_abort_msg("pixel %d is wrong for a difference of %d", i, d);
    }
    vflow_refuses(1, "--diff-threshold was 0", "a.y4m --diff cut --resume");
}
END_TEST

START_TEST(a_tensor_has_each_planes_own_numbers)
{
    write_text("a.ppm", "P6 2 1 255\n\x10\x20\x30\x40\x50\x60");
    vflow("a.ppm --tensor out --channels bgr --offset 8,-16,32 --scale 1/2,2,1 --map relu:0.25");
    const float want[] = { 20, 44, 96, 192, -4, 32 };
    ck_assert_mem_eq(read_npy("out/tensor_000000.npy", "<f4", "(3, 1, 2)", sizeof want), want,
                     sizeof want);
    vflow("a.ppm --tensor out --scale 1/16 --dtype f16");
    const uint16_t halves[] = { 0x3C00, 0x4400, 0x4000, 0x4500, 0x4200, 0x4600 };
    ck_assert_mem_eq(read_npy("out/tensor_000000.npy", "<f2", "(3, 1, 2)", sizeof halves), halves,
                     sizeof halves);
}
END_TEST

START_TEST(stacks_files_and_streams_agree)
{
    write_clip("a.y4m", pan);
    vflow("a.y4m --tensor out --channels gray --stack");
    const float *stack =
        read_npy("out/tensor.npy", "<f4", "(4, 1, 96, 128)", sizeof(float[4][PIXELS]));
    for (int i = 0; i < 4 * PIXELS; i++)
        if (stack[i] != (float)clip_sample(pan, i / PIXELS, i % WIDTH, i % PIXELS / WIDTH))
            ck_abort_msg("value %d is wrong", i);
    vflow("a.y4m --tensor out --channels gray");
    ck_assert(!exists("out/tensor.npy"));
    const bytes last = read_file("out/tensor_000003.npy"),
                stream = vflow("a.y4m --tensor - --channels gray").out;
    ck_assert_uint_eq(stream.size, 4 * last.size);
    ck_assert_mem_eq(stream.data + 3 * last.size, last.data, last.size);
    ck_assert_mem_eq(last.data + 128, stack + (ptrdiff_t)3 * PIXELS, sizeof(float[PIXELS]));
}
END_TEST

START_TEST(images_keep_their_sizes_unless_they_are_stacked)
{
    write_text("1.pgm", "P5 2 1 255\nab");
    write_text("2.pgm", "P5 1 3 255\ncde");
    vflow("1.pgm 2.pgm --tensor out --channels gray");
    const float want[] = { 'c', 'd', 'e' };
    ck_assert_mem_eq(read_npy("out/tensor_000001.npy", "<f4", "(1, 3, 1)", sizeof want), want,
                     sizeof want);
    vflow_refuses(0, "scaled", "1.pgm 2.pgm --tensor out --channels gray --stack");
    read_npy("out/tensor.npy", "<f4", "(2, 1, 1, 2)", sizeof(float[4]));
}
END_TEST

START_TEST(the_manifest_says_how_a_tensor_was_made)
{
    write_text("a.y4m", "YUV4MPEG2 W2 H2 F10:1 C420jpeg\nFRAME\nabcdef");
    vflow("a.y4m --tensor out --size 4x6 --offset 1,2,3 --map elu");
    json_t *manifest = json_load_file("out/vflow.json", 0, NULL);
    ck_assert_str_eq(string_of(manifest, "tensor.color_matrix"), "bt601");
    ck_assert_str_eq(string_of(manifest, "tensor.color_range"), "limited");
    ck_assert_str_eq(string_of(manifest, "tensor.resize.filter"), "triangle");
    ck_assert_double_eq(number_of(manifest, "tensor.resize.to.1"), 6);
    ck_assert_double_eq(number_of(manifest, "settings.offset.2"), 3);
    ck_assert_str_eq(string_of(manifest, "settings.map"), "elu:1");
    json_decref(manifest);
}
END_TEST

START_TEST(mistakes_are_refused_with_their_cause)
{
    write_clip("a.y4m", pan);
    vflow_refuses(2, "did you mean sigmoid", "a.y4m --tensor out --map relu,sigmiod");
    vflow_refuses(2, "--diff-map: ", "a.y4m --diff out --diff-map relu:1:2");
    vflow_refuses(2, "one number or three", "a.y4m --tensor out --offset 1,2");
    vflow_refuses(2, "one number or three", "a.y4m --tensor out --scale 1/0");
    vflow_refuses(2, "gray takes one", "a.y4m --tensor out --channels gray --scale 1,2,3");
    vflow_refuses(2, "--map needs --tensor", "a.y4m --diff out --map relu");
    vflow_refuses(2, "--stack needs a directory", "a.y4m --tensor - --stack");
    vflow_refuses(2, "--region needs", "a.y4m --tensor out --region 0,0,9,0,9,9");
    vflow_refuses(1, "a difference needs at least 5", "a.y4m --diff out --step 4");
    ck_assert(!exists("out"));
    ck_assert_int_eq(count_lines(vflow("--list-maps").out.data), 41);
}
END_TEST

START_TEST(resuming_notices_an_added_analysis)
{
    write_clip("a.y4m", pan);
    vflow("a.y4m --measure flow --json a.json");
    vflow_refuses(1, "--measure was flow and is now flow,diff",
                  "a.y4m --measure flow,diff --json a.json --resume");
}
END_TEST

PROGRAM_CASE(values)
{
    tcase_add_test(tests, a_difference_is_exact_in_files_streams_and_records);
    tcase_add_test(tests, a_threshold_or_a_chain_makes_the_picture);
    tcase_add_test(tests, a_tensor_has_each_planes_own_numbers);
    tcase_add_test(tests, stacks_files_and_streams_agree);
    tcase_add_test(tests, images_keep_their_sizes_unless_they_are_stacked);
    tcase_add_test(tests, the_manifest_says_how_a_tensor_was_made);
    tcase_add_test(tests, mistakes_are_refused_with_their_cause);
    tcase_add_test(tests, resuming_notices_an_added_analysis);
}
