#include <float.h>
#include <limits.h>
#include <math.h>
#include <stdlib.h>

#include "test/oracle/detect.h"
#include "test/stages/harness.h"

enum { SCALES = 3, OCTAVES = 3 };

#define DETECT(stage, ...) HARNESS_RUN(be->detect->stage(be, __VA_ARGS__))

static float between(double low, double high)
{
    return (float)test_uniform(&harness_random, low, high);
}

static vf_size size_of(vf_byte_planes planes)
{
    return (vf_size){ planes.width, planes.height };
}

static vf_size squares_in(vf_size area)
{
    return (vf_size){ area.width / VF_SQUARE, area.height / VF_SQUARE };
}

static vf_size with_border(vf_size area)
{
    return (vf_size){ area.width + 2, area.height + 2 };
}

/* Planes whose rows alternate are made and checked as one tall plane. */
static vf_size tall(vf_size size, int count)
{
    return (vf_size){ size.width, size.height * count };
}

static vf_planes dealt(vf_planes rows, int count)
{
    return (vf_planes){ rows.data, rows.width, rows.height / count, rows.pitch * count,
                        (size_t)rows.pitch };
}

static vf_planes rows_of(vf_planes planes, int count)
{
    return (vf_planes){ planes.data, planes.width, planes.height * count, (int)planes.stride, 0 };
}

static vf_byte_planes dealt_channels(vf_byte_planes rows)
{
    return (vf_byte_planes){ rows.data, rows.width, rows.height / VF_CHANNELS,
                             rows.pitch * VF_CHANNELS, (size_t)rows.pitch };
}

static vf_byte_planes rows_of_channels(vf_byte_planes planes)
{
    return (vf_byte_planes){ planes.data, planes.width, planes.height * VF_CHANNELS,
                             (int)planes.stride, 0 };
}

typedef enum { NOISE, FAINT, FLAT, SATURATED, STRIPES, SPECKS, TEXTURES } texture;

static int sample_of(texture kind, int x, int y, int level)
{
    switch (kind) {
    case FAINT:
        return level / 2 + harness_between(0, 3);
    case FLAT:
        return level;
    case SATURATED:
        return 255 * harness_between(0, 1);
    case STRIPES:
        return (x * (level % 3 - 1) + y * (level / 3 % 2)) & 2 ? 255 : 0;
    case SPECKS:
        return harness_between(0, 99) ? 0 : 255;
    default:
        return harness_between(0, 255);
    }
}

/* A patchwork of textures, and at times just one. */
static vf_byte_planes random_picture(vf_size size, int count)
{
    const vf_byte_planes planes = harness_byte_planes(size, count);
    const int patch = harness_between(0, 3) ? harness_between(9, 40) : INT_MAX;
    const int first = harness_between(0, TEXTURES - 1);
    for (int i = 0; i < count; i++) {
        const int level = harness_between(0, 255);
        EACH_PIXEL (size, x, y) {
            const int which = first + x / patch + 2 * (y / patch);
            *(uint8_t *)harness_host(vf_byte_row(planes, i, y) + x) =
                (uint8_t)sample_of((texture)(which % TEXTURES), x, y, (level + 37 * which) % 256);
        }
    }
    return planes;
}

static void images_of(vf_view view, oracle_image images[3])
{
    for (int c = 0; c < view.count; c++)
        images[c] = harness_byte_image(view.out, c);
}

static const float *random_floats(int count, double low, double high)
{
    const float *floats = harness_memory((size_t)count * sizeof *floats);
    float *host = harness_host(floats);
    for (int i = 0; i < count; i++)
        host[i] = harness_between(0, 7) ? between(low, high) : 0;
    return floats;
}

static const float *random_cell_weights(int cells, int side)
{
    const float *weights = random_floats(cells * cells * side, 0, 1);
    float *weight = harness_host(weights);
    for (int cell = 0; cell < cells; cell++)
        for (int pixel = 0; pixel < cells * side; pixel++, weight++)
            if (abs(2 * pixel + 1 - (2 * cell + 1) * side) >= 2 * side)
                *weight = 0;
    return weights;
}

/* The usual descriptor's sizes, with all else random. */
static vf_hog usual_hog(void)
{
    vf_hog hog = { { 64, 128 }, { 16, 16 }, { 8, 8 }, { 8, 8 }, .bins = 9, .sigma = 4 };
    hog.is_signed = harness_between(0, 3) == 0;
    hog.gamma = harness_between(0, 1);
    hog.colour = harness_between(0, 1);
    hog.norm = (vf_norm)harness_between(VF_NORM_L2_HYS, VF_NORM_L1);
    hog.clip = between(0.1, 0.3);
    return hog;
}

