/* vflow-field, on small fields and on what vflow writes. */
#include <math.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "test/cli/clip.h"
#include "test/cli/program.h"
#include "test/cli/results.h"

#define HEADER "epe\tfl\tpixels\tmissing\tflow\ttruth\n"

/* The values are a row of u, v, which is repeated to fill the size. */
static void write_flo(const char *path, int32_t width, int32_t height, const float *values,
                      int count)
{
    FILE *file = fopen(path, "w");
    ck_assert_ptr_nonnull(file);
    fputs("PIEH", file);
    fwrite((int32_t[]){ width, height }, 4, 2, file);
    for (int i = 0; i < 2 * width * height; i++)
        fwrite(&values[i % count], 4, 1, file);
    ck_assert_int_eq(fclose(file), 0);
}

static void write_uniform(const char *path, float u)
{
    write_flo(path, 2, 1, (float[]){ u, 0 }, 2);
}

static outcome field(const char *arguments)
{
    const outcome run = field_exits(0, arguments);
    ck_assert_str_eq(run.err, "");
    return run;
}

static void assert_values(picture image, const float *want, int count)
{
    ck_assert_int_eq(image.width * image.height * image.channels, count);
    for (int i = 0; i < count; i++)
        ck_assert_float_eq(image.values[i], want[i]);
}

START_TEST(unknown_vectors_stay_unknown_in_each_format)
{
    write_flo("a.flo", 3, 1, (float[]){ 8, 0, 1e10F, 1e10F, 0, -8 }, 6);
    field("convert a.flo new/b.npy");
    const float *array = read_npy("new/b.npy", "<f4", "(1, 3, 2)", 24);
    ck_assert(array[0] == 8 && isnan(array[2]) && isnan(array[3]) && array[5] == -8);
    field("convert new/b.npy c.png --format kitti");
    assert_values(read_png("c.png"), (float[]){ 33280, 32768, 1, 0, 0, 0, 32768, 32256, 1 }, 9);
    field("convert c.png d.flo");
    ck_assert(same_files("a.flo", "d.flo"));
    field("convert d.flo pfm/ --format pfm --quiet");
    field("convert pfm again --format flo --quiet");
    ck_assert(same_files("a.flo", "again/d.flo"));

    assert_contains(field_exits(0, "convert c.png e.png").err, "add --format kitti");
    assert_values(read_png("e.png"), (float[]){ 255, 0, 0, 0, 0, 0, 88, 0, 255 }, 9);
    field("convert c.png e.png --max-flow 16 --overwrite");
    assert_values(read_png("e.png"), (float[]){ 255, 127, 127, 0, 0, 0, 171, 127, 255 }, 9);
}
END_TEST

START_TEST(what_kitti_cannot_hold_gets_a_warning)
{
    write_uniform("a.flo", 600);
    assert_contains(field_exits(0, "convert a.flo a.png --format kitti --quiet").err,
                    "a.png: 2 vectors had to be limited");
}
END_TEST

START_TEST(a_pair_gets_a_row_a_record_and_a_picture)
{
    write_flo("flow \"1\".flo", 4, 1, (float[]){ 1, 1, 49, 1, NAN, NAN, 5, 5 }, 8);
    write_flo("truth.flo", 4, 1, (float[]){ 1, 1, 1, 1, 1, 1, 1e10F, 1e10F }, 8);
    const outcome run = field_exits(0, "compare flow*.flo truth.flo --errors e.png");
    ck_assert_str_eq(run.out.data, HEADER "24.0000\t66.667\t3\t1\tflow \"1\".flo\ttruth.flo\n");
    assert_contains(run.err, "unknown at 1 pixel that");
    assert_values(read_png("e.png"), (float[12]){ 20, 45, 130, 165, 0, 20 }, 12);

    json_t *records = parse_records(field_exits(0, "compare flow*.flo truth.flo --json").out.data);
    ck_assert_uint_eq(json_array_size(records), 1);
    ck_assert_str_eq(string_of(records, "0.flow"), "flow \"1\".flo");
    ck_assert_double_eq(number_of(records, "0.epe"), 24);
    ck_assert_double_eq_tol(number_of(records, "0.fl"), 200.0 / 3, 1e-9);

    write_flo("none.flo", 4, 1, (float[]){ NAN }, 1);
    assert_contains(field_exits(0, "compare none.flo truth.flo --json").out.data,
                    "\"epe\":null,\"fl\":100.0,\"pixels\":3,\"missing\":3}");
}
END_TEST

