#include "core/graph/analysis.h"

#include <assert.h>
#include <stdalign.h>
#include <string.h>

void vf_settings_init(vf_settings *settings, const vf_analysis *const *analyses)
{
    const size_t unit = alignof(max_align_t);
    size_t offset = 0;
    for (; *analyses; analyses++) {
        settings->analyses[settings->analysis_count++] =
            (vf_analysis_settings){ .analysis = *analyses, .offset = offset };
        offset += ((*analyses)->settings_bytes + unit - 1) / unit * unit;
    }
    assert(offset <= sizeof settings->own);
}

vf_analysis_settings *vf_analysis_in(const vf_settings *settings, const vf_analysis *analysis)
{
    const vf_analysis_settings *found = settings->analyses;
    while (found->analysis != analysis)
        found++;
    return (vf_analysis_settings *)found;
}

void *vf_own_settings(const vf_settings *settings, const vf_analysis *analysis)
{
    return (char *)settings->own + vf_analysis_in(settings, analysis)->offset;
}

bool vf_is_measurable(const vf_analysis *analysis)
{
    for (const vf_output *const *o = analysis->outputs; !analysis->part_of && o && *o; o++)
        if ((*o)->table || ((*o)->rate == VF_PER_EVENT && (*o)->key))
            return true;
    return false;
}

bool vf_choose_analyses(vf_settings *settings, unsigned measure)
{
    vf_analysis_settings *const first = settings->analyses, *a = first;
    for (; a < first + settings->analysis_count; a++) {
        const bool is_measurable = vf_is_measurable(a->analysis);
        a->enabled = a->destination || (is_measurable && measure & 1);
        measure >>= is_measurable;
    }
    const bool takes_pairs = vf_runs_any(settings, vf_takes_pairs);
    while (a-- > first) {
        if (a->analysis->part_of)
            a->enabled = vf_is_enabled(settings, a->analysis->part_of);
        if (a->analysis->configure)
            a->analysis->configure(settings);
    }
    return takes_pairs;
}

bool vf_runs_any(const vf_settings *settings, bool (*test)(const vf_analysis *analysis))
{
    VF_FOR_EACH_ANALYSIS (a, settings)
        if (a->enabled && (!test || test(a->analysis)))
            return true;
    return false;
}

bool vf_takes_pairs(const vf_analysis *analysis)
{
    return analysis->takes_pairs;
}

bool vf_has_history(const vf_analysis *analysis)
{
    return analysis->has_history;
}

static bool precedes(const vf_output *a, const vf_output *b)
{
    return a->position && (!b->position || a->position < b->position);
}

vf_outputs vf_outputs_of(const vf_settings *settings, bool only_enabled)
{
    vf_outputs sorted = { { NULL } };
    int count = 0;
    VF_FOR_EACH_ANALYSIS (a, settings) {
        const vf_output *const *o = a->analysis->outputs;
        for (; (a->enabled || !only_enabled) && o && *o; o++) {
            int i = count++;
            assert(count < VF_MAX_OUTPUTS);
            for (; i > 0 && precedes(*o, sorted.items[i - 1]); i--)
                sorted.items[i] = sorted.items[i - 1];
            sorted.items[i] = *o;
        }
    }
    return sorted;
}

bool vf_is_enabled(const void *settings, const void *analysis)
{
    return vf_analysis_in(settings, analysis)->enabled;
}

bool vf_has_destination(const void *settings, const void *analysis)
{
    return vf_analysis_in(settings, analysis)->destination != NULL;
}

bool vf_writes_format(const vf_settings *settings, const vf_analysis *analysis, const char *choice)
{
    const vf_analysis_settings *a = vf_analysis_in(settings, analysis);
    for (unsigned i = 0; a->formats >> i; i++)
        if (a->formats >> i & 1 && strcmp(a->format_names[i], choice) == 0)
            return true;
    return false;
}
