#include "io/input/common/warnings.h"

#include <stdarg.h>
#include <stdio.h>

enum { MAX_DAMAGE_REPORTS = 3 };

__attribute__((format(printf, 3, 0))) static void add(vf_input_warnings *warnings, const char *file,
                                                      const char *format, va_list arguments)
{
    if (warnings->count == VF_MAX_INPUT_WARNINGS)
        return;
    vf_input_warning *warning = &warnings->items[warnings->count++];
    warning->file = file;
    vsnprintf(warning->text, sizeof warning->text, format, arguments);
}

void vf_warn(vf_input_warnings *warnings, const char *file, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    add(warnings, file, format, arguments);
    va_end(arguments);
}

void vf_warn_of_damage(vf_input_warnings *warnings, const char *file, const char *format, ...)
{
    if (warnings->damaged_places > MAX_DAMAGE_REPORTS)
        return;
    if (warnings->damaged_places++ == MAX_DAMAGE_REPORTS) {
        vf_warn(warnings, file, "there is more damage, which is not listed");
        return;
    }
    va_list arguments;
    va_start(arguments, format);
    add(warnings, file, format, arguments);
    va_end(arguments);
    if (!warnings->first_damage)
        warnings->first_damage = &warnings->items[warnings->count - 1];
}

void vf_input_warnings_deliver(vf_input_warnings *warnings, const vf_input_request *request)
{
    for (; warnings->delivered < warnings->count; warnings->delivered++) {
        const vf_input_warning *warning = &warnings->items[warnings->delivered];
        if (request->warn)
            request->warn(request->context, warning->file, warning->text);
    }
}