START_TEST(vflows_folders_and_stacks_are_scored_and_converted)
{
    write_clip("pan.y4m", (texture_clip){ .frames = 3, .u = 2.5, .v = -1.25 });
    vflow("pan.y4m --flow out/pan --backward --occlusion --tensor out/pan");
    vflow("pan.y4m --flow stack/pan --backward --stack");
    ck_assert(mkdir("truth", 0777) == 0 && mkdir("truth/pan", 0777) == 0);
    write_flo("truth/pan/frame_0001.flo", WIDTH, HEIGHT, (float[]){ 2.5F, -1.25F }, 2);
    write_flo("truth/pan/frame_0002.flo", WIDTH, HEIGHT, (float[]){ 12.5F, -1.25F }, 2);

    json_t *records = parse_records(field("compare out truth --json --errors errors").out.data);
    ck_assert_str_eq(string_of(records, "1.flow"), "out/pan/flow_000001.flo");
    ck_assert_double_lt(number_of(records, "0.epe"), 0.3);
    ck_assert_double_eq(number_of(records, "2.pairs"), 2);
    ck_assert_double_eq_tol(number_of(records, "2.epe"), 5, 0.3);
    ck_assert_double_eq_tol(number_of(records, "2.fl"), 50, 1);
    ck_assert_str_eq(listing("errors/pan"), "frame_0001.png frame_0002.png");

    assert_contains(field("compare stack out").out.data,
                    "0.0000\t0.000\t12288\t0\tstack/pan/flow.npy[1]\tout/pan/flow_000001.flo\n");
    field("convert stack/pan/flow.npy split --format flo --quiet");
    ck_assert_str_eq(listing("split"), "flow_000000.flo flow_000001.flo");
    ck_assert(same_files("split/flow_000001.flo", "out/pan/flow_000001.flo"));

    /* The second run must not take the first one's files for input. */
    for (int i = 0; i < 2; i++)
        assert_contains(field_exits(0, "convert out out/npy --format npy").err, "wrote 4 fields");
    ck_assert_str_eq(listing("out/npy/pan"),
                     "backward_000000.npy backward_000001.npy flow_000000.npy flow_000001.npy");
}
END_TEST

START_TEST(a_bad_or_missing_field_is_named_and_the_rest_are_done)
{
    ck_assert(mkdir("f", 0777) == 0 && mkdir("t", 0777) == 0);
    write_text("f/1.flo", "PIEH");
    write_uniform("f/2.flo", 1);
    write_uniform("f/3.flo", 4);
    for (int i = 1; i <= 4; i++)
        write_uniform(text_of("t/%d.flo", i), 0);

    assert_contains(field_exits(3, "convert f out --format npy").err, "f/1.flo: truncated");
    ck_assert_str_eq(listing("out"), "2.npy 3.npy");
    const outcome run = field_exits(3, "compare f t");
    ck_assert_str_eq(run.out.data, HEADER "1.0000\t0.000\t2\t0\tf/2.flo\tt/2.flo\n"
                                          "4.0000\t100.000\t2\t0\tf/3.flo\tt/3.flo\n"
                                          "2.5000\t50.000\t4\t0\tmean\t\n");
    assert_contains(run.err, "f/1.flo: truncated");
    assert_contains(run.err, "t/4.flo: nothing in f goes with it");
    ck_assert_str_eq(field("compare f/3.flo t").out.data,
                     HEADER "4.0000\t100.000\t2\t0\tf/3.flo\tt/3.flo\n");
}
END_TEST

