#include "io/store/series.h"

#include <inttypes.h>
#include <libavutil/common.h>
#include <libavutil/mathematics.h>
#include <stdio.h>
#include <stdlib.h>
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

/* The pattern's %0Nd, or NULL. N is a single digit. */
static const char *find_conversion(const vf_pattern *pattern)
{
    const char *conversion = pattern->is_numbered ? strstr(pattern->text.text, "%0") : NULL;
    return conversion && conversion[2] >= '1' && conversion[2] <= '9' && conversion[3] == 'd'
               ? conversion
               : NULL;
}

vf_name vf_pattern_name(const vf_pattern *pattern, int64_t number)
{
    vf_name name = pattern->text;
    const char *text = pattern->text.text, *conversion = find_conversion(pattern);
    if (conversion)
        snprintf(name.text, sizeof name.text, "%.*s%0*" PRId64 "%s", (int)(conversion - text), text,
                 conversion[2] - '0', number, conversion + strlen(VF_FRAME_NUMBER));
    return name;
}

int64_t vf_pattern_number(const vf_pattern *pattern, const char *name)
{
    const char *text = pattern->text.text, *conversion = find_conversion(pattern);
    if (!conversion)
        return strcmp(text, name) == 0 ? 0 : -1;
    if (strncmp(name, text, (size_t)(conversion - text)) != 0)
        return -1;
    const int64_t number = strtoimax(name + (conversion - text), NULL, 10);
    const vf_name rebuilt = vf_pattern_name(pattern, number);
    return number >= 0 && strcmp(rebuilt.text, name) == 0 ? number : -1;
}

bool vf_series_holds(const vf_series *series, int64_t number)
{
    const vf_numbers numbers = series->numbers;
    return vf_numbers_hold(numbers, number) &&
           (!series->present || series->present[(number - numbers.first) / numbers.every] == '1');
}

bool vf_bitmap_holds(const vf_bitmap *bitmap, int64_t number)
{
    return number / 8 < bitmap->bytes && bitmap->bits[number / 8] >> number % 8 & 1;
}

bool vf_bitmap_add(vf_bitmap *bitmap, int64_t number)
{
    if (vf_bitmap_holds(bitmap, number))
        return true;
    if (number / 8 >= bitmap->bytes) {
        const int64_t bytes = number / 4 + 64;
        uint8_t *bits = realloc(bitmap->bits, (size_t)bytes);
        if (!bits)
            return false;
        memset(bits + bitmap->bytes, 0, (size_t)(bytes - bitmap->bytes));
        bitmap->bits = bits;
        bitmap->bytes = bytes;
    }
    bitmap->bits[number / 8] |= (uint8_t)(1 << number % 8);
    const vf_numbers was = bitmap->count ? bitmap->span : (vf_numbers){ number, number, 1 };
    const int64_t every = av_gcd(bitmap->count > 1 ? was.every : 0, FFABS(number - was.first));
    bitmap->span =
        (vf_numbers){ FFMIN(was.first, number), FFMAX(was.last, number), FFMAX(every, 1) };
    bitmap->count++;
    return true;
}

bool vf_bitmap_describe(const vf_bitmap *bitmap, vf_series *series)
{
    const vf_numbers span = series->numbers = bitmap->count ? bitmap->span : VF_NO_NUMBERS;
    const int64_t steps = vf_numbers_count(span);
    if (steps == bitmap->count)
        return true;
    series->present = calloc((size_t)steps + 1, 1);
    for (int64_t i = 0; series->present && i < steps; i++)
        series->present[i] = vf_bitmap_holds(bitmap, span.first + i * span.every) ? '1' : '0';
    return series->present;
}
