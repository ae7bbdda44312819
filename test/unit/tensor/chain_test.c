#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "core/analyses/tensor/activations.h"
#include "core/analyses/tensor/chain.h"
#include "core/half.h"
#include "test/oracle/values.h"
#include "test/support/random.h"
#include "test/support/suite.h"

enum { TEXT = 8192 };

static vf_chain parsed(const char *text)
{
    vf_chain chain;
    vf_error err;
    ck_assert_msg(vf_chain_parse(text, &chain, &err) == VF_OK, "%s: %s", text, err.message);
    return chain;
}

/* The chain has one link, whose INNER is 1 if it has any. */
static void expect_value(const char *text, const vf_chain *chain, float x)
{
    for (int i = 0; i < vf_chain_variants(chain); i++) {
        const float single = vf_chain_apply(chain, i, x);
        const uint16_t half = vf_half_of(single);
        const double want = oracle_chain(text, x, i);
        if (!oracle_element_matches(&single, 0, false, want) ||
            !oracle_element_matches(&half, 0, true, want))
            ck_abort_msg("%s at %.9g is %.9g, or %.9g as float16, not %.9g", text, (double)x,
                         (double)single, oracle_half_value(half), want);
    }
}

static void expect_as_defined(const char *text)
{
    static const float edges[] = { 0,
                                   FLT_TRUE_MIN,
                                   FLT_MIN,
                                   1e-20F,
                                   0x1p-25F,
                                   0x1p-24F,
                                   0.2F,
                                   0.5F,
                                   1 - FLT_EPSILON / 2,
                                   1,
                                   1 + FLT_EPSILON,
                                   1.5F,
                                   2.5F,
                                   3,
                                   6,
                                   13,
                                   88.7F,
                                   89,
                                   104,
                                   255,
                                   710,
                                   2049,
                                   65504,
                                   65519,
                                   65520,
                                   0x1p23F + 1,
                                   1e20F,
                                   FLT_MAX,
                                   INFINITY,
                                   NAN };
    const vf_chain chain = parsed(text);
    for (int i = 0; i < COUNT(edges); i++) {
        expect_value(text, &chain, edges[i]);
        expect_value(text, &chain, -edges[i]);
    }
    test_random random = { 1 };
    for (int i = 0; i < 300; i++) {
        expect_value(text, &chain, (float)test_uniform(&random, -8, 8));
        expect_value(text, &chain, (float)ldexp(test_uniform(&random, -1, 1), i % 150 - 75));
    }
}

START_TEST(each_activation_is_as_defined)
{
    const vf_activation *activation = &vf_activations[_i];
    ck_assert(_i == 0 || strcmp(activation[-1].name, activation->name) < 0);
    expect_as_defined(activation->axiswise ? "axiswise_relu:1:0:0.1:-3" : activation->name);
}
END_TEST

START_TEST(parameters_come_in_order)
{
    static const char *const texts[] = {
        "relu:0.01",
        "clipped_relu:-1",
        "clipped_relu:-2:0.2",
        "hardsigmoid:0.125",
        "hardsigmoid:-2:0.1",
        "elu:0.3",
        "celu:2.5",
        "celu:-2",
        "selu:2",
        "selu:0.5:3",
        "thresholdedrelu:0.2",
        "thresholdedrelu:-3",
        "power:2",
        "power:0.5:3",
        "power:-3:0.5:1",
        "power:0",
        "exp:-2",
        "exp:0.1:3",
        "shrink:0.3",
        "shrink:2:0.2",
    };
    for (int i = 0; i < COUNT(texts); i++)
        expect_as_defined(texts[i]);
}
END_TEST

START_TEST(links_apply_from_left_to_right)
{
    const vf_chain chain = parsed("power:1:1:-5,abs,sqrt,reciprocal");
    ck_assert_float_eq(vf_chain_apply(&chain, 0, 1), 0.5F);
    ck_assert_float_eq(vf_chain_apply(&(vf_chain){ 0 }, 0, -7), -7);
}
END_TEST