static vf_hog hog_of(vf_size cell, vf_size cells, vf_size stride, vf_size span, int bins)
{
    vf_hog hog = usual_hog();
    hog.cell = cell;
    hog.block = (vf_size){ cell.width * cells.width, cell.height * cells.height };
    hog.stride = stride;
    hog.window = (vf_size){ hog.block.width + (span.width - 1) * stride.width,
                            hog.block.height + (span.height - 1) * stride.height };
    hog.bins = bins;
    hog.is_signed = harness_between(0, 1);
    vf_error err;
    ck_assert_msg(vf_hog_check(&hog, false, NULL, &err) == VF_OK, "%s", err.message);
    return hog;
}

static vf_hog odd_hog(void)
{
    const vf_size cell = harness_size_within((vf_size){ 9, 9 });
    const vf_size cells = harness_size_within((vf_size){ VF_MAX_BLOCK_CELLS, VF_MAX_BLOCK_CELLS });
    const vf_size stride = harness_size_within(
        (vf_size){ cell.width * cells.width + 4, cell.height * cells.height + 4 });
    const vf_size span = harness_size_within((vf_size){ 5, 4 });
    return hog_of(cell, cells, stride, span, harness_between(2, VF_MAX_BINS));
}

static const struct {
    vf_size cell, cells, stride, span;
    int bins;
} extremes[] = {
    { { 1, 1 }, { 1, 1 }, { 1, 1 }, { 1, 1 }, 2 },
    { { 16, 16 }, { 4, 4 }, { 64, 64 }, { 1, 1 }, VF_MAX_BINS },
    { { 64, 64 }, { 1, 1 }, { 1, 1 }, { 2, 2 }, 3 },
    { { 1, 1 }, { 4, 4 }, { 1, 2 }, { 3, 2 }, VF_MAX_BINS },
    { { 3, 2 }, { 1, 2 }, { 64, 64 }, { 2, 1 }, 18 },
    { { 8, 8 }, { 2, 2 }, { 8, 8 }, { 5, 3 }, 18 },
    { { 8, 8 }, { 2, 2 }, { 4, 16 }, { 5, 3 }, 9 },
};

static vf_hog extreme_hog(int i)
{
    return hog_of(extremes[i].cell, extremes[i].cells, extremes[i].stride, extremes[i].span,
                  extremes[i].bins);
}

/* `at` is the host's side of the scales, for a test to fill in. */
typedef struct {
    vf_scales scales;
    vf_scale *at;
    size_t windows; /* of the scales */
} pass;

/* NOLINTBEGIN(bugprone-macro-parentheses): scale is a name to declare. */
#define EACH_SCALE(p, scale)                                                                       \
    for (vf_scale *scale = (p).at; scale < (p).at + (p).scales.count; scale++)
/* NOLINTEND(bugprone-macro-parentheses) */

/* The first scale exceeds the window by about the size, as far as it has at most `most` windows,
 * which lie `apart`; the widest size is doubled, to cross the longest strips. Another scale is just
 * the window. The smallest trials have a full pass. */
static pass pass_of(vf_size size, vf_size window, vf_size apart, int most)
{
    const bool full = vf_area(size) == 6 && vf_area(window) <= 256;
    const int count = full ? VF_MAX_PASS_SCALES : size.height == 1 ? 1 : SCALES;
    const vf_scale *on_device = harness_memory((size_t)count * sizeof *on_device);
    pass p = { { on_device, harness_host(on_device), count }, harness_host(on_device), 0 };

    vf_size extra = { size.width > 500 ? 2 * size.width : size.width, size.height };
    while ((extra.width / apart.width + 1) * (extra.height / apart.height + 1) > most)
        if (extra.height > 2 * apart.height || extra.width < apart.width)
            extra.height /= 2;
        else
            extra.width /= 2;
    const size_t earlier = (size_t)harness_between(0, 1) * 37;
    for (int i = 0; i < count; i++) {
        const vf_size more = i == 0   ? extra
                             : i == 1 ? (vf_size){ 1, 1 }
                                      : harness_size_within(extra);
        p.at[i] = (vf_scale){
            .area = { window.width + more.width - 1, window.height + more.height - 1 },
            .windows = { (more.width - 1) / apart.width + 1, (more.height - 1) / apart.height + 1 },
            .first_window = earlier + p.windows,
        };
        p.windows += vf_area(p.at[i].windows);
    }
    return p;
}

