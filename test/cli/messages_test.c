/* What the program says, to scripts and on a terminal. */
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "test/cli/clip.h"
#include "test/cli/program.h"
#include "test/cli/results.h"

static const texture_clip pan = { .frames = 3, .u = 1 };

START_TEST(help_and_version_go_to_standard_output)
{
    ck_assert_int_le(count_lines(vflow("-h").out.data), 23);
    const char *help = vflow("a.y4m --alpha 3 --help").out.data;
    assert_contains(help, "--iterations N");
    ck_assert(strstr(help, "vflow input.mp4 --flow out/") < strstr(help, "--flow DIR"));
    ck_assert_int_eq(strncmp(vflow("--version").out.data, "vflow ", 6), 0);
}
END_TEST

START_TEST(wrong_usage_is_one_line_and_writes_nothing)
{
    write_clip("a.y4m", pan);
    vflow_refuses(2, "no input", "");
    vflow_refuses(2, "nothing to do", "a.y4m");
    vflow_refuses(2, "did you mean --flow?", "a.y4m --json a.json --flwo out");
    vflow_refuses(2, "--alpha needs --algo hs", "a.y4m --flow out --alpha 1");
    ck_assert_uint_eq(vflow_refuses(2, "standard output", "a.y4m --flow - --csv -").out.size, 0);
    ck_assert_str_eq(listing("."), ".stderr .stdout a.y4m");
}
END_TEST

START_TEST(auto_says_once_that_it_fell_back)
{
    setenv("CUDA_VISIBLE_DEVICES", "", 1);
    write_clip("a.y4m", pan);
    const outcome run = vflow_refuses(0, "CPU", "a.y4m --measure flow --device auto");
    ck_assert_str_eq(string_of(parse_records(run.out.data), "0.device"), "cpu");
    vflow("a.y4m --measure flow --device auto --quiet");
    vflow("a.y4m --json - --device auto");
    vflow_refuses(1, "cuda", "a.y4m --measure flow --device cuda");
}
END_TEST

START_TEST(stats_name_every_step_and_the_bottleneck)
{
    write_clip("a.y4m", pan);
    const char *stats = vflow_exits(0, "a.y4m --flow out --stats --quiet").err;
    static const char *const words[] = {
        "\nread ",      "\ningest ", "\nanalyse ", "\ndecide ", "\nencode ",   "\ncommit ",
        "bottleneck: ", "batch: ",   "memory: ",   "outside: ", "2 pairs in ",
    };
    for (int i = 0; i < COUNT(words); i++)
        assert_contains(stats, words[i]);
}
END_TEST

START_TEST(a_terminal_is_told_what_was_written_where)
{
    write_clip("a.y4m", pan);
    const char *shown = vflow_on_terminal("a.y4m --flow out --csv a.csv").err;
    ck_assert_int_eq(count_lines(shown), 1);
    assert_contains(shown, "2 pairs in ");
    assert_contains(shown, "wrote 4 files (");
    assert_contains(shown, ") to out/, a table to a.csv");
    ck_assert_str_eq(vflow_on_terminal("a.y4m --flow out --quiet").err, "");
    assert_contains(vflow_exits(0, "a.y4m --flow out/ --verbose").err, ") to out/\n");
}
END_TEST

/* The second job waits for its pipe until the progress has been seen. */
START_TEST(a_terminal_follows_a_batch)
{
    setenv("TERM", "xterm", 1);
    write_clip("a.y4m", pan);
    ck_assert_int_eq(mkfifo("pipe", 0600), 0);
    const int screen = open_terminal();
    const pid_t process =
        start_vflow(text_of("a.y4m pipe --jobs 1 --flow out 2>%s", ptsname(screen)));
    char shown[1 << 16] = "";
    for (size_t size = 0; !strstr(shown, "1 of 2 jobs");) {
        const ssize_t more = read(screen, shown + size, sizeof shown - 1 - size);
        ck_assert_msg(more > 0, "only this was shown: %.1000s", shown);
        size += (size_t)more;
    }
    write_clip("pipe", pan);
    assert_contains(read_all(screen).data, "4 pairs");
    ck_assert_int_eq(finish_vflow(process).status, 0);
}
END_TEST

