#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "io/model/model.h"
#include "test/support/files.h"
#include "test/support/random.h"
#include "test/support/suite.h"

#define SPLIT "0 1 2 3 3 9 -5 "
#define TREE "  - " SPLIT SPLIT SPLIT SPLIT SPLIT SPLIT SPLIT "1 2 3 4 5 6 7 -8\n"
#define TREES_8 TREE TREE TREE TREE TREE TREE TREE TREE

static const char NATIVE[] = "vflow_model: 1\n"
                             "label: \"car\"\n"
                             "object: [2, 1.5, 12, 14]\n"
                             "min_height: 20\n"
                             "antialias: true\n"
                             "hog:\n"
                             "  window: [16, 16]\n"
                             "  block: [16, 8]\n"
                             "  block_stride: [4, 8]\n"
                             "  cell: [8, 8]\n" /* line 10 */
                             "  bins: 2\n"
                             "  signed: true\n"
                             "  gamma: false\n"
                             "  colour: false\n"
                             "  sigma: 3\n"
                             "  norm: l1\n"
                             "  clip: 0.2\n"
                             "forest:\n"
                             "  entry: -1\n"
                             "  svm_gain: 0.5\n" /* line 20 */
                             "  leaf_gain: 0.001\n"
                             "  offset: 2\n"
                             "  doubt: 1\n"
                             "  floors: [-100]\n"
                             "  trees:\n" TREES_8 TREES_8 TREES_8 TREES_8 "svm:\n" /* line 58 */
                             "  bias: -1.5\n"
                             "  weights: [\n"
                             "    1, 2, 3, 4, 5, 6,\n"
                             "    7, 0.1]\n";

static const char OPENCV_YAML[] = "%YAML:1.0\n"
                                  "---\n"
                                  "sign: !!opencv-object-detector-hog\n"
                                  "   winSize: [ 16, 32 ]\n"
                                  "   blockSize: [ 16, 16 ]\n"
                                  "   blockStride: [ 8, 16 ]\n"
                                  "   cellSize: [ 16, 8 ]\n"
                                  "   nbins: 2\n"
                                  "   derivAperture: 1\n"
                                  "   winSigma: -1.\n" /* line 10 */
                                  "   histogramNormType: 0\n"
                                  "   L2HysThreshold: 2.0000000000000001e-01\n"
                                  "   gammaCorrection: 1\n"
                                  "   nlevels: 64\n"
                                  "   signedGradient: 1\n"
                                  "   SVMDetector: [ 1., 2., 3., 4., 5.,\n"
                                  "       6., 7., 8.50000000e+00, -9. ]\n";

static const char OPENCV_XML[] = "<?xml version=\"1.0\"?>\n"
                                 "<opencv_storage>\n"
                                 "<sign type_id=\"opencv-object-detector-hog\">\n"
                                 "  <winSize>\n"
                                 "    16 32</winSize>\n"
                                 "  <blockSize>16 16</blockSize>\n"
                                 "  <blockStride>8 16</blockStride>\n"
                                 "  <cellSize>16 8</cellSize>\n"
                                 "  <nbins>2</nbins>\n"
                                 "  <winSigma>4.</winSigma>\n" /* line 10 */
                                 "  <histogramNormType>0</histogramNormType>\n"
                                 "  <L2HysThreshold>2.0000000000000001e-01</L2HysThreshold>\n"
                                 "  <gammaCorrection>1</gammaCorrection>\n"
                                 "  <signedGradient>1</signedGradient>\n"
                                 "  <SVMDetector>\n"
                                 "    1. 2. 3. 4. 5.\n"
                                 "    6. 7. 8.50000000e+00 -9.</SVMDetector></sign>\n"
                                 "</opencv_storage>\n";

static const char *const SAMPLES[] = { NATIVE, OPENCV_YAML, OPENCV_XML };

static const char *edited(const char *text, const char *from, const char *to)
{
    const char *at = strstr(text, from);
    ck_assert_msg(at, "no '%s' to replace", from);
    return text_of("%.*s%s%s", (int)(at - text), text, to, at + strlen(from));
}

static vf_model kept(vf_model model)
{
    keep(model.weights);
    if (model.forest.count) {
        keep(model.forest.trees);
        keep(model.forest.floors);
    }
    return model;
}

static vf_model parsed(const char *text)
{
    vf_model model;
    vf_error err;
    ck_assert_msg(vf_model_parse("m", text, strlen(text), &model, &err) == VF_OK, "%s",
                  err.message);
    return kept(model);
}

