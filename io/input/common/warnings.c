#include "io/input/common/warnings.h"

#include <stdarg.h>
#include <stdio.h>

enum { PLACES_TOLD = 3 };

__attribute__((format(printf, 3, 0))) static void add(vf_input_warnings *notices, const char *file,
                                                      const char *format, va_list arguments)
{
    if (notices->count == VF_MAX_INPUT_WARNINGS)
        return;
    vf_input_warning *notice = &notices->items[notices->count++];
    notice->file = file;
    vsnprintf(notice->text, sizeof notice->text, format, arguments);
}

void vf_warn(vf_input_warnings *notices, const char *file, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    add(notices, file, format, arguments);
    va_end(arguments);
}

void vf_warn_of_damage(vf_input_warnings *notices, const char *file, const char *format, ...)
{
    if (notices->damaged_places > PLACES_TOLD)
        return;
    if (notices->damaged_places++ == PLACES_TOLD) {
        vf_warn(notices, file, "there is more damage, which is not listed");
        return;
    }
    va_list arguments;
    va_start(arguments, format);
    add(notices, file, format, arguments);
    va_end(arguments);
    if (!notices->first_damage)
        notices->first_damage = &notices->items[notices->count - 1];
}

void vf_input_warnings_deliver(vf_input_warnings *notices, const vf_input_request *request)
{
    for (; notices->delivered < notices->count; notices->delivered++) {
        const vf_input_warning *notice = &notices->items[notices->delivered];
        if (request->warn)
            request->warn(request->context, notice->file, notice->text);
    }
}
