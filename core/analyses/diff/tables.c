#include "core/analyses/diff/tables.h"

vf_tables vf_diff_tables_plan(const vf_diff_settings *settings, vf_arena *arena)
{
    const bool plain = settings->threshold < 0 && settings->map.count == 0;
    return plain ? (vf_tables){ 0 } : vf_tables_plan(&settings->map, 1, 1, arena);
}

static uint8_t shade_of(const vf_diff_settings *settings, int variant, int difference)
{
    const double mapped = vf_chain_apply(&settings->map, variant, (float)(difference / 255.0));
    const uint8_t grey = (uint8_t)rint(fmin(fmax(255 * mapped, 0), 255)); /* NaN gives 0 */
    if (settings->threshold < 0)
        return grey;
    return grey > settings->threshold ? 255 : 0;
}

void vf_diff_tables_start(const vf_tables *tables, const vf_diff_settings *settings, vf_backend *be)
{
    uint8_t *entry = tables->memory.host;
    if (!entry)
        return;
    for (int variant = 0; variant < tables->lookup.variants; variant++)
        for (int difference = 0; difference < VF_TABLE_ENTRIES; difference++)
            *entry++ = shade_of(settings, variant, difference);
    be->ops->upload(be, tables->memory, tables->bytes);
}
