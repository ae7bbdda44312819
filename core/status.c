#include "core/status.h"

#include <stdarg.h>
#include <stdio.h>

vf_status vf_fail(vf_error *err, vf_status status, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(err->message, sizeof err->message, format, arguments);
    va_end(arguments);
    err->ends_batch = err->damaged = false;
    return status;
}

vf_status vf_fail_damaged(vf_error *err, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(err->message, sizeof err->message, format, arguments);
    va_end(arguments);
    err->ends_batch = false;
    err->damaged = true;
    return VF_ERR_INPUT;
}

vf_status vf_fail_memory(vf_error *err)
{
    return vf_fail(err, VF_ERR_MEMORY, "out of memory");
}
