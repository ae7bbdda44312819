/* Random commands, kills, edits and power cuts, all into one folder and one table, against a model
 * of the rules in docs/batches.md. The right bytes are those of a run into an empty place. */
#include <fcntl.h>
#include <signal.h>
#include <sys/stat.h>
#include <unistd.h>

#include "test/cli/clip.h"
#include "test/cli/program.h"
#include "test/support/random.h"

enum { INPUTS = 2, SETTINGS = 2, VERSIONS = 2, STEPS = 24, LIVE_FRAMES = 3 };
enum { DIFF, TENSOR, FOLDER_OUTPUTS };

static const char *const output_names[] = { "diff", "tensor" };
static const char *const sizes[SETTINGS] = { "--size 8x6", "--size 12x9" };

/* What an output, or an input's rows, were made from. */
typedef struct {
    bool exists, damaged;
    int version, setting, edits;
} result;

typedef struct {
    test_random random;
    const char *table_option;
    int version[INPUTS], edits[INPUTS];
    int owner; /* of the folder, if it has results */
    result outputs[FOLDER_OUTPUTS], rows[INPUTS];
    int live_runs;
    const char *history;
} model;

typedef struct {
    int input, setting;
    bool resume, overwrite, killed;
} command;

static texture_clip clip_of(int input, int version)
{
    return (texture_clip){ .frames = 4 + input - version, .u = 1 + input, .v = version };
}

static void edit_input(model *m, int input)
{
    const char *name = text_of("%d.y4m", input);
    m->version[input] = test_between(&m->random, 0, VERSIONS - 1);
    write_clip(name, clip_of(input, m->version[input]));
    const struct timespec time = { .tv_sec = ++m->edits[input] };
    ck_assert_int_eq(utimensat(AT_FDCWD, name, (struct timespec[]){ time, time }, 0), 0);
    m->history = text_of("%s\nedit %s", m->history, name);
}

/* A folder with all that such a job writes. Its input has the same name, which rows show. */
static const char *reference(const model *m, int input, result of)
{
    const char *folder = text_of("reference-%d-%d-%d", input, of.version, of.setting);
    if (mkdir(folder, 0777) == 0 && chdir(folder) == 0) {
        write_clip(text_of("%d.y4m", input), clip_of(input, of.version));
        vflow(text_of("%d.y4m %s --diff . --tensor . %s table", input, sizes[of.setting],
                      m->table_option));
        ck_assert_int_eq(chdir(".."), 0);
    }
    return folder;
}

/* The lines that hold the word, other than start and end records. */
static const char *rows_with(const char *path, const char *word)
{
    char *text = exists(path) ? read_file(path).data : NULL;
    const char *rows = "";
    for (const char *row; (row = strsep(&text, "\n"));)
        if (strstr(row, word) && !strstr(row, "\"start\"") && !strstr(row, "\"end\""))
            rows = text_of("%s%s\n", rows, row);
    return rows;
}

static const char *file_of(const char *folder, int output, int frame)
{
    return text_of("%s/%s_%06d.%s", folder, output_names[output], frame,
                   output == DIFF ? "png" : "npy");
}

static void check_output(const model *m, int output)
{
    const result made = m->outputs[output];
    const char *right = made.exists ? reference(m, m->owner, made) : "nowhere";
    for (int frame = made.damaged; frame < 6; frame++) {
        const char *got = file_of("out", output, frame), *want = file_of(right, output, frame);
        ck_assert_msg(exists(want) ? exists(got) && same_files(got, want) : !exists(got),
                      "%s is wrong after:%s", got, m->history);
    }
}

static void check_rows(const model *m, int input)
{
    const char *name = text_of("%d.y4m", input), *want = "";
    if (m->rows[input].exists)
        want = rows_with(text_of("%s/table", reference(m, input, m->rows[input])), name);
    ck_assert_msg(strcmp(rows_with("table", name), want) == 0, "rows of %s are wrong after:%s",
                  name, m->history);
}

static void check_all(const model *m)
{
    for (int output = 0; output < FOLDER_OUTPUTS; output++)
        check_output(m, output);
    for (int input = 0; input < INPUTS; input++)
        check_rows(m, input);
    ck_assert_msg(count_lines(rows_with("table", "\"-\"")) == m->live_runs * LIVE_FRAMES,
                  "live rows are wrong after:%s", m->history);
    ck_assert_str_eq(read_file("out/notes.txt").data, "mine");
}

static const char *spell(model *m, command c, const char *outputs)
{
    const char *text = text_of("%d.y4m %s %s%s%s", c.input, sizes[c.setting], outputs,
                               c.resume ? " --resume" : "", c.overwrite ? " --overwrite" : "");
    m->history = text_of("%s\n%s%s", m->history, text, c.killed ? " (killed first)" : "");
    return text;
}

