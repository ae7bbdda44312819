/* The numbers of a pair: its flow's means and maximum over each area, and whether it is a cut. */
#ifndef VF_CORE_ANALYSES_FLOW_NUMBERS_H
#define VF_CORE_ANALYSES_FLOW_NUMBERS_H

#include "core/analyses/flow/field/stages.h"
#include "core/frame/pyramid.h"
#include "core/graph/analysis.h"

/* One slot's sums along rows. */
typedef struct {
    vf_mirror flow, match;
} vf_flow_tally;

/* The pyramid level on which cuts are judged. */
int vf_cut_level(vf_size size);

vf_flow_tally vf_flow_tally_plan(const vf_layout *layout, vf_arena *arena);

/* Enqueues summing the forward fields of the pairs, and fetching the sums. */
void vf_flow_tally_take(vf_flow_tally tally, const vf_layout *layout, vf_backend *be,
                        const vf_pyramid *pyramid, vf_pairs pairs, vf_zoomed forward);

/* Once the sums have come, fills in the numbers of one of those pairs. */
void vf_flow_tally_read(vf_flow_tally tally, const vf_layout *layout, int pair,
                        vf_flow_result *result);

#endif
