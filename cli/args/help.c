#include "cli/args/help.h"

#include <string.h>

#include "cli/args/types.h"

enum { HELP_COLUMN = 23, WIDTH = 79 };

/* Writes a phrase after the given column, or on a new line if it does not fit. */
static int put_phrase(FILE *out, int column, const char *phrase)
{
    if (column + 1 + (int)strlen(phrase) > WIDTH)
        column = fprintf(out, "\n%*s", HELP_COLUMN - 1, "") - 1;
    return column + fprintf(out, " %s", phrase);
}

static void print_option(FILE *out, const vf_option *option)
{
    int column = fprintf(out, "  %s", option->name);
    if (option->alias)
        column += fprintf(out, ", %s", option->alias);
    if (option->metavar)
        column += fprintf(out, "%s%s", *option->metavar == '=' ? "" : " ", option->metavar);
    if (column > HELP_COLUMN - 2)
        column = fprintf(out, "\n") - 1;
    column += fprintf(out, "%*s", HELP_COLUMN - 1 - column, "");
    column = put_phrase(out, column, option->help);

    char text[200];
    if (option->choices) {
        vf_list_choices(option, text, sizeof text);
        column = put_phrase(out, column, text);
    }
    if (option->default_text || option->default_rule) {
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
    for (const vf_option *option = options; option->name; option++) {
        if (option == options || strcmp(option->group, option[-1].group) != 0)
            fprintf(out, "\n%s:\n", option->group);
        print_option(out, option);
    }
}