static const char *refusal(const char *text, size_t size)
{
    vf_model model;
    vf_error err;
    ck_assert_int_eq(vf_model_parse("m", text, size, &model, &err), VF_ERR_INPUT);
    ck_assert(!model.weights && !model.forest.trees && !model.forest.count);
    return text_of("%s", err.message);
}

static void write_model(const char *path, const vf_model *model)
{
    vf_error err;
    ck_assert_msg(vf_model_write(path, model, &err) == VF_OK, "%s", err.message);
}

#define assert_same(a, b, member) ck_assert_mem_eq(&(a)->member, &(b)->member, sizeof(a)->member)

static void assert_same_models(const vf_model *a, const vf_model *b)
{
    ck_assert_str_eq(a->label, b->label);
    ck_assert_mem_eq(&a->hog, &b->hog, offsetof(vf_hog, colour) + 1);
    assert_same(a, b, hog.sigma);
    assert_same(a, b, hog.norm);
    assert_same(a, b, hog.clip);
    assert_same(a, b, object);
    assert_same(a, b, min_height);
    assert_same(a, b, antialias);
    assert_same(a, b, bias);
    ck_assert_mem_eq(a->weights, b->weights, (size_t)vf_hog_features(&a->hog) * sizeof(float));
    const size_t count = (size_t)a->forest.count;
    assert_same(a, b, forest.count);
    if (!count)
        return;
    ck_assert_mem_eq(&a->forest.entry, &b->forest.entry, 5 * sizeof(float));
    ck_assert_mem_eq(a->forest.trees, b->forest.trees, count * sizeof(vf_tree));
    ck_assert_mem_eq(a->forest.floors, b->forest.floors, count / VF_TREE_GROUP * sizeof(int));
}

START_TEST(format_1_keeps_its_meaning)
{
    vf_tree trees[VF_TREE_GROUP];
    for (int i = 0; i < VF_TREE_GROUP; i++) {
        trees[i] = (vf_tree){ .leaves = { 1, 2, 3, 4, 5, 6, 7, -8 } };
        for (int j = 0; j < VF_LEAVES - 1; j++)
            trees[i].splits[j] = (vf_split){ { 0, 1, 2 }, { 3, 3, 9 }, -5 };
    }
    const vf_model expected = {
        .label = "car",
        .hog = { { 16, 16 },
                 { 16, 8 },
                 { 4, 8 },
                 { 8, 8 },
                 2,
                 .is_signed = true,
                 .sigma = 3,
                 .norm = VF_NORM_L1,
                 .clip = 0.2F },
        .object = { 2, 1.5F, 12, 14 },
        .min_height = 20,
        .antialias = true,
        .weights = (float[]){ 1, 2, 3, 4, 5, 6, 7, 0.1F },
        .bias = -1.5F,
        .forest = { VF_TREE_GROUP, trees, (int[]){ -100 }, -1, 0.5F, 0.001F, 2, 1 },
    };
    const vf_model model = parsed(NATIVE);
    assert_same_models(&model, &expected);
    write_model("m.yml", &expected);
    ck_assert_str_eq(read_file("m.yml").data, NATIVE);
}
END_TEST

/* Of any magnitude from the subnormal to the largest allowed. */
static float any_float(test_random *random)
{
    return (float)ldexp(test_uniform(random, -1, 1), test_between(random, -150, 29));
}

static vf_probe any_probe(test_random *random, vf_size window)
{
    const int x = test_between(random, 0, window.width / VF_SQUARE - 1);
    const int y = test_between(random, 0, window.height / VF_SQUARE - 1);
    return (vf_probe){ (uint8_t)x, (uint8_t)y, (uint8_t)test_between(random, 0, VF_CHANNELS - 1) };
}

static void plant_forest(vf_model *model, int groups, test_random *random)
{
    vf_forest *forest = &model->forest;
    forest->count = groups * VF_TREE_GROUP;
    forest->trees = keep(calloc((size_t)forest->count + 1, sizeof(vf_tree)));
    forest->floors = keep(calloc((size_t)groups + 1, sizeof(int)));
    for (int i = 0; i < groups; i++)
        forest->floors[i] = i ? test_between(random, -100000, 100000) : INT_MIN;
    for (vf_tree *tree = forest->trees; tree < forest->trees + forest->count; tree++) {
        for (vf_split *split = tree->splits; split < tree->splits + (VF_LEAVES - 1); split++) {
            split->a = any_probe(random, model->hog.window);
            split->b = any_probe(random, model->hog.window);
            split->threshold = (int16_t)test_between(random, -255, 255);
        }
        for (int i = 0; i < VF_LEAVES; i++)
            tree->leaves[i] = (int16_t)test_between(random, INT16_MIN, INT16_MAX);
    }
    forest->entry = any_float(random);
    forest->leaf_gain = any_float(random);
}

