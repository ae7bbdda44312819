#include "cli/vflow/notices.h"

#include <stdarg.h>
#include <stdlib.h>

#include "cli/console.h"

void vf_notices_init(vf_notices *notices)
{
    *notices = (vf_notices){ .lock = PTHREAD_MUTEX_INITIALIZER };
}

static void say_held(vf_notices *notices)
{
    for (int i = 0; i < notices->count; i++) {
        vf_say("%s", notices->held[i]);
        free(notices->held[i]);
    }
    notices->count = 0;
}

void vf_notices_add(vf_notices *notices, const char *format, ...)
{
    char *text;
    va_list arguments;
    va_start(arguments, format);
    const int length = vasprintf(&text, format, arguments);
    va_end(arguments);
    if (length < 0)
        return;

    pthread_mutex_lock(&notices->lock);
    notices->held[notices->count++] = text;
    if (notices->released || notices->count == VF_MAX_HELD_NOTICES)
        say_held(notices);
    pthread_mutex_unlock(&notices->lock);
}

void vf_notices_release(vf_notices *notices)
{
    pthread_mutex_lock(&notices->lock);
    notices->released = true;
    say_held(notices);
    pthread_mutex_unlock(&notices->lock);
}

void vf_notices_free(vf_notices *notices)
{
    for (int i = 0; i < notices->count; i++)
        free(notices->held[i]);
    pthread_mutex_destroy(&notices->lock);
}
