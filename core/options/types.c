#include "core/options/types.h"

#include <float.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>

#include "core/options/scan.h"

static vf_status parse_flag(const vf_option *option, const char *text, void *value, vf_error *err)
{
    (void)option, (void)text, (void)err;
    *(bool *)value = true;
    return VF_OK;
}

static json_t *describe_flag(const vf_option *option, const void *value)
{
    (void)option;
    return json_boolean(*(const bool *)value);
}

static vf_status parse_path(const vf_option *option, const char *text, void *value, vf_error *err)
{
    if (!*text)
        return vf_expected(option, text, err, "a name");
    *(const char **)value = text;
    return VF_OK;
}

static json_t *describe_path(const vf_option *option, const void *value)
{
    (void)option;
    return json_string(*(const char *const *)value);
}

static vf_status parse_integer(const vf_option *option, const char *text, void *value,
                               vf_error *err)
{
    const char *rest = text;
    if (vf_scan_integer(&rest, option->min, option->max, value) && !*rest)
        return VF_OK;
    return vf_expected(option, text, err, "a whole number from %.0f to %.0f", option->min,
                       option->max);
}

static json_t *describe_integer(const vf_option *option, const void *value)
{
    (void)option;
    const int integer = *(const int *)value;
    return integer ? json_integer(integer) : NULL;
}

static vf_status parse_cutoff(const vf_option *option, const char *text, void *value, vf_error *err)
{
    vf_cutoff *cutoff = value;
    cutoff->is_given = true;
    return parse_integer(option, text, &cutoff->level, err);
}

static json_t *describe_cutoff(const vf_option *option, const void *value)
{
    (void)option;
    const vf_cutoff *cutoff = value;
    return cutoff->is_given ? json_integer(cutoff->level) : NULL;
}

static vf_status parse_number(const vf_option *option, const char *text, void *value, vf_error *err)
{
    const char *rest = text;
    if (vf_scan_number(&rest, option->min, option->max, value) && !*rest)
        return VF_OK;
    return vf_expected(option, text, err, "a number from %g to %g", option->min, option->max);
}

static json_t *describe_number(const vf_option *option, const void *value)
{
    (void)option;
    const double number = *(const double *)value;
    return number != 0 ? json_real(number) : NULL;
}

static json_t *describe_level(const vf_option *option, const void *value)
{
    (void)option;
    return json_real(*(const double *)value + 0.0); /* -0 becomes 0 */
}

static vf_status parse_rate(const vf_option *option, const char *text, void *value, vf_error *err)
{
    const char *rest = text;
    double frames, seconds = 1;
    if (vf_scan_number(&rest, 0, DBL_MAX, &frames) &&
        (!vf_scan_mark(&rest, '/') || vf_scan_number(&rest, DBL_MIN, DBL_MAX, &seconds)) &&
        !*rest && frames / seconds >= option->min && frames / seconds <= option->max) {
        *(double *)value = frames / seconds;
        return VF_OK;
    }
    return vf_expected(option, text, err, "a rate from %g to %g, such as 25 or 30000/1001",
                       option->min, option->max);
}

static bool scan_time(const char **text, double *seconds)
{
    double minutes = 0;
    int fields = 0, whole;
    for (; fields < 2 && strchr(*text, ':'); fields++) {
        if (!vf_scan_integer(text, 0, fields ? 59 : INT_MAX, &whole) || !vf_scan_mark(text, ':'))
            return false;
        minutes = 60 * minutes + whole;
    }
    if (!vf_scan_number(text, 0, DBL_MAX, seconds) || (fields && *seconds >= 60))
        return false;
    *seconds += 60 * minutes;
    return true;
}

static vf_status parse_time(const vf_option *option, const char *text, void *value, vf_error *err)
{
    const char *rest = text;
    double *seconds = value;
    if (!scan_time(&rest, seconds) || *rest)
        return vf_expected(option, text, err, "seconds or [HH:]MM:SS[.ms]");
    if (*seconds < option->min || *seconds > option->max)
        return vf_expected(option, text, err, "a time from %.0f to %.0f seconds", option->min,
                           option->max);
    return VF_OK;
}

vf_choices_text vf_list_choices(const vf_option *option)
{
    const char *last = option->type->is_list ? " and " : " or ";
    vf_choices_text list = { "" };
    size_t used = 0;
    for (int i = 0; option->choices[i] && used < sizeof list.text; i++) {
        const char *joint = i == 0 ? "" : option->choices[i + 1] ? ", " : last;
        used += (size_t)snprintf(list.text + used, sizeof list.text - used, "%s%s", joint,
                                 option->choices[i]);
    }
    return list;
}

static const char *choice_at(const vf_option *option, int index)
{
    return option->choices[index];
}

static bool scan_choice(const char **text, const char *const *choices, unsigned *position)
{
    const size_t length = strcspn(*text, ",");
    for (*position = 0; choices[*position]; ++*position)
        if (strlen(choices[*position]) == length && !memcmp(choices[*position], *text, length)) {
            *text += length;
            return true;
        }
    return false;
}

static vf_status parse_choice(const vf_option *option, const char *text, void *value, vf_error *err)
{
    const char *rest = text;
    if (scan_choice(&rest, option->choices, value) && !*rest)
        return VF_OK;
    return vf_expected(option, text, err, "%s", vf_list_choices(option).text);
}

static json_t *describe_choice(const vf_option *option, const void *value)
{
    return json_string(option->choices[*(const unsigned *)value]);
}

static vf_status parse_set(const vf_option *option, const char *text, void *value, vf_error *err)
{
    const char *rest = text;
    unsigned *set = value, position;
    *set = 0;
    do {
        if (!scan_choice(&rest, option->choices, &position))
            return vf_expected(option, text, err, "a list of %s", vf_list_choices(option).text);
        *set |= 1U << position;
    } while (vf_scan_mark(&rest, ','));
    return VF_OK;
}

static json_t *describe_set(const vf_option *option, const void *value)
{
    json_t *names = json_array();
    for (unsigned i = 0; option->choices[i]; i++)
        if (*(const unsigned *)value & 1U << i)
            json_array_append_new(names, json_string(option->choices[i]));
    return names;
}

const vf_option_type vf_flag_type = { .parse = parse_flag, .describe = describe_flag };
const vf_option_type vf_path_type = { .parse = parse_path, .describe = describe_path };
const vf_option_type vf_cutoff_type = { .parse = parse_cutoff, .describe = describe_cutoff };
const vf_option_type vf_integer_type = { .parse = parse_integer, .describe = describe_integer };
const vf_option_type vf_number_type = { .parse = parse_number, .describe = describe_number };
const vf_option_type vf_level_type = { .parse = parse_number, .describe = describe_level };
const vf_option_type vf_rate_type = { .parse = parse_rate, .describe = describe_number };
const vf_option_type vf_time_type = { .parse = parse_time, .describe = describe_number };
const vf_option_type vf_choice_type = { .parse = parse_choice,
                                        .describe = describe_choice,
                                        .word = choice_at };
const vf_option_type vf_set_type = {
    .parse = parse_set, .describe = describe_set, .word = choice_at, .is_list = true
};
