/* Folders that were used before, and output that cannot be written. */

#include "test/cli/clip.h"
#include "test/cli/program.h"
#include "test/cli/results.h"

static const texture_clip pan = { .frames = 4, .u = 1 };

START_TEST(a_rerun_replaces_all_of_its_own_files_and_no_others)
{
    write_clip("a.y4m", pan);
    vflow("a.y4m --flow new/out --backward");
    write_text("new/out/notes.txt", "mine");
    vflow("a.y4m --flow new/out --flow-format npy --frames 2");
    ck_assert_str_eq(listing("new/out"), "flow_000000.npy notes.txt vflow.json");
}
END_TEST

START_TEST(another_inputs_folder_needs_overwrite)
{
    write_clip("a.y4m", pan);
    write_clip("b.y4m", (texture_clip){ .frames = 2, .v = 2 });
    vflow("a.y4m --flow out --flow-format flo");
    vflow_refuses(1, "--overwrite", "b.y4m --flow out --flow-format flo");
    assert_pan(read_flo("out/flow_000000.flo"), 1, 0, 0.2);

    vflow("b.y4m --flow out --flow-format flo --overwrite");
    ck_assert_str_eq(listing("out"), "flow_000000.flo vflow.json");
    assert_pan(read_flo("out/flow_000000.flo"), 0, 2, 0.2);
}
END_TEST

START_TEST(a_refused_rerun_loses_nothing)
{
    static const char *const slips[] = {
        "a.y4n",           "a.y4m --frames 1",       "a.y4m --start 0.3",
        "a.y4m --start 9", "a.y4m --crop 999x9+0+0",
    };
    write_clip("a.y4m", pan);
    vflow("a.y4m --flow out");
    const char *files = listing("out");
    const bytes manifest = read_file("out/vflow.json");
    for (int i = 0; i < COUNT(slips); i++) {
        vflow_exits(1, text_of("%s --flow out", slips[i]));
        ck_assert_str_eq(listing("out"), files);
        ck_assert(same_bytes(read_file("out/vflow.json"), manifest));
    }
}
END_TEST

START_TEST(records_never_replace_the_input)
{
    write_clip("a.y4m", pan);
    const bytes input = read_file("a.y4m");
    const outcome run = finish_vflow(start_vflow("a.y4m --json ./a.y4m"));
    ck_assert_int_gt(run.status, 0);
    ck_assert(same_bytes(read_file("a.y4m"), input));
}
END_TEST

static const struct {
    const char *arguments, *words;
} unwritable[] = {
    { "--flow a.y4m/out", "a.y4m" },
    { "--json nowhere/a.json", "nowhere/a.json: " },
    { "--measure flow --csv /dev/full", "/dev/full: " },
    { "--flow - >/dev/full", "standard output: " },
    { "--help >/dev/full", "standard output: " },
};

START_TEST(output_that_cannot_be_written_gets_one_line)
{
    write_clip("a.y4m", pan);
    vflow_refuses(1, unwritable[_i].words,
                  text_of("a.y4m --device auto %s", unwritable[_i].arguments));
}
END_TEST

START_TEST(a_failed_write_leaves_no_part_of_a_file)
{
    write_clip("a.y4m", pan);
    limit_next_files(4 * WIDTH * HEIGHT); /* half a field */
    vflow_refuses(1, "out/flow_00000", "a.y4m --flow out --flow-format flo");
    ck_assert_ptr_null(exists("out") ? strstr(listing("out"), "flow_") : NULL);
}
END_TEST

PROGRAM_CASE(destination)
{
    tcase_add_test(tests, a_rerun_replaces_all_of_its_own_files_and_no_others);
    tcase_add_test(tests, another_inputs_folder_needs_overwrite);
    tcase_add_test(tests, a_refused_rerun_loses_nothing);
    tcase_add_test(tests, records_never_replace_the_input);
    tcase_add_loop_test(tests, output_that_cannot_be_written_gets_one_line, 0, COUNT(unwritable));
    tcase_add_test(tests, a_failed_write_leaves_no_part_of_a_file);
}
