/* One call of _arguments, with a specification for each name of each option. */
#include "cli/completion/offer.h"
#include "cli/completion/shells.h"

#define QUOTE "'\\''"

static void put_action(FILE *out, const vf_option *option)
{
    const vf_offer offer = vf_offer_for(option);
    if (offer == VF_OFFER_FILE || offer == VF_OFFER_FOLDER) {
        fputs(offer == VF_OFFER_FILE ? "_files" : "_files -/", out);
    } else if (offer == VF_OFFER_NOTHING) {
        fputc(' ', out);
    } else {
        fputs(offer == VF_OFFER_LIST ? "_sequence compadd - " : "(", out);
        vf_put_words(out, option);
        fputs(offer == VF_OFFER_LIST ? "" : ")", out);
    }
}

/* The * lets an option with a value be given again, as some must be and all may. */
static void put_option(FILE *out, const vf_option *option, const char *name)
{
    const bool joined = vf_option_is_joined(option);
    if (option->metavar)
        fprintf(out, " \\\n    '*%s%s[", name, joined ? "=-" : "=");
    else
        fprintf(out, " \\\n    '%s[", name);
    vf_put_help(out, option, QUOTE, "\\[]");
    fputc(']', out);
    if (option->metavar) {
        fputc(':', out);
        vf_put_escaped(out, option->metavar + joined, QUOTE, "\\:");
        fputc(':', out);
        put_action(out, option);
    }
    fputc('\'', out);
}

void vf_complete_zsh(FILE *out, const vf_syntax *program)
{
    fprintf(out, "#compdef %s\n\n_arguments -S", program->name);
    for (const vf_option *option = program->options; option->name; option++) {
        put_option(out, option, option->name);
        if (option->alias)
            put_option(out, option, option->alias);
    }
    if (program->commands)
        fprintf(out, " \\\n    '1:command:(%s)'", program->commands);
    if (program->takes_files)
        fputs(" \\\n    '*:file:_files'", out);
    fputc('\n', out);
}
