#include "core/options/option.h"

#include <stdio.h>
#include <string.h>

const vf_need *vf_option_unmet(const vf_option *option, const void *config)
{
    const vf_need *unmet = NULL;
    for (const vf_need *need = option->needs; need; need = need->within)
        if (!need->met(config, need->argument))
            unmet = need;
    return unmet;
}

vf_option_key vf_option_key_of(const vf_option *option)
{
    vf_option_key key;
    snprintf(key.text, sizeof key.text, "%s", option->name + strspn(option->name, "-"));
    for (char *dash = key.text; (dash = strchr(dash, '-'));)
        *dash = '_';
    return key;
}

json_t *vf_options_describe(const vf_option *options, const void *config)
{
    json_t *settings = json_object();
    for (const vf_option *option = options; option->name; option++) {
        if (!option->affects_results || vf_option_unmet(option, config))
            continue;
        json_t *value = option->type->describe(option, (const char *)config + option->offset);
        const vf_option_key key = vf_option_key_of(option);
        if (value && json_object_set_new(settings, key.text, value) != 0) {
            json_decref(settings);
            return NULL;
        }
    }
    return settings;
}

void vf_options_release(const vf_option *options, void *config)
{
    for (const vf_option *option = options; option->name; option++)
        if (option->type->release)
            option->type->release(vf_option_value(option, config));
}