static const struct {
    int status;
    const char *words, *arguments;
} refusals[] = {
    { 2, "give convert IN OUT", "" },
    { 2, "unknown command 'show'", "show in/a.flo x.png" },
    { 2, "FLOW and TRUTH, and got 1", "compare in/a.flo" },
    { 2, "empty name", "convert in/a.flo ''" },
    { 2, "not -", "convert in/a.flo -" },
    { 2, "x.jpg: end the name with", "convert in/a.flo x.jpg" },
    { 2, "needs the extension .npy", "convert in/a.flo x.flo --format npy" },
    { 2, "needs the extension .png", "compare in/a.flo in/b.png --errors x.flo" },
    { 2, "--max-flow needs --format color", "convert in/a.flo x.npy --max-flow 2" },
    { 2, "--json needs the command compare", "convert in/a.flo x.npy --json" },
    { 2, "2 fields need a folder", "convert in x.png" },
    { 2, "in/./a.flo: belongs to the input", "convert in/a.flo in/./a.flo" },
    { 2, "link.png: belongs to the input", "convert in/b.png link.png" },
    { 2, "in/a.png: belongs to the input", "convert in in --format kitti" },
    { 2, "in/b.png: belongs to the input", "compare in/a.flo in/b.png --errors in/b.png" },
    { 2, "in/a.flo: exists with other contents", "convert none.flo in/a.flo" },
    { 2, "in/b.png: exists with other contents", "convert in/*.flo in/b.png" },
    { 2, "in/a.png: exists with other contents", "compare in/a.flo in/b.png --errors in/a.png" },
    { 1, "gone.flo: No such file", "convert gone.flo x.npy" },
    { 1, "in/a.png: a picture with 8-bit samples", "convert in/a.png x.flo" },
    { 1, "cut.flo: truncated", "convert cut.flo x.npy" },
    { 1, "pipe.flo: not a plain file", "convert pipe.flo x.npy" },
    { 1, "empty: there is no .flo", "convert empty x" },
    { 1, "/dev/full: No space", "convert in/a.flo /dev/full --format flo" },
    { 1, "it is 2x1, but none.flo is 1x1", "compare in/a.flo none.flo" },
    { 1, "none.flo: none of its vectors is known", "compare none.flo none.flo" },
    { 1, "in (2 fields) and none.flo (1 field) make no pair", "compare in none.flo" },
    { 1, "standard output: No space", "compare in in >/dev/full" },
};

START_TEST(what_cannot_be_done_gets_one_line_and_changes_nothing)
{
    ck_assert(mkdir("in", 0777) == 0 && mkdir("empty", 0777) == 0 &&
              mkfifo("pipe.flo", 0666) == 0 && symlink("in/b.png", "link.png") == 0);
    write_uniform("in/a.flo", 1);
    write_flo("none.flo", 1, 1, (float[]){ NAN }, 1);
    write_text("cut.flo", "PIEH\1\1");
    field("convert in/a.flo in/a.png --format color");
    field("convert in/a.flo in/b.png --format kitti");
    const char *before = listing(".");
    const bytes picture_file = read_file("in/a.png"), kitti_file = read_file("in/b.png");

    for (int i = 0; i < COUNT(refusals); i++) {
        const outcome run = field_exits(refusals[i].status, refusals[i].arguments);
        assert_contains(run.err, refusals[i].words);
        ck_assert_msg(count_lines(run.err) == 1 && !run.out.size, "%s", refusals[i].arguments);
    }
    ck_assert_str_eq(listing("."), before);
    ck_assert(same_bytes(read_file("in/a.png"), picture_file) &&
              same_bytes(read_file("in/b.png"), kitti_file));
}
END_TEST

START_TEST(help_and_version_need_nothing_else)
{
    assert_contains(field("convert --help").out.data, "--errors PATH");
    assert_contains(field("--version").out.data, "vflow-field 0.");
}
END_TEST

PROGRAM_CASE(field)
{
    tcase_set_tags(tests, "field");
    tcase_add_test(tests, unknown_vectors_stay_unknown_in_each_format);
    tcase_add_test(tests, what_kitti_cannot_hold_gets_a_warning);
    tcase_add_test(tests, a_pair_gets_a_row_a_record_and_a_picture);
    tcase_add_test(tests, vflows_folders_and_stacks_are_scored_and_converted);
    tcase_add_test(tests, a_bad_or_missing_field_is_named_and_the_rest_are_done);
    tcase_add_test(tests, what_cannot_be_done_gets_one_line_and_changes_nothing);
    tcase_add_test(tests, help_and_version_need_nothing_else);
}
