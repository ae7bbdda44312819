#include "io/listing/time_order.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "io/name.h"
#include "io/path.h"

static const char DIGITS[] = "0123456789";

/* A number in a name. Only its last point starts a fraction: in 12.30.01.5 that is the 5.
 */
typedef struct {
    const char *whole, *fraction, *end;
    size_t whole_digits, fraction_digits; /* the first without leading zeros */
} number;

static size_t digits_after_point(const char *text)
{
    return *text == '.' ? strspn(text + 1, DIGITS) : 0;
}

static number number_at(const char *text)
{
    number n = { .whole = text + strspn(text, "0") };
    n.whole_digits = strspn(n.whole, DIGITS);
    n.fraction = n.end = n.whole + n.whole_digits;
    const size_t digits = digits_after_point(n.end);
    if (digits && !digits_after_point(n.end + 1 + digits)) {
        n.fraction++;
        n.fraction_digits = digits;
        n.end = n.fraction + digits;
    }
    return n;
}

static int compare_numbers(number a, number b)
{
    if (a.whole_digits != b.whole_digits)
        return a.whole_digits < b.whole_digits ? -1 : 1;
    int order = memcmp(a.whole, b.whole, a.whole_digits);
    for (size_t i = 0; !order && (i < a.fraction_digits || i < b.fraction_digits); i++)
        order = (i < a.fraction_digits ? a.fraction[i] : '0') -
                (i < b.fraction_digits ? b.fraction[i] : '0');
    return order;
}

static int compare_as_decimals(const void *first, const void *second)
{
    const char *a = *(const char *const *)first, *b = *(const char *const *)second;
    int order = 0;
    while (!order && (*a || *b))
        if (strspn(a, DIGITS) && strspn(b, DIGITS)) {
            const number x = number_at(a), y = number_at(b);
            order = compare_numbers(x, y);
            a = x.end;
            b = y.end;
        } else {
            order = (unsigned char)*a++ - (unsigned char)*b++;
        }
    return order ? order : strcmp(*(const char *const *)first, *(const char *const *)second);
}

/* The last number with a fraction in the file's name, or else its last number. */
static number time_in(const char *path)
{
    number last = { 0 };
    for (const char *at = vf_path_last(path); *(at += strcspn(at, DIGITS));) {
        const number n = number_at(at);
        last = n.fraction_digits || !last.fraction_digits ? n : last;
        at = n.end;
    }
    return last;
}

static double value_of(const char *digits, size_t count)
{
    double value = 0;
    for (size_t i = 0; i < count; i++)
        value = 10 * value + (digits[i] - '0');
    return value;
}

static int compare_doubles(const void *a, const void *b)
{
    const double x = *(const double *)a, y = *(const double *)b;
    return (x > y) - (x < y);
}

/* How unevenly the times are spaced. It sums logarithms, so that one long pause does not decide.
 * Fractions are read as counts of 10^-unit_digits seconds, or as decimals if unit_digits is 0. */
static double unevenness(const char *const *paths, int count, size_t unit_digits, double *times)
{
    size_t n = 0;
    for (int i = 0; i < count; i++) {
        const number t = time_in(paths[i]);
        const double unit = pow(10, (double)(unit_digits ? unit_digits : t.fraction_digits));
        if (t.whole)
            times[n++] =
                value_of(t.whole, t.whole_digits) + value_of(t.fraction, t.fraction_digits) / unit;
    }
    qsort(times, n, sizeof *times, compare_doubles);
    double sum = 0;
    for (size_t i = 1; i < n; i++)
        if (times[i] > times[i - 1])
            sum -= log((times[i] - times[i - 1]) / (times[n - 1] - times[0]));
    return sum;
}

vf_status vf_sort_by_time(const char **paths, int count, vf_error *err)
{
    size_t shortest = PATH_MAX, longest = 0;
    bool leading_zero = false, trailing_zero = false;
    for (int i = 0; i < count; i++) {
        const number n = time_in(paths[i]);
        const size_t digits = n.fraction_digits;
        shortest = digits && digits < shortest ? digits : shortest;
        longest = digits > longest ? digits : longest;
        leading_zero |= digits > 1 && n.fraction[0] == '0';
        trailing_zero |= digits > 1 && n.fraction[digits - 1] == '0';
    }
    /* Without padding, a decimal never ends in 0 and a count never begins with it. */
    bool decimal = shortest == longest || (leading_zero && !trailing_zero);
    if (shortest < longest && !leading_zero && !trailing_zero) {
        double *times = malloc((size_t)count * sizeof *times);
        if (!times)
            return vf_fail_memory(err);
        decimal = unevenness(paths, count, 0, times) <= unevenness(paths, count, longest, times);
        free(times);
    }
    if (decimal)
        qsort((void *)paths, (size_t)count, sizeof *paths, compare_as_decimals);
    return VF_OK;
}
