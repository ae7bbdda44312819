/* Holds what results point to, so that they outlast the analyses that made them. */
#ifndef VF_CORE_GRAPH_STORE_H
#define VF_CORE_GRAPH_STORE_H

#include "core/graph/result.h"

/* Starts as all zero. Its owner frees the memory. */
typedef struct {
    void *memory;
    size_t bytes;
} vf_store;

/* Points the results, which have no pairs and no motion, at copies that last until the store is
 * next used. */
vf_status vf_store_results(vf_store *store, vf_result *results, int count, vf_error *err);

#endif
