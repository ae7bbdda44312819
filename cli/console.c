#include "cli/console.h"

#include <poll.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>
#include <wchar.h>
#include <wctype.h>

#include "io/text.h"

#define ERASE_TO_END "\033[K"

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static atomic_bool status_shown;
static const char *program = "vflow";

static void show_status(const char *text)
{
    if (*text || status_shown) {
        fprintf(stderr, "\r%s" ERASE_TO_END "\r", text);
        fflush(stderr);
    }
    status_shown = *text;
}

bool vf_console_is_terminal(void)
{
    return isatty(STDERR_FILENO);
}

/* The bytes of the first character if it may be written as it is, otherwise 0. */
static size_t printable_length(const char *text, bool terminal)
{
    if (!terminal)
        return !strchr("\t\n\r", *text);
    wchar_t character;
    const size_t length = mbrtowc(&character, text, MB_CUR_MAX, &(mbstate_t){ 0 });
    return length <= MB_CUR_MAX && iswprint((wint_t)character) &&
                   !vf_reorders_text((int32_t)character)
               ? length
               : 0;
}

void vf_write_escaped(FILE *out, const char *raw, bool terminal)
{
    char *hidden = vf_hide_secrets(raw);
    for (const char *text = hidden ? hidden : "out of memory"; *text;) {
        const size_t length = printable_length(text, terminal);
        if (length)
            fwrite(text, 1, length, out);
        else
            fprintf(out, "\\x%02x", (unsigned char)*text);
        text += length ? length : 1;
    }
    free(hidden);
}

void vf_console_name(const char *name)
{
    program = name;
}

void vf_say(const char *format, ...)
{
    char text[8192];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);

    pthread_mutex_lock(&lock);
    show_status("");
    fprintf(stderr, "%s: ", program);
    vf_write_escaped(stderr, text, vf_console_is_terminal());
    fputc('\n', stderr);
    pthread_mutex_unlock(&lock);
}

void vf_say_from_handler(const char *text)
{
    char line[128];
    char *end = stpcpy(line, status_shown ? "\r" ERASE_TO_END : "");
    end = stpcpy(stpcpy(stpcpy(stpcpy(end, program), ": "), text), "\n");
    struct pollfd reader = { STDERR_FILENO, POLLOUT, 0 };
    if (poll(&reader, 1, 0) == 1 && reader.revents == POLLOUT)
        (void)!write(STDERR_FILENO, line, (size_t)(end - line));
}

int vf_console_width(void)
{
    const char *terminal = getenv("TERM");
    const pid_t foreground = tcgetpgrp(STDERR_FILENO);
    const bool in_background = foreground > 0 && foreground != getpgrp();
    struct winsize window;
    if (ioctl(STDERR_FILENO, TIOCGWINSZ, &window) != 0 || in_background ||
        (terminal && strcmp(terminal, "dumb") == 0))
        return 0;
    /* Writing in the last column may wrap the line. */
    return (window.ws_col ? window.ws_col : 80) - 1;
}

void vf_console_status(const char *text)
{
    pthread_mutex_lock(&lock);
    show_status(text);
    pthread_mutex_unlock(&lock);
}
