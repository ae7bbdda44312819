/* Works out a chain, with what comes before and after it, for every byte. */
#ifndef VF_CORE_ANALYSES_TENSOR_TABLES_H
#define VF_CORE_ANALYSES_TENSOR_TABLES_H

#include "core/analyses/tensor/chain.h"
#include "core/analyses/tensor/lookup.h"
#include "core/arena.h"

typedef struct {
    vf_lookup lookup;
    vf_mirror memory;
    size_t bytes;
} vf_tables;

/* Room for a table for each channel and each of the chain's variants. */
vf_tables vf_tables_plan(const vf_chain *chain, int channels, int element_bytes, vf_arena *arena);

#endif
