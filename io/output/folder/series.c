#include "io/output/folder/series.h"

#include <inttypes.h>
#include <libavutil/common.h>
#include <libavutil/mathematics.h>
#include <stdio.h>
#include <string.h>

bool vf_numbers_hold(vf_numbers numbers, int64_t number)
{
    return number >= numbers.first && number <= numbers.last &&
           (number - numbers.first) % numbers.every == 0;
}

int64_t vf_numbers_count(vf_numbers numbers)
{
    return numbers.last < numbers.first ? 0 : (numbers.last - numbers.first) / numbers.every + 1;
}

static int64_t stride_of(vf_numbers numbers)
{
    return vf_numbers_count(numbers) > 1 ? numbers.every : 0;
}

vf_numbers vf_numbers_join(vf_numbers a, vf_numbers b)
{
    if (vf_numbers_count(a) == 0 || vf_numbers_count(b) == 0)
        return vf_numbers_count(a) ? a : b;
    const int64_t every = av_gcd(av_gcd(stride_of(a), stride_of(b)), FFABS(a.first - b.first));
    return (vf_numbers){ FFMIN(a.first, b.first), FFMAX(a.last, b.last), FFMAX(every, 1) };
}

vf_numbering vf_pattern_numbering(const vf_name *pattern)
{
    if (strstr(pattern->text, VF_NUMBER))
        return VF_BY_FRAME;
    return strstr(pattern->text, VF_EVENT_NUMBER) ? VF_BY_EVENT : VF_UNNUMBERED;
}

/* Where the number stands, or NULL. Both marks have one length, and their third byte is a width. */
static const char *mark_in(const vf_name *pattern)
{
    const char *mark = strstr(pattern->text, VF_NUMBER);
    return mark ? mark : strstr(pattern->text, VF_EVENT_NUMBER);
}

bool vf_pattern_is_numbered(const vf_name *pattern)
{
    return mark_in(pattern) != NULL;
}

vf_name vf_pattern_name(const vf_name *pattern, int64_t number)
{
    vf_name name = *pattern;
    const char *mark = mark_in(pattern);
    if (mark)
        snprintf(name.text, sizeof name.text, "%.*s%0*" PRId64 "%s", (int)(mark - pattern->text),
                 pattern->text, mark[2] - '0', number, mark + strlen(VF_NUMBER));
    return name;
}

int64_t vf_pattern_number(const vf_name *pattern, const char *name)
{
    const char *mark = mark_in(pattern);
    const size_t prefix = mark ? (size_t)(mark - pattern->text) : 0;
    if (strncmp(name, pattern->text, prefix) != 0)
        return -1;
    const int64_t number = mark ? strtoimax(name + prefix, NULL, 10) : 0;
    const vf_name spelt = vf_pattern_name(pattern, number);
    return number >= 0 && strcmp(spelt.text, name) == 0 ? number : -1;
}

bool vf_series_holds(const vf_series *series, const char *name)
{
    const vf_numbers numbers = series->numbers;
    const int64_t number = vf_pattern_number(&series->pattern, name);
    return vf_numbers_hold(numbers, number) &&
           (!series->marks || series->marks[(number - numbers.first) / numbers.every] == '1');
}

int64_t vf_series_count(const vf_series *series)
{
    if (!series->marks)
        return vf_numbers_count(series->numbers);
    int64_t count = 0;
    for (const char *mark = series->marks; *mark; mark++)
        count += *mark == '1';
    return count;
}
