/* Which analyses a job runs on frames of one size, and where their memory lies. */
#ifndef VF_CORE_GRAPH_PLAN_H
#define VF_CORE_GRAPH_PLAN_H

#include "core/frame/ingest.h"
#include "core/graph/analysis.h"

enum { VF_MAX_ANALYSES = 8, VF_MAX_BATCH = 64 };

/* Which planes of the ring a batch works on. */
typedef struct {
    int fresh[VF_MAX_BATCH];
    int first[VF_MAX_BATCH], second[VF_MAX_BATCH];
    int both_first[2 * VF_MAX_BATCH], both_second[2 * VF_MAX_BATCH];
} vf_batch_tables;

typedef struct {
    const vf_analysis *kind;
    void *state;
} vf_planned;

/* It must stay in place, since the analyses point to its layout. */
typedef struct {
    vf_layout layout;
    vf_planned analyses[VF_MAX_ANALYSES]; /* in the order in which they run */
    int analysis_count;
    unsigned needs; /* of them all; without any, no frame is ingested */
    int step;       /* 0 if nothing needs pairs */
    vf_ingest ingest;
    vf_byte_planes ring; /* as ingest fills it */
    /* Each slot fills its own host copy of the vf_batch_tables, and all push to one place. */
    vf_mirror tables[VF_MAX_SLOTS];
} vf_plan;

/* Chooses the analyses. The layout has its members from `settings` to `products`. Fails only
 * without memory, and the plan must be released even then. */
vf_status vf_plan_begin(vf_plan *plan, vf_layout layout, vf_error *err);

/* Carves out all the memory for batches of this size, in place of any earlier. */
void vf_plan_lay_out(vf_plan *plan, int batch, int slots, vf_arena *arena);

/* Called once between laying out in the back end's blocks and the first frame. */
vf_status vf_plan_start(vf_plan *plan, vf_backend *be, vf_error *err);

/* Leaves it all zero, and takes one that is. */
void vf_plan_release(vf_plan *plan);

#endif
