/* Standard error: lines of text, and on a terminal one status line below them. Any thread may
 * call. */
#ifndef VF_CLI_CONSOLE_H
#define VF_CLI_CONSOLE_H

#include <stdbool.h>
#include <stdio.h>

bool vf_console_is_terminal(void);

/* Names the program, before any other thread starts. */
void vf_console_name(const char *name);
/* Prints the name, a colon and the text, as one line whatever the text holds. */
void vf_say(const char *format, ...) __attribute__((format(printf, 1, 2)));
/* The same for a short ASCII text, from a signal handler. It is dropped if writing would block. */
void vf_say_from_handler(const char *text);

/* How many characters a status line may have; 0 if there can be none just now. */
int vf_console_width(void);
/* Shows ASCII text until the next status or line. An empty text clears it. */
void vf_console_status(const char *text);

/* Writes tabs and line breaks as \xNN, and for a terminal all else that the locale cannot print.
 * Other readers get a name's own bytes, so that a script finds it. */
void vf_write_escaped(FILE *out, const char *raw, bool terminal);

#endif
