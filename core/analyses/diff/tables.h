/* Works out the shade of the picture for every difference. */
#ifndef VF_CORE_ANALYSES_DIFF_TABLES_H
#define VF_CORE_ANALYSES_DIFF_TABLES_H

#include "core/analyses/tensor/tables.h"

/* They are planned, and then filled and pushed once. The plain difference has none: all is zero. */
vf_tables vf_diff_tables_plan(const vf_diff_settings *settings, vf_arena *arena);
void vf_diff_tables_start(const vf_tables *tables, const vf_diff_settings *settings,
                          vf_backend *be);

#endif
