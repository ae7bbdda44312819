/* All of vflow's analyses. */
#ifndef VF_CORE_ANALYSES_LIST_H
#define VF_CORE_ANALYSES_LIST_H

#include "core/graph/analysis.h"

/* Ends with NULL. */
extern const vf_analysis *const vf_analyses[];

#endif
