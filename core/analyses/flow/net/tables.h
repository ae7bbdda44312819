/* The tables that the learned flow's stages look up. */
#ifndef VF_CORE_FLOW_NET_TABLES_H
#define VF_CORE_FLOW_NET_TABLES_H

#include "core/analyses/flow/net/stages.h"
#include "core/arena.h"

/* Keys's cubic filter from one length to another, widened when it shrinks. At an edge, what remains
 * of it has all the weight. The last output is repeated up to `padded`. */
typedef struct {
    int from, to, padded;
    vf_mirror first, weights;
} vf_net_cubic;

/* Gives the filter as it will be once it has been uploaded. */
vf_net_filter vf_net_cubic_plan(vf_net_cubic *cubic, int from, int to, int padded, vf_arena *arena);
void vf_net_cubic_upload(const vf_net_cubic *cubic, vf_backend *be);

/* vf_net_match's slight preference for near matches: 0.1 log(1 + distance / 4). */
size_t vf_net_penalty_bytes(vf_size cells);
void vf_net_fill_penalties(vf_size cells, float *penalties);

#endif
