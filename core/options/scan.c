#include "core/options/scan.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

bool vf_scan_mark(const char **text, char mark)
{
    if (**text != mark)
        return false;
    ++*text;
    return true;
}

bool vf_scan_integer(const char **text, double min, double max, int *value)
{
    if (**text < '0' || **text > '9')
        return false;
    char *end;
    const double read = (double)strtoll(*text, &end, 10);
    if (read < min || read > max)
        return false;
    *value = (int)read;
    *text = end;
    return true;
}

bool vf_scan_number(const char **text, double min, double max, double *value)
{
    /* strtod also takes hexadecimal, "inf" and "nan". */
    const char *limit = *text + strspn(*text, " 0123456789.eE+-");
    char *end;
    *value = strtod(*text, &end);
    if (end == *text || end > limit || *value < min || *value > max)
        return false;
    *text = end;
    return true;
}

vf_status vf_expected(const vf_option *option, const char *text, vf_error *err, const char *format,
                      ...)
{
    char wanted[256];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(wanted, sizeof wanted, format, arguments);
    va_end(arguments);
    return vf_fail(err, VF_ERR_USAGE, "%s: expected %s, got '%s'", option->name, wanted, text);
}
