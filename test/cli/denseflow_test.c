#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "test/cli/clip.h"
#include "test/cli/program.h"
#include "test/cli/results.h"

/* For tests that look only at names. */
#define TINY " -nw=16 -nh=16"
#define ONE_PAIR "flow_x_00000.jpg flow_y_00000.jpg"

static const texture_clip pair = { .frames = 2, .u = 2, .v = -1 };

static void make_folder(const char *path)
{
    ck_assert_int_eq(mkdir(path, 0777), 0);
}

static void refuses(int status, const char *words, const char *arguments)
{
    const char *said = denseflow_exits(status, arguments).err;
    ck_assert_msg(count_lines(said) == 1, "%s said: %s", arguments, said);
    assert_contains(said, words);
}

static double median_level(const char *path)
{
    const picture image = read_jpeg(path);
    ck_assert_int_eq(image.channels, 1);
    int counts[256] = { 0 }, level = 0;
    for (int i = 0; i < image.width * image.height; i++)
        counts[(int)image.values[i]]++;
    for (int below = counts[0]; below < image.width * image.height / 2;)
        below += counts[++level];
    return level;
}

static const struct {
    const char *options, *names;
} steps[] = {
    { "", "img_00000.jpg img_00001.jpg img_00002.jpg img_00003.jpg" },
    { "-st=png", "img_00000.jpg img_00001.jpg img_00002.jpg img_00003.jpg" },
    { "-s=1", "flow_x_00000.jpg flow_x_00001.jpg flow_x_00002.jpg "
              "flow_y_00000.jpg flow_y_00001.jpg flow_y_00002.jpg" },
    { "-s=3", "flow_x_p3_00000.jpg flow_y_p3_00000.jpg" },
    { "-s=-2", "flow_x_m2_00002.jpg flow_x_m2_00003.jpg flow_y_m2_00002.jpg flow_y_m2_00003.jpg" },
    { "-s=1 -st=png", "flow_00000.png flow_00001.png flow_00002.png" },
    { "-s=3 -st=png", "flow_p3_00000.png" },
    { "-s=-1 -st=png", "flow_m1_00001.png flow_m1_00002.png flow_m1_00003.png" },
};

START_TEST(each_step_has_its_names_and_nothing_else_is_left)
{
    write_clip("a.b.y4m", (texture_clip){ .frames = 4 });
    const outcome run = denseflow_exits(0, text_of("a.b.y4m -o=out %s" TINY, steps[_i].options));
    ck_assert_str_eq(run.err, "");
    ck_assert_str_eq(listing("out"), "a.b");
    ck_assert_str_eq(listing("out/a.b"), steps[_i].names);
}
END_TEST

START_TEST(mmaction2s_commands_work_through_a_link)
{
    write_clip("a.y4m", pair);
    ck_assert_int_eq(symlink(denseflow_path(), "denseflow"), 0);
    const char *script = text_of(
        "./denseflow 'a.y4m' -b=20 -s=0 -o='out/run' -nw=0 -nh=0 -v 2>said && "
        "./denseflow 'a.y4m' -a=tvl1 -b=20 -s=1 -o='out/run' -nw=0 --nh=0 -v --device=%s 2>said",
        device_under_test());
    ck_assert_int_eq(system(script), 0); /* NOLINT(cert-env33-c): as mmaction2 does */
    ck_assert_str_eq(listing("out/run/a"), ONE_PAIR " img_00000.jpg img_00001.jpg");
    ck_assert_double_eq_tol(median_level("out/run/a/flow_x_00000.jpg"), 255 * (2 + 20) / 40.0, 1);
    ck_assert_double_eq_tol(median_level("out/run/a/flow_y_00000.jpg"), 255 * (20 - 1) / 40.0, 1);

    const picture frame = read_jpeg("out/run/a/img_00001.jpg");
    ck_assert(frame.width == WIDTH && frame.height == HEIGHT && frame.channels == 3);
    for (int x = 0; x < WIDTH; x++)
        ck_assert_double_eq_tol(value_at(frame, x, 40, 1), clip_sample(pair, 1, x, 40), 6);
}
END_TEST

START_TEST(a_negative_step_points_back_in_time)
{
    write_clip("a.y4m", (texture_clip){ .frames = 3, .u = 2, .v = -1 });
    denseflow_exits(0, "-s=-2 a.y4m");
    ck_assert_double_eq_tol(median_level("a/flow_x_m2_00002.jpg"), 255 * (32 - 4) / 64.0, 1);
    ck_assert_double_eq_tol(median_level("a/flow_y_m2_00002.jpg"), 255 * (32 + 2) / 64.0, 1);
}
END_TEST

