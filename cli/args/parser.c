#include "cli/args/parser.h"

#include <string.h>

#include "cli/args/suggest.h"

static const vf_option *find(const vf_option *options, const char *name, size_t length)
{
    for (const vf_option *option = options; option->name; option++)
        if (strlen(option->name) == length && memcmp(option->name, name, length) == 0)
            return option;
    return NULL;
}

static vf_status refuse_unknown(const vf_option *options, const char *name, size_t length,
                                vf_error *err)
{
    const vf_option *meant = vf_suggest(options, name, length);
    if (meant)
        return vf_fail(err, VF_ERR_USAGE, "unknown option '%.*s'; did you mean %s?", (int)length,
                       name, meant->name);
    return vf_fail(err, VF_ERR_USAGE, "unknown option '%.*s'; --help lists them all", (int)length,
                   name);
}

/* Takes the option at **cursor, and leaves the cursor on the last argument that it used. */
static vf_status take_option(vf_args *args, const char ***cursor, void *config, vf_error *err)
{
    const char *name = **cursor, *next = (*cursor)[1];
    const size_t length = strcspn(name, "=");
    const vf_option *option = find(args->options, name, length);
    if (!option)
        return refuse_unknown(args->options, name, length, err);

    const char *text = name[length] ? name + length + 1 : NULL;
    if (text && !option->metavar)
        return vf_fail(err, VF_ERR_USAGE, "%s takes no value", option->name);
    if (!text && option->metavar) {
        /* "--flow --quiet" is a slip, not a wish for a folder of that name. */
        if (!next || strncmp(next, "--", 2) == 0)
            return vf_fail(err, VF_ERR_USAGE, "%s needs a value: %s %s", option->name, option->name,
                           option->metavar);
        text = *++*cursor;
    }
    args->given[option - args->options] = true;
    return option->type->parse(option, text, vf_option_value(option, config), err);
}

vf_status vf_args_set_defaults(const vf_option *options, void *config, vf_error *err)
{
    for (const vf_option *option = options; option->name; option++)
        if (option->default_text)
            VF_TRY(option->type->parse(option, option->default_text,
                                       vf_option_value(option, config), err));
    return VF_OK;
}

vf_status vf_args_parse(const vf_option *options, const char **argv, void *config, vf_args *args,
                        vf_error *err)
{
    *args = (vf_args){ .options = options, .operands = argv };
    VF_TRY(vf_args_set_defaults(options, config, err));

    bool only_operands = false;
    for (const char **cursor = argv; *cursor; cursor++) {
        const char *word = *cursor;
        if (only_operands || word[0] != '-' || !word[1])
            argv[args->operand_count++] = word;
        else if (strcmp(word, "--") == 0)
            only_operands = true;
        else
            VF_TRY(take_option(args, &cursor, config, err));
    }
    return VF_OK;
}

bool vf_args_given(const vf_args *args, const char *name)
{
    return args->given[find(args->options, name, strlen(name)) - args->options];
}

vf_status vf_args_check(const vf_args *args, const void *config, vf_error *err)
{
    for (const vf_option *option = args->options; option->name; option++) {
        if (!args->given[option - args->options])
            continue;
        if (option->excludes && vf_args_given(args, option->excludes))
            return vf_fail(err, VF_ERR_USAGE, "%s and %s cannot be used together", option->excludes,
                           option->name);
        const vf_need *unmet = vf_option_unmet(option, config);
        if (unmet)
            return vf_fail(err, VF_ERR_USAGE, "%s needs %s", option->name, unmet->what);
    }
    return VF_OK;
}
