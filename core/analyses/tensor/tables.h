/* Works out a chain, with what comes before and after it, for every byte. */
#ifndef VF_CORE_ANALYSES_TENSOR_TABLES_H
#define VF_CORE_ANALYSES_TENSOR_TABLES_H

#include "core/analyses/tensor/lookup.h"
#include "core/arena.h"
#include "core/settings.h"

typedef struct {
    vf_lookup lookup;
    vf_mirror memory;
    size_t bytes;
} vf_tables;

/* Room for a table for each channel and each of the chain's variants. */
vf_tables vf_tables_plan(const vf_chain *chain, int channels, int element_bytes, vf_arena *arena);

static inline int vf_tensor_channels(const vf_tensor_settings *settings)
{
    return settings->order == VF_ORDER_GREY ? 1 : 3;
}

/* A tensor's are planned, and then filled and pushed once. */
vf_tables vf_tensor_tables_plan(const vf_tensor_settings *settings, vf_arena *arena);
void vf_tensor_tables_start(const vf_tables *tables, const vf_tensor_settings *settings,
                            vf_backend *be);

#endif
