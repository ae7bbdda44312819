/* Scores on standard output, a line for each: a table with tabs between its cells, or JSON. */
#ifndef VF_CLI_FIELD_SCORES_H
#define VF_CLI_FIELD_SCORES_H

#include "core/analyses/flow/score.h"
#include "core/status.h"

typedef struct {
    bool json; /* the rest starts as zero */
    size_t pairs;
    vf_flow_score sum;
} vf_scores;

vf_status vf_scores_add(vf_scores *scores, const char *flow, const char *truth, vf_flow_score score,
                        vf_error *err);
/* Prints the plain means over the pairs, of which there must be one, and their sums of pixels. */
vf_status vf_scores_finish(const vf_scores *scores, vf_error *err);

#endif
