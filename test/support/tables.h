/* The look-up tables of the diff or the tensor analysis, for running its stage without a job. Both
 * have them at the start of their state. */
#ifndef VF_TEST_SUPPORT_TABLES_H
#define VF_TEST_SUPPORT_TABLES_H

#include <stdlib.h>

#include "core/analyses/tensor/tables.h"
#include "core/graph/analysis.h"

static inline vf_tables plan_tables(const vf_analysis *analysis, const vf_settings *settings,
                                    vf_arena *arena)
{
    vf_tables *state = calloc(1, analysis->state_bytes);
    analysis->plan(state, &(vf_layout){ .settings = settings }, arena);
    const vf_tables tables = *state;
    free(state);
    return tables;
}

static inline void upload_tables(const vf_analysis *analysis, const vf_settings *settings,
                                 vf_tables tables, vf_backend *be)
{
    vf_tables *state = calloc(1, analysis->state_bytes);
    *state = tables;
    if (analysis->start(state, &(vf_layout){ .settings = settings }, be, &(vf_error){ 0 }) != VF_OK)
        abort();
    free(state);
}

#endif