/* With room for the windows of earlier passes. */
static float *scores_for(pass p)
{
    return harness_memory((p.at->first_window + p.windows) * sizeof(float));
}

static float *score_at(float *scores, const vf_scale *scale, int x, int y)
{
    return harness_host(scores + scale->first_window + (size_t)(y * scale->windows.width + x));
}

static void claim_scores(pass p, const float *scores)
{
    harness_result(scores + p.at->first_window, p.windows * sizeof *scores);
}

EXACT_STAGE_TEST(octave)
{
    const int count = harness_between(0, 1) ? VF_COLOUR_PLANES : 1;
    const vf_byte_planes in = random_picture(size, count);
    const vf_byte_planes out =
        harness_byte_planes((vf_size){ (size.width + 1) / 2, (size.height + 1) / 2 }, count);
    DETECT(octave, &(vf_octave){ in, out, count });
    for (int i = 0; i < count; i++)
        expect_byte_plane(out, i, oracle_octave(harness_byte_image(in, i)), 0);
}

/* Mostly a zoom in or out whose ends are mirrored, as padding is; at times without any order. */
static const vf_tap *random_taps(int count, int samples)
{
    const vf_tap *taps = harness_memory((size_t)count * sizeof *taps);
    vf_tap *host = harness_host(taps);
    const bool ordered = harness_between(0, 3);
    const int last = (samples - 1) * VF_TAP_ONE, padding = harness_between(0, count / 4);
    const int step = harness_between(0, 3) ? harness_between(60, 3 * VF_TAP_ONE) : VF_TAP_ONE;
    for (int i = 0; i < count; i++) {
        const int at = ordered ? oracle_mirror((i - padding) * step % (2 * last + 2), last + 1)
                               : harness_between(0, last);
        host[i] = (vf_tap){ (uint16_t)(at / VF_TAP_ONE), (uint16_t)(at % VF_TAP_ONE) };
        if (!ordered && at < last && harness_between(0, 9) == 0)
            host[i].weight = VF_TAP_ONE;
    }
    return taps;
}

static vf_view random_view(const vf_zoom *stage, vf_size size, bool colour)
{
    vf_view view = { .first = colour ? VF_RED : VF_GREY, .count = colour ? 3 : 1 };
    view.octave = harness_between(0, OCTAVES - 1) * (VF_MAX_OCTAVES - 1) / (OCTAVES - 1);
    view.x = random_taps(size.width, stage->octaves[view.octave].width);
    view.y = random_taps(size.height, stage->octaves[view.octave].height);
    view.out = harness_byte_planes(size, view.count);
    return view;
}

static void expect_view(const vf_zoom *stage, vf_view view)
{
    for (int c = 0; c < view.count; c++) {
        const oracle_image in = harness_byte_image(stage->octaves[view.octave], view.first + c);
        expect_byte_plane(
            view.out, c,
            oracle_view(in, harness_host(view.x), harness_host(view.y), size_of(view.out)), 0);
    }
}

EXACT_STAGE_TEST(zoom)
{
    const pass p = pass_of(size, (vf_size){ 4, 4 }, (vf_size){ 1, 1 }, INT_MAX);
    vf_zoom stage = { .scales = p.scales };
    for (int i = 0; i < OCTAVES; i++)
        stage.octaves[i * (VF_MAX_OCTAVES - 1) / (OCTAVES - 1)] =
            random_picture(i ? harness_size_within(size) : size, VF_COLOUR_PLANES);
    const bool with_trees = harness_between(0, 1), colour = !with_trees && harness_between(0, 1);
    EACH_SCALE (p, scale) {
        scale->picture = random_view(&stage, with_border(scale->area), colour);
        if (with_trees)
            scale->colours = random_view(&stage, squares_in(scale->area), true);
    }
    DETECT(zoom, &stage);
    EACH_SCALE (p, scale) {
        expect_view(&stage, scale->picture);
        expect_view(&stage, scale->colours);
    }
}

