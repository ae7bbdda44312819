/* Scores the program that VFLOW names, on the device that VFLOW_DEVICE names, against the
 * ground truth in DATA. For flow that is the pairs DATA/flow/SET/NAME/{a.png,b.png,gt.png}, and a
 * set's figure is the plain mean over its pairs. */
#include <err.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "core/analyses/flow/score.h"
#include "io/formats/flow_file.h"
#include "test/quality/crossings.h"
#include "test/quality/matches.h"
#include "test/quality/motion.h"
#include "test/quality/people.h"
#include "test/support/scenes.h"

enum { SETS = 3, METHODS = 7 };

static const struct {
    const char *folder, *title;
    bool scored_by_epe;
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
    { "net-fast", "--algo net --preset fast", { 0.24, 17, 15 } },
    { "net", "--algo net --preset balanced", { 0.19, 15.5, 12 } },
    { "net-best", "--algo net --preset best", { 0.135, 15, 9 } },
    { "hs", "--algo hs --alpha 0.2 --levels 5 --warps 3 --iterations 500", { 0.70, 46, 52 } },
};

/* Names reach the shell through the environment, where they need no quoting. */
static vf_vectors find_flow(const method *how, const char *pair, const char *extension,
                            vf_size size)
{
    enum { MORE_THAN_A_HEADER = 64 };
    setenv("PAIR", pair, 1);
    setenv("EXTENSION", extension, 1);
    setenv("OPTIONS", how->options, 1);
    const size_t room = vf_area(size) * sizeof(vf_vector) + MORE_THAN_A_HEADER;
    void *bytes = malloc(room);
    FILE *output = popen("exec \"$VFLOW\" --device \"${VFLOW_DEVICE:-cpu}\" $OPTIONS --quiet "
                         "--flow - -- \"$PAIR/a.$EXTENSION\" \"$PAIR/b.$EXTENSION\"",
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

typedef struct {
    vf_vectors flow, truth;
} fields;

/* The frames lie beside the truth. The caller frees both fields. */
static fields fields_of(const method *how, char *truth_path)
{
    vf_vectors truth;
    vf_error why;
    if (vf_flow_file_load(truth_path, 0, &truth, &why) != VF_OK)
        errx(EXIT_FAILURE, "%s", why.message);
    *strrchr(truth_path, '/') = '\0';
    const vf_vectors flow = find_flow(how, truth_path, "png", truth.size);
    if (vf_score_flow(flow, flow).pixels < vf_area(flow.size))
        errx(EXIT_FAILURE, "%s: %s left vectors unknown", truth_path, how->name);
    return (fields){ flow, truth };
}

static vf_flow_score score_pair(const method *how, char *truth_path)
{
    const fields pair = fields_of(how, truth_path);
    const vf_flow_score score = vf_score_flow(pair.flow, pair.truth);
    free(pair.flow.at);
    free(pair.truth.at);
    return score;
}

static vf_flow_score score_set(const method *how, const char *data, const char *set)
{
    char pattern[PATH_MAX];
    snprintf(pattern, sizeof pattern, "flow/%s/*/gt.png", set);
    glob_t found = matches(data, pattern);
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

static void score_flow(const method *how, const char *data, target_counts *targets)
{
    print_heading_once();
    vf_flow_score scores[SETS];
    for (int i = 0; i < SETS; i++)
        scores[i] = score_set(how, data, sets[i].folder);

    printf("%-9s", how->name);
    for (int i = 0; i < SETS; i++) {
        const int decimals = sets[i].scored_by_epe ? 3 : 2;
        const double figure = sets[i].scored_by_epe ? scores[i].epe : scores[i].fl;
        const bool met = figure <= how->targets[i];
        printf(" %15.*f %6g %-6s", decimals, figure, how->targets[i], met ? "" : "MISSED");
        targets->passed += met;
        targets->failed += !met;
    }
    putchar('\n');
    fflush(stdout);
}

static int rising(const void *a, const void *b)
{
    const float x = *(const float *)a, y = *(const float *)b;
    return (x > y) - (x < y);
}

static double median_distance(fields pair)
{
    const size_t pixels = vf_area(pair.truth.size);
    float *distances = malloc(pixels * sizeof *distances);
    if (!distances)
        err(EXIT_FAILURE, "cannot find a median");
    for (size_t i = 0; i < pixels; i++)
        distances[i] =
            hypotf(pair.flow.at[i].u - pair.truth.at[i].u, pair.flow.at[i].v - pair.truth.at[i].v);
    qsort(distances, pixels, sizeof *distances, rising);
    const double median = distances[pixels / 2];
    free(distances);
    return median;
}

/* TV-L1 is meant to give OpenCV's flow, so that stands in for the truth. */
static void score_tvl1(const char *data, target_counts *targets)
{
    static const method tvl1 = { .name = "tvl1", .options = "--algo tvl1" };
    glob_t found = matches(data, "tvl1/*/tvl1.flo");
    double mean = 0, median = 0;
    for (size_t i = 0; i < found.gl_pathc; i++) {
        const fields pair = fields_of(&tvl1, found.gl_pathv[i]);
        mean += vf_score_flow(pair.flow, pair.truth).epe / (double)found.gl_pathc;
        median += median_distance(pair) / (double)found.gl_pathc;
        free(pair.flow.at);
        free(pair.truth.at);
    }
    globfree(&found);
    check_target("tvl1 mean, px", mean, AT_MOST, 0.012, targets);
    check_target("tvl1 median, px", median, AT_MOST, 0.004, targets);
}

static vf_vectors flow_of_scene(const flow_scene *scene)
{
    static const method plain = { .name = "the default flow", .options = "" };
    char folder[] = P_tmpdir "/vflow-quality-XXXXXX", paths[2][sizeof folder + sizeof "/a.pgm"];
    if (!mkdtemp(folder))
        err(EXIT_FAILURE, "%s", folder);
    for (int i = 0; i < 2; i++) {
        snprintf(paths[i], sizeof paths[i], "%s/%c.pgm", folder, "ab"[i]);
        if (!write_scene(scene, i, paths[i]))
            err(EXIT_FAILURE, "%s", paths[i]);
    }
    const vf_vectors flow =
        find_flow(&plain, folder, "pgm", (vf_size){ SCENE_WIDTH, SCENE_HEIGHT });
    unlink(paths[0]);
    unlink(paths[1]);
    rmdir(folder);
    return flow;
}

static void score_scenes(target_counts *targets)
{
    for (const flow_scene *scene = flow_scenes; scene < flow_scenes + SCENE_COUNT; scene++) {
        const vf_vectors flow = flow_of_scene(scene);
        const scene_errors errors = score_scene(scene, (const float *)flow.at);
        free(flow.at);
        check_target(scene->name, errors.moving, AT_MOST, scene->limits.moving, targets);
        if (scene->limits.still > 0)
            check_target("  its still part", errors.still, AT_MOST, scene->limits.still, targets);
    }
}

static const method *method_named(const char *name)
{
    for (int i = 0; i < METHODS; i++)
        if (strcmp(methods[i].name, name) == 0)
            return &methods[i];
    errx(2, "no row is called %s", name);
}

static void score_row(const char *row, const char *data, target_counts *targets)
{
    if (strcmp(row, "tvl1") == 0)
        score_tvl1(data, targets);
    else if (strcmp(row, "scenes") == 0)
        score_scenes(targets);
    else if (strcmp(row, "inria") == 0)
        score_inria(data, targets);
    else if (strcmp(row, "pets") == 0)
        score_pets(data, targets);
    else if (strcmp(row, "motion") == 0)
        score_motion(data, targets);
    else if (strcmp(row, "crossings") == 0)
        score_crossings(data, targets);
    else
        score_flow(method_named(row), data, targets);
}

int main(int argc, char **argv)
{
    static char *const all_rows[] = { "fast",     "balanced", "best",      "net-fast", "net",
                                      "net-best", "hs",       "tvl1",      "scenes",   "inria",
                                      "pets",     "motion",   "crossings", NULL };
    if (argc < 2 || !getenv("VFLOW"))
        errx(2, "usage: VFLOW=PROGRAM [VFLOW_DEVICE=cuda] quality DATA "
                "[fast|balanced|best|net-fast|net|net-best|hs|tvl1|scenes|inria|pets|motion|"
                "crossings]...");
    target_counts targets = { 0 };
    for (char *const *row = argc > 2 ? argv + 2 : all_rows; *row; row++)
        score_row(*row, argv[1], &targets);
    printf("%d passed, %d failed\n", targets.passed, targets.failed);
    return targets.failed ? EXIT_FAILURE : EXIT_SUCCESS;
}
