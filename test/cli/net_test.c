/* The learned flow with its built-in weights, --flow-model and --confidence. */
#include <math.h>
#include <stdio.h>

#include "test/cli/clip.h"
#include "test/cli/program.h"
#include "test/cli/results.h"
#include "test/support/random.h"

static const char *const presets[] = { "fast", "balanced", "best" };

START_TEST(a_pan_is_found_both_ways)
{
    write_clip("pan.y4m", (texture_clip){ .frames = 3, .u = 3.3, .v = -1.5 });
    vflow(text_of("pan.y4m --algo net --preset %s --flow out --backward", presets[_i]));
    assert_pan(read_flo("out/flow_000001.flo"), 3.3, -1.5, 0.15);
    assert_pan(read_flo("out/backward_000001.flo"), -3.3, 1.5, 0.15);
}
END_TEST

/* The noise is uniform, and reaches so far either way. */
static void write_plain(const char *path, int width, int height, int grey, int noise)
{
    test_random random = { (uint64_t)*path };
    FILE *out = fopen(path, "w");
    ck_assert_ptr_nonnull(out);
    fprintf(out, "P5 %d %d 255\n", width, height);
    for (int i = 0; i < width * height; i++)
        fputc(grey + test_between(&random, -noise, noise), out);
    ck_assert_int_eq(fclose(out), 0);
}

/* The network alone finds several pixels of motion in these. */
START_TEST(large_plain_frames_are_still)
{
    static const int cases[][3] = { { 0, 0, 0 }, { 255, 255, 0 }, { 50, 200, 0 }, { 128, 128, 5 } };
    write_plain("a.pgm", 640, 384, cases[_i][0], cases[_i][2]);
    write_plain("b.pgm", 640, 384, cases[_i][1], cases[_i][2]);
    json_t *records =
        parse_records(vflow("a.pgm b.pgm --algo net --preset fast --measure flow").out.data);
    ck_assert_double_lt(number_of(records, "1.flow.mean"), 0.02);
}
END_TEST

START_TEST(any_size_gives_a_finite_field)
{
    static const int sizes[][2] = { { 1, 1 }, { 2, 301 }, { 65, 1 } };
    write_plain("a.pgm", sizes[_i][0], sizes[_i][1], 128, 127);
    write_plain("b.pgm", sizes[_i][0], sizes[_i][1], 128, 127);
    vflow("a.pgm b.pgm --algo net --preset best --flow out --confidence --json out.jsonl");
    const picture field = read_flo("out/flow_000000.flo");
    ck_assert(field.width == sizes[_i][0] && field.height == sizes[_i][1]);
    for (int i = 0; i < 2 * field.width * field.height; i++)
        ck_assert(isfinite(field.values[i]));
}
END_TEST

static double mean_of(picture image)
{
    double sum = 0;
    for (int i = 0; i < image.width * image.height; i++)
        sum += image.values[i];
    return sum / (image.width * image.height);
}

/* The second pair spans a cut. Backward fields lie between the forward ones on the device. */
START_TEST(confidence_tells_a_pan_from_a_cut)
{
    const char *algorithm = _i ? "net" : "dis";
    write_clip("cut.y4m", (texture_clip){ .frames = 3, .u = 2, .cut_at = 2 });
    vflow(text_of("cut.y4m --algo %s --flow out --flow-format flo --confidence", algorithm));
    ck_assert_str_eq(listing("out"), "confidence_000000.png confidence_000001.png flow_000000.flo "
                                     "flow_000001.flo vflow.json");
    const picture pan = read_png("out/confidence_000000.png");
    const picture cut = read_png("out/confidence_000001.png");
    ck_assert(pan.width == WIDTH && pan.height == HEIGHT && pan.channels == 1);
    ck_assert_double_gt(mean_of(pan), 230);
    ck_assert_double_lt(mean_of(cut), 170);

    vflow(text_of("cut.y4m --algo %s --flow both --confidence --backward", algorithm));
    ck_assert_double_eq(mean_of(read_png("both/confidence_000001.png")), mean_of(cut));
}
END_TEST

START_TEST(options_need_their_algorithm)
{
    vflow_refuses(2, "--confidence needs --algo dis or net", "x --flow out --algo hs --confidence");
    vflow_refuses(2, "--flow-model needs --algo net", "x --flow out --flow-model x");
    vflow_refuses(2, "--levels needs --algo hs or tvl1", "x --flow out --algo net --levels 2");
}
END_TEST

