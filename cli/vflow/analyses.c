#include "cli/vflow/analyses.h"

#include <stddef.h>

/* Name i stands for row i, so the rows without a name come last. */
const char *const vf_measure_names[] = { "flow", "detect", "diff", "motion", NULL };

static const struct {
    size_t enabled;        /* the offset of its switch in the settings */
    unsigned destinations; /* a bit for each that asks for it */
    unsigned traits;
} analyses[] = {
    { offsetof(vf_settings, flow.enabled), 1 << VF_TO_FLOW,
      VF_HAS_NUMBERS | VF_RELATES_FRAMES | VF_TAKES_PAIRS | VF_IS_DRAWN },
    { offsetof(vf_settings, detect.enabled), 1 << VF_TO_DETECT, VF_HAS_NUMBERS | VF_IS_DRAWN },
    { offsetof(vf_settings, diff.enabled), 1 << VF_TO_DIFF,
      VF_HAS_NUMBERS | VF_RELATES_FRAMES | VF_TAKES_PAIRS },
    { offsetof(vf_settings, motion.enabled), 1 << VF_TO_MOTION,
      VF_HAS_NUMBERS | VF_RELATES_FRAMES | VF_IS_DRAWN },
    { offsetof(vf_settings, tensor.enabled), 1 << VF_TO_TENSOR, 0 },
};

enum { ANALYSES = sizeof analyses / sizeof *analyses };

static void set_enabled(vf_settings *settings, int row, bool enabled)
{
    *(bool *)((char *)settings + analyses[row].enabled) = enabled;
}

static bool is_enabled(const vf_settings *settings, int row)
{
    return *(const bool *)((const char *)settings + analyses[row].enabled);
}

bool vf_runs_analysis(const vf_settings *settings, unsigned traits)
{
    for (int i = 0; i < ANALYSES; i++)
        if (is_enabled(settings, i) && (analyses[i].traits & traits) == traits)
            return true;
    return false;
}

unsigned vf_measured(const vf_settings *settings)
{
    unsigned measured = 0;
    for (int i = 0; vf_measure_names[i]; i++)
        measured |= is_enabled(settings, i) ? 1U << i : 0;
    return measured;
}

void vf_choose_analyses(unsigned measure, vf_write_settings *output, vf_settings *settings)
{
    unsigned named = 0;
    for (vf_destination to = 0; to < VF_DESTINATIONS; to++)
        named |= output->to[to] ? 1U << to : 0;
    for (int i = 0; i < ANALYSES; i++)
        set_enabled(settings, i, named & analyses[i].destinations || measure & 1U << i);
    output->needs_pair = vf_runs_analysis(settings, VF_TAKES_PAIRS);

    if (output->to[VF_TO_ANNOTATE] && !vf_runs_analysis(settings, VF_ANY_ANALYSIS))
        for (int i = 0; i < ANALYSES; i++)
            set_enabled(settings, i, analyses[i].traits & VF_IS_DRAWN);
    if (settings->motion.enabled && settings->motion.require) {
        settings->detect.only_in_motion = !settings->detect.enabled && !settings->detect.track;
        settings->detect.enabled = true;
        output->rejected = true;
    }
}
