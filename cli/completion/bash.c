/* One function, on the helpers of the package bash-completion. */
#include "cli/completion/offer.h"
#include "cli/completion/shells.h"

/* The script's $key is the option whose value is being typed, with the = if there is one. */
static void put_keys(FILE *out, const vf_option *option, const char *name)
{
    if (!vf_option_is_joined(option))
        fprintf(out, "%s | ", name);
    fprintf(out, "%s=", name);
}

static void put_value(FILE *out, const vf_option *option)
{
    fputs("    ", out);
    put_keys(out, option, option->name);
    if (option->alias) {
        fputs(" | ", out);
        put_keys(out, option, option->alias);
    }
    fputs(") ", out);

    const vf_offer offer = vf_offer_for(option);
    if (offer == VF_OFFER_FILE || offer == VF_OFFER_FOLDER) {
        fputs(offer == VF_OFFER_FILE ? "_filedir " : "_filedir -d ", out);
    } else if (offer != VF_OFFER_NOTHING) {
        if (offer == VF_OFFER_LIST)
            fputs("lead=${cur%\"${cur##*,}\"}; compopt -o nospace; ", out);
        fputs("known='", out);
        vf_put_words(out, option);
        fputs("' ", out);
    }
    fputs(";;\n", out);
}

static void put_names(FILE *out, const vf_option *options)
{
    for (const vf_option *option = options; option->name; option++) {
        const char *equals = vf_option_is_joined(option) ? "=" : "";
        fprintf(out, "%s%s%s", option == options ? "" : " ", option->name, equals);
        if (option->alias)
            fprintf(out, " %s%s", option->alias, equals);
    }
}

void vf_complete_bash(FILE *out, const vf_syntax *program)
{
    fprintf(out,
            "_%s()\n"
            "{\n"
            "    local cur prev words cword\n"
            "    _init_completion -n =: || return\n"
            "    local key=$prev known= lead=\n"
            "    [[ $cur == -*=* ]] && key=${cur%%%%=*}= cur=${cur#*=}\n"
            "    case $key in\n",
            program->name);
    for (const vf_option *option = program->options; option->name; option++)
        if (option->metavar)
            put_value(out, option);

    fputs("    -*=) ;;\n"
          "    *)\n"
          "        case $cur in\n",
          out);
    fprintf(out, "        %s) known='", program->takes_files ? "-*" : "*");
    put_names(out, program->options);
    fputs("' ;;\n", out);
    if (program->commands)
        fprintf(out,
                "        *)\n"
                "            known='%s'\n"
                "            [[ ${words[*]:1:cword-1} =~ (^| )(${known// /|})( |$) ]] && known= && "
                "_filedir\n"
                "            ;;\n",
                program->commands);
    else if (program->takes_files)
        fputs("        *) _filedir ;;\n", out);
    fprintf(out,
            "        esac\n"
            "        ;;\n"
            "    esac\n"
            "    if [[ $known ]]; then\n"
            "        mapfile -t COMPREPLY < <(compgen -P \"$lead\" -W \"$known\" -- "
            "\"${cur#\"$lead\"}\")\n"
            "        [[ ${COMPREPLY-} == *= ]] && compopt -o nospace\n"
            "    fi\n"
            "    __ltrim_colon_completions \"$cur\"\n"
            "}\n"
            "complete -F _%s %s\n",
            program->name, program->name);
}