/* The program holds the built-in file, which begins with the length of its header. */
static bytes built_in_weights(void)
{
    const bytes program = read_file(vflow_path());
    static const char opening[] = "{\"__metadata__\":{";
    char *header = memmem(program.data, program.size, opening, strlen(opening));
    ck_assert_ptr_nonnull(header);
    uint64_t length;
    memcpy(&length, header - sizeof length, sizeof length);
    json_t *tensors = json_loadb(header, length, 0, NULL), *tensor;
    const char *name;
    double data = 0;
    json_object_foreach (tensors, name, tensor)
        data = fmax(data, json_number_value(value_of(tensor, "data_offsets.1")));
    json_decref(tensors);
    return (bytes){ header - sizeof length, sizeof length + length + (size_t)data };
}

START_TEST(other_weights_are_used_and_recorded)
{
    const bytes weights = built_in_weights();
    write_bytes("same.safetensors", weights.data, weights.size);
    enum { CHANGED_BYTES = 20000 }; /* most of the last layer */
    memset(weights.data + weights.size - CHANGED_BYTES, 0, CHANGED_BYTES);
    write_bytes("other.safetensors", weights.data, weights.size);
    write_clip("pan.y4m", (texture_clip){ .frames = 2, .u = 1 });
    static const char command[] = "pan.y4m --algo net --preset fast --flow";
    vflow(text_of("%s out", command));
    vflow(text_of("%s out --resume --flow-model same.safetensors", command));
    vflow_refuses(1, "--flow-model was",
                  text_of("%s out --resume --flow-model other.safetensors", command));
    vflow(text_of("%s other --flow-model other.safetensors", command));
    ck_assert(!same_files("out/flow_000000.flo", "other/flow_000000.flo"));
}
END_TEST

static void expect_refusal(const void *data, size_t size, const char *cause)
{
    write_bytes("bad.safetensors", data, size);
    vflow_refuses(1, text_of("bad.safetensors: %s", cause),
                  "x --measure flow --algo net --flow-model bad.safetensors");
}

/* The words have one length. */
static void expect_refusal_with(bytes weights, const char *old, const char *new, const char *cause)
{
    const size_t length = strlen(old);
    char *at = memmem(weights.data, weights.size, old, length);
    ck_assert_ptr_nonnull(at);
    for (size_t i = 0; i < length; i++)
        at[i] = new[i];
    expect_refusal(weights.data, weights.size, cause);
    for (size_t i = 0; i < length; i++)
        at[i] = old[i];
}

START_TEST(bad_weights_are_refused)
{
    const bytes w = built_in_weights();
    expect_refusal("", 0, "the file is empty");
    expect_refusal("PK\3\4 a PyTorch checkpoint", 25, "not a safetensors file");
    expect_refusal(w.data, 100, "the file is cut short");
    expect_refusal(w.data, w.size - 1, "the file is cut short");
    expect_refusal(w.data, w.size + 1, "the file is too long");
    expect_refusal_with(w, "\":{", "\";{", "its header is not valid JSON");
    expect_refusal_with(w, "vflow-flow", "other-flow", "not the weights of vflow's flow network");
    expect_refusal_with(w, "\"version\":\"1", "\"version\":\"2", "it is for another version");
    expect_refusal_with(w, "stem.mean", "stem.mode", "it lacks the tensor encoder.stem.mean");
    expect_refusal_with(w, "[32,16,3,3]", "[16,32,3,3]", "encoder.stem.conv.weight has another");
    w.data[w.size - 1] = 0x7f;
    expect_refusal(w.data, w.size, "upsampler.head.weight holds a number that is not finite");
    vflow_refuses(1, "/dev/zero: the file is larger than the limit of 16 MiB",
                  "x --measure flow --algo net --flow-model /dev/zero");
}
END_TEST

PROGRAM_CASE(net)
{
    tcase_add_loop_test(tests, a_pan_is_found_both_ways, 0, COUNT(presets));
    tcase_add_loop_test(tests, large_plain_frames_are_still, 0, 4);
    tcase_add_loop_test(tests, any_size_gives_a_finite_field, 0, 3);
    tcase_add_loop_test(tests, confidence_tells_a_pan_from_a_cut, 0, 2);
    tcase_add_test(tests, options_need_their_algorithm);
    tcase_add_test(tests, other_weights_are_used_and_recorded);
    tcase_add_test(tests, bad_weights_are_refused);
}
