#ifndef VF_CORE_CPU_STAGES_LOOKUP_H
#define VF_CORE_CPU_STAGES_LOOKUP_H

#include <string.h>

#include "core/analyses/tensor/lookup.h"

/* Looks up a row whose first byte is the given element. Inlined, to make element_bytes constant. */
VF_PIXEL void vf_look_up_row(char *restrict out, const uint8_t *in, int width,
                             const vf_lookup *lookup, int channel, int element,
                             size_t element_bytes)
{
    for (int x = 0; x < width;) {
        const vf_table_run run = vf_table_at(lookup, channel, element + x);
        const char *table = run.table;
        const int end = x + vf_min(run.length, width - x);
#pragma GCC unroll 4
        for (; x < end; x++)
            memcpy(out + (size_t)x * element_bytes, table + in[x] * element_bytes, element_bytes);
    }
}

#endif
