/* The cuts analysis: whether a pair's frames show different scenes, judged by how much of their
 * thumbnails the flow explains. */
#ifndef VF_CORE_ANALYSES_CUTS_CUTS_H
#define VF_CORE_ANALYSES_CUTS_CUTS_H

#include "core/graph/analysis.h"

extern const vf_analysis vf_cuts_analysis;
extern const vf_output vf_cut_output; /* a bool */

#endif