START_TEST(every_bit_comes_back)
{
    static const char *const labels[] = { "a \"b\" \\n: #c", "%TAG ", "null", " \xe4\xba\xba ",
                                          "\xf0\x9f\x9a\x97\xc2\xa0" };
    test_random random = { (uint64_t)_i };
    vf_model model = parsed(NATIVE), back;
    snprintf(model.label, sizeof model.label, "%s", labels[_i]);
    model.hog.window.width = 16 + 4 * test_between(&random, 0, 124);
    model.hog.bins = test_between(&random, 2, 9);
    model.hog.norm = (vf_norm)(_i % 3);
    model.weights = keep(calloc((size_t)vf_hog_features(&model.hog), sizeof(float)));
    for (int i = 0; i < vf_hog_features(&model.hog); i++)
        model.weights[i] = any_float(&random);
    model.bias = -0.0F;
    plant_forest(&model, 2 * _i, &random);

    vf_error err;
    write_model("new/m.yml", &model);
    ck_assert_msg(vf_model_read("new/m.yml", &back, &err) == VF_OK, "%s", err.message);
    assert_same_models(&back, &model);
    vf_model_free(&back);
    ck_assert_str_eq(listing("new"), "m.yml");
}
END_TEST

START_TEST(opencv_models_load)
{
    const char *text = SAMPLES[1 + _i];
    vf_model expected = {
        .label = "person",
        .hog = { { 16, 32 },
                 { 16, 16 },
                 { 8, 16 },
                 { 16, 8 },
                 2,
                 true,
                 true,
                 true,
                 4,
                 VF_NORM_L2_HYS,
                 0.2F },
        .object = { 3, 4, 10, 24 },
        .min_height = 24,
        .weights = (float[]){ 1, 2, 3, 4, 5, 6, 7, 8.5F },
        .bias = -9,
    };
    vf_model model = parsed(text);
    assert_same_models(&model, &expected);

    text = edited(text, _i ? " -9." : ", -9.", "");
    text = edited(text, _i ? "<signedGradient>1</signedGradient>" : "signedGradient: 1", "");
    model = parsed(text);
    expected.bias = 0;
    expected.hog.is_signed = false;
    assert_same_models(&model, &expected);
}
END_TEST

/* As Notepad saves "UTF-8 with BOM" and "Unicode". */
START_TEST(a_model_may_have_a_byte_order_mark)
{
    const char *text = SAMPLES[_i];
    if (text == OPENCV_XML)
        text = edited(text, "?>", " encoding=\"UTF-16\"?>");
    write_text("8", text_of("\xef\xbb\xbf%s", text));
    FILE *file = fopen("16", "w");
    fputs("\xff\xfe", file);
    for (const char *c = text; *c; c++)
        fwrite((char[]){ *c, 0 }, 1, 2, file);
    fclose(file);
    const vf_model expected = parsed(SAMPLES[_i]);
    for (int i = 0; i < 2; i++) {
        vf_model model;
        vf_error err;
        ck_assert_msg(vf_model_read(i ? "16" : "8", &model, &err) == VF_OK, "%s", err.message);
        assert_same_models(&model, &expected);
        vf_model_free(&model);
    }
}
END_TEST

START_TEST(other_opencv_windows_are_the_object)
{
    const vf_model model = parsed(edited(OPENCV_YAML, "[ 16, 32 ]", "[ 24, 16 ]"));
    ck_assert_str_eq(model.label, "sign");
    ck_assert_mem_eq(&model.object, (&(vf_box){ 0, 0, 24, 16 }), sizeof(vf_box));
    ck_assert_int_eq(model.min_height, 16);
}
END_TEST

