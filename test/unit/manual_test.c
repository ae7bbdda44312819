/* The man pages against the option tables. They are read from the root of the source tree. */
#include <stdio.h>
#include <string.h>

#include "cli/denseflow/options.h"
#include "cli/field/options.h"
#include "cli/train/options.h"
#include "cli/vflow/config.h"
#include "test/support/suite.h"

#define ITEM "\n.It Fl "

static const char *const manuals[] = { "man/vflow.1", "man/vflow-denseflow.1", "man/vflow-train.1",
                                       "man/vflow-field.1" };

static const vf_option *options_of(int manual)
{
    const vf_option *const tables[] = { vf_options(), vf_denseflow_options, vf_train_options,
                                        vf_field_options };
    return tables[manual];
}

static char page[1 << 17];

static void read_page(const char *path)
{
    memset(page, 0, sizeof page);
    FILE *file = fopen(path, "r");
    ck_assert_msg(file, "run this from the root of the source tree");
    ck_assert_uint_lt(fread(page, 1, sizeof page - 1, file), sizeof page - 1);
    fclose(file);
}

/* Copies the option's paragraph, in which .Fl stands for its first dash. */
static void find_paragraph(const vf_option *option, char *paragraph, size_t size)
{
    char head[64];
    snprintf(head, sizeof head, ITEM "%s%s", option->name + 1,
             option->metavar || option->alias ? " " : "\n");
    const char *start = strstr(page, head);
    ck_assert_msg(start, "%s is not in the man page", option->name);
    const char *next = strstr(start + 1, "\n.It "), *end = strstr(start, "\n.El");
    snprintf(paragraph, size, "%.*s", (int)((next && next < end ? next : end) - start), start);
}

START_TEST(each_option_is_there_with_its_default_and_choices)
{
    read_page(manuals[_i]);
    for (const vf_option *option = options_of(_i); option->name; option++) {
        char paragraph[4096], phrase[128];
        find_paragraph(option, paragraph, sizeof paragraph);
        const char *fallback = option->default_text ? option->default_text : option->default_rule;
        snprintf(phrase, sizeof phrase, "Default: %s.", fallback ? fallback : "");
        ck_assert_msg(fallback ? !!strstr(paragraph, phrase) : !strstr(paragraph, "Default:"),
                      "the man page misstates the default of %s", option->name);
        ck_assert(!option->alias || strstr(paragraph, option->alias + 1));
        for (const char *const *choice = option->choices; choice && *choice; choice++) {
            snprintf(phrase, sizeof phrase, ".Cm %s", *choice);
            ck_assert_msg(strstr(paragraph, phrase), "%s lacks %s", option->name, *choice);
        }
    }
}
END_TEST

START_TEST(no_other_option_is_there)
{
    read_page(manuals[_i]);
    int rows = 0, items = 0;
    while (options_of(_i)[rows].name)
        rows++;
    for (const char *item = page; (item = strstr(item, ITEM)); item++)
        items++;
    ck_assert_int_eq(items, rows);
}
END_TEST

TEST_CASE(manual)
{
    tcase_add_loop_test(tests, each_option_is_there_with_its_default_and_choices, 0,
                        COUNT(manuals));
    tcase_add_loop_test(tests, no_other_option_is_there, 0, COUNT(manuals));
}