/* `work` bounds the oracle's steps for a scale. */
static vf_describe describing(vf_size size, vf_hog hog, int work)
{
    const vf_size cells = vf_hog_cells(&hog);
    const int features = vf_hog_block_features(&hog);
    const size_t each =
        vf_area(hog.block) * vf_area(cells) + 16 * (vf_area(hog.stride) + (size_t)features);
    const pass p = pass_of(size, hog.block, hog.stride, vf_max(work / (int)each, 2));
    EACH_SCALE (p, scale) {
        scale->picture.count = hog.colour ? 3 : 1;
        scale->picture.out = random_picture(with_border(scale->area), scale->picture.count);
        scale->blocks = dealt(harness_planes(tall(scale->windows, features), 1), features);
    }
    hog.window = hog.block;
    const float *across = random_cell_weights(cells.width, hog.cell.width);
    return (vf_describe){ p.scales, hog, across,
                          random_cell_weights(cells.height, hog.cell.height) };
}

/* An error in the angle moves a share of each pixel's length, so it grows with the bins and with
 * the block's largest feature. Clipping makes the rest of a block larger. */
static void expect_blocks(const vf_describe *stage)
{
    const vf_hog *hog = &stage->hog;
    const double share =
        2e-4 / acos(-1) * hog->bins / (hog->norm == VF_NORM_L2_HYS ? hog->clip : 0.5);
    for (int i = 0; i < stage->scales.count; i++) {
        const vf_scale *scale = &stage->scales.on_host[i];
        oracle_image picture[3];
        images_of(scale->picture, picture);
        const oracle_stack want =
            oracle_describe(picture, hog, harness_host(stage->across), harness_host(stage->down));
        expect_plane(rows_of(scale->blocks, want.count), 0, want.rows,
                     share * oracle_largest(want.rows));
    }
}

static void describe_all(vf_backend *be, const vf_describe *stages, int count)
{
    harness_begin();
    for (int i = 0; i < count; i++)
        be->detect->describe(be, &stages[i]);
    harness_finish();
    for (int i = 0; i < count; i++)
        expect_blocks(&stages[i]);
}

EXACT_STAGE_TEST(describe_usual_blocks)
{
    const vf_describe stage = describing(size, usual_hog(), 2000000);
    describe_all(be, &stage, 1);
}

EXACT_STAGE_TEST(describe_odd_blocks)
{
    vf_describe stages[3];
    for (int i = 0; i < COUNT(stages); i++)
        stages[i] = describing(size, odd_hog(), 300000);
    describe_all(be, stages, COUNT(stages));
}

EXACT_STAGE_TEST(describe_extreme_blocks)
{
    vf_describe stages[COUNT(extremes)];
    for (int i = 0; i < COUNT(stages); i++)
        stages[i] = describing(size, extreme_hog(i), 100000);
    describe_all(be, stages, COUNT(stages));
}

/* The size counts blocks, of 8 pixels. */
static void try_scoring(vf_backend *be, vf_size size, vf_size span, int features)
{
    const int count = span.width * span.height * features;
    const vf_size step =
        harness_between(0, 1) ? (vf_size){ 1, 1 } : harness_size_within((vf_size){ 3, 3 });
    const pass p = pass_of(size, span, step, vf_max(1000000 / (count + 40 * features), 2));
    EACH_SCALE (p, scale) {
        scale->blocks =
            dealt(harness_random_planes(tall(scale->area, features), 1, 0, 1), features);
        scale->area = (vf_size){ scale->area.width * 8, scale->area.height * 8 };
    }
    const float *weights = random_floats(count, -1, 1);
    const float bias = between(-7, 7);
    float *scores = scores_for(p);
    DETECT(score, &(vf_score){ p.scales, span, step, features, weights, bias, scores });
    claim_scores(p, scores);
    EACH_SCALE (p, scale) {
        const oracle_stack blocks = { harness_image(rows_of(scale->blocks, features), 0),
                                      features };
        EACH_PIXEL (scale->windows, x, y) {
            const double want = oracle_score(blocks, x * step.width, y * step.height, span,
                                             harness_host(weights), bias);
            expect_near("score of scale", (int)(scale - p.at), x, y, *score_at(scores, scale, x, y),
                        want, FLT_EPSILON * (count + 16.0));
        }
    }
}

EXACT_STAGE_TEST(score_usual_windows)
{
    try_scoring(be, size, (vf_size){ 7, 15 }, 36);
}

EXACT_STAGE_TEST(score_odd_windows)
{
    const vf_size span = harness_size_within((vf_size){ 12, 5 });
    try_scoring(be, size, span, harness_between(2, harness_between(0, 1) ? 6 : 80));
}