/* Only the last line break may go. */
START_TEST(every_truncation_is_refused_with_a_line)
{
    const char *text = SAMPLES[_i];
    for (size_t size = 0; size + 1 < strlen(text); size++) {
        const char *message = refusal(text, size);
        ck_assert_msg(strncmp(message, "m:", 2) == 0 && strtol(message + 2, NULL, 10) > 0, "%s",
                      message);
    }
    ck_assert_ptr_nonnull(strstr(refusal(text, strlen(text) - 3), "the file is cut short"));
}
END_TEST

static const struct {
    const char *text, *from, *to, *message;
} FAULTS[] = {
    { NATIVE, "model: 1", "model: 2\nnew: 1", "m:1: this model has format 2 and needs a newer" },
    { NATIVE, "model: 1", "model: 0", "m:1: there is no model format 0" },
    { NATIVE, "vflow_model", "other", "m:1: neither a vflow model nor" },
    { NATIVE, "\"car\"", "\"\"", "m:2: a label must be" },
    { NATIVE, "car", "c\\0r", "m:2: a label must be" },
    { NATIVE, "car", "\\e[2J", "m:2: a label must be" },
    { NATIVE, "car", "\\u202e", "m:2: a label must be" },
    { NATIVE, "car", "0123456789012345678901234567890123456789012345678901234567890123",
      "m:2: a label must be" },
    { NATIVE, "car", "caf\xe9", "m:2: not text in UTF-8" },
    { NATIVE, "[2, 1.5", "[5, 1.5", "m:3: the object must lie within" },
    { NATIVE, "[2, 1.5", "[2, -1", "m:3: the object must lie within" },
    { NATIVE, "12, 14", "3.9, 14", "m:3: the object must lie within" },
    { NATIVE, "height: 20", "height: 7", "m:4: the least height" },
    { NATIVE, "true", "maybe", "m:5: antialias: expected true" },
    { NATIVE, "[16, 16]", "[16, 4294967312]", "m:7: window: expected a whole number" },
    { NATIVE, "[16, 16]", "[16, 1024]", "m:7: the window's sides must be" },
    { NATIVE, "[16, 16]", "[16]", "m:7: window: expected 2 numbers, got 1" },
    { NATIVE, "[16, 16]", "[[16], 16]", "m:7: window: expected only numbers" },
    { NATIVE, "[16, 16]", "[[[[[[[[[[[[[[[[[[[[", "m:7: values are nested more than 16 deep" },
    { NATIVE, "[8, 8]", "[0, 8]", "m:10: a block must be" },
    { NATIVE, "[8, 8]", "*block", "m:10: the file may not use aliases" },
    { NATIVE, "  bins: 2\n", "", "m:6: 'bins' is missing from 'hog'" },
    { NATIVE, "bins: 2", "bins: 2\n  bins: 3", "m:12: 'bins' is given twice" },
    { NATIVE, "bins: 2", "bins: 2.5", "m:11: bins: expected a whole number, got '2.5'" },
    { NATIVE, "colour: false", "colour: true", "m:14: trees need the gradients of grey" },
    { NATIVE, "sigma: 3", "sigma: 1e-30", "m:15: the blocks' sigma must be at least" },
    { NATIVE, "l1", "l3", "m:16: norm: expected" },
    { NATIVE, "forest:", "forrest:", "m:18: unknown key 'forrest'" },
    { NATIVE, "0.001", "1e30", "m:21: leaf_gain: expected a number from" },
    { NATIVE, "[-100]", "[1, 2]", "m:24: floors: expected 1 number, got 2" },
    { NATIVE, TREE, "", "m:25: trees: expected a multiple of 32" },
    { NATIVE, "- 0 1 2", "- 4 1 2", "m:26: a tree looks outside" },
    { NATIVE, "- 0 1 2", "- 0 256 2", "m:26: a tree looks outside" },
    { NATIVE, "- 0 1 2", "- 0 1 -1", "m:26: a tree looks outside" },
    { NATIVE, "3 3 9", "3 3 10", "m:26: a tree looks outside" },
    { NATIVE, "7 -8", "7 32768", "m:26: a tree's thresholds and leaves" },
    { NATIVE, "7 -8", "7", "m:26: trees: expected 57 numbers, got 56" },
    { NATIVE, "7, 0.1", "7", "m:60: weights: expected 8 numbers, got 7" },
    { NATIVE, "7, 0.1", "7, nan", "m:62: weights: expected a number from -1e9 to 1e9, got 'nan'" },
    { NATIVE, "vflow", "%TAG ! a\n---\nvflow", "m:1: the file may not use %TAG" },
    { OPENCV_YAML, "nbins: 2", "nbins: 99", "m:8: there must be from 2 to 36 bins" },
    { OPENCV_YAML, "Type: 0", "Type: 1", "m:11: histogramNormType: expected 0" },
    { OPENCV_YAML, "1., 2., ", "", "m:16: SVMDetector: expected 8 weights and perhaps a bias" },
    { OPENCV_YAML, "7.,", ".Inf,", "m:17: SVMDetector: expected a number" },
    { OPENCV_XML, "16 32", "16 x", "m:5: winSize: expected a whole number, got 'x'" },
    { OPENCV_XML, "7. ", "7,5 ", "m:17: SVMDetector: expected a number" },
    { OPENCV_XML, "</nbins>", "</bins>", "m:9: invalid XML: mismatched tag" },
    { OPENCV_XML, "<opencv_s", "<!DOCTYPE a [<!ENTITY b 'c'>]><opencv_s",
      "m:2: a model may not have a DOCTYPE" },
};

