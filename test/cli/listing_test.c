#include <sys/stat.h>

#include "test/cli/clip.h"
#include "test/cli/program.h"

static const texture_clip scene = { .frames = 2, .u = 1 };

#define RESULTS "flow_000000.flo flow_000000.png vflow.json"

static void make_inputs(void)
{
    ck_assert(mkdir("in", 0777) == 0 && mkdir("in/day", 0777) == 0);
    write_clip("in/a.y4m", scene);
    write_clip("in/day/b c.y4m", scene);
    write_image("in/day/2.pgm", scene, 0, 255);
    write_image("in/day/10.pgm", scene, 1, 255);
    write_text("in/notes.txt", "no video");
}

START_TEST(a_directory_is_mirrored_in_the_output)
{
    make_inputs();
    vflow("in --flow out --quiet");
    ck_assert_str_eq(listing("out"), "a day");
    ck_assert_str_eq(listing("out/a"), RESULTS);
    ck_assert_str_eq(listing("out/day"), "b c " RESULTS);
    ck_assert_str_eq(listing("out/day/b c"), RESULTS);
    /* Only with 2 before 10 do the images move as the clip does. */
    vflow("in/day/2.pgm in/day/10.pgm --flow pair");
    ck_assert(same_files("out/day/flow_000000.flo", "pair/flow_000000.flo"));
}
END_TEST

START_TEST(what_could_be_footage_is_not_skipped_in_silence)
{
    make_inputs();
    write_text("in/README", "text");
    write_text("in/sound.wav", "\1\2");
    vflow("in --flow out --dry-run");

    write_text("in/1.r3d", "\1\2");
    write_text("in/day/2.R3D", "\1\2");
    write_text("in/flat.yuv", text_of("%1000s", ""));
    write_clip("in/recording", scene);
    const char *said = vflow_exits(0, "in --flow out --dry-run").err;
    ck_assert_int_eq(count_lines(said), 3);
    assert_contains(said, "in/1.r3d: warning: skipped for its extension, with 1 more like it");
    assert_contains(said, "in/flat.yuv: warning: skipped");
    assert_contains(said, "in/recording: warning: skipped");
}
END_TEST

START_TEST(a_dry_run_names_the_folders_and_makes_none)
{
    make_inputs();
    ck_assert_str_eq(vflow("in --flow out --dry-run").out.data,
                     "in/a.y4m\tout/a\nin/day/b c.y4m\tout/day/b c\nin/day\tout/day\n");
    ck_assert_str_eq(vflow("in --flow out --dry-run --shard 1/2").out.data, "in/day\tout/day\n");
    ck_assert_str_eq(vflow("in --flow out --dry-run --shard 3/4").out.data, "");
    ck_assert(!exists("out"));
    write_clip("a\tb.y4m", scene);
    ck_assert_str_eq(vflow("'a\tb.y4m' --flow out --dry-run").out.data, "a\\x09b.y4m\tout\n");
}
END_TEST

START_TEST(results_among_the_inputs_change_no_job)
{
    const char *outputs[] = { "in/out", "in", "." };
    const char *arguments = text_of("in --quiet --flow %s", outputs[_i]);
    make_inputs();
    write_clip("in/a.mp4", scene);
    const char *before = vflow(text_of("%s --dry-run", arguments)).out.data;
    ck_assert_int_eq(count_lines(before), 4);
    vflow(arguments);
    ck_assert_str_eq(vflow(text_of("%s --dry-run", arguments)).out.data, before);
    vflow(arguments);
}
END_TEST

START_TEST(a_list_comes_from_a_file_or_standard_input)
{
    make_inputs();
    write_text("list", "\xef\xbb\xbf\"in/day/b c.y4m\"\r\n\r\nin/a.y4m\r\n");
    vflow("--from list --flow named --quiet");
    ck_assert_str_eq(listing("named"), "a b c");
    vflow("--from - --root in --flow rooted --quiet <list");
    ck_assert(same_files("rooted/day/b c/flow_000000.flo", "named/b c/flow_000000.flo"));

    write_clip("two\nlines.y4m", scene);
    write_text("list", "two\nlines.y4m");
    vflow("--from list -0 --flow separated --quiet");
    ck_assert_str_eq(listing("separated/two\nlines"), RESULTS);
}
END_TEST

START_TEST(a_root_places_even_one_job)
{
    make_inputs();
    vflow("'in/day/b c.y4m' --root in --flow out");
    ck_assert_str_eq(listing("out/day/b c"), RESULTS);
}
END_TEST

START_TEST(what_cannot_be_listed_is_one_line)
{
    make_inputs();
    ck_assert_int_eq(mkdir("empty", 0777), 0);
    vflow_refuses(1, "empty: holds no video or image", "empty --flow out");
    vflow_refuses(1, "gone.txt: No such file", "--from gone.txt --flow out");
    vflow_refuses(1, "in/a.y4m: is a video", "--from in/a.y4m --flow out");
    vflow_refuses(2, "'-' is given twice", "- --from - --flow out");
    vflow_refuses(2, "in/a.y4m: is not below --root", "in/day in/a.y4m --root in/day --flow out");
    ck_assert(!exists("out"));
}
END_TEST

PROGRAM_CASE(listing)
{
    tcase_add_test(tests, a_directory_is_mirrored_in_the_output);
    tcase_add_test(tests, what_could_be_footage_is_not_skipped_in_silence);
    tcase_add_test(tests, a_dry_run_names_the_folders_and_makes_none);
    tcase_add_loop_test(tests, results_among_the_inputs_change_no_job, 0, 3);
    tcase_add_test(tests, a_list_comes_from_a_file_or_standard_input);
    tcase_add_test(tests, a_root_places_even_one_job);
    tcase_add_test(tests, what_cannot_be_listed_is_one_line);
}
