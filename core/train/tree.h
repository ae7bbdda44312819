/* Chooses the splits of one tree. */
#ifndef VF_CORE_TRAIN_TREE_H
#define VF_CORE_TRAIN_TREE_H

#include "core/analyses/detect/model.h"
#include "core/pool.h"

enum { VF_MAX_SUBSAMPLE = 4096 };

/* All samples, by probe: that of sample i is values[vf_probe_offset(probe, squares.width) * count +
 * i]. The objects come first. */
typedef struct {
    uint8_t *values;
    vf_size squares;
    int count, objects;
} vf_probe_table;

/* The samples that a tree is fitted to, in ascending order. */
typedef struct {
    int count, samples[VF_MAX_SUBSAMPLE];
    float weights[VF_MAX_SUBSAMPLE];
} vf_subsample;

/* Tries random probes, and pairs of them, for the splits that best separate the objects from the
 * rest. Fails only without memory. */
vf_status vf_choose_splits(vf_tree *tree, const vf_probe_table *table,
                           const vf_subsample *subsample, uint64_t seed, vf_pool *pool,
                           vf_error *err);

/* Gives the leaf that each sample reaches. */
void vf_sort_into_leaves(const vf_tree *tree, const vf_probe_table *table, uint8_t *leaves);

#endif
