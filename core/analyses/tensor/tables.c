#include "core/analyses/tensor/tables.h"

#include "core/half.h"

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

vf_tables vf_tensor_tables_plan(const vf_tensor_settings *settings, vf_arena *arena)
{
    return vf_tables_plan(&settings->map, vf_tensor_channels(settings), settings->half ? 2 : 4,
                          arena);
}

void vf_tensor_tables_start(const vf_tables *tables, const vf_tensor_settings *settings,
                            vf_backend *be)
{
    uint16_t *half = tables->memory.host;
    float *single = tables->memory.host;
    for (int channel = 0; channel < vf_tensor_channels(settings); channel++)
        for (int variant = 0; variant < tables->lookup.variants; variant++)
            for (int byte = 0; byte < VF_TABLE_ENTRIES; byte++) {
                const double x = (byte - settings->offset[channel]) * settings->scale[channel];
                const float y = vf_chain_apply(&settings->map, variant, (float)x);
                if (settings->half)
                    *half++ = vf_half_of(y);
                else
                    *single++ = y;
            }
    be->ops->upload(be, tables->memory, tables->bytes);
}
