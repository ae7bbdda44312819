/* Tables that turn bytes into elements of 1, 2 or 4 bytes. Valid as C11 and as CUDA C++. */
#ifndef VF_CORE_ANALYSES_TENSOR_LOOKUP_H
#define VF_CORE_ANALYSES_TENSOR_LOOKUP_H

#include <limits.h>

#include "core/planes.h"

/* Each axis at least doubles a chain's variants. */
enum { VF_TABLE_ENTRIES = 256, VF_MAX_AXES = 10 };

/* Element i makes choice i / inner % choices. */
typedef struct {
    unsigned inner, choices;
} vf_axis;

/* For each channel, a table for each variant. A variant's digits are its choices, and the first
 * axis gives the lowest. The tables start at a multiple of 16 bytes. */
typedef struct {
    const void *tables;
    int element_bytes;
    int variants, axis_count;
    vf_axis axes[VF_MAX_AXES];
} vf_lookup;

/* A table, and for how many elements it holds at least. */
typedef struct {
    const void *table;
    int length;
} vf_table_run;

VF_PIXEL vf_table_run vf_table_at(const vf_lookup *lookup, int channel, int element)
{
    int table = channel * lookup->variants, length = INT_MAX, digit = 1;
    for (int i = 0; i < lookup->axis_count; i++) {
        const vf_axis axis = lookup->axes[i];
        const unsigned turn = (unsigned)element / axis.inner;
        table += digit * (int)(turn % axis.choices);
        digit *= (int)axis.choices;
        length = vf_min(length, (int)((turn + 1) * axis.inner - (unsigned)element));
    }
    const vf_table_run run = {
        (const char *)lookup->tables + table * VF_TABLE_ENTRIES * lookup->element_bytes, length
    };
    return run;
}

#endif