static const struct {
    const char *options;
    int width, height;
} sizes[] = {
    { "-nw=50 -nh=70", 50, 70 }, { "--newWidth=66", 66, 50 },  { "-newHeight=200", 267, 200 },
    { "--ns=50", 67, 50 },       { "-ns=256", WIDTH, HEIGHT },
};

START_TEST(frames_get_the_size)
{
    write_clip("a.y4m", (texture_clip){ .frames = 1 });
    denseflow_exits(0, text_of("a.y4m %s", sizes[_i].options));
    const picture frame = read_jpeg("a/img_00000.jpg");
    ck_assert_int_eq(frame.width, sizes[_i].width);
    ck_assert_int_eq(frame.height, sizes[_i].height);
}
END_TEST

/* Each output pixel lies on a white column, between two black ones. */
START_TEST(shrinking_does_not_antialias)
{
    write_text("a.pgm", "P5 6 1 255\n\001\377\001\001\377\001");
    denseflow_exits(0, "a.pgm -nw=2");
    ck_assert_double_eq(value_at(read_jpeg("a/img_00000.jpg"), 1, 0, 0), 255);
}
END_TEST

START_TEST(a_list_leaves_markers_and_skips_what_has_one)
{
    make_folder("run");
    make_folder("jump");
    write_clip("run/v.1.y4m", pair);
    write_clip("jump/v.1.y4m", pair);
    write_text("l.txt", "\xef\xbb\xbfrun/v.1.y4m\r\n\r\n./run/v.1.y4m\r\njump/v.1.y4m");
    denseflow_exits(0, "l.txt -cf -o=out" TINY);
    ck_assert_str_eq(listing("out"), "jump run");

    assert_contains(denseflow_exits(0, "l.txt -cf -s=1 -o=out" TINY).err, "2 jobs: 2 done");
    ck_assert_str_eq(listing("out/.done"), "jump run");
    ck_assert_uint_eq(read_file("out/.done/run/v.1").size, 0);

    unlink("out/run/v.1/flow_x_00000.jpg");
    unlink("out/jump/v.1/flow_x_00000.jpg");
    unlink("out/.done/jump/v.1");
    assert_contains(denseflow_exits(0, "l.txt -cf -s=1 -o=out -f=false" TINY).err,
                    "skipping 1 video marked in out/.done");
    ck_assert(exists("out/jump/v.1/flow_x_00000.jpg") && !exists("out/run/v.1/flow_x_00000.jpg"));
    denseflow_exits(0, "l.txt -cf -s=1 -o=out -f" TINY);
    ck_assert(exists("out/run/v.1/flow_x_00000.jpg") && exists("out/.done/run/v.1"));
}
END_TEST

START_TEST(bad_videos_are_named_and_get_no_marker)
{
    write_clip("good.y4m", pair);
    write_clip("short.y4m", (texture_clip){ .frames = 1 });
    write_clip("cut.y4m", (texture_clip){ .frames = 3 });
    write_clip("good.yuv", (texture_clip){ .frames = 5 });
    write_text("text.mp4", "not a video\n");
    write_text("l.txt", "cut.y4m");
    denseflow_exits(0, "l.txt -s=1 -o=out" TINY);
    ck_assert_int_eq(truncate("cut.y4m", 5 * WIDTH * HEIGHT / 2), 0);

    write_text("l.txt", "text.mp4\nmissing.mp4\nshort.y4m\ncut.y4m\ngood.y4m\ngood.yuv\n");
    const char *said = denseflow_exits(3, "l.txt -s=1 -o=out -f" TINY).err;
    assert_contains(said, "failed: text.mp4");
    assert_contains(said, "missing.mp4: cannot open");
    assert_contains(said, "short.y4m: flow needs at least 2 frames");
    assert_contains(said, "cut.y4m: warning");
    assert_contains(said, "good.yuv: would write into the folder 'good', as good.y4m does");
    ck_assert_str_eq(listing("out"), ".done cut good");
    ck_assert_str_eq(listing("out/.done"), "good");
    ck_assert_str_eq(listing("out/good"), ONE_PAIR);
    assert_contains(denseflow_exits(3, "l.txt -s=1 -o=out" TINY).err, "failed: good.yuv");
}
END_TEST

static void write_as_pgm(const char *path, picture frame)
{
    FILE *out = fopen(path, "w");
    fprintf(out, "P5 %d %d 255\n", frame.width, frame.height);
    for (int i = 0; i < frame.width * frame.height; i++)
        fputc((int)frame.values[3 * i], out);
    fclose(out);
}