/* As wide, as tall and as deep as they come. */
EXACT_STAGE_TEST(score_extreme_windows)
{
    static const struct {
        vf_size span;
        int features;
    } shapes[] = { { { VF_MAX_WINDOW, 2 }, 3 },
                   { { 1, VF_MAX_WINDOW }, 2 },
                   { { 9, 7 }, VF_MAX_BLOCK_CELLS * VF_MAX_BLOCK_CELLS * VF_MAX_BINS },
                   { { 1, 1 }, 2 } };
    const int i = (size.width + size.height / 2) % COUNT(shapes);
    try_scoring(be, size, shapes[i].span, shapes[i].features);
}

static size_t bytes_of_edges(const vf_scale *scale)
{
    return (VF_DIRECTION_CHANNELS + 1) * sizeof(float) * scale->channels.stride *
           (size_t)scale->channels.height;
}

EXACT_STAGE_TEST(make_channels)
{
    const vf_size window = harness_size_within((vf_size){ 2, 2 });
    const pass p = pass_of(size, (vf_size){ window.width * VF_SQUARE, window.height * VF_SQUARE },
                           (vf_size){ VF_SQUARE, VF_SQUARE }, INT_MAX);
    EACH_SCALE (p, scale) {
        const vf_size squares = squares_in(scale->area);
        scale->picture =
            (vf_view){ .count = 1, .out = random_picture(with_border(scale->area), 1) };
        scale->colours = (vf_view){ .count = 3, .out = random_picture(squares, 3) };
        scale->channels = dealt_channels(harness_byte_planes(tall(squares, VF_CHANNELS), 1));
        scale->edges = harness_memory(bytes_of_edges(scale));
    }
    DETECT(channels, &(vf_channels){ p.scales });
    EACH_SCALE (p, scale) {
        harness_result(scale->edges, bytes_of_edges(scale));
        oracle_image colours[3];
        images_of(scale->colours, colours);
        const oracle_stack want =
            oracle_channels(harness_byte_image(scale->picture.out, 0), colours);
        expect_byte_plane(rows_of_channels(scale->channels), 0, want.rows, 0);
    }
}

static vf_probe random_probe(vf_size squares)
{
    const vf_size at = harness_size_within(squares);
    return (vf_probe){ (uint8_t)(at.width - 1), (uint8_t)(at.height - 1),
                       (uint8_t)harness_between(0, VF_CHANNELS - 1) };
}

/* The second probe takes each member from the first at times, so that they often nearly match. */
static vf_split random_split(vf_size squares)
{
    const vf_probe a = random_probe(squares), other = random_probe(squares);
    const int shared = harness_between(0, 2) ? harness_between(0, 6) : 7;
    const vf_probe b = { shared & 1 ? a.x : other.x, shared & 2 ? a.y : other.y,
                         shared & 4 ? a.channel : other.channel };
    const int usual = shared == 7 ? harness_between(0, 255) : harness_between(-100, 100);
    return (vf_split){
        a, b, (int16_t)(harness_between(0, 19) ? usual : harness_between(INT16_MIN, INT16_MAX))
    };
}

/* No floor drops anything yet. */
static vf_forest random_forest(vf_size squares, int groups, float entry)
{
    vf_forest forest = { .count = groups * VF_TREE_GROUP, .entry = entry };
    forest.trees = harness_memory((size_t)forest.count * sizeof *forest.trees);
    forest.floors = harness_memory((size_t)groups * sizeof *forest.floors);
    const int reach = harness_between(0, 1) ? INT16_MAX : 9;
    for (int i = 0; i < forest.count; i++) {
        vf_tree *tree = harness_host(forest.trees + i);
        for (int node = 0; node < COUNT(tree->splits); node++)
            tree->splits[node] = random_split(squares);
        for (int leaf = 0; leaf < VF_LEAVES; leaf++)
            tree->leaves[leaf] = (int16_t)harness_between(-reach, reach);
        *(int *)harness_host(forest.floors + i / VF_TREE_GROUP) = INT_MIN;
    }
    forest.svm_gain = between(0.1, 1);
    forest.leaf_gain = between(0.01, 0.1) / (float)reach;
    forest.offset = between(-1, 1);
    return forest;
}

static vf_forest on_host(vf_forest forest)
{
    forest.trees = harness_host(forest.trees);
    forest.floors = harness_host(forest.floors);
    return forest;
}