START_TEST(faults_are_named_with_their_lines)
{
    for (int i = 0; i < COUNT(FAULTS); i++) {
        const char *text = edited(FAULTS[i].text, FAULTS[i].from, FAULTS[i].to);
        const char *message = refusal(text, strlen(text));
        ck_assert_str_eq(text_of("%.*s", (int)strlen(FAULTS[i].message), message),
                         FAULTS[i].message);
    }
}
END_TEST

static const char *reading_refusal(const char *path)
{
    vf_model model;
    vf_error err;
    ck_assert_int_eq(vf_model_read(path, &model, &err), VF_ERR_INPUT);
    return text_of("%s", err.message);
}

START_TEST(files_that_cannot_be_models_are_refused)
{
    write_text("big", NATIVE);
    ck_assert_int_eq(truncate("big", (16 << 20) + 1), 0);
    ck_assert_str_eq(reading_refusal("big"), "big: the file is larger than the limit of 16 MiB");
    ck_assert_str_eq(reading_refusal("/dev/zero"),
                     "/dev/zero: the file is larger than the limit of 16 MiB");
    ck_assert_str_eq(reading_refusal("none"), "none: No such file or directory");
    ck_assert_str_eq(reading_refusal("."), ".: Is a directory");
}
END_TEST

START_TEST(writing_keeps_links_and_pipes)
{
    const vf_model model = parsed(NATIVE);
    write_text("old", text_of("%s%s", NATIVE, NATIVE));
    write_text(".old.vflow-part", text_of("%s%s", NATIVE, NATIVE));
    ck_assert_int_eq(symlink("old", "link"), 0);
    write_model("link", &model);
    ck_assert_str_eq(read_file("old").data, NATIVE);

    ck_assert_int_eq(mkfifo("pipe", 0600), 0);
    const int reader = open("pipe", O_RDONLY | O_NONBLOCK);
    write_model("pipe", &model);
    ck_assert_str_eq(read_all(reader).data, NATIVE);

    vf_error err;
    ck_assert_int_eq(vf_model_write("old/m", &model, &err), VF_ERR_OUTPUT);
    ck_assert_str_eq(listing("."), "link old pipe");
}
END_TEST

START_TEST(the_built_in_model_is_of_people)
{
    vf_model model;
    vf_error err;
    ck_assert_msg(vf_model_person(&model, &err) == VF_OK, "%s", err.message);
    ck_assert_str_eq(model.label, "person");
    vf_model_free(&model);
}
END_TEST

TEST_CASE(model_files)
{
    tcase_add_checked_fixture(tests, enter_scratch, leave_scratch);
    tcase_add_test(tests, format_1_keeps_its_meaning);
    tcase_add_loop_test(tests, every_bit_comes_back, 0, 5);
    tcase_add_loop_test(tests, opencv_models_load, 0, 2);
    tcase_add_loop_test(tests, a_model_may_have_a_byte_order_mark, 0, COUNT(SAMPLES));
    tcase_add_test(tests, other_opencv_windows_are_the_object);
    tcase_add_loop_test(tests, every_truncation_is_refused_with_a_line, 0, COUNT(SAMPLES));
    tcase_add_test(tests, faults_are_named_with_their_lines);
    tcase_add_test(tests, files_that_cannot_be_models_are_refused);
    tcase_add_test(tests, writing_keeps_links_and_pipes);
    tcase_add_test(tests, the_built_in_model_is_of_people);
}
