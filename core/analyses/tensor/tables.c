#include "core/analyses/tensor/tables.h"

_Static_assert(VF_MAX_VARIANTS < 2 << VF_MAX_AXES, "every link with a choice needs an axis");
_Static_assert(3LL * VF_MAX_SIDE * VF_MAX_SIDE <= INT_MAX, "elements are counted in an int");

vf_tables vf_tables_plan(const vf_chain *chain, int channels, int element_bytes, vf_arena *arena)
{
    vf_lookup lookup = { .element_bytes = element_bytes, .variants = vf_chain_variants(chain) };
    for (const vf_link *link = chain->links; link < chain->links + chain->count; link++)
        if (vf_link_choices(link) > 1)
            lookup.axes[lookup.axis_count++] = (vf_axis){ (unsigned)chain->parameters[link->first],
                                                          (unsigned)vf_link_choices(link) };
    const size_t bytes = (size_t)(channels * lookup.variants * element_bytes) * VF_TABLE_ENTRIES;
    const vf_mirror memory = vf_arena_mirror(arena, bytes);
    lookup.tables = memory.device;
    return (vf_tables){ lookup, memory, bytes };
}
