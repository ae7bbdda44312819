/* The settings of a job, made without a command line. */
#ifndef VF_TEST_SUPPORT_SETTINGS_H
#define VF_TEST_SUPPORT_SETTINGS_H

#include "core/analyses/list.h"
#include "core/analyses/track/track.h"

/* They list every analysis and enable none. Everything else is zero. */
static inline vf_settings new_settings(void)
{
    vf_settings settings = { 0 };
    vf_settings_init(&settings, vf_analyses);
    return settings;
}

/* Also enables the parts of the analysis, but for tracking, which has its own option. */
static inline void enable(vf_settings *settings, const vf_analysis *analysis)
{
    VF_FOR_EACH_ANALYSIS (a, settings)
        if (a->analysis == analysis ||
            (a->analysis->part_of == analysis && a->analysis != &vf_track_analysis))
            vf_analysis_in(settings, a->analysis)->enabled = true;
}

#endif