START_TEST(a_terminal_gets_no_binary_data_or_control_codes)
{
    write_clip("a.y4m", pan);
    const outcome binary = vflow_on_terminal("a.y4m --flow -");
    ck_assert_int_eq(binary.status, 2);
    assert_contains(binary.err, "terminal");
    assert_contains(vflow_on_terminal("'a\033[2J.mp4' --flow out").err, "a\\x1b[2J.mp4: ");
    vflow_refuses(1, "a\033[2J\xff.mp4: ", "'a\033[2J\xff.mp4' --flow out");
}
END_TEST

START_TEST(too_little_memory_names_the_remedies)
{
    write_clip("a.y4m", pan);
    const outcome run =
        vflow_refuses(1, "a.y4m: 1004 frames of 16384x8192 need ",
                      "a.y4m --measure flow --preset best --step 1000 --size 16384x8192");
    assert_contains(run.err, "try a smaller --step or --short-side");
}
END_TEST

START_TEST(no_file_stands_in_for_a_closed_stream)
{
    write_clip("a.y4m", pan);
    vflow_exits(3, "a.y4m gone.mp4 --json r.json 2>&-");
    ck_assert_uint_eq(json_array_size(parse_records(read_file("r.json").data)), 6);
    vflow_refuses(1, "standard output: Bad file", "a.y4m --flow - --csv r.csv >&-");
    ck_assert(!exists("r.csv") || !strstr(read_file("r.csv").data, "PIEH"));
    vflow_refuses(1, "standard input: ", "- --json r.json <&-");
}
END_TEST

START_TEST(records_on_a_terminal_hold_no_control_codes)
{
    write_clip("a\033\177\302\233\302\251.y4m", pan);
    const char *command = _i ? "a*.y4m --csv -" : "a*.y4m --json -";
    assert_contains(vflow_on_terminal(command).err, "\"a\\u001B\\u007F\\u009B\302\251.y4m\"");
    assert_contains(vflow(command).out.data, "\177\302\233\302\251.y4m\"");
}
END_TEST

START_TEST(a_name_cannot_reorder_a_terminals_text)
{
    setenv("LC_ALL", "C.UTF-8", 1);
    const char *name = text_of("\u00e9\342\200%c\342\201%c.y4m", 0xae, 0xa6);
    assert_contains(vflow_on_terminal(text_of("%s --flow out", name)).err,
                    "\u00e9\\xe2\\x80\\xae\\xe2\\x81\\xa6.y4m: ");
    write_clip(name, pan);
    assert_contains(vflow_on_terminal("*.y4m --csv -").err, "\u00e9\\u202E\\u2066.y4m");
    assert_contains(vflow("*.y4m --csv -").out.data, name);
}
END_TEST

PROGRAM_CASE(messages)
{
    tcase_add_test(tests, help_and_version_go_to_standard_output);
    tcase_add_test(tests, wrong_usage_is_one_line_and_writes_nothing);
    tcase_add_test(tests, auto_says_once_that_it_fell_back);
    tcase_add_test(tests, stats_name_every_step_and_the_bottleneck);
    tcase_add_test(tests, a_terminal_is_told_what_was_written_where);
    tcase_add_test(tests, a_terminal_follows_a_batch);
    tcase_add_test(tests, a_terminal_gets_no_binary_data_or_control_codes);
    tcase_add_test(tests, too_little_memory_names_the_remedies);
    tcase_add_test(tests, no_file_stands_in_for_a_closed_stream);
    tcase_add_loop_test(tests, records_on_a_terminal_hold_no_control_codes, 0, 2);
    tcase_add_test(tests, a_name_cannot_reorder_a_terminals_text);
}