START_TEST(text_has_every_parameter_and_reads_back)
{
    static const char *const texts[][2] = {
        { "tanh", "tanh" },
        { " shrink : .1 , selu,bnll", "shrink:0.1:0.5,selu:1.67326319:1.05070102,bnll" },
        { "axiswise_relu:2e6:+1:-0.30000000000000004",
          "axiswise_relu:2000000:1:-0.30000000000000004" },
    };
    for (int i = 0; i < COUNT(texts); i++) {
        const vf_chain chain = parsed(texts[i][0]), again = parsed(texts[i][1]);
        char *text = vf_chain_text(&chain);
        ck_assert_str_eq(text, texts[i][1]);
        ck_assert_mem_eq(chain.parameters, again.parameters, sizeof chain.parameters);
        free(text);
    }
}
END_TEST

static void expect_refusal(const char *text, const char *cause)
{
    vf_chain chain;
    vf_error err;
    ck_assert_msg(vf_chain_parse(text, &chain, &err) == VF_ERR_USAGE, "%.60s is taken", text);
    ck_assert_msg(strstr(err.message, cause), "%.60s: %s", text, err.message);
}

START_TEST(mistakes_are_refused_with_their_cause)
{
    static const char *const mistakes[][2] = {
        { "", "name is missing" },
        { "relu,", "name is missing" },
        { "tahn", "'tahn'; did you mean tanh?" },
        { "abs,ReLU:1", "'ReLU'; did you mean relu?" },
        { "hard_swish", "did you mean hardswish?" },
        { "LeakyReLU", "did you mean relu?" },
        { "hardsigmoid(0.2 0.5)", "did you mean hardsigmoid?" },
        { "softmax", "'softmax'; --list-maps" },
        { "tanh:1", "tanh takes no parameters" },
        { "shrink:1:2:3", "too many parameters for shrink[:BIAS=0:LAMBDA=0.5]" },
        { "axiswise_relu:4", "too few parameters for axiswise_relu:INNER:SLOPE" },
        { "relu:", "relu: expected a number" },
        { "relu:1x", "got '1x'" },
        { "relu:nan", "got 'nan'" },
        { "relu:1e39", "got '1e39'" },
        { "celu:0", "celu: ALPHA must not be 0" },
        { "celu:1e-60", "must not be 0" },
        { "clipped_relu:7", "FLOOR must not be above CEILING" },
        { "shrink:0:-1", "LAMBDA must not be negative" },
        { "axiswise_relu:1.5:1", "INNER must be a whole number" },
        { "axiswise_relu:0:1", "INNER" },
        { "axiswise_relu:2147483648:1", "INNER" },
    };
    for (int i = 0; i < COUNT(mistakes); i++)
        expect_refusal(mistakes[i][0], mistakes[i][1]);
}
END_TEST

/* `start` and so many of `more` are just within a limit. */
static void expect_limit(const char *start, const char *more, int times, const char *cause)
{
    char text[TEXT], *end = stpcpy(text, start);
    for (int i = 0; i < times; i++)
        end = stpcpy(end, more);
    parsed(text);
    stpcpy(end, more);
    expect_refusal(text, cause);
}

START_TEST(limits_are_exact)
{
    expect_limit("abs", ",abs", 31, "at most 32 activations");
    expect_limit("axiswise_relu:1", ":2", 1023, "at most 1024 parameters");
    expect_limit("abs", ",axiswise_relu:1:2:3", 10, "at most 1024 combinations");
}
END_TEST

TEST_CASE(chain)
{
    tcase_add_loop_test(tests, each_activation_is_as_defined, 0, VF_ACTIVATIONS);
    tcase_add_test(tests, parameters_come_in_order);
    tcase_add_test(tests, links_apply_from_left_to_right);
    tcase_add_test(tests, text_has_every_parameter_and_reads_back);
    tcase_add_test(tests, mistakes_are_refused_with_their_cause);
    tcase_add_test(tests, limits_are_exact);
}
