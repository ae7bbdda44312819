/* The analyses, as the command line knows them. */
#ifndef VF_CLI_VFLOW_ANALYSES_H
#define VF_CLI_VFLOW_ANALYSES_H

#include "core/settings.h"
#include "io/write/settings.h"

/* What may be true of an analysis. */
enum {
    VF_ANY_ANALYSIS = 0,
    VF_HAS_NUMBERS = 1 << 0,    /* for the frame and its regions */
    VF_RELATES_FRAMES = 1 << 1, /* so they must have one size */
    VF_TAKES_PAIRS = 1 << 2,    /* and has no result for a frame alone */
    VF_IS_DRAWN = 1 << 3,       /* by --annotate */
};

/* The choices of --measure. Ends with NULL. */
extern const char *const vf_measure_names[];

/* Enables each analysis that its destination or a bit of `measure` asks for, or if there is none,
 * those that --annotate draws. Also sets the output's needs_pair. */
void vf_choose_analyses(unsigned measure, vf_write_settings *output, vf_settings *settings);

/* Whether an analysis is enabled that has all of these traits. */
bool vf_runs_analysis(const vf_settings *settings, unsigned traits);

/* A bit for each analysis that runs, as for --measure. */
unsigned vf_measured(const vf_settings *settings);

#endif
