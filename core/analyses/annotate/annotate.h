/* The annotate analysis: each frame with the overlays of the analyses that run. */
#ifndef VF_CORE_ANALYSES_ANNOTATE_ANNOTATE_H
#define VF_CORE_ANALYSES_ANNOTATE_ANNOTATE_H

#include "core/graph/analysis.h"

extern const vf_analysis vf_annotate_analysis;
extern const vf_output vf_annotated_output;

#endif