/* FFmpeg's own decoder would give other pixels, and so other bytes. */
START_TEST(frames_are_read_as_libjpeg_reads_them_and_flow_may_join_them)
{
    write_clip("a.y4m", pair);
    denseflow_exits(0, "a.y4m");
    write_as_pgm("0.pgm", read_jpeg("a/img_00000.jpg"));
    write_as_pgm("1.pgm", read_jpeg("a/img_00001.jpg"));
    vflow_exits(0, "0.pgm 1.pgm --flow want --algo tvl1 --flow-format xy --bound 3");
    for (int run = 0; run < 2; run++) {
        denseflow_exits(0, "a/ -s=1 -b=3 --if");
        ck_assert_str_eq(listing("a"), ONE_PAIR " img_00000.jpg img_00001.jpg");
        ck_assert(same_files("a/flow_x_00000.jpg", "want/flow_x_000000.jpg"));
        ck_assert(same_files("a/flow_y_00000.jpg", "want/flow_y_000000.jpg"));
    }
    denseflow_exits(0, "a -s=1 -if -o=apart" TINY);
    ck_assert_str_eq(listing("apart/a"), ONE_PAIR);
    refuses(1, "a: its frames would be written over", "a -if");
    refuses(1, "a: is a directory; add -if", "a -s=1");
    ck_assert_int_eq(truncate("a/img_00001.jpg", 1500), 0);
    assert_contains(denseflow_exits(3, "a -if -o=out").err, "img_00001.jpg");
}
END_TEST

START_TEST(it_has_the_options_that_tls_errors_name)
{
    write_clip("a.y4m", pair);
    write_text("empty.pem", "");
    ck_assert_str_eq(denseflow_exits(0, "a.y4m --insecure" TINY).err, "");
    refuses(1, "empty.pem", "a.y4m --ca-file empty.pem" TINY);
    refuses(2, "cannot be used together", "a.y4m --ca-file=empty.pem --insecure");
}
END_TEST

START_TEST(a_folder_that_loses_its_extension_says_so)
{
    write_clip("v.1.y4m", pair);
    denseflow_exits(0, "v.1.y4m -o=a.b" TINY);
    refuses(0, "so its files go to out/v", "a.b/v.1/ -if -o=out");
    ck_assert_str_eq(denseflow_exits(0, "./out/v/ -if -o=again").err, "");
}
END_TEST

START_TEST(a_long_folder_goes_in_bytewise_order)
{
    write_clip("a.y4m", (texture_clip){ .frames = 2, .u = 20 });
    denseflow_exits(0, "a.y4m" TINY);
    make_folder("f");
    for (int i = 0; i < 600; i++)
        ck_assert(!link(i == 99 ? "a/img_00001.jpg" : "a/img_00000.jpg", text_of("f/%d.jpg", i)));
    write_text("f/a.png", "");
    write_text("f/a.JPG", "");
    write_text("f/._0.jpg", "");
    denseflow_exits(0, "f -if -o=out");
    ck_assert(same_files("out/f/img_00000.jpg", "out/f/img_00598.jpg"));
    ck_assert(!same_files("out/f/img_00598.jpg", "out/f/img_00599.jpg"));
    ck_assert(!exists("out/f/img_00600.jpg"));
}
END_TEST

START_TEST(a_killed_run_leaves_no_trace_and_a_running_one_keeps_its_files)
{
    write_clip("a.y4m", pair);
    denseflow_exits(0, "a.y4m -s=1 -o=want" TINY);
    make_folder("a");
    write_text("a/.flow_x_00000.jpg.vflow-part", text_of("%9999d", 0));
    const int lock = open("a/.flow_x.jpg.lock.vflow-part", O_WRONLY | O_CREAT | O_CLOEXEC, 0666);
    ck_assert_int_eq(flock(lock, LOCK_EX), 0);
    refuses(1, "another vflow is writing there", "a.y4m -s=1" TINY);
    denseflow_exits(0, "a.y4m" TINY);
    close(lock);
    denseflow_exits(0, "a.y4m -s=1" TINY);
    ck_assert_str_eq(listing("a"), ONE_PAIR " img_00000.jpg img_00001.jpg");
    ck_assert(same_files("a/flow_x_00000.jpg", "want/a/flow_x_00000.jpg"));
}
END_TEST

static void expect_failure_to_write(const char *type)
{
    write_clip("a.y4m", (texture_clip){ .frames = 3, .u = 2, .still_from = 60 });
    write_text("l.txt", "a.y4m");
    limit_next_files(900);
    const outcome run = denseflow_exits(1, text_of("l.txt -s=1 -b=2 -o=out -st=%s", type));
    assert_contains(run.err, "File too large");
    ck_assert(!exists("out"));
}

START_TEST(a_file_that_cannot_be_written_leaves_nothing)
{
    expect_failure_to_write("jpg");
}
END_TEST