static oracle_image rescored(const vf_rescore *stage, const vf_scale *scale, vf_forest forest)
{
    const oracle_stack channels = { harness_byte_image(rows_of_channels(scale->channels), 0),
                                    VF_CHANNELS };
    const oracle_image scores = oracle_new_image(scale->windows);
    EACH_PIXEL (scale->windows, x, y)
        AT(scores, x, y) = oracle_rescore(channels, x * stage->step.width, y * stage->step.height,
                                          &forest, *score_at(stage->scores, scale, x, y));
    return scores;
}

static int descending(const void *a, const void *b)
{
    return (*(const double *)a < *(const double *)b) - (*(const double *)a > *(const double *)b);
}

/* Each floor drops a third of the first scale's windows that get there, and one is right on it. */
static void raise_floors(const vf_rescore *stage)
{
    vf_forest sums = on_host(stage->forest);
    sums.svm_gain = sums.offset = 0;
    sums.leaf_gain = 1;
    for (int group = 0; group < stage->forest.count / VF_TREE_GROUP; group++) {
        sums.count = (group + 1) * VF_TREE_GROUP;
        const oracle_image all = rescored(stage, stage->scales.on_host, sums);
        size_t left = vf_area(all.size);
        qsort(all.values, left, sizeof *all.values, descending);
        while (left && all.values[left - 1] == VF_NO_SCORE)
            left--;
        if (left)
            sums.floors[group] = (int)all.values[left * 2 / 3];
    }
}

/* The SVM's scores are eighths from -1 to 1, so that some are right on the entry. */
static void try_rescoring(vf_backend *be, vf_size size, float entry, bool with_floors)
{
    const vf_size squares = harness_between(0, 1) ? (vf_size){ 16, 32 }
                            : harness_between(0, 2)
                                ? harness_size_within((vf_size){ 9, 9 })
                                : (vf_size){ VF_MAX_WINDOW / VF_SQUARE,
                                             harness_between(1, VF_MAX_WINDOW / VF_SQUARE / 2) };
    const vf_size step = harness_size_within((vf_size){ 3, 3 });
    const pass p = pass_of(size, squares, step, 700);
    vf_rescore stage = { p.scales, squares,
                         step,     random_forest(squares, harness_between(1, 11), entry),
                         NULL,     NULL };
    stage.scores = scores_for(p);
    stage.scratch = harness_memory((p.windows + 1) * sizeof *stage.scratch);
    EACH_SCALE (p, scale) {
        scale->channels =
            dealt_channels(harness_random_byte_planes(tall(scale->area, VF_CHANNELS), 1));
        scale->area = (vf_size){ scale->area.width * VF_SQUARE, scale->area.height * VF_SQUARE };
        EACH_PIXEL (scale->windows, x, y)
            *score_at(stage.scores, scale, x, y) = (float)harness_between(-8, 8) / 8;
    }
    if (with_floors)
        raise_floors(&stage);
    oracle_image want[VF_MAX_PASS_SCALES];
    for (int i = 0; i < p.scales.count; i++)
        want[i] = rescored(&stage, &p.at[i], on_host(stage.forest));

    DETECT(rescore, &stage);
    claim_scores(p, stage.scores);
    harness_result(stage.scratch, (p.windows + 1) * sizeof *stage.scratch);
    for (int i = 0; i < p.scales.count; i++)
        EACH_PIXEL (want[i].size, x, y) {
            const float got = *score_at(stage.scores, &p.at[i], x, y);
            if (got != VF_NO_SCORE || AT(want[i], x, y) != VF_NO_SCORE)
                expect_near("score of scale", i, x, y, got, AT(want[i], x, y), 8 * FLT_EPSILON);
        }
}

EXACT_STAGE_TEST(rescore_some_windows)
{
    try_rescoring(be, size, (float)harness_between(-4, 6) / 8, true);
}

EXACT_STAGE_TEST(rescore_every_window)
{
    try_rescoring(be, size, -1, harness_between(0, 1));
}

EXACT_STAGE_TEST(rescore_no_window)
{
    try_rescoring(be, size, 2, false);
}

TEST_CASE(detect)
{
    ON_EVERY_BACKEND(tests, octave, zoom, describe_usual_blocks, describe_odd_blocks,
                     describe_extreme_blocks, score_usual_windows, score_odd_windows,
                     score_extreme_windows, make_channels, rescore_some_windows,
                     rescore_every_window, rescore_no_window);
}
