#include "cli/vflow/recorded_settings.h"

#include "core/analyses/annotate/annotate.h"
#include "io/store/json.h"

static json_t *describe_options(const vf_config *config)
{
    vf_config of_jobs = *config;
    for (vf_destination to = 0; to < config->settings.analysis_count; to++) {
        vf_analysis_settings *a = &of_jobs.settings.analyses[to];
        for (const vf_overview *o = a->analysis->overviews; o && o->choice; o++)
            a->formats &= ~vf_formats_called(to, o->choice);
    }
    return vf_options_describe(vf_options(), &of_jobs);
}

/* Adds what decides results without being one option's value. */
static json_t *values_of(const vf_config *config)
{
    json_t *values = describe_options(config), *measured = json_array();
    int failed = 0;
    for (vf_destination to = 0; to < VF_MAX_ANALYSES; to++) {
        const vf_analysis_settings *a = &config->settings.analyses[to];
        if (a->formats && vf_offers_video(to))
            failed |= json_object_set_new(values, a->analysis->name,
                                          json_string(a->format_names[__builtin_ctz(a->formats)]));
    }
    VF_FOR_EACH_ANALYSIS (a, &config->settings) {
        if (a->enabled && a->analysis->describe)
            failed |= a->analysis->describe(&config->settings, values);
        if (a->enabled && vf_is_measurable(a->analysis))
            failed |= json_array_append_new(measured, json_string(a->analysis->name));
    }
    /* NVDEC rounds MPEG-2, MPEG-4 and JPEG differently, so the decoder affects results. */
    if (config->decoder == VF_DECODER_NVDEC)
        failed |= json_object_set_new(values, "decoder", json_string("nvdec"));
    if (config->settings.is_joined)
        failed |= json_object_set_new(values, "join", json_true());
    return vf_json_unless(failed | json_object_set_new(values, "measure", measured), values);
}

json_t *vf_describe_job(const vf_config *config, vf_size size)
{
    vf_config resolved = *config;
    VF_FOR_EACH_ANALYSIS (a, &config->settings)
        if (a->analysis->resolve)
            a->analysis->resolve(&resolved.settings, size);
    return values_of(&resolved);
}

/* All but those that were left to a default, which a later vflow may change. */
static json_t *given_in(const vf_config *config, json_t *values)
{
    json_t *chosen = json_copy(values), *given = json_array(), *value;
    for (const vf_option *option = vf_options(); option->name; option++) {
        const vf_option_key key = vf_option_key_of(option);
        if (option->affects_results && !config->args.given[option - vf_options()] &&
            (option->default_text || option->default_rule || !option->metavar))
            json_object_del(chosen, key.text);
    }
    int failed = !chosen;
    const char *name;
    json_object_foreach (chosen, name, value)
        failed |= json_array_append_new(given, json_string(name));
    json_decref(chosen);
    return vf_json_unless(failed, given);
}

/* The keys of the options that apply to a command, after those of the array, which it takes over.
 */
static json_t *applicable(const vf_config *config, json_t *keys)
{
    int failed = json_array_append_new(keys, json_string("decoder"));
    failed |= json_array_append_new(keys, json_string("join"));
    for (const vf_option *option = vf_options(); option->name; option++) {
        const vf_option_key key = vf_option_key_of(option);
        if (option->affects_results && !vf_option_unmet(option, config))
            failed |= json_array_append_new(keys, json_string(key.text));
    }
    return vf_json_unless(failed, keys);
}

/* What can affect an output is what would apply if the command had no other. The records and the
 * annotated frames show all the analyses that run. */
static json_t *relevant_to(const vf_config *config, vf_destination to)
{
    vf_config alone = *config;
    for (vf_destination other = 0; other < VF_MAX_ANALYSES; other++)
        if (other != to)
            alone.settings.analyses[other].destination = NULL;
    if (to == VF_MAX_ANALYSES)
        return applicable(&alone, json_pack("[ss]", "measure", "detect"));
    if (config->settings.analyses[to].analysis == &vf_annotate_analysis)
        return applicable(&alone, json_pack("[ssss]", "annotate", "measure", "detect", "max_flow"));
    vf_choose_analyses(&alone.settings, 0);
    return applicable(&alone, json_array());
}

vf_status vf_describe_command(const vf_config *config, vf_recorded_settings *recorded,
                              vf_error *err)
{
    *recorded = (vf_recorded_settings){ .values = values_of(config) };
    recorded->given = given_in(config, recorded->values);
    recorded->of_records = relevant_to(config, VF_MAX_ANALYSES);
    bool whole = recorded->given && recorded->of_records;
    for (vf_destination to = 0; to < config->settings.analysis_count; to++)
        whole &= (recorded->of_destination[to] = relevant_to(config, to)) != NULL;
    return whole ? VF_OK : vf_fail_memory(err);
}

void vf_recorded_settings_free(vf_recorded_settings *recorded)
{
    json_decref(recorded->values);
    json_decref(recorded->given);
    json_decref(recorded->of_records);
    for (vf_destination to = 0; to < VF_MAX_ANALYSES; to++)
        json_decref(recorded->of_destination[to]);
}
