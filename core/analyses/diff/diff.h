/* The diff analysis: the picture and the numbers of each pair's absolute difference. */
#ifndef VF_CORE_ANALYSES_DIFF_DIFF_H
#define VF_CORE_ANALYSES_DIFF_DIFF_H

#include "core/analyses/tensor/chain.h"
#include "core/graph/analysis.h"
#include "core/options/types.h"

/* For counting changes where no threshold is given. */
enum { VF_DEFAULT_DIFF_THRESHOLD = 25 };

typedef struct {
    vf_cutoff threshold; /* makes the picture black and white */
    vf_chain map;        /* makes the picture from the difference, both as 0 to 1 */
} vf_diff_settings;

/* Over the pixels of an area, less the ignored ones; all zero if that leaves none. */
typedef struct {
    double mean;    /* in grey levels */
    double changed; /* the share above the threshold */
} vf_diff_numbers;

extern const vf_analysis vf_diff_analysis;
extern const vf_output vf_diff_image_output, vf_diff_numbers_output;

#endif
