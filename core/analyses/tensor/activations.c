#include "core/analyses/tensor/activations.h"

#include <limits.h>
#include <math.h>
#include <stdio.h>

/* Unlike fmin() and fmax(), it keeps a NaN. */
static double limited(double x, double low, double high)
{
    if (x < low)
        return low;
    return x > high ? high : x;
}

static double sign(double x)
{
    return isnan(x) ? x : (x > 0) - (x < 0);
}

static double reciprocal(double x)
{
    return 1 / x;
}

static double not_k(double x)
{
    /* 1 - x would round a tiny x away. */
    return 1 - ceil(x);
}

static double sigmoid(double x)
{
    return 1 / (1 + exp(-x));
}

static double swish(double x)
{
    return x * sigmoid(x);
}

static double softplus(double x)
{
    return limited(x, 0, INFINITY) + log1p(exp(-fabs(x)));
}

static double mish(double x)
{
    return x * tanh(softplus(x));
}

static double softsign(double x)
{
    return x / (1 + fabs(x));
}

static double gelu(double x)
{
    /* 1 + erf() would cancel to 0 far to the left. */
    return x / 2 * erfc(-x * M_SQRT1_2);
}

static double hardswish(double x)
{
    return x * limited(x / 6 + 0.5, 0, 1);
}

static double relu(double x, const float *p)
{
    const double slope = p[0];
    if (x < 0)
        return slope == 0 ? 0 : slope * x; /* neither -0 nor, of minus infinity, NaN */
    return x;
}

static double clipped_relu(double x, const float *p)
{
    return limited(x, p[0], p[1]);
}

static double hardsigmoid(double x, const float *p)
{
    const double alpha = p[0], beta = p[1];
    return limited(alpha * x + beta, 0, 1);
}

static double elu(double x, const float *p)
{
    const double alpha = p[0];
    return x >= 0 ? x : alpha * expm1(x);
}

static double celu(double x, const float *p)
{
    const double alpha = p[0];
    return x >= 0 ? x : alpha * expm1(x / alpha);
}

static double selu(double x, const float *p)
{
    const double gamma = p[1];
    return gamma * elu(x, p);
}

static double thresholdedrelu(double x, const float *p)
{
    const double alpha = p[0];
    return x > alpha ? x : 0;
}

static double power(double x, const float *p)
{
    const double exponent = p[0], scale = p[1], shift = p[2];
    return pow(shift + scale * x, exponent);
}

static double scaled_exp(double x, const float *p)
{
    const double scale = p[0], shift = p[1];
    return exp(shift + scale * x);
}

static double shrink(double x, const float *p)
{
    const double bias = p[0], lambda = p[1];
    if (x > lambda)
        return x - bias;
    return x < -lambda ? x + bias : 0;
}

static const char *check_inner(const double *p)
{
    const bool whole = p[0] >= 1 && p[0] <= INT_MAX && p[0] == floor(p[0]);
    return whole ? NULL : "INNER must be a whole number from 1 to 2147483647";
}

static const char *check_divisor(const double *p)
{
    return (float)p[0] != 0 ? NULL : "ALPHA must not be 0";
}

static const char *check_limits(const double *p)
{
    return p[0] <= p[1] ? NULL : "FLOOR must not be above CEILING";
}

static const char *check_lambda(const double *p)
{
    return p[1] >= 0 ? NULL : "LAMBDA must not be negative";
}

