#include "test/oracle/values.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_PARAMETERS = 64 };

typedef struct {
    char name[32];
    double given[MOST_PARAMETERS];
    int count;
} call;

/* The formulas are taken as they stand, with more bits in place of care for cancellation. */
typedef long double wide;

static wide parameter(const call *c, int i, double usual)
{
    return (float)(i < c->count ? c->given[i] : usual);
}

static wide between(wide x, wide low, wide high)
{
    return isnan(x) ? x : fminl(fmaxl(x, low), high);
}

static wide leaky(wide x, wide slope)
{
    return x >= 0 || isnan(x) || slope != 0 ? (x >= 0 ? x : slope * x) : 0;
}

static wide soft(wide x)
{
    return x > 1000 ? x : log1pl(expl(x));
}

#define DEFINE(function, value)                                                                    \
    if (strcmp(c->name, function) == 0)                                                            \
    return value

/* NOLINTNEXTLINE(readability-function-size,readability-function-cognitive-complexity): a list */
static wide activate(const call *c, wide x, long i)
{
    const wide alpha = parameter(c, 0, 1);
    DEFINE("abs", x < 0 ? -x : x);
    DEFINE("acos", acosl(x));
    DEFINE("acosh", logl(x + sqrtl(x - 1) * sqrtl(x + 1)));
    DEFINE("asin", asinl(x));
    DEFINE("asinh", asinhl(x));
    DEFINE("atan", atan2l(x, 1));
    DEFINE("atanh", (log1pl(x) - log1pl(-x)) / 2);
    DEFINE("ceil", -floorl(-x));
    DEFINE("cos", cosl(x));
    DEFINE("cosh", (expl(x) + expl(-x)) / 2);
    DEFINE("erf", erfl(x));
    DEFINE("floor", floorl(x));
    DEFINE("log", logl(x));
    DEFINE("sin", sinl(x));
    DEFINE("sinh", (expm1l(x) - expm1l(-x)) / 2);
    DEFINE("sqrt", sqrtl(x));
    DEFINE("tan", sinl(x) / cosl(x));
    DEFINE("tanh", tanhl(x));
    DEFINE("rint", isinf(x) ? x : x - remainderl(x, 1));
    DEFINE("sign", x == 0 || isnan(x) ? x : copysignl(1, x));
    DEFINE("reciprocal", powl(x, -1));
    DEFINE("relu", leaky(x, parameter(c, 0, 0)));
    DEFINE("clipped_relu", between(x, parameter(c, 0, 0), parameter(c, 1, 6)));
    DEFINE("axiswise_relu",
           leaky(x, parameter(c, 1 + (int)(i / (long)c->given[0] % (c->count - 1)), 0)));
    DEFINE("sigmoid", 1 / (1 + expl(-x)));
    DEFINE("swish", x / (1 + expl(-x)));
    DEFINE("softplus", soft(x));
    DEFINE("bnll", soft(x));
    DEFINE("mish", x * tanhl(soft(x)));
    DEFINE("softsign", x / (1 + fabsl(x)));
    DEFINE("gelu", x * (x > -3 ? 1 + erfl(x / sqrtl(2)) : erfcl(-x / sqrtl(2))) / 2);
    DEFINE("hardswish", x * between(x + 3, 0, 6) / 6);
    DEFINE("hardsigmoid", between(parameter(c, 0, 0.2) * x + parameter(c, 1, 0.5), 0, 1));
    DEFINE("elu", x >= 0 ? x : alpha * expm1l(x));
    DEFINE("celu", between(x, 0, INFINITY) + between(alpha * expm1l(x / alpha), -INFINITY, 0));
    DEFINE("selu",
           parameter(c, 1, 1.05070102) * (x > 0 ? x : parameter(c, 0, 1.67326319) * expm1l(x)));
    DEFINE("thresholdedrelu", x > alpha ? x : 0);
    DEFINE("power", powl(parameter(c, 2, 0) + parameter(c, 1, 1) * x, alpha));
    DEFINE("exp", expl(parameter(c, 1, 0) + alpha * x));
    DEFINE("shrink",
           fabsl(x) > parameter(c, 1, 0.5) ? x - copysignl(1, x) * parameter(c, 0, 0) : 0);
    DEFINE("not_k", 1 + floorl(-x));
    abort();
}

double oracle_chain(const char *chain, double x, long i)
{
    x = (float)x;
    while (*chain) {
        call c = { 0 };
        const size_t length = strcspn(chain, ":,");
        memcpy(c.name, chain, length);
        chain += length;
        for (char *end; *chain == ':'; chain = end)
            c.given[c.count++] = strtod(chain + 1, &end);
        chain += *chain == ',';
        x = (float)activate(&c, x, i);
    }
    return x;
}

double oracle_nearest_half(double value)
{
    if (!isfinite(value) || value == 0)
        return value;
    const double unit = exp2(fmax(logb(value), -14) - 10), nearest = rint(value / unit) * unit;
    return fabs(nearest) > 65504 ? copysign(INFINITY, value) : nearest;
}

double oracle_half_value(uint16_t bits)
{
    const int exponent = bits >> 10 & 31, fraction = bits & 1023;
    const double sign = bits >> 15 ? -1 : 1;
    if (exponent == 31)
        return fraction ? (double)NAN : sign * (double)INFINITY;
    return sign * (exponent ? ldexp(1024 + fraction, exponent - 25) : ldexp(fraction, -24));
}

bool oracle_element_matches(const void *elements, long i, bool half, double want)
{
    const double got =
        half ? oracle_half_value(((const uint16_t *)elements)[i]) : ((const float *)elements)[i];
    if (!isfinite(want))
        return isnan(want) ? isnan(got) : got == want;
    if (half)
        return got == oracle_nearest_half(want);
    return isfinite(got) && (got == want || got == nextafterf((float)want, (float)got));
}

oracle_image oracle_difference(oracle_image a, oracle_image b)
{
    const oracle_image out = oracle_new_image(a.size);
    EACH_PIXEL (a.size, x, y)
        AT(out, x, y) = fabs(AT(a, x, y) - AT(b, x, y));
    return out;
}

oracle_image oracle_diff_picture(oracle_image difference, const char *chain, int threshold)
{
    const oracle_image out = oracle_new_image(difference.size);
    for (long i = 0; i < (long)vf_area(out.size); i++) {
        const double mapped = 255 * oracle_chain(chain, difference.values[i] / 255, i);
        const double grey = isnan(mapped) ? 0 : rint(oracle_limit(mapped, 0, 255));
        out.values[i] = threshold < 0 ? grey : 255 * (grey > threshold);
    }
    return out;
}
