/* Scores the program that VFLOW names, on the device that VFLOW_DEVICE names, against the
 * ground truth in DATA. For flow that is the pairs DATA/flow/SET/NAME/{a.png,b.png,gt.png}, and a
 * set's figure is the plain mean over its pairs. */
#include <err.h>
#include <glob.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "core/flow/score.h"
#include "io/formats/flow_file.h"
#include "test/quality/motion.h"
#include "test/quality/people.h"

enum { SETS = 3, METHODS = 4 };

static const struct {
    const char *folder, *title;
    bool judged_by_epe;
} sets[SETS] = {
    { "middlebury", "Middlebury EPE", true },
    { "sintel", "Sintel Fl", false },
    { "kitti", "KITTI Fl", false },
};

typedef struct {
    const char *name, *options;
    double targets[SETS];
} method;

static const method methods[METHODS] = {
    { "fast", "--preset fast", { 0.55, 31, 37 } },
    { "balanced", "--preset balanced", { 0.33, 27, 27 } },
    { "best", "--preset best", { 0.20, 22, 23 } },
    { "hs", "--algo hs --alpha 0.2 --levels 5 --warps 3 --iterations 500", { 0.70, 46, 52 } },
};

/* Names reach the shell through the environment, where they need no quoting. */
static vf_vectors find_flow(const method *how, const char *pair, vf_size size)
{
    enum { MORE_THAN_A_HEADER = 64 };
    setenv("PAIR", pair, 1);
    setenv("OPTIONS", how->options, 1);
    const size_t room = vf_area(size) * sizeof(vf_vector) + MORE_THAN_A_HEADER;
    void *bytes = malloc(room);
    FILE *output = popen("exec \"$VFLOW\" --device \"${VFLOW_DEVICE:-cpu}\" $OPTIONS --quiet "
                         "--flow - -- \"$PAIR/a.png\" \"$PAIR/b.png\"",
                         "r");
    if (!bytes || !output)
        err(EXIT_FAILURE, "cannot start vflow");
    const size_t length = fread(bytes, 1, room, output);
    vf_flow_file file;
    vf_vectors flow;
    vf_error why;
    if (pclose(output) != 0 || vf_flow_file_parse(&file, pair, bytes, length, &why) != VF_OK ||
        vf_flow_file_read(&file, 0, &flow, &why) != VF_OK || !vf_same_size(flow.size, size))
        errx(EXIT_FAILURE, "%s: %s gave no usable flow", pair, how->name);
    free(bytes);
    return flow;
}

static vf_flow_score score_pair(const method *how, char *truth_path)
{
    vf_vectors truth;
    vf_error why;
    if (vf_flow_file_load(truth_path, 0, &truth, &why) != VF_OK)
        errx(EXIT_FAILURE, "%s", why.message);
    *strrchr(truth_path, '/') = '\0';
    const vf_vectors flow = find_flow(how, truth_path, truth.size);
    const vf_flow_score score = vf_score_flow(flow, truth);
    if (vf_score_flow(flow, flow).pixels < vf_area(flow.size))
        errx(EXIT_FAILURE, "%s: %s left vectors unknown", truth_path, how->name);
    free(flow.at);
    free(truth.at);
    return score;
}

static vf_flow_score score_set(const method *how, const char *data, const char *set)
{
    char pattern[PATH_MAX];
    glob_t found;
    snprintf(pattern, sizeof pattern, "%s/flow/%s/*/gt.png", data, set);
    if (glob(pattern, 0, NULL, &found) != 0)
        errx(EXIT_FAILURE, "nothing matches %s", pattern);
    vf_flow_score mean = { 0 };
    for (size_t i = 0; i < found.gl_pathc; i++) {
        const vf_flow_score pair = score_pair(how, found.gl_pathv[i]);
        mean.epe += pair.epe / (double)found.gl_pathc;
        mean.fl += pair.fl / (double)found.gl_pathc;
    }
    globfree(&found);
    return mean;
}

static void print_heading_once(void)
{
    static bool printed;
    if (printed)
        return;
    printed = true;
    printf("%-9s", "");
    for (int i = 0; i < SETS; i++)
        printf(" %15s %6s %-6s", sets[i].title, "target", "");
    putchar('\n');
    fflush(stdout);
}

static void judge_flow(const method *how, const char *data, tally *targets)
{
    print_heading_once();
    vf_flow_score scores[SETS];
    for (int i = 0; i < SETS; i++)
        scores[i] = score_set(how, data, sets[i].folder);

    printf("%-9s", how->name);
    for (int i = 0; i < SETS; i++) {
        const int decimals = sets[i].judged_by_epe ? 3 : 2;
        const double figure = sets[i].judged_by_epe ? scores[i].epe : scores[i].fl;
        const bool met = figure <= how->targets[i];
        printf(" %15.*f %6g %-6s", decimals, figure, how->targets[i], met ? "" : "MISSED");
        targets->passed += met;
        targets->failed += !met;
    }
    putchar('\n');
    fflush(stdout);
}

static const method *method_named(const char *name)
{
    for (int i = 0; i < METHODS; i++)
        if (strcmp(methods[i].name, name) == 0)
            return &methods[i];
    errx(2, "no row is called %s", name);
}

static void judge(const char *row, const char *data, tally *targets)
{
    if (strcmp(row, "inria") == 0)
        judge_inria(data, targets);
    else if (strcmp(row, "pets") == 0)
        judge_pets(data, targets);
    else if (strcmp(row, "motion") == 0)
        judge_motion(data, targets);
    else
        judge_flow(method_named(row), data, targets);
}

int main(int argc, char **argv)
{
    static char *const all_rows[] = { "fast",  "balanced", "best",   "hs",
                                      "inria", "pets",     "motion", NULL };
    if (argc < 2 || !getenv("VFLOW"))
        errx(2, "usage: VFLOW=PROGRAM [VFLOW_DEVICE=cuda] quality DATA "
                "[fast|balanced|best|hs|inria|pets|motion]...");
    tally targets = { 0 };
    for (char *const *row = argc > 2 ? argv + 2 : all_rows; *row; row++)
        judge(*row, argv[1], &targets);
    printf("%d passed, %d failed\n", targets.passed, targets.failed);
    return targets.failed ? EXIT_FAILURE : EXIT_SUCCESS;
}