START_TEST(a_usage_error_says_one_line_and_writes_nothing)
{
    write_clip("a.y4m", pair);
    write_text("empty.txt", "\n");
    refuses(2, "use -a=tvl1", "a.y4m -s=1 -a=farn");
    refuses(2, "-b: expected a whole number", "a.y4m -s=1 -b=2x");
    refuses(1, "empty.txt: the list is empty", "empty.txt");
    refuses(1, "b.mp4: cannot open", "b.mp4 -o=out");
    refuses(1, "a.y4m: flow needs at least 3 frames", "a.y4m -s=-2 -o=out" TINY);
    ck_assert(!exists("a") && !exists("out"));
    refuses(0, "ignoring the unknown option '--bond=20'", "a.y4m --bond=20");
    assert_contains(denseflow_exits(0, "a.y4m -d=0 --bond=20").err, "'--bond=20'");
}
END_TEST

/* Datasets are stored in one piece each, so their bytes can be found without the library. */
START_TEST(h5_holds_the_fields)
{
    write_clip("a.y4m", (texture_clip){ .frames = 3, .u = 1, .v = -1 });
    vflow("a.y4m --flow want --algo tvl1 --step 2 --flow-format flo");
    denseflow_exits(0, "a.y4m -s=2 -st=h5 -o=out");
    ck_assert_str_eq(listing("out"), "a a_p2.h5");
    ck_assert_str_eq(listing("out/a"), "");

    const bytes file = read_file("out/a_p2.h5");
    const picture field = read_flo("want/flow_000000.flo");
    ck_assert_mem_eq(file.data, "\x89HDF", 4);
    for (int part = 0; part < 2; part++) {
        static float plane[WIDTH * HEIGHT];
        for (int i = 0; i < COUNT(plane); i++)
            plane[i] = field.values[2 * i + part];
        const char *name = text_of("flow_%c_p2_00000", "xy"[part]);
        ck_assert(memmem(file.data, file.size, plane, sizeof plane));
        ck_assert(memmem(file.data, file.size, name, strlen(name)));
    }
}
END_TEST

/* A lock that is taken stands in for a file system that gives none. */
START_TEST(h5_needs_no_lock_of_its_own)
{
    write_clip("a.y4m", (texture_clip){ .frames = 2 });
    FILE *temporary = fopen(".a.h5.vflow-part", "w");
    ck_assert_int_eq(flock(fileno(temporary), LOCK_EX), 0);
    denseflow_exits(0, "a.y4m -s=1 -st=h5");
    ck_assert_mem_eq(read_file("a.h5").data, "\x89HDF", 4);
    fclose(temporary);
}
END_TEST

START_TEST(h5_that_cannot_be_written_leaves_nothing)
{
    setenv("LSAN_OPTIONS", "detect_leaks=0", 1); /* libhdf5 leaks some text after a failure */
    expect_failure_to_write("h5");
}
END_TEST

static bool writes_h5(void)
{
    char command[PATH_MAX + 64];
    snprintf(command, sizeof command, "'%s' --version | grep -q 'without h5'", denseflow_path());
    return system(command) != 0; /* NOLINT(cert-env33-c) */
}

PROGRAM_CASE(denseflow)
{
    tcase_add_loop_test(tests, each_step_has_its_names_and_nothing_else_is_left, 0, COUNT(steps));
    tcase_add_test(tests, mmaction2s_commands_work_through_a_link);
    tcase_add_test(tests, a_negative_step_points_back_in_time);
    tcase_add_loop_test(tests, frames_get_the_size, 0, COUNT(sizes));
    tcase_add_test(tests, shrinking_does_not_antialias);
    tcase_add_test(tests, a_list_leaves_markers_and_skips_what_has_one);
    tcase_add_test(tests, bad_videos_are_named_and_get_no_marker);
    tcase_add_test(tests, frames_are_read_as_libjpeg_reads_them_and_flow_may_join_them);
    tcase_add_test(tests, it_has_the_options_that_tls_errors_name);
    tcase_add_test(tests, a_folder_that_loses_its_extension_says_so);
    tcase_add_test(tests, a_long_folder_goes_in_bytewise_order);
    tcase_add_test(tests, a_killed_run_leaves_no_trace_and_a_running_one_keeps_its_files);
    tcase_add_test(tests, a_file_that_cannot_be_written_leaves_nothing);
    tcase_add_test(tests, a_usage_error_says_one_line_and_writes_nothing);
    if (!writes_h5()) {
        test_skip(3, "vflow-denseflow was built without libhdf5");
        return;
    }
    tcase_add_test(tests, h5_holds_the_fields);
    tcase_add_test(tests, h5_needs_no_lock_of_its_own);
    tcase_add_test(tests, h5_that_cannot_be_written_leaves_nothing);
}
