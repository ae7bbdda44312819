/* What the files of TV-L1's CPU stages share. */
#ifndef VF_CORE_CPU_STAGES_TVL1_PARTS_H
#define VF_CORE_CPU_STAGES_TVL1_PARTS_H

#include "core/analyses/flow/tvl1/passes.h"
#include "core/cpu/stage.h"

/* The most iterations in one pass. */
enum { VF_TVL1_FUSED = 16 };

/* One pass of one pair. Its bands ignore their own plane. */
typedef struct {
    const vf_tvl1_solve *stage;
    int field;
    vf_tvl1_pass pass;
} vf_tvl1_work;

void VF_FOR_ISA(vf_tvl1_linearise_band)(const void *work, vf_band band);
/* Adds to the change in the pair's progress. */
void VF_FOR_ISA(vf_tvl1_iterate_band)(const void *work, vf_band band);

#endif