const vf_activation vf_activations[] = {
    { "abs", "|x|", .unary = fabs },
    { "acos", "arccos(x)", .unary = acos },
    { "acosh", "ln(x + sqrt(x^2 - 1))", .unary = acosh },
    { "asin", "arcsin(x)", .unary = asin },
    { "asinh", "ln(x + sqrt(x^2 + 1))", .unary = asinh },
    { "atan", "arctan(x)", .unary = atan },
    { "atanh", "ln((1 + x) / (1 - x)) / 2", .unary = atanh },
    { "axiswise_relu", "relu, where element i takes slope floor(i / INNER) mod their count",
      .tuned = relu, .objection = check_inner, .axiswise = true },
    { "bnll", "ln(1 + e^x)", .unary = softplus },
    { "ceil", "x rounded up", .unary = ceil },
    { "celu", "max(0, x) + min(0, ALPHA * (e^(x / ALPHA) - 1))", .tuned = celu,
      .parameters = { { "ALPHA", 1 } }, .objection = check_divisor },
    { "clipped_relu", "min(max(x, FLOOR), CEILING)", .tuned = clipped_relu,
      .parameters = { { "FLOOR", 0 }, { "CEILING", 6 } }, .objection = check_limits },
    { "cos", "cos(x)", .unary = cos },
    { "cosh", "(e^x + e^-x) / 2", .unary = cosh },
    { "elu", "x if x >= 0, else ALPHA * (e^x - 1)", .tuned = elu,
      .parameters = { { "ALPHA", 1 } } },
    { "erf", "erf(x), the error function", .unary = erf },
    { "exp", "e^(SHIFT + SCALE * x)", .tuned = scaled_exp,
      .parameters = { { "SCALE", 1 }, { "SHIFT", 0 } } },
    { "floor", "x rounded down", .unary = floor },
    { "gelu", "x * (1 + erf(x / sqrt(2))) / 2", .unary = gelu },
    { "hardsigmoid", "min(max(ALPHA * x + BETA, 0), 1)", .tuned = hardsigmoid,
      .parameters = { { "ALPHA", 0.2 }, { "BETA", 0.5 } } },
    { "hardswish", "x * min(max(x / 6 + 1 / 2, 0), 1)", .unary = hardswish },
    { "log", "ln(x)", .unary = log },
    { "mish", "x * tanh(ln(1 + e^x))", .unary = mish },
    { "not_k", "floor(1 - x)", .unary = not_k },
    { "power", "(SHIFT + SCALE * x)^EXP", .tuned = power,
      .parameters = { { "EXP", 1 }, { "SCALE", 1 }, { "SHIFT", 0 } } },
    { "reciprocal", "1 / x", .unary = reciprocal },
    { "relu", "x if x >= 0, else SLOPE * x", .tuned = relu, .parameters = { { "SLOPE", 0 } } },
    { "rint", "x rounded to the nearest whole number, ties to even", .unary = rint },
    { "selu", "GAMMA * x if x > 0, else GAMMA * ALPHA * (e^x - 1)", .tuned = selu,
      .parameters = { { "ALPHA", 1.67326319 }, { "GAMMA", 1.05070102 } } },
    { "shrink", "x - BIAS if x > LAMBDA, x + BIAS if x < -LAMBDA, else 0", .tuned = shrink,
      .parameters = { { "BIAS", 0 }, { "LAMBDA", 0.5 } }, .objection = check_lambda },
    { "sigmoid", "1 / (1 + e^-x)", .unary = sigmoid },
    { "sign", "1 if x > 0, -1 if x < 0, 0 at 0", .unary = sign },
    { "sin", "sin(x)", .unary = sin },
    { "sinh", "(e^x - e^-x) / 2", .unary = sinh },
    { "softplus", "ln(1 + e^x)", .unary = softplus },
    { "softsign", "x / (1 + |x|)", .unary = softsign },
    { "sqrt", "x^(1/2)", .unary = sqrt },
    { "swish", "x / (1 + e^-x)", .unary = swish },
    { "tan", "tan(x)", .unary = tan },
    { "tanh", "(e^x - e^-x) / (e^x + e^-x)", .unary = tanh },
    { "thresholdedrelu", "x if x > ALPHA, else 0", .tuned = thresholdedrelu,
      .parameters = { { "ALPHA", 1 } } },
};

int vf_activation_parameter_count(const vf_activation *activation)
{
    int count = 0;
    while (count < VF_MAX_PARAMETERS && activation->parameters[count].name)
        count++;
    return count;
}

void vf_activation_usage(const vf_activation *activation, char usage[VF_USAGE_SIZE])
{
    const int count = vf_activation_parameter_count(activation);
    int length = snprintf(usage, VF_USAGE_SIZE, "%s%s", activation->name,
                          activation->axiswise ? ":INNER:SLOPE[:SLOPE...]" : "");
    for (int i = 0; i < count; i++)
        length += snprintf(usage + length, (size_t)(VF_USAGE_SIZE - length), "%s:%s=%.9g%s",
                           i == 0 ? "[" : "", activation->parameters[i].name,
                           activation->parameters[i].usual, i == count - 1 ? "]" : "");
}
