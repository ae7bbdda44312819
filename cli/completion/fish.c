/* A call of complete for each name of each option. */
#include <string.h>

#include "cli/completion/offer.h"
#include "cli/completion/shells.h"

static void put_value(FILE *out, const char *program, const vf_option *option)
{
    const vf_offer offer = vf_offer_for(option);
    fputs(offer == VF_OFFER_FILE ? " -rF" : " -x", out);
    if (offer == VF_OFFER_FOLDER) {
        fprintf(out, " -a '(__fish_complete_directories (__%s_value))'", program);
    } else if (offer == VF_OFFER_WORD) {
        fputs(" -a '", out);
        vf_put_words(out, option);
        fputc('\'', out);
    } else if (offer == VF_OFFER_LIST) {
        fprintf(out, " -a '(__%s_list ", program);
        vf_put_words(out, option);
        fputs(")'", out);
    }
}

static void end_with_help(FILE *out, const vf_option *option)
{
    fputs(" -d '", out);
    vf_put_help(out, option, "\\'", "\\");
    fputs("'\n", out);
}

static void put_option(FILE *out, const char *program, const vf_option *option, const char *name)
{
    fprintf(out, "complete -c %s", program);
    /* fish ends an option with a space, so this one is a plain word until its = is there. */
    if (vf_option_is_joined(option)) {
        fprintf(out, " -n '__%s_typing \"-*\"' -a %s=", program, name);
        end_with_help(out, option);
        fprintf(out, "complete -c %s -n '__%s_typing \"%s=*\"'", program, program, name);
    }
    const size_t dashes = strspn(name, "-");
    fprintf(out, " %s %s", dashes == 1 ? "-o" : "-l", name + dashes);
    if (option->metavar)
        put_value(out, program, option);
    end_with_help(out, option);
}

void vf_complete_fish(FILE *out, const vf_syntax *program)
{
    const char *name = program->name;
    fprintf(out,
            "function __%s_typing\n"
            "    string match -q -- $argv (commandline -ct)\n"
            "end\n"
            "function __%s_value\n"
            "    string replace -r -- '^-[^=]*=' '' (commandline -ct)\n"
            "end\n"
            "function __%s_list\n"
            "    printf '%%s\\n' (string replace -r -- '[^,]*$' '' (__%s_value))$argv\n"
            "end\n\n",
            name, name, name, name);
    if (program->commands)
        fprintf(out, "complete -c %s -n 'not __fish_seen_subcommand_from %s' -f -a '%s'\n", name,
                program->commands, program->commands);
    if (!program->takes_files)
        fprintf(out, "complete -c %s -f\n", name);
    for (const vf_option *option = program->options; option->name; option++) {
        put_option(out, name, option, option->name);
        if (option->alias)
            put_option(out, name, option, option->alias);
    }
}
