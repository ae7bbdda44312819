#include "cli/vflow/recorded_settings.h"

#include "core/analyses/flow/colour_scale.h"
#include "io/store/json.h"

static json_t *measured_by(const vf_settings *settings)
{
    const unsigned measured = vf_measured(settings);
    json_t *names = json_array();
    int failed = 0;
    for (int i = 0; vf_measure_names[i]; i++)
        if (measured & 1U << i)
            failed |= json_array_append_new(names, json_string(vf_measure_names[i]));
    return vf_json_unless(failed, names);
}

/* Adds what decides results without being one option's value. */
static json_t *values_of(const vf_config *config)
{
    const unsigned annotate = config->output.formats[VF_TO_ANNOTATE];
    json_t *values = vf_options_describe(vf_options, config);
    /* NVDEC's samples of older codecs are not software's. */
    json_t *implied =
        json_pack("{ss* so* ss* ss* so}", "annotate",
                  annotate ? vf_annotate_format_names[__builtin_ctz(annotate)] : NULL, "diff",
                  config->settings.diff.enabled ? json_true() : NULL, "detect",
                  config->settings.detect.only_in_motion ? "in motion" : NULL, "decoder",
                  config->decoder == VF_DECODER_NVDEC ? "nvdec" : NULL, "measure",
                  measured_by(&config->settings));
    return vf_json_unless(json_object_update_new(values, implied), values);
}

json_t *vf_describe_job(const vf_config *config, vf_size size)
{
    vf_config resolved = *config;
    resolved.settings.flow.max_flow = vf_flow_colour_scale(&config->settings.flow, size);
    return values_of(&resolved);
}

/* All but those that were left to a default, which a later vflow may change. */
static json_t *given_in(const vf_config *config, json_t *values)
{
    json_t *chosen = json_copy(values), *given = json_array(), *value;
    for (const vf_option *option = vf_options; option->name; option++) {
        const vf_option_key key = vf_option_key_of(option);
        if (option->affects_results && !config->args.given[option - vf_options] &&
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
    for (const vf_option *option = vf_options; option->name; option++) {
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
    for (vf_destination other = 0; other < VF_DESTINATIONS; other++)
        if (other != to)
            alone.output.to[other] = NULL;
    if (to == VF_DESTINATIONS)
        return applicable(&alone, json_pack("[ss]", "measure", "detect"));
    if (to == VF_TO_ANNOTATE)
        return applicable(&alone, json_pack("[ssss]", "annotate", "measure", "detect", "max_flow"));
    vf_choose_analyses(0, &alone.output, &alone.settings);
    return applicable(&alone, json_array());
}

vf_status vf_describe_command(const vf_config *config, vf_described *described, vf_error *err)
{
    *described = (vf_described){ .values = values_of(config) };
    described->given = given_in(config, described->values);
    described->of_records = relevant_to(config, VF_DESTINATIONS);
    bool whole = described->given && described->of_records;
    for (vf_destination to = 0; to < VF_DESTINATIONS; to++)
        whole &= (described->of_destination[to] = relevant_to(config, to)) != NULL;
    return whole ? VF_OK : vf_fail_memory(err);
}

void vf_described_free(vf_described *described)
{
    json_decref(described->values);
    json_decref(described->given);
    json_decref(described->of_records);
    for (vf_destination to = 0; to < VF_DESTINATIONS; to++)
        json_decref(described->of_destination[to]);
}
