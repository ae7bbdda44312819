#include "cli/args/help.h"

#include <string.h>

#include "core/options/types.h"

enum { HELP_COLUMN = 23, WIDTH = 79 };

/* Writes a phrase after the given column, or on a new line if it does not fit. */
static int put_phrase(FILE *out, int column, const char *phrase)
{
    if (column + 1 + (int)strlen(phrase) > WIDTH)
        column = fprintf(out, "\n%*s", HELP_COLUMN - 1, "") - 1;
    return column + fprintf(out, " %s", phrase);
}

/* The same, but breaks text that is too long for any line after a comma. */
static int put_words(FILE *out, int column, const char *text)
{
    const char *comma =
        strlen(text) > WIDTH - HELP_COLUMN ? memrchr(text, ',', WIDTH - HELP_COLUMN) : NULL;
    if (!comma)
        return put_phrase(out, column, text);
    char first[WIDTH];
    snprintf(first, sizeof first, "%.*s", (int)(comma + 1 - text), text);
    return put_words(out, put_phrase(out, column, first), comma + strlen(", "));
}

static void print_option(FILE *out, const vf_option *option)
{
    int column = fprintf(out, "  %s", option->name);
    if (option->alias)
        column += fprintf(out, ", %s", option->alias);
    if (option->metavar)
        column += fprintf(out, "%s%s", vf_option_is_joined(option) ? "" : " ", option->metavar);
    if (column > HELP_COLUMN - 2)
        column = fprintf(out, "\n") - 1;
    column += fprintf(out, "%*s", HELP_COLUMN - 1 - column, "");
    column = put_phrase(out, column, option->help);

    if (option->choices)
        column = put_words(out, column, vf_list_choices(option).text);
    if (option->default_text || option->default_rule) {
        char text[200];
        snprintf(text, sizeof text, "(default: %s)",
                 option->default_text ? option->default_text : option->default_rule);
        put_phrase(out, column, text);
    }
    fputc('\n', out);
}

void vf_help_common(FILE *out, const vf_option *options)
{
    for (const vf_option *option = options; option->name; option++)
        if (option->common)
            print_option(out, option);
}

void vf_help_all(FILE *out, const vf_option *options)
{
    const char *group = "";
    for (const vf_option *option = options; option->name; option++) {
        if (option->group && strcmp(option->group, group) != 0) {
            group = option->group;
            fprintf(out, "\n%s:\n", group);
        }
        print_option(out, option);
    }
}
