#include "cli/completion/offer.h"

#include <string.h>

#include "core/options/types.h"

vf_offer vf_offer_for(const vf_option *option)
{
    const char *metavar = option->metavar + vf_option_is_joined(option);
    if (option->type->word)
        return option->type->is_list ? VF_OFFER_LIST : VF_OFFER_WORD;
    if (strcmp(metavar, "DIR") == 0)
        return VF_OFFER_FOLDER;
    const bool is_path = option->type == &vf_path_type && strcmp(metavar, "NAME") != 0;
    return is_path || strcmp(metavar, "FILE") == 0 ? VF_OFFER_FILE : VF_OFFER_NOTHING;
}

void vf_put_words(FILE *out, const vf_option *option)
{
    const char *word;
    for (int i = 0; (word = option->type->word(option, i)); i++)
        fprintf(out, "%s%s", i ? " " : "", word);
}

void vf_put_escaped(FILE *out, const char *text, const char *quote, const char *special)
{
    for (; *text; text++)
        if (*text == '\'')
            fputs(quote, out);
        else
            fprintf(out, "%s%c", strchr(special, *text) ? "\\" : "", *text);
}

void vf_put_help(FILE *out, const vf_option *option, const char *quote, const char *special)
{
    vf_put_escaped(out, option->help, quote, special);
    if (option->choices)
        fprintf(out, " %s", vf_list_choices(option).text);
}