static void start_and_kill(model *m, const char *arguments)
{
    const pid_t process = start_vflow(arguments);
    usleep((useconds_t)test_between(&m->random, 0, 80000));
    kill(process, SIGKILL);
    finish_vflow(process);
}

static void run(const model *m, const char *arguments, bool refused, bool skipped)
{
    const outcome o = finish_vflow(start_vflow(text_of("%s --verbose", arguments)));
    ck_assert_msg(o.status == refused, "status %d (%s) after:%s", o.status, o.err, m->history);
    ck_assert_msg(!skipped || strstr(o.err, "already done"), "not skipped after:%s", m->history);
}

static bool forbids_resuming(result earlier, command c)
{
    return c.resume && !c.overwrite && earlier.exists && earlier.setting != c.setting;
}

static bool is_done(const model *m, result earlier, command c)
{
    return c.resume && earlier.exists && !earlier.damaged && earlier.setting == c.setting &&
           earlier.edits == m->edits[c.input];
}

static result made_by(const model *m, command c)
{
    return (result){ true, false, m->version[c.input], c.setting, m->edits[c.input] };
}

static void write_folder(model *m, command c, int output)
{
    const char *arguments = spell(m, c, text_of("--%s out", output_names[output]));
    const bool is_others =
        (m->outputs[DIFF].exists || m->outputs[TENSOR].exists) && m->owner != c.input;
    const bool refused = is_others ? !c.overwrite : forbids_resuming(m->outputs[output], c);
    if (c.killed)
        start_and_kill(m, arguments);
    if (c.killed && !is_others)
        check_output(m, !output);
    run(m, arguments, refused, !is_others && is_done(m, m->outputs[output], c));
    if (refused)
        return;
    m->outputs[!output].exists &= !is_others;
    m->outputs[output] = made_by(m, c);
    m->owner = c.input;
}

static void write_table(model *m, command c)
{
    const char *arguments = spell(m, c, text_of("--measure diff %s table", m->table_option));
    const bool refused = forbids_resuming(m->rows[c.input], c), afresh = c.overwrite && !c.resume;
    if (c.killed)
        start_and_kill(m, arguments);
    if (c.killed && !afresh)
        check_rows(m, !c.input);
    run(m, arguments, refused, is_done(m, m->rows[c.input], c));
    if (afresh) {
        m->rows[!c.input].exists = false;
        m->live_runs = 0;
    }
    if (!refused)
        m->rows[c.input] = made_by(m, c);
}

static void watch_live_source(model *m, bool resume)
{
    const char *arguments = text_of("- --size 8x6 --measure diff %s table %s <live.y4m",
                                    m->table_option, resume ? "--resume" : "");
    m->history = text_of("%s\n%s", m->history, arguments);
    run(m, arguments, false, false);
    m->live_runs++;
}

static void cut_power(model *m, int output)
{
    m->outputs[output].damaged = truncate(file_of("out", output, 0), 0) == 0;
    m->history = text_of("%s\nempty the first %s", m->history, output_names[output]);
}

static void take_step(model *m)
{
    test_random *random = &m->random;
    command c = { .input = test_between(random, 0, 2) == 0 };
    c.setting = test_between(random, 0, 3) == 0;
    c.resume = test_between(random, 0, 1);
    c.overwrite = test_between(random, 0, 3) == 0;
    c.killed = test_between(random, 0, 3) == 0;
    const int output = test_between(random, 0, 1), action = test_between(random, 0, 10);
    if (action < 5)
        write_folder(m, c, output);
    else if (action < 8)
        write_table(m, c);
    else if (action == 8)
        watch_live_source(m, c.resume);
    else if (action == 9)
        edit_input(m, c.input);
    else
        cut_power(m, output);
}

START_TEST(results_follow_the_model)
{
    model m = { .random = { (uint64_t)_i },
                .table_option = _i % 2 ? "--csv" : "--json",
                .history = "" };
    ck_assert_int_eq(mkdir("out", 0777), 0);
    write_text("out/notes.txt", "mine");
    write_clip("live.y4m", (texture_clip){ .frames = LIVE_FRAMES, .u = 1 });
    for (int input = 0; input < INPUTS; input++)
        edit_input(&m, input);
    for (int step = 0; step < STEPS; step++) {
        take_step(&m);
        check_all(&m);
    }
}
END_TEST

PROGRAM_CASE(store_model)
{
    tcase_add_loop_test(tests, results_follow_the_model, 0, 4);
}
