/* The summary analysis: a job's shots, scores and counts, from whichever other analyses run. */
#ifndef VF_CORE_ANALYSES_SUMMARY_SUMMARY_H
#define VF_CORE_ANALYSES_SUMMARY_SUMMARY_H

#include "core/graph/analysis.h"

/* Unless told otherwise, a summary that is alone takes frames at no more than this rate and size.
 * Shots need them all, but the flow goes over so many at a time. */
enum { VF_SUMMARY_FPS = 30, VF_SUMMARY_SHORT_SIDE = 256, VF_SUMMARY_STEP = 5 };

typedef struct {
    bool is_wanted;
    bool is_alone; /* worked out: nothing else was asked for, so it runs flow, camera and shots */
} vf_summary_settings;

extern const vf_analysis vf_summary_analysis;
extern const vf_output vf_summary_output;

#endif
