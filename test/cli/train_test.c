/* vflow-train, on small pictures of a drawn shape. */
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

#include "test/cli/program.h"
#include "test/cli/results.h"
#include "test/cli/rings.h"

enum { EXAMPLES = 12, FIRST_UNSEEN = 200, UNSEEN = 4 };

#define QUICKLY "--negatives clutter --rounds 1 --trees 0 "
#define FROM_CSV "--labels rings.csv " QUICKLY

static void write_pictures(void)
{
    write_rings("rings", 0, EXAMPLES);
    write_clutter("clutter", 100, EXAMPLES);
    write_rings("unseen", FIRST_UNSEEN, UNSEEN);
}

static outcome train(const char *arguments)
{
    const outcome run = trainer_exits(0, text_of("--quiet %s", arguments));
    ck_assert_str_eq(run.err, "");
    return run;
}

static double figure(outcome run, const char *name)
{
    const char *line = strstr(text_of("\n%s", run.out.data), text_of("\n%s ", name));
    ck_assert_msg(line, "no %s in: %s", name, run.out.data);
    return strtod(strchr(line, ' '), NULL);
}

static void assert_finds_rings(const char *model, const char *label)
{
    json_t *records =
        parse_records(vflow(text_of("unseen --quiet --measure detect --model %s", model)).out.data);
    for (int i = 0; i < UNSEEN; i++) {
        json_t *best = value_of(records, text_of("%d.detections.0", i + 1));
        ck_assert_msg(best, "nothing is found in picture %d", i);
        const ring truth = ring_in(FIRST_UNSEEN + i);
        const double width = number_of(best, "w"), height = number_of(best, "h");
        ck_assert_double_eq_tol(number_of(best, "x") + width / 2, truth.x + truth.side / 2.0, 5);
        ck_assert_double_eq_tol(number_of(best, "y") + height / 2, truth.y + truth.side / 2.0, 5);
        ck_assert_double_eq_tol(height, truth.side, 7);
        ck_assert_str_eq(string_of(best, "label"), label);
    }
}

START_TEST(a_model_with_trees_finds_the_shape_and_depends_only_on_the_seed)
{
    const char *command = FROM_CSV "--trees 32 --label 'a \"ring\"' --test unseen.csv --output";
    const outcome run = train(text_of("%s new/a --threads 1", command));
    assert_finds_rings("new/a", "a \"ring\"");
    ck_assert_double_eq(figure(run, "images"), UNSEEN);
    ck_assert_double_eq(figure(run, "objects"), UNSEEN);
    ck_assert_double_gt(figure(run, "average_precision"), 0.9);
    ck_assert_double_lt(figure(run, "miss_rate"), 0.1);
    ck_assert(same_bytes(train("--model new/a --test unseen.csv").out, run.out));

    train(text_of("%s b --threads 3", command));
    ck_assert(same_files("new/a", "b"));
    ck_assert_str_eq(listing("new"), "a");
}
END_TEST

START_TEST(coco_gives_the_model_that_the_same_table_does)
{
    train(FROM_CSV "--label ring --output a");
    train("--labels rings.json --images rings --category ring " QUICKLY "--output b");
    ck_assert(same_files("a", "b"));
    assert_finds_rings("b", "ring");

    write_text("wrong.csv", "image,x,y,w,h\nclutter/100.pgm,20,20,24,24\nunseen/200.pgm,0,0,9,9\n");
    const outcome run = train("--model b --test wrong.csv");
    ck_assert_double_eq(figure(run, "recall"), 0);
    ck_assert_double_eq(figure(run, "precision"), 0);
}
END_TEST

START_TEST(crops_train_a_descriptor_of_any_shape)
{
    write_crops("crops", 0, EXAMPLES);
    train("--labels crops --box 24x24 " QUICKLY "--output a --window 36x40 --block 12x8 "
          "--cell 6x4 --block-stride 4 --bins 12 --signed --norm l2");
    assert_finds_rings("a", "object");
    const char *const lines[] = { "window: [36, 40]", "block: [12, 8]", "cell: [6, 4]",
                                  "stride: [4, 4]",   "bins: 12",       "signed: true",
                                  "norm: l2\n",       "sigma: 2.5" };
    for (int i = 0; i < COUNT(lines); i++)
        assert_contains(read_file("a").data, lines[i]);
}
END_TEST

START_TEST(each_learning_option_changes_the_model)
{
    const char *const options[] = { "--seed 2", "--cost 1", "--no-mirror", "--rounds 1",
                                    "--augment" };
    train(FROM_CSV "--rounds 0 --output a");
    for (int i = 0; i < COUNT(options); i++) {
        train(text_of(FROM_CSV "--rounds 0 --output b %s", options[i]));
        ck_assert_msg(!same_files("a", "b"), "%s changes nothing", options[i]);
    }
}
END_TEST

START_TEST(progress_is_lines_in_a_log_and_a_bar_on_a_terminal)
{
    const outcome logged = trainer_exits(0, FROM_CSV "--rounds 0 --output a");
    assert_contains(logged.err, "vflow-train: fitting the SVM\n");
    assert_contains(logged.err, "wrote a\n");
    ck_assert(!strchr(logged.err, '\r') && logged.out.size == 0);

    setenv("TERM", "xterm", 1);
    const outcome shown = trainer_on_terminal("--model a --test unseen.csv");
    assert_contains(shown.err, "% [");
    assert_contains(shown.err, "\r\033[K\rimages ");
}
END_TEST

START_TEST(a_signal_leaves_the_older_model)
{
    write_text("a", "older");
    write_text(".stderr", "");
    const char *before = listing(".");
    const pid_t process =
        start_trainer(FROM_CSV "--rounds 100 --trees 16384 --output a --overwrite");
    while (!read_file(".stderr").size)
        usleep(1000);
    kill(process, SIGINT);
    const outcome run = finish_vflow(process);
    ck_assert_int_eq(run.status, 128 + SIGINT);
    assert_contains(run.err, "interrupted\n");
    ck_assert_str_eq(read_file("a").data, "older");
    unlink(".stdout");
    ck_assert_str_eq(listing("."), before);
}
END_TEST

static const struct {
    int status;
    const char *words, *arguments;
} refusals[] = {
    { 2, "give --labels", "" },
    { 2, "--labels needs --output", FROM_CSV },
    { 2, "--labels needs --negatives", "--labels rings.csv --output a" },
    { 2, "--model needs --test", "--model a" },
    { 2, "--trees needs --labels", "--model a --test unseen.csv --trees 32" },
    { 2, "cannot be used together", FROM_CSV "--output a --model b --test unseen.csv" },
    { 2, "'rings' follows no option", FROM_CSV "--output a rings" },
    { 2, "a multiple of 32", FROM_CSV "--output a --trees 100" },
    { 2, "N or WxH", FROM_CSV "--output a --cell 8x" },
    { 2, "whole cells", FROM_CSV "--output a --cell 5" },
    { 2, "whole number of block strides", FROM_CSV "--output a --window 50x48" },
    { 2, "--label: ", FROM_CSV "--output a --label 'a\tb'" },
    { 2, "--box needs", FROM_CSV "--output a --box 8x8" },
    { 2, "--category needs", FROM_CSV "--output a --category ring" },
    { 2, "--images needs", "--labels rings " QUICKLY "--output a --images rings" },
    { 2, "not -", FROM_CSV "--output -" },
    { 2, "would replace", FROM_CSV "--output ./rings.csv" },
    { 2, "would replace", FROM_CSV "--output rings/3.pgm" },
    { 2, "would replace", FROM_CSV "--output clutter/103.pgm" },
    { 2, "would replace", FROM_CSV "--test unseen.csv --output unseen.csv" },
    { 2, "would replace", FROM_CSV "--test unseen.csv --output unseen/200.pgm" },
    { 2, "unseen.csv: exists and is not a vflow model", FROM_CSV "--output unseen.csv" },
    { 1, "rings: Is a directory", FROM_CSV "--output rings" },
    { 1, "a/: Is a directory", FROM_CSV "--output a/" },
    { 1, "rings.csv/a: Not a directory", FROM_CSV "--output rings.csv/a" },
    { 1, "none.csv: No such file", "--labels none.csv " QUICKLY "--output a/b" },
    { 1, "bad.csv:3: ", "--labels bad.csv " QUICKLY "--output a" },
    { 1, "bad.csv:3: ", FROM_CSV "--output a --test bad.csv" },
    { 1, "rings.json", "--labels rings.json --images rings " QUICKLY "--output a" },
    { 1, "nowhere: ", FROM_CSV "--negatives nowhere --output a" },
    { 1, "rings.csv", "--model rings.csv --test unseen.csv" },
};

/* One line means that no step of the training was announced. */
START_TEST(what_cannot_succeed_is_refused_before_training)
{
    write_text("bad.csv", "image,x,y,w,h\nrings/0.pgm,1,1,9,9\nrings/1.pgm,1,1,wide,9\n");
    for (int i = 0; i < COUNT(refusals); i++) {
        const outcome run = trainer_exits(refusals[i].status, refusals[i].arguments);
        assert_contains(run.err, refusals[i].words);
        ck_assert_msg(count_lines(run.err) == 1 && !exists("a"), "%s", refusals[i].arguments);
    }
}
END_TEST

START_TEST(help_and_version_need_nothing_else)
{
    assert_contains(train("--help").out.data, "--negatives DIR");
    assert_contains(train("--version").out.data, "vflow-train 0.");
}
END_TEST

PROGRAM_CASE(train)
{
    tcase_set_tags(tests, "training");
    tcase_add_checked_fixture(tests, write_pictures, NULL);
    tcase_add_test(tests, a_model_with_trees_finds_the_shape_and_depends_only_on_the_seed);
    tcase_add_test(tests, coco_gives_the_model_that_the_same_table_does);
    tcase_add_test(tests, crops_train_a_descriptor_of_any_shape);
    tcase_add_test(tests, each_learning_option_changes_the_model);
    tcase_add_test(tests, progress_is_lines_in_a_log_and_a_bar_on_a_terminal);
    tcase_add_test(tests, a_signal_leaves_the_older_model);
    tcase_add_test(tests, what_cannot_succeed_is_refused_before_training);
    tcase_add_test(tests, help_and_version_need_nothing_else);
}
